#include "corpus.h"

#include "balance.h"
#include "base.h"
#include "contents.h"
#include "core/base/names.h"

static void free_corpus(LkCorpus *corpus)
{
    if (corpus->full_train != corpus->train)
        g_clear_pointer(&corpus->full_train, lk_set_free);
    g_clear_pointer(&corpus->train, lk_set_free);
    g_clear_pointer(&corpus->dev, lk_set_free);
    g_clear_pointer(&corpus->test, lk_set_free);
    g_clear_pointer(&corpus->pool, lk_set_free);
    g_hash_table_unref(corpus->named);
    lk_label_table_free(corpus->labels);
    g_string_chunk_free(corpus->clean_text);
    g_clear_pointer(&corpus->base, lk_model_unref);
    g_free(corpus);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LkCorpus, free_corpus)

LkCorpusCache *lk_corpus_cache_new(LkSession *session, gboolean reads_test)
{
    LkCorpusCache *cache = g_new(LkCorpusCache, 1);
    *cache = (LkCorpusCache){
        .session = session,
        .reads_test = reads_test,
        .data =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)lk_data_unref),
        .corpora =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)free_corpus),
    };
    return cache;
}

void lk_corpus_cache_free(LkCorpusCache *cache)
{
    g_hash_table_unref(cache->corpora);
    g_hash_table_unref(cache->data);
    g_free(cache);
}

/* ---- Reading ---- */

static gboolean fail_on_key(GError **error, LkDataKey key, const char *message)
{
    g_autoptr(GPtrArray) problems = lk_problems_new();
    lk_problem(problems, key.section->section, key.key, "%s", message);
    return lk_problems_check(problems, error);
}

/* The run's own files are never pooled, so that one list serves every language. */
static const char **paths_to_read(LkDataKey key)
{
    const LkDataSection *section = key.section;
    const char **paths = g_new0(const char *, key.paths->count + 1);
    for (size_t i = 0, count = 0; i < key.paths->count; i++) {
        const char *path = key.paths->names[i];
        if (key.paths != &section->pool || !lk_data_section_reads(section, path))
            paths[count++] = path;
    }
    return paths;
}

gboolean lk_corpus_cache_read(LkCorpusCache *cache, LkDataKey key, LkData **data, GError **error)
{
    g_autofree const char **paths = paths_to_read(key);
    *data = key.in_memory;
    if (*data || !paths[0])
        return TRUE;

    LkReadOptions how = key.section->reading;
    how.warn = lk_session_pass_warning;
    how.warn_data = cache->session;
    const char *parts[] = {how.format,       how.unit,         how.encoding,
                           how.text_column,  how.label_column, how.hint_column,
                           how.sentence_end, how.label_from,   how.skip_bad_rows ? "" : NULL};
    g_autofree char *files = g_strjoinv("\n", (GStrv)paths);
    g_autoptr(GString) name = g_string_new(files);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        g_string_append_printf(name, "\n%d%s", parts[i] != NULL, parts[i] ? parts[i] : "");
    if ((*data = g_hash_table_lookup(cache->data, name->str)))
        return TRUE;

    lk_session_progress(cache->session, "reading", 0, paths[0]);
    if (!lk_session_continues(cache->session, error) || !(*data = lk_data_read(paths, &how, error)))
        return FALSE;
    g_hash_table_insert(cache->data, g_strdup(name->str), *data);
    return TRUE;
}

static LkLabels wanted_labels(LkDataKey key)
{
    const LkDataSection *section = key.section;
    const LkList *list = key.paths == &section->pool && section->pool_labels.count > 0
                             ? &section->pool_labels
                             : &section->labels;
    return (LkLabels){list->count, list->names};
}

/* A name that the data lacks is most likely mistyped. One list of `pool_labels` may serve files
 * with different labels, so there it takes only a warning. */
static gboolean check_wanted_labels(LkSession *session, LkDataKey key, const LkLabels *present,
                                    GError **error)
{
    const LkDataSection *section = key.section;
    gboolean is_pool = key.paths == &section->pool;
    const LkList *wanted = is_pool ? &section->pool_labels : &section->labels;
    g_autofree const char **names = g_new0(const char *, present->count + 1);
    for (size_t i = 0; i < present->count; i++)
        names[i] = present->names[i];

    for (size_t i = 0; i < wanted->count; i++) {
        if (lk_labels_find(present, wanted->names[i]) != LK_NO_LABEL)
            continue;
        g_autofree char *suggestion = lk_suggest(wanted->names[i], names);
        g_autofree char *message = g_strdup_printf("no item in `%s` has the label '%s'%s", key.key,
                                                   wanted->names[i], suggestion);
        if (!is_pool)
            return fail_on_key(error, (LkDataKey){.section = section, .key = "labels"}, message);
        lk_session_warn(session, "[data] pool_labels: %s", message);
    }
    return TRUE;
}

/* To train, `test` is read only to keep it out of the pool, and need not be there. */
static gboolean is_at_hand(const LkCorpusCache *cache, LkDataKey key)
{
    for (size_t i = 0; !cache->reads_test && i < key.paths->count; i++)
        if (key.paths == &key.section->test &&
            !g_file_test(key.paths->names[i], G_FILE_TEST_EXISTS))
            return FALSE;
    return TRUE;
}

/* Flags the pool's items whose sentence is in `train`, `dev` or `test`. Without a pool, it leaves
 * `*is_own` NULL. */
static gboolean find_own_sentences(LkCorpusCache *cache, LkDataKey pool, uint8_t **is_own,
                                   GError **error)
{
    LkData *pooled;
    if (!lk_corpus_cache_read(cache, pool, &pooled, error))
        return FALSE;
    if (!pooled)
        return TRUE;
    LkItems items = lk_data_items(pooled);
    *is_own = g_new0(uint8_t, items.batch.count);
    for (const char *const *name = LK_CHOICES("train", "dev", "test"); *name; name++) {
        LkDataKey key = lk_data_key(pool.section, *name);
        LkData *own = NULL;
        if (is_at_hand(cache, key) && !lk_corpus_cache_read(cache, key, &own, error))
            return FALSE;
        if (own)
            lk_flag_shared_sentences(&items, (LkItems[]){lk_data_items(own)}, *is_own);
    }
    size_t left_out = 0;
    for (size_t i = 0; i < items.batch.count; i++)
        left_out += (*is_own)[i];
    if (left_out > 0)
        lk_session_warn(cache->session,
                        "[data] pool: %zu of its %zu items are left out, since their sentences are "
                        "in `train`, `dev` or `test`",
                        left_out, items.batch.count);
    return TRUE;
}

/* Adds the wanted labels of the items that are not left out, and returns each label's index. */
static int32_t *map_labels(LkLabelTable *table, LkDataKey key, const LkData *data,
                           const uint8_t *is_left_out)
{
    LkItems items = lk_data_items(data);
    LkLabels present = lk_data_labels(data);
    LkLabels wanted = wanted_labels(key);
    g_autofree uint8_t *is_kept = g_new0(uint8_t, present.count);
    for (size_t i = 0; is_left_out && i < items.batch.count; i++)
        is_kept[items.labels[i]] |= !is_left_out[i];
    int32_t *map = g_new(int32_t, present.count);
    for (size_t i = 0; i < present.count; i++) {
        gboolean is_wanted =
            wanted.count == 0 || lk_labels_find(&wanted, present.names[i]) != LK_NO_LABEL;
        map[i] = is_wanted && (!is_left_out || is_kept[i])
                     ? lk_label_table_add(table, present.names[i])
                     : LK_NO_LABEL;
    }
    return map;
}

static gboolean add_training_labels(LkCorpusCache *cache, LkCorpus *corpus, LkDataKey key,
                                    const uint8_t *is_left_out, GError **error)
{
    LkData *data;
    if (!lk_corpus_cache_read(cache, key, &data, error))
        return FALSE;
    if (!data)
        return TRUE;
    LkLabels present = lk_data_labels(data);
    g_free(map_labels(corpus->labels, key, data, is_left_out));
    if (!corpus->base || key.section != corpus->options || key.paths == &key.section->pool)
        return check_wanted_labels(cache->session, key, &present, error);
    lk_warn_of_respelled_labels(cache->session, corpus->base, &present);
    return TRUE;
}

/* The base's labels join those of the training data, and `labels` chooses among them all. */
static gboolean add_base_labels(LkCorpusCache *cache, LkCorpus *corpus, GError **error)
{
    LkDataKey key = lk_data_key(corpus->options, "train");
    LkLabels wanted = wanted_labels(key);
    const LkLabels *own = lk_model_labels(corpus->base);
    for (size_t i = 0; i < own->count; i++)
        if (wanted.count == 0 || lk_labels_find(&wanted, own->names[i]) != LK_NO_LABEL)
            lk_label_table_add(corpus->labels, own->names[i]);

    LkData *data;
    if (!lk_corpus_cache_read(cache, key, &data, error))
        return FALSE;
    LkLabels present = data ? lk_data_labels(data) : (LkLabels){0};
    for (size_t i = 0; i < wanted.count; i++)
        if (lk_labels_find(&present, wanted.names[i]) == LK_NO_LABEL &&
            lk_labels_find(own, wanted.names[i]) == LK_NO_LABEL) {
            g_autofree char *message = lk_say_base_lacks(corpus->base, wanted.names[i]);
            return fail_on_key(error, (LkDataKey){.section = key.section, .key = "labels"},
                               message);
        }
    return TRUE;
}

static gboolean open_base(LkCorpusCache *cache, LkCorpus *corpus, GError **error)
{
    g_autofree char *path = lk_data_section_base(corpus->options);
    g_autoptr(GError) cause = NULL;
    if (!path)
        return TRUE;
    if (!(corpus->base = lk_base_open(path, cache->session, &cause)))
        return fail_on_key(error, (LkDataKey){.section = corpus->options, .key = "base"},
                           cause->message);
    corpus->unit = lk_model_unit(corpus->base);
    return add_base_labels(cache, corpus, error);
}

static gboolean make_set(LkCorpusCache *cache, LkCorpus *corpus, LkDataKey key,
                         const uint8_t *is_left_out, LkSet **set, GError **error)
{
    LkData *data;
    if (!lk_corpus_cache_read(cache, key, &data, error))
        return FALSE;
    if (!data)
        return TRUE;
    const LkDataSection *section = key.section;
    LkItems items = lk_data_items(data);
    LkLabels wanted = wanted_labels(key);
    g_autofree int32_t *map = map_labels(corpus->labels, key, data, is_left_out);
    *set = lk_set_new(items.batch.unit);
    lk_set_take(*set, &items,
                &(LkSelection){.label_map = map,
                               .parts = is_left_out,
                               .part = FALSE,
                               .as_lone_words =
                                   wanted.count && wanted.names == section->pool_labels.names});
    lk_set_clean(*set, corpus->clean_text);

    if (key.paths == &section->train && section->max_per_label) {
        g_autoptr(LkSet) whole = *set;
        *set = lk_set_cap_labels(whole, (size_t)section->max_per_label);
    }
    return (*set)->items.batch.count > 0 || key.paths == &section->pool ||
           fail_on_key(error, key,
                       wanted.count ? "has no item of the chosen labels" : "has no items");
}

/* ---- A corpus ---- */

void lk_warn_of_unknown_labels(LkSession *session, const LkLabelTable *labels, const LkItems *items,
                               const char *name)
{
    g_autofree size_t *counts = lk_items_per_label(items, labels->all.count);
    g_autoptr(GPtrArray) unknown = g_ptr_array_new_with_free_func(g_free);
    for (size_t label = labels->known.count; label < labels->all.count; label++)
        if (counts[label] > 0 && !g_str_equal(labels->all.names[label], LK_UNDETERMINED))
            g_ptr_array_add(unknown,
                            g_strdup_printf("%s (%zu)", labels->all.names[label], counts[label]));
    g_autofree char *list = lk_list_some_labels(unknown);
    if (unknown->len > 0)
        lk_session_warn(session, "%s has labels that training lacks, which count as errors: %s",
                        name, list);
}

LkSet *lk_corpus_training_set(const LkCorpus *corpus, const uint8_t *parts, size_t part)
{
    LkSet *set = lk_set_without_part(corpus->train, parts, part);
    if (corpus->pool)
        lk_set_take(set, &corpus->pool->items, &(LkSelection){0});
    lk_set_balance(set, corpus->options->balance, corpus->seed);
    return set;
}

/* With nothing to train on, the scored data gives the labels and the unit. */
static gboolean take_scored_labels(LkCorpusCache *cache, LkCorpus *corpus, GError **error)
{
    for (const char *const *name = LK_CHOICES("dev", "test"); *name; name++) {
        LkDataKey key = lk_data_key(corpus->options, *name);
        LkData *data;
        if (!lk_corpus_cache_read(cache, key, &data, error) ||
            !add_training_labels(cache, corpus, key, NULL, error))
            return FALSE;
        corpus->unit = data ? lk_data_items(data).batch.unit : corpus->unit;
    }
    return TRUE;
}

static gboolean read_training_sets(LkCorpusCache *cache, LkCorpus *corpus,
                                   const GPtrArray *sections, GError **error)
{
    LkDataKey pool = lk_data_key(corpus->options, "pool");
    for (guint i = 0; i < sections->len; i++)
        if (!add_training_labels(cache, corpus, lk_data_key(sections->pdata[i], "train"), NULL,
                                 error))
            return FALSE;
    g_autofree uint8_t *is_own = NULL;
    if (!find_own_sentences(cache, pool, &is_own, error) ||
        !add_training_labels(cache, corpus, pool, is_own, error))
        return FALSE;
    if (corpus->labels->all.count == 0 && cache->reads_test &&
        !take_scored_labels(cache, corpus, error))
        return FALSE;
    lk_label_table_close(corpus->labels);
    if (corpus->labels->known.count > LK_MAX_LABELS)
        return lk_fail(error, LK_ERROR_LIMIT, "the training data has %zu labels; the limit is %d",
                       corpus->labels->known.count, LK_MAX_LABELS);

    for (guint i = 1; i < sections->len; i++) {
        const LkDataSection *section = sections->pdata[i];
        g_autoptr(LkSet) set = NULL;
        if (!make_set(cache, corpus, lk_data_key(section, "train"), NULL, &set, error))
            return FALSE;
        lk_set_balance(set, section->balance, corpus->seed);
        g_hash_table_insert(corpus->named, g_ascii_strdown(section->section->name, -1),
                            g_steal_pointer(&set));
    }
    return make_set(cache, corpus, pool, is_own, &corpus->pool, error) &&
           make_set(cache, corpus, lk_data_key(corpus->options, "train"), NULL, &corpus->train,
                    error);
}

static gboolean read_held_out_set(LkCorpusCache *cache, LkCorpus *corpus, const char *name,
                                  LkSet **set, GError **error)
{
    LkDataKey key = lk_data_key(corpus->options, name);
    if (!make_set(cache, corpus, key, NULL, set, error))
        return FALSE;
    if (!*set)
        return TRUE;
    if (corpus->unit == LK_UNIT_WORD && (*set)->items.batch.unit == LK_UNIT_TEXT)
        return fail_on_key(error, key, "holds whole texts, but `train` holds words; set `unit`");
    g_autofree char *description = g_strdup_printf("the %s data", name);
    lk_warn_of_unknown_labels(cache->session, corpus->labels, &(*set)->items, description);
    return TRUE;
}

static LkCorpus *read_corpus(LkCorpusCache *cache, const GPtrArray *sections, uint32_t seed,
                             GError **error)
{
    g_autoptr(LkCorpus) corpus = g_new(LkCorpus, 1);
    *corpus = (LkCorpus){
        .options = sections->pdata[0],
        .seed = seed,
        .labels = lk_label_table_new(),
        .named =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)lk_set_free),
        .clean_text = g_string_chunk_new(1 << 16),
    };
    if (!open_base(cache, corpus, error) || !read_training_sets(cache, corpus, sections, error))
        return NULL;
    if (corpus->train) {
        corpus->unit = corpus->train->items.batch.unit;
        corpus->full_train = corpus->pool || corpus->options->balance
                                 ? lk_corpus_training_set(corpus, NULL, 0)
                                 : corpus->train;
    } else if (corpus->base) {
        corpus->full_train = lk_set_new(corpus->unit);
    }
    if (!read_held_out_set(cache, corpus, "dev", &corpus->dev, error) ||
        (cache->reads_test && !read_held_out_set(cache, corpus, "test", &corpus->test, error)))
        return NULL;
    lk_label_table_add(corpus->labels, LK_UNDETERMINED);
    corpus->own_label_count = corpus->labels->all.count;
    return g_steal_pointer(&corpus);
}

LkCorpus *lk_corpus_cache_get(LkCorpusCache *cache, const GPtrArray *sections, uint32_t seed,
                              GError **error)
{
    g_autoptr(GString) key = g_string_new(NULL);
    g_string_printf(key, "%u\n", seed);
    for (guint i = 0; i < sections->len; i++) {
        const LkDataSection *section = sections->pdata[i];
        g_string_append(key, section->values ? section->values->text->str : "");
    }
    LkCorpus *corpus = g_hash_table_lookup(cache->corpora, key->str);
    if (!corpus && (corpus = read_corpus(cache, sections, seed, error)))
        g_hash_table_insert(cache->corpora, g_strdup(key->str), corpus);
    return corpus;
}
