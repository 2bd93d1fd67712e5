#include "word-list.h"

/* A script with less of a language's letters is quotation or dirt. */
#define LEAST_SCRIPT_SHARE 0.18
/* The most that rows for words may take of the table. */
#define WORD_ROW_SHARE TUNE(WORD_ROW_SHARE, 0.08)

uint32_t add_row(Compiler *compiler, size_t width)
{
    uint32_t row = compiler->rows->len;
    g_byte_array_set_size(compiler->rows, row + width);
    memset(compiler->rows->data + row, 0, width);
    return row;
}

void draft_point_to_row(Draft *draft, uint32_t row)
{
    uint32_t head = GUINT32_TO_LE(row / LANE_BLOCK << 8 | ROW_MARKER);
    memcpy(draft->cells, &head, sizeof head);
    draft->cell_count = ROW_CELLS;
}

static int compare_drafts(const void *left, const void *right)
{
    const Draft *a = left, *b = right;
    return (a->worth < b->worth) - (a->worth > b->worth);
}

void sort_drafts(GArray *drafts)
{
    g_array_sort(drafts, compare_drafts);
}

void bucket_add(Bucket *bucket, const Draft *draft)
{
    size_t slot = 0, used = 0;
    for (; slot < BUCKET_SLOTS && bucket->sizes[slot]; slot++) {
        if (bucket->fingerprints[slot] == (uint16_t)draft->hash)
            return;
        used += bucket->sizes[slot] & 0x0F;
    }
    size_t count = MIN(draft->cell_count, BUCKET_CELLS - used);
    size_t least = draft->cells[0].lane == ROW_MARKER ? ROW_CELLS : (draft->cell_count + 1U) / 2;
    if (slot == BUCKET_SLOTS || count == 0 || count < least)
        return;
    bucket->fingerprints[slot] = (uint16_t)draft->hash;
    bucket->sizes[slot] = draft->band << 4 | count;
    memcpy(bucket->cells + used, draft->cells, count * sizeof(Cell));
}

/* By Heaps' law, a list of n words misses a share of running text that falls as a power of n. */
static float unseen_share(const Vocabulary *vocabulary, unsigned script)
{
    size_t count = 0;
    for (size_t i = 0; i < vocabulary->count; i++)
        count += vocabulary->terms[i].script == script;
    return MIN(TUNE(UNSEEN_MAX, 0.6F),
               TUNE(UNSEEN, 0.08F) * powf((float)count / 1e5F, -TUNE(UNSEEN_EXPONENT, 0.5F)));
}

/* Sets a flag for each script that the language is written in, and returns their number. */
static unsigned find_scripts(const Vocabulary *vocabulary, uint8_t *uses_script)
{
    double letters[SCRIPT_COUNT] = {0}, total = 0;
    for (const Term *term = vocabulary->terms; term < vocabulary->terms + vocabulary->count; term++) {
        letters[term->script] += term->frequency * (double)term->length;
        total += term->frequency * (double)term->length;
    }
    unsigned count = 0;
    for (size_t script = 0; script < SCRIPT_COUNT; script++)
        count += uses_script[script] = letters[script] > LEAST_SCRIPT_SHARE * total;
    return count;
}

static gboolean find_varieties(Compiler *compiler, GError **error)
{
    const Vocabulary *vocabularies = compiler->vocabularies.labels;
    size_t label_count = compiler->vocabularies.count;
    g_autofree uint8_t *uses_script = g_new(uint8_t, label_count * SCRIPT_COUNT);
    g_autofree unsigned *script_counts = g_new(unsigned, label_count);
    for (size_t label = 0; label < label_count; label++)
        script_counts[label] = find_scripts(&vocabularies[label], uses_script + label * SCRIPT_COUNT);
    for (unsigned script = 0; script < SCRIPT_COUNT; script++) {
        size_t before = compiler->varieties->len;
        for (size_t label = 0; label < label_count; label++)
            if (uses_script[label * SCRIPT_COUNT + script])
                g_array_append_val(compiler->varieties, ((Variety){label, script, 1.0F / (float)script_counts[label]}));
        if (compiler->varieties->len - before > MOST_VARIETIES)
            return lk_fail(error, LK_ERROR_LIMIT,
                           "%zu labels share one script, and a lexicon takes at most %d",
                           compiler->varieties->len - before, MOST_VARIETIES);
    }
    lay_out_scripts(compiler->scripts, (const Variety *)compiler->varieties->data,
                    compiler->varieties->len);
    compiler->unseen_shares = g_new(float, compiler->varieties->len);
    for (size_t i = 0; i < compiler->varieties->len; i++) {
        const Variety *variety = compiler_variety(compiler, i);
        compiler->unseen_shares[i] = unseen_share(&vocabularies[variety->label], variety->script);
    }
    return TRUE;
}

static gboolean compile_table(Compiler *compiler, GError **error)
{
    LkFit *fit = compiler->fit;
    double budget = compiler->options->megabytes * 1e6;
    add_row(compiler, MOST_LANES);
    lk_fit_progress(fit, 0.3, "fitting character models");
    g_autoptr(GArray) grams = compile_grams(compiler);
    g_autoptr(WordList) words = word_list_new(compiler, (size_t)(WORD_ROW_SHARE * budget));
    size_t last_row = add_row(compiler, MOST_LANES);

    /* With one bucket for two entries, nearly all fit. */
    size_t wanted = (grams->len + words->word_count) / 2 + PART_COUNT;
    double room = (budget - compiler->rows->len) / sizeof(Bucket);
    if (room < PART_COUNT + (double)grams->len / BUCKET_SLOTS)
        return lk_fail(error, LK_ERROR_TRAINING,
                       "the character models do not fit in %g MB: raise megabytes or prune",
                       compiler->options->megabytes);
    if (!lk_fit_continues(fit, error))
        return FALSE;
    size_t bucket_count = MIN(wanted, (size_t)room) / PART_COUNT * PART_COUNT;
    size_t bytes = (bucket_count + SPARE_BUCKETS) * sizeof(Bucket);
    Bucket *buckets = lk_fit_array(fit, "buckets", LK_U8, bytes);
    for (const Draft *gram = (Draft *)grams->data; gram < (Draft *)grams->data + grams->len; gram++)
        bucket_add(&buckets[bucket_index(gram->hash, bucket_count)], gram);

    Table gram_table = {buckets, bucket_count, (int8_t *)compiler->rows->data, last_row};
    lk_fit_progress(fit, 0.5, "refining character models");
    if (!refine_grams(words, &gram_table, buckets, error))
        return FALSE;
    lk_fit_progress(fit, 0.7, "choosing words");
    g_autofree Bucket *gram_buckets = g_memdup2(buckets, bytes);
    gram_table.buckets = gram_buckets;
    pack_words(words, &gram_table, buckets);
    lk_fit_store(fit, "rows", LK_U8, compiler->rows->data, compiler->rows->len);
    return TRUE;
}

static void compiler_clear(Compiler *compiler)
{
    vocabularies_clear(&compiler->vocabularies);
    g_array_unref(compiler->varieties);
    g_byte_array_unref(compiler->rows);
    g_free(compiler->popularities);
    g_free(compiler->unseen_shares);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Compiler, compiler_clear)

gboolean lexicon_fit(const void *self, LkFit *fit, GError **error)
{
    const Lexicon *options = self;
    const LkLabels *labels = fit->shape->labels;
    for (size_t i = 0; i < options->popularity.count; i++)
        if (lk_labels_find(labels, options->popularity.names[i]) == LK_NO_LABEL)
            lk_fit_warn(fit, "popularity: the data has no label %s", options->popularity.names[i]);

    Alphabet alphabet = alphabet_fit(fit);
    Counting counting = {&alphabet, options->source_weights, options->bare_share};
    lk_fit_progress(fit, 0, "counting words");
    g_auto(Compiler) compiler = {.options = options,
                                 .fit = fit,
                                 .vocabularies = vocabularies_count(fit, &counting),
                                 .varieties = g_array_new(FALSE, FALSE, sizeof(Variety)),
                                 .popularities = weigh_popularity(&options->popularity, labels),
                                 .rows = g_byte_array_new()};
    if (!lk_fit_continues(fit, error) || !find_varieties(&compiler, error))
        return FALSE;
    lk_fit_store(fit, "varieties", LK_U32, compiler.varieties->data,
                 compiler.varieties->len * sizeof(Variety) / sizeof(uint32_t));
    return compile_table(&compiler, error);
}
