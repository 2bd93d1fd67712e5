#include "leaks.h"

#include "core/base/files.h"

/* Something that both keys read, or NULL. */
static const char *shared_input(LkDataKey key, LkDataKey other)
{
    if (key.in_memory && key.in_memory == other.in_memory)
        return "the same data";
    for (size_t i = 0; i < key.paths->count; i++)
        if (lk_paths_covering(other.paths, key.paths->names[i]))
            return key.paths->names[i];
    for (size_t i = 0; i < other.paths->count; i++)
        if (lk_paths_covering(key.paths, other.paths->names[i]))
            return other.paths->names[i];
    return NULL;
}

/* The pool leaves out the run's own files, but a folder is read whole. */
static void note_pooled_folders(const LkDataSection *data, GPtrArray *problems)
{
    const LkList *lists[] = {&data->train, &data->dev, &data->test};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        for (size_t j = 0; j < lists[i]->count; j++) {
            const char *path = lists[i]->names[j];
            const char *folder = lk_paths_covering(&data->pool, path);
            if (folder && !lk_data_section_reads(data, folder))
                lk_problem(problems, data->section, "pool",
                           "the folder %s holds %s, which must not be pooled; list its other files",
                           folder, path);
        }
    }
}

static gboolean learns_from(const LkNode *node, const LkDataSection *data)
{
    return node->plugin->fit && g_ascii_strcasecmp(node->links.data ? node->links.data : "data",
                                                   data->section->name) == 0;
}

static void add_upstream(GHashTable *nodes, const LkNode *node)
{
    for (guint i = 0; i < node->inputs->len; i++)
        if (g_hash_table_add(nodes, node->inputs->pdata[i]))
            add_upstream(nodes, node->inputs->pdata[i]);
}

/* The nodes behind the scores that steps learn from, of those steps that learn from `data`. */
static GHashTable *find_stacked_nodes(const LkGraph *graph, const LkDataSection *data)
{
    g_autoptr(GHashTable) upstream = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < graph->nodes->len; i++)
        if (learns_from(graph->nodes->pdata[i], data))
            add_upstream(upstream, graph->nodes->pdata[i]);

    GHashTable *stacked = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < graph->scored->len; i++) {
        LkNode *node = graph->scored->pdata[i];
        if (g_hash_table_contains(upstream, node) && g_hash_table_add(stacked, node))
            add_upstream(stacked, node);
    }
    return stacked;
}

/* Folds are cut from [data] alone, so another section with the same rows keeps them all. */
static void note_unfolded_copy(const LkGraph *graph, const LkDataSection *data,
                               const LkDataSection *named, gboolean is_split, GPtrArray *problems)
{
    const char *shared = shared_input(lk_data_key(named, "train"), lk_data_key(data, "train"));
    if (!shared)
        return;
    g_autoptr(GHashTable) stacked = find_stacked_nodes(graph, data);
    for (guint i = 0; i < graph->nodes->len; i++) {
        const LkNode *node = graph->nodes->pdata[i];
        if (learns_from(node, named) && (is_split || g_hash_table_contains(stacked, node)))
            lk_problem(problems, node->section, "data",
                       "[data %s] and [data] both read %s, so this step would train on the rows "
                       "that %s; remove this key, or give that section other data",
                       named->section->name, shared,
                       is_split ? "are held out to score it" : "a stack needs held-out scores of");
    }
}

void lk_note_leaks(const LkSetting *setting, LkAim aim, LkSession *session, GPtrArray *problems)
{
    const LkDataSection *data = setting->data_sections->pdata[0];
    note_pooled_folders(data, problems);

    gboolean is_scored = aim != LK_AIM_TO_TRAIN || lk_setting_is_swept(setting);
    gboolean is_split = is_scored && lk_setting_splits_training_data(setting);
    for (guint i = 1; i < setting->data_sections->len; i++)
        note_unfolded_copy(setting->graph, data, setting->data_sections->pdata[i], is_split,
                           problems);

    const char *shared = shared_input(lk_data_key(data, "dev"), lk_data_key(data, "test"));
    if (shared && aim != LK_AIM_TO_TRAIN)
        lk_session_warn(session,
                        "`dev` and `test` both read %s, so the test scores are optimistic: `dev` "
                        "stops training and chooses the winner",
                        shared);
}
