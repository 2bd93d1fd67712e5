#include "base.h"

#include "core/base/files.h"
#include "core/base/span.h"
#include "core/pipeline/open.h"

LkModel *lk_base_open(const char *path, LkSession *session, GError **error)
{
    g_autoptr(GBytes) bytes = lk_read_file(path, error);
    g_autoptr(LkModel) base = bytes ? lk_model_load_named(bytes, path, session, error) : NULL;
    if (!base)
        return NULL;
    if (!(lk_model_output(base)->plugin->flags & LK_STARTS_FROM_BASE))
        lk_fail(error, LK_ERROR_CONFIG, "the plugin '%s' of %s cannot start from a saved model",
                lk_model_output(base)->plugin->name, path);
    else if (base->steps->len > 1)
        lk_fail(error, LK_ERROR_CONFIG, "%s has several steps, and a base must have one", path);
    else
        return g_steal_pointer(&base);
    return NULL;
}

const LkStep *lk_base_step(const LkModel *base, const LkPlugin *plugin)
{
    return base && lk_model_output(base)->plugin == plugin ? lk_model_output(base) : NULL;
}

json_t *lk_own_options(const LkNode *node)
{
    json_t *own = json_object();
    for (const char *const *name = node->plugin->inherited_options; name && *name; name++)
        if (lk_section_entry(node->section, *name))
            json_object_set_new(own, *name, json_true());
    return own;
}

void lk_inherit_options(const LkModel *base, const LkGraph *graph)
{
    for (guint i = 0; i < graph->nodes->len; i++) {
        const LkNode *node = graph->nodes->pdata[i];
        const LkStep *step = lk_base_step(base, node->plugin);
        g_autoptr(json_t) own = lk_own_options(node);
        if (step)
            lk_node_inherit(node, step->node, own);
    }
}

void lk_note_unused_base(const LkModel *base, const LkGraph *graph, GPtrArray *problems)
{
    for (guint i = 0; i < graph->nodes->len; i++)
        if (lk_base_step(base, ((const LkNode *)graph->nodes->pdata[i])->plugin))
            return;
    lk_problem(problems, lk_config_section(graph->config, "data"), "base",
               "no section has its plugin, '%s'", lk_model_output(base)->plugin->name);
}

/* The base's label for the language that `name` means, or NULL. */
static const char *own_spelling(LkLanguages *languages, const LkModel *base, const char *name)
{
    int32_t label = lk_languages_find(languages, lk_span_of(name));
    return label == LK_NO_LABEL ? NULL : base->labels.names[label];
}

void lk_warn_of_respelled_labels(LkSession *session, const LkModel *base, const LkLabels *labels)
{
    g_autoptr(LkLanguages) languages = lk_languages_of_model(base);
    for (size_t i = 0; i < labels->count; i++) {
        const char *own = own_spelling(languages, base, labels->names[i]);
        if (own && lk_labels_find(&base->labels, labels->names[i]) == LK_NO_LABEL)
            lk_session_warn(session,
                            "[data] train: '%s' becomes a new label beside the base's '%s'",
                            labels->names[i], own);
    }
}

char *lk_say_base_lacks(const LkModel *base, const char *label)
{
    g_autoptr(LkLanguages) languages = lk_languages_of_model(base);
    const char *own = own_spelling(languages, base, label);
    g_autofree char *advice = own ? g_strdup_printf("; did you mean '%s'?", own) : g_strdup("");
    return g_strdup_printf("neither `base` nor `train` has the label '%s'%s", label, advice);
}
