#include "add-on.h"

#include "base.h"
#include "core/base/names.h"
#include "core/pipeline/model-file.h"

#include <stdlib.h>

static gboolean base_is_installed(const LkModel *model)
{
    return json_is_true(lk_model_base_fact(model, "installed"));
}

/* `base_file` is NULL for an installed base that is left out. */
static GBytes *pack_with(const GPtrArray *arrays, GBytes *base_file, GError **error)
{
    g_autoptr(GPtrArray) all = lk_arrays_new();
    for (guint i = 0; i < arrays->len; i++) {
        const LkArray *array = arrays->pdata[i];
        if (!g_str_equal(array->name, "base"))
            lk_arrays_add(all, array->name, array->type, g_bytes_ref(array->bytes));
    }
    if (base_file)
        lk_arrays_add(all, "base", LK_U8, g_bytes_ref(base_file));
    return lk_model_file_pack(all, LK_FORMAT_ON_BASE, error);
}

GBytes *lk_pack_on_base(const GPtrArray *arrays, const LkModel *base, gboolean is_installed,
                        gboolean as_add_on, GError **error)
{
    if (as_add_on && is_installed)
        return pack_with(arrays, NULL, error);
    gboolean is_in_form = as_add_on == (lk_model_find_add_on(base) != NULL);
    g_autoptr(GBytes) base_file =
        is_in_form
            ? g_bytes_ref(base->bytes)
            : lk_pack_on_base(base->arrays, base->base, base_is_installed(base), as_add_on, error);
    return base_file ? pack_with(arrays, base_file, error) : NULL;
}

GBytes *lk_model_whole_bytes(const LkModel *model, GError **error)
{
    return lk_model_find_add_on(model)
               ? lk_pack_on_base(model->arrays, model->base, FALSE, FALSE, error)
               : g_bytes_ref(model->bytes);
}

/* ---- What can be an add-on ---- */

static gboolean has_one_step(const LkNode *output)
{
    return !output->text && output->inputs->len == 0;
}

gboolean lk_follows_base(const LkCorpus *corpus, const LkNode *output)
{
    const LkLabels *known = &corpus->labels->known, *inherited = &corpus->base->labels;
    for (size_t i = 0; i < inherited->count; i++)
        if (!bsearch(&inherited->names[i], known->names, known->count, sizeof *known->names,
                     lk_compare_names))
            return FALSE;
    return has_one_step(output);
}

static gboolean adds_to_installed(const LkModel *model)
{
    return model->base && lk_arrays_find(model->arrays, "own-labels") &&
           (base_is_installed(model) || adds_to_installed(model->base));
}

static const char *find_obstacle(const LkCorpus *corpus, const LkNode *output)
{
    if (!corpus->base)
        return "needs `base` under [data], the installed model to add to";
    if (!corpus->options->installed_base && !adds_to_installed(corpus->base))
        return "needs a `base` that is an installed model's name, or a model that only adds to one";
    if (!has_one_step(output) || !lk_base_step(corpus->base, output->plugin))
        return "needs an output of one step, with the base's plugin";
    if (!lk_follows_base(corpus, output))
        return "keeps all the labels of its base, so `labels` under [data] cannot leave any out";
    return NULL;
}

void lk_note_impossible_add_on(const LkCorpus *corpus, const LkGraph *graph, GPtrArray *problems)
{
    const char *obstacle = graph->output ? find_obstacle(corpus, graph->output) : NULL;
    if (obstacle)
        lk_problem(problems, lk_config_section(graph->config, "pipeline"), "add_on", "%s",
                   obstacle);
}
