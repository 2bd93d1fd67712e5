/* Describes a config's data without training. */
#include "core/pipeline/model.h"
#include "experiment.h"
#include "lib/training/split.h"

static GHashTable *hash_sentences(const LkSet *set)
{
    GHashTable *hashes = g_hash_table_new(NULL, NULL);
    LkBatch batch = set ? lk_items_by_sentence(&set->items) : (LkBatch){0};
    for (size_t first = 0, end; first < batch.count; first = end) {
        end = lk_sentence_end(&batch, first);
        g_hash_table_add(hashes, GSIZE_TO_POINTER(lk_hash_sentence(&batch, first, end)));
    }
    return hashes;
}

static json_t *count_labels(const LkItems *items, const LkLabels *labels)
{
    g_autofree size_t *counts = lk_items_per_label(items, labels->count);
    json_t *object = json_object();
    for (size_t label = 0; label < labels->count; label++)
        if (counts[label] > 0)
            json_object_set_new(object, labels->names[label],
                                json_integer((json_int_t)counts[label]));
    return object;
}

/* `trained_on` is NULL for a training set. */
static void describe_set(json_t *list, const char *section, const char *key, const LkSet *set,
                         const LkCorpus *corpus, GHashTable *trained_on)
{
    if (!set)
        return;
    LkBatch batch = lk_items_by_sentence(&set->items);
    json_int_t sentences = 0;
    json_int_t shared = 0;
    for (size_t first = 0, end; first < batch.count; first = end, sentences++) {
        end = lk_sentence_end(&batch, first);
        shared += trained_on &&
                  g_hash_table_contains(trained_on,
                                        GSIZE_TO_POINTER(lk_hash_sentence(&batch, first, end)));
    }
    json_array_append_new(
        list, json_pack("{so sI sI so so*}", "name", json_sprintf("%s.%s", section, key), "items",
                        (json_int_t)batch.count, "sentences", sentences, "labels",
                        count_labels(&set->items, &corpus->labels->all),
                        "sentences_also_in_training", trained_on ? json_integer(shared) : NULL));
}

static json_t *describe_data(const LkSetting *setting)
{
    const LkCorpus *corpus = setting->corpus;
    g_autoptr(GHashTable) trained_on =
        hash_sentences(corpus->dev || corpus->test ? corpus->full_train : NULL);
    json_t *list = json_array();
    describe_set(list, "data", "train", corpus->train, corpus, NULL);
    describe_set(list, "data", "pool", corpus->pool, corpus, NULL);
    for (guint i = 1; i < setting->data_sections->len; i++) {
        const char *name = ((const LkDataSection *)setting->data_sections->pdata[i])->section->name;
        g_autofree char *key = g_ascii_strdown(name, -1);
        describe_set(list, name, "train", g_hash_table_lookup(corpus->named, key), corpus, NULL);
    }
    describe_set(list, "data", "dev", corpus->dev, corpus, trained_on);
    describe_set(list, "data", "test", corpus->test, corpus, trained_on);
    return list;
}

char *lk_check(const LkConfig *config, const LkHost *host, GError **error)
{
    g_autoptr(LkSession) session = lk_session_new(host);
    g_autoptr(LkExperiment) experiment = lk_experiment_new(config, session, LK_AIM_TO_CHECK, error);
    if (!experiment)
        return NULL;
    const LkHoldout *holdout;
    for (guint i = 0; i < experiment->settings->len; i++)
        if (!lk_experiment_choosing_holdout(experiment, experiment->settings->pdata[i], &holdout,
                                            error))
            return NULL;

    const LkSetting *setting = experiment->settings->pdata[0];
    json_t *steps = json_array();
    for (guint i = 0; i < setting->graph->nodes->len; i++) {
        const LkNode *node = setting->graph->nodes->pdata[i];
        json_array_append_new(steps, json_pack("{ss ss ss}", "name", node->name, "kind",
                                               node->section->kind, "plugin", node->plugin->name));
    }
    g_autoptr(json_t) document =
        json_pack("{ss si so so so}", "unit", lk_unit_name(setting->corpus->unit), "settings",
                  (int)experiment->settings->len, "steps", steps, "data", describe_data(setting),
                  "warnings", lk_session_warnings(session));
    return lk_json_dump(document);
}
