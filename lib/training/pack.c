#include "pack.h"

#include "add-on.h"
#include "base.h"
#include "core/pipeline/model-file.h"
#include "core/pipeline/open.h"
#include "lib/languages/given-names.h"

/* Takes over `value`, and leaves out one that says nothing. */
static void set_fact(json_t *object, const char *key, json_t *value)
{
    if (json_string_length(value) > 0 || json_object_size(value) > 0)
        json_object_set(object, key, value);
    json_decref(value);
}

static json_t *name_labels(const LkCorpus *corpus, LkSession *session)
{
    json_t *names = json_object();
    const LkLabels *labels = &corpus->labels->known;
    for (size_t i = 0; i < labels->count; i++)
        set_fact(names, labels->names[i],
                 lk_json_string(lk_given_name(corpus->base, labels->names[i])));
    for (size_t i = 0; i < corpus->options->names.count; i++) {
        g_auto(GStrv) pair = lk_split_given_name(corpus->options->names.names[i]);
        int32_t label = lk_labels_find(labels, pair[0]);
        if (label == LK_NO_LABEL)
            lk_session_warn(session, "[data] names: the model has no label '%s' to call '%s'",
                            pair[0], pair[1]);
        else
            set_fact(names, labels->names[label], json_string(pair[1]));
    }
    return names;
}

/* A file is named without its folder, since a model holds no paths. */
static json_t *describe_base(const LkCorpus *corpus)
{
    const char *installed = corpus->options->installed_base;
    g_autofree char *name =
        g_path_get_basename(installed ? installed : corpus->options->base_paths.names[0]);
    g_autofree char *checksum = lk_model_file_checksum(corpus->base->bytes);
    json_t *base = json_pack("{so sb ss}", "name", lk_json_string(name), "installed",
                             installed != NULL, "checksum", checksum);
    for (const char *const *key = LK_CHOICES("licence", "base"); *key; key++)
        set_fact(base, *key, json_deep_copy(json_object_get(corpus->base->about, *key)));
    return base;
}

static json_t *list_steps_on_base(const GPtrArray *steps)
{
    json_t *on_base = json_object();
    for (guint i = 0; i < steps->len; i++) {
        const LkStep *step = steps->pdata[i];
        if (step->base)
            json_object_set_new(on_base, step->node->name, lk_own_options(step->node));
    }
    return on_base;
}

/* Those that the model keeps whatever labels a later base has. */
static void add_own_labels(GPtrArray *arrays, const LkJob *job)
{
    const LkLabels *labels = &job->scope.labels->known, *inherited = &job->scope.base->labels;
    g_autofree size_t *counts = lk_items_per_label(&job->scope.train->items, labels->count);
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    for (size_t i = 0, next = 0; i < labels->count; i++) {
        gboolean is_inherited =
            next < inherited->count && g_str_equal(labels->names[i], inherited->names[next]);
        next += is_inherited;
        if (counts[i] > 0 || !is_inherited)
            g_ptr_array_add(own, (void *)labels->names[i]);
    }
    lk_arrays_add_labels(arrays, "own-labels", &(LkLabels){own->len, (const char **)own->pdata});
}

static GBytes *pack_file(LkJob *job, const LkGraph *graph, const LkCorpus *corpus,
                         gboolean as_add_on, GError **error)
{
    g_autoptr(GPtrArray) steps = lk_job_steps(job);
    g_autoptr(GPtrArray) arrays = lk_model_arrays(graph, steps);
    g_autoptr(json_t) about = json_object();
    set_fact(about, "licence", lk_json_string(graph->licence));
    set_fact(about, "names", name_labels(corpus, job->planner->session));
    set_fact(about, "base", corpus->base ? describe_base(corpus) : NULL);
    set_fact(about, "on_base", list_steps_on_base(steps));
    if (json_object_size(about) > 0) {
        char *text = json_dumps(about, JSON_COMPACT);
        lk_arrays_add(arrays, "about", LK_U8, g_bytes_new_take(text, strlen(text)));
    }
    if (!json_object_get(about, "on_base"))
        return lk_model_file_pack(arrays, LK_FORMAT_PLAIN, error);
    if (lk_follows_base(corpus, job->node))
        add_own_labels(arrays, job);
    return lk_pack_on_base(arrays, corpus->base, corpus->options->installed_base != NULL, as_add_on,
                           error);
}

static json_t *collect_reports(LkJob *job)
{
    g_autoptr(GPtrArray) output = g_ptr_array_new();
    g_ptr_array_add(output, job);
    g_autoptr(GPtrArray) jobs = lk_jobs_closure(output);
    json_t *reports = json_array();
    for (guint i = 0; i < jobs->len; i++) {
        const LkReport *report = ((const LkJob *)jobs->pdata[i])->report;
        if (!lk_report_is_empty(report))
            json_array_append_new(reports, json_deep_copy(report->json));
    }
    return reports;
}

LkModel *lk_pack_model(LkJob *job, const LkGraph *graph, const LkCorpus *corpus, gboolean as_add_on,
                       GError **error)
{
    if (as_add_on && !job->step->base) {
        lk_fail(error, LK_ERROR_CONFIG,
                "[pipeline] add_on: with these options, the plugin '%s' makes a new model and does "
                "not add to its base; leave `add_on` out",
                job->step->plugin->name);
        return NULL;
    }
    g_autoptr(GBytes) bytes = pack_file(job, graph, corpus, as_add_on, error);
    LkModel *model =
        bytes ? lk_model_load_named(bytes, "the trained model", job->planner->session, error)
              : NULL;
    if (model)
        model->training = collect_reports(job);
    return model;
}
