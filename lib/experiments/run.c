#include "run.h"

#include "manifest.h"
#include "results.h"
#include "trial.h"

/* The setting and node that a run's model comes from: the winner, or else the config's output. */
static const LkNode *choose_model(const LkExperiment *experiment, const json_t *results,
                                  const LkSetting **setting)
{
    const json_t *winner = lk_results_winner(results);
    json_int_t number = winner ? json_integer_value(json_object_get(winner, "setting_number")) : 1;
    *setting = experiment->settings->pdata[number - 1];
    const LkGraph *graph = (*setting)->graph;
    const LkNode *node =
        winner ? lk_graph_node(graph, json_string_value(json_object_get(winner, "name"))) : NULL;
    return g_ptr_array_find(graph->scored, node, NULL) ? node : graph->output;
}

static json_t *rank(const LkExperiment *experiment, const json_t *records)
{
    g_autoptr(json_t) warnings = lk_session_warnings(experiment->session);
    json_t *results = lk_results_new(records, experiment->settings->len, warnings);
    g_autofree char *config = lk_manifest_config(experiment);
    lk_results_add_config(results, NULL, config);
    return results;
}

static json_t *run_settings(LkExperiment *experiment, const GPtrArray *settings,
                            gboolean output_only, GError **error)
{
    g_autoptr(json_t) records = lk_run_trials(experiment, settings, NULL, output_only, error);
    return records ? rank(experiment, records) : NULL;
}

LkModel *lk_train_in(LkSession *session, const LkConfig *config, GError **error)
{
    g_autoptr(LkExperiment) experiment = lk_experiment_new(config, session, LK_AIM_TO_TRAIN, error);
    g_autoptr(json_t) results = NULL;
    if (!experiment || (experiment->settings->len > 1 &&
                        !(results = run_settings(experiment, experiment->settings, TRUE, error))))
        return NULL;
    const LkSetting *setting;
    const LkNode *node = choose_model(experiment, results, &setting);
    return lk_experiment_fit_model(experiment, setting, node, setting->graph->add_on, error);
}

#undef lk_train
LkModel *lk_train(const LkConfig *config, const LkHost *host, GError **error)
{
    g_autoptr(LkSession) session = lk_session_new(host);
    return lk_train_in(session, config, error);
}

/* ---- Runs ---- */

/* Shards are runs of neighbouring settings, which share the most work. Those that differ only in
 * the seed are parted only if there are shards to spare. Counts from 1. */
static size_t shard_of(const LkSetting *setting, size_t setting_count, size_t shards)
{
    size_t points = setting_count / setting->seeds;
    size_t point = (setting->number - 1) / setting->seeds,
           seed = (setting->number - 1) % setting->seeds;
    size_t first = point * shards / points, end = (point + 1) * shards / points;
    return 1 + first + seed * (end - first) / setting->seeds;
}

static GPtrArray *settings_to_run(const LkExperiment *experiment, const LkRunOptions *options,
                                  const LkFolder *folder)
{
    GPtrArray *settings = g_ptr_array_new();
    size_t count = experiment->settings->len;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (options->shards &&
            shard_of(experiment->settings->pdata[i], count, options->shards) != options->shard)
            continue;
        if (folder && lk_folder_has_record(folder, i + 1))
            kept++;
        else
            g_ptr_array_add(settings, experiment->settings->pdata[i]);
    }
    g_autofree char *note =
        kept ? g_strdup_printf("%s already holds %zu of the %zu settings, which are not run again",
                               folder->path, kept, kept + settings->len)
             : NULL;
    if (note && experiment->session->host.warn)
        experiment->session->host.warn(experiment->session->host.data, note);
    return settings;
}

/* Said before the run, while there is time to cancel it. */
static void warn_of_large_models(const LkExperiment *experiment, const char *folder)
{
    const size_t large = 250000000;
    const LkHost *host = &experiment->session->host;
    GHashTableIter files;
    void *path, *bytes;
    g_hash_table_iter_init(&files, experiment->planner->model_files);
    while (host->warn && g_hash_table_iter_next(&files, &path, &bytes)) {
        if (g_bytes_get_size(bytes) < large)
            continue;
        g_autofree char *size = g_format_size(g_bytes_get_size(bytes));
        g_autofree char *note = g_strdup_printf(
            "if the run's model uses %s, %s/best.lidkit will hold a copy of it, which takes %s",
            (const char *)path, folder, size);
        host->warn(host->data, note);
    }
}

static json_t *run_into_folder(LkExperiment *experiment, const GPtrArray *settings,
                               const LkFolder *folder, GError **error)
{
    /* Holding a lone setting's jobs saves fitting its model twice. */
    const LkSetting *setting = experiment->settings->pdata[0];
    G_GNUC_UNUSED g_autoptr(GPtrArray) held =
        experiment->settings->len == 1
            ? lk_experiment_plan(experiment, setting, setting->graph->scored,
                                 setting->corpus->full_train)
            : NULL;
    g_autoptr(json_t) new_records = lk_run_trials(experiment, settings, folder, FALSE, error);
    if (!new_records)
        return NULL;

    lk_folder_lock(folder);
    g_autoptr(json_t) records = lk_folder_read_records(folder, error);
    g_autoptr(json_t) results = records ? rank(experiment, records) : NULL;
    if (!results || !lk_folder_keep_results(folder, results, error))
        return NULL;
    const LkNode *node = choose_model(experiment, results, &setting);
    if (node && json_array_size(records) > 0 && !lk_folder_has_model(folder, setting, node->name)) {
        g_autoptr(LkModel) model = lk_experiment_fit_model(experiment, setting, node, FALSE, error);
        if (!model ||
            !lk_folder_keep_model(folder, setting, node->name, lk_model_bytes(model), error))
            return NULL;
    }
    return g_steal_pointer(&results);
}

char *lk_run_in(LkSession *session, const LkConfig *config, const LkRunOptions *options,
                GError **error)
{
    if (options->shards && (options->shard < 1 || options->shard > options->shards)) {
        lk_fail(error, LK_ERROR_CONFIG, "there is no shard %u of %u: they count from 1",
                options->shard, options->shards);
        return NULL;
    }
    g_autoptr(LkExperiment) experiment = lk_experiment_new(config, session, LK_AIM_TO_SCORE, error);
    g_autoptr(LkFolder) folder = NULL;
    if (experiment && options->folder)
        warn_of_large_models(experiment, options->folder);
    if (!experiment ||
        (options->folder && !(folder = lk_folder_claim(options->folder, experiment, error))))
        return NULL;
    g_autoptr(GPtrArray) settings = settings_to_run(experiment, options, folder);
    g_autoptr(json_t) results = folder ? run_into_folder(experiment, settings, folder, error)
                                       : run_settings(experiment, settings, FALSE, error);
    return results ? lk_json_dump(results) : NULL;
}

#undef lk_run
char *lk_run(const LkConfig *config, const LkRunOptions *options, const LkHost *host,
             GError **error)
{
    g_autoptr(LkSession) session = lk_session_new(host);
    return lk_run_in(session, config, options ? options : &(LkRunOptions){0}, error);
}
