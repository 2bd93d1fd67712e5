#include "leaks.h"

#include "lib/training/contents.h"

/* Whether the data of `key` is that of `other`, or some of its files, under any name. */
static gboolean is_copy(LkCorpusCache *cache, LkDataKey key, LkDataKey other)
{
    LkData *data;
    LkData *other_data;
    return lk_corpus_cache_read(cache, key, &data, NULL) && data &&
           lk_corpus_cache_read(cache, other, &other_data, NULL) && other_data &&
           lk_data_is_copied_from(data, other_data);
}

static gboolean are_alike(LkCorpusCache *cache, LkDataKey key, LkDataKey other)
{
    return is_copy(cache, key, other) || is_copy(cache, other, key);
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
    g_autoptr(GHashTable) stacked = find_stacked_nodes(graph, data);
    for (guint i = 0; i < graph->nodes->len; i++) {
        const LkNode *node = graph->nodes->pdata[i];
        if (learns_from(node, named) && (is_split || g_hash_table_contains(stacked, node)))
            lk_problem(problems, node->section, "data",
                       "[data %s] and [data] both have the same data, so this step would train on "
                       "the rows "
                       "that %s; remove this key, or give that section other data",
                       named->section->name,
                       is_split ? "are held out to score it" : "a stack needs held-out scores of");
    }
}

static void note_trained_copy(const LkSetting *setting, const char *name, LkCorpusCache *cache,
                              GPtrArray *problems)
{
    const LkDataSection *data = setting->data_sections->pdata[0];
    for (guint i = 0; i < setting->data_sections->len; i++) {
        const LkDataSection *section = setting->data_sections->pdata[i];
        if (is_copy(cache, lk_data_key(data, name), lk_data_key(section, "train")))
            lk_problem(problems, data->section, name,
                       "is the same data as `%s.train` has, so its scores would mean nothing; "
                       "give other data, or use `folds` or `split` in its place",
                       section->section->name);
    }
}

void lk_note_leaks(const LkSetting *setting, LkAim aim, LkCorpusCache *cache, GPtrArray *problems)
{
    const LkDataSection *data = setting->data_sections->pdata[0];
    gboolean is_scored = aim != LK_AIM_TO_TRAIN || lk_setting_is_swept(setting);
    gboolean is_split = is_scored && lk_setting_splits_training_data(setting);
    for (guint i = 1; i < setting->data_sections->len; i++) {
        const LkDataSection *named = setting->data_sections->pdata[i];
        if (are_alike(cache, lk_data_key(named, "train"), lk_data_key(data, "train")))
            note_unfolded_copy(setting->graph, data, named, is_split, problems);
    }
    if (is_scored)
        note_trained_copy(setting, "dev", cache, problems);
    if (aim == LK_AIM_TO_TRAIN)
        return;
    note_trained_copy(setting, "test", cache, problems);
    if (are_alike(cache, lk_data_key(data, "dev"), lk_data_key(data, "test")))
        lk_session_warn(cache->session,
                        "`dev` and `test` both read the same data, so the test scores are "
                        "optimistic: `dev` stops training and chooses the winner");
}
