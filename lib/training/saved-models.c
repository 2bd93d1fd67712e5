#include "saved-models.h"

#include "core/base/files.h"
#include "core/base/names.h"
#include "core/pipeline/model-file.h"
#include "core/pipeline/open.h"
#include "core/pipeline/saved-model.h"
#include "core/plugin/loader.h"
#include "lib/languages/labels.h"

char *lk_saved_model_path(const LkNode *node)
{
    const LkSavedModel *options = node->instance;
    return options->path.count ? g_strdup(options->path.names[0])
                               : lk_installed_model_path(options->installed);
}

/* An add-on's base is embedded with it. */
static GBytes *read_whole(const char *path, LkSession *session, GError **error)
{
    g_autoptr(GBytes) bytes = lk_read_file(path, error);
    if (!bytes || lk_model_file_format(bytes) != LK_FORMAT_ON_BASE)
        return g_steal_pointer(&bytes);
    g_autoptr(LkModel) model = lk_model_load_named(bytes, path, session, error);
    return model ? lk_model_whole_bytes(model, error) : NULL;
}

/* Sections that name the same file share one copy of it. */
static gboolean add_file(LkPlanner *planner, LkStep *step, GError **error)
{
    g_autofree char *path = lk_saved_model_path(step->node);
    pthread_mutex_lock(&planner->files_lock);
    GBytes *bytes = g_hash_table_lookup(planner->model_files, path);
    if (!bytes && (bytes = read_whole(path, planner->session, error)))
        g_hash_table_insert(planner->model_files, g_steal_pointer(&path), bytes);
    pthread_mutex_unlock(&planner->files_lock);
    if (bytes)
        lk_arrays_add(step->arrays, "model", LK_U8, g_bytes_ref(bytes));
    return bytes != NULL;
}

static gboolean add_weights(LkStep *step, GError **error)
{
    const LkSavedModel *saved = step->instance;
    float *weights = lk_model_weigh_labels(saved->model, saved->languages, error);
    if (weights)
        lk_arrays_add(step->arrays, "weights", LK_F32,
                      g_bytes_new_take(weights, saved->model->labels.count * sizeof *weights));
    return weights != NULL;
}

/* Labels such as `name` and `other` are no language, and no general model is expected to have them.
 * A model that has none of the labels fails to load. */
static void warn_of_missing_languages(LkSession *session, const LkStep *step, const int32_t *map,
                                      size_t count)
{
    const LkLabels *labels = step->shape.labels;
    g_autofree uint8_t *is_given = g_new0(uint8_t, labels->count);
    gboolean gives_any = FALSE;
    for (size_t i = 0; i < count; i++)
        if (map[i] != LK_NO_LABEL)
            gives_any = is_given[map[i]] = TRUE;
    g_autoptr(LkLanguages) languages = lk_languages_new(labels);
    g_autoptr(GPtrArray) missing = g_ptr_array_new();
    for (size_t label = 0; gives_any && label < labels->count; label++)
        if (!is_given[label] && !g_str_equal(labels->names[label], LK_UNDETERMINED) &&
            lk_languages_tag(languages, (int32_t)label)->language)
            g_ptr_array_add(missing, (void *)labels->names[label]);
    g_autofree char *list = lk_list_some_labels(missing);
    if (missing->len > 0)
        lk_session_warn(session, "[model %s] cannot give these labels of the data: %s",
                        step->node->name, list);
}

static void add_map(LkStep *step, LkSession *session)
{
    const LkLabels *own = &((const LkSavedModel *)step->instance)->model->labels;
    int32_t *map = lk_languages_map_model(own, step->shape.labels);
    warn_of_missing_languages(session, step, map, own->count);
    lk_arrays_add(step->arrays, "map", LK_I32, g_bytes_new_take(map, own->count * sizeof *map));
}

gboolean lk_saved_model_read(LkPlanner *planner, LkStep *step, GError **error)
{
    const LkSavedModel *saved = step->instance;
    if (!add_file(planner, step, error) || !lk_saved_model_open(step, planner->session, error) ||
        (saved->languages && !add_weights(step, error)))
        return lk_step_blame(step, error);
    if (!lk_keeps_own_labels(step->node))
        add_map(step, planner->session);
    return TRUE;
}
