#include "data-summary.h"

#include "lib/training/contents.h"

/* Real data repeats a few greetings and set phrases. Past this share of the items, it is worth a
 * warning. */
#define HEAVY_OVERLAP 0.1

typedef struct {
    LkSession *session;
    const LkCorpus *corpus;
    json_t *sets;
} Summary;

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

/* Folds and splits keep equal sentences of `train` together, but leave other sections whole. */
static uint8_t *flag_trained_on(const LkCorpus *corpus, const LkSet *set)
{
    uint8_t *is_shared = g_new0(uint8_t, set->items.batch.count);
    if (corpus->train && set != corpus->train)
        lk_flag_shared_sentences(&set->items, &corpus->train->items, is_shared);
    g_autoptr(GList) named = g_hash_table_get_values(corpus->named);
    for (const GList *other = named; other; other = other->next)
        lk_flag_shared_sentences(&set->items, &((const LkSet *)other->data)->items, is_shared);
    return is_shared;
}

static void add_set(const Summary *summary, const LkDataSection *section, const char *key,
                    const LkSet *set, gboolean is_scored)
{
    if (!set)
        return;
    g_autofree uint8_t *is_shared = is_scored ? flag_trained_on(summary->corpus, set) : NULL;
    LkBatch batch = lk_items_by_sentence(&set->items);
    json_int_t sentences = 0;
    json_int_t shared = 0;
    size_t shared_items = 0;
    for (size_t first = 0, end; first < batch.count; first = end, sentences++) {
        end = lk_sentence_end(&batch, first);
        shared += is_shared && is_shared[first];
        shared_items += is_shared && is_shared[first] ? end - first : 0;
    }
    double overlap = (double)shared_items / (double)batch.count;
    if (overlap > HEAVY_OVERLAP)
        lk_session_warn(summary->session,
                        "%.0f%% of `%s` is also trained on (%" JSON_INTEGER_FORMAT
                        " of its %" JSON_INTEGER_FORMAT " %s), so its scores are optimistic",
                        100 * overlap, key, shared, sentences,
                        batch.unit == LK_UNIT_WORD && !batch.starts_sentence ? "words"
                                                                             : "sentences");

    const LkList *paths = lk_data_key(section, key).paths;
    json_array_append_new(summary->sets,
                          json_pack("{so so sI sI so so*}", "name",
                                    json_sprintf("%s.%s", section->section->name, key), "files",
                                    lk_json_strings(paths->names, paths->count), "items",
                                    (json_int_t)batch.count, "sentences", sentences, "labels",
                                    count_labels(&set->items, &summary->corpus->labels->all),
                                    "sentences_also_in_training",
                                    is_shared ? json_integer(shared) : NULL));
}

json_t *lk_summarize_data(const LkSetting *setting, LkSession *session)
{
    const LkCorpus *corpus = setting->corpus;
    const LkDataSection *data = setting->data_sections->pdata[0];
    Summary summary = {session, corpus, json_array()};
    add_set(&summary, data, "train", corpus->train,
            lk_setting_splits_training_data(setting) && setting->data_sections->len > 1);
    add_set(&summary, data, "pool", corpus->pool, FALSE);
    for (guint i = 1; i < setting->data_sections->len; i++) {
        const LkDataSection *section = setting->data_sections->pdata[i];
        g_autofree char *name = g_ascii_strdown(section->section->name, -1);
        add_set(&summary, section, "train", g_hash_table_lookup(corpus->named, name), FALSE);
    }
    add_set(&summary, data, "dev", corpus->dev, TRUE);
    add_set(&summary, data, "test", corpus->test, TRUE);
    return summary.sets;
}
