#include "word-list.h"

/* A script with less of a language's letters is quotation or dirt. */
#define LEAST_SCRIPT_SHARE 0.18
/* The rarest words of a file are rarer than they seem. */
#define DISCOUNT 0.7
/* So are those that only one file has. */
#define CONSENSUS 0.2
/* The most that rows for words may take of the table. */
#define WORD_ROW_SHARE 0.06
/* How full the n-grams' buckets are. The few n-grams that overflow are left out. */
#define GRAM_LOAD 0.7
/* So that a small model loses none. */
enum { SPARE_GRAM_BUCKETS = 1024 };

/* By Heaps' law, a list of n words misses a share of running text that falls as the root of n. */
static float unseen_share(const Vocabulary *vocabulary, unsigned script)
{
    size_t count = 0;
    for (size_t i = 0; i < vocabulary->count; i++)
        count += vocabulary->terms[i].script == script;
    return MIN(0.6F, 35.0F / sqrtf((float)count));
}

/* Sets a flag for each script that the language is written in, and returns their number. */
static unsigned find_scripts(const Vocabulary *vocabulary, uint8_t *uses_script)
{
    double letters[SCRIPT_COUNT] = {0}, total = 0;
    for (const Term *term = vocabulary->terms; term < vocabulary->terms + vocabulary->count;
         term++) {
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
        script_counts[label] =
            find_scripts(&vocabularies[label], uses_script + label * SCRIPT_COUNT);
    for (unsigned script = 0; script < SCRIPT_COUNT; script++) {
        size_t before = compiler->varieties->len;
        for (size_t label = 0; label < label_count; label++)
            if (uses_script[label * SCRIPT_COUNT + script])
                g_array_append_val(compiler->varieties,
                                   ((Variety){label, script, 1.0F / (float)script_counts[label]}));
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

static Bucket *add_buckets(LkFit *fit, const char *name, size_t count)
{
    return lk_fit_array(fit, name, LK_U8, (count + 1) * sizeof(Bucket));
}

static Bucket *pack_grams(Compiler *compiler, size_t *bucket_count)
{
    g_autoptr(GArray) drafts = compile_grams(compiler);
    const Draft *grams = (const Draft *)drafts->data;
    size_t cells = 0;
    for (size_t i = 0; i < drafts->len; i++)
        cells += MAX(grams[i].cell_count, ROW_CELLS);
    *bucket_count = (size_t)((double)cells / (GRAM_LOAD * BUCKET_CELLS)) + SPARE_GRAM_BUCKETS;
    Bucket *buckets = add_buckets(compiler->fit, "n-grams", *bucket_count);
    for (size_t i = 0; i < drafts->len; i++)
        bucket_add(&buckets[bucket_index(grams[i].hash, *bucket_count)], &grams[i]);
    return buckets;
}

static gboolean compile_tables(Compiler *compiler, GError **error)
{
    LkFit *fit = compiler->fit;
    double budget = compiler->options->megabytes * 1e6;
    add_row(compiler, LANE_BLOCK); /* an offset of 0 means no row */
    lk_fit_progress(fit, 0.3, "fitting character models");
    Table grams = {0};
    Bucket *gram_buckets = pack_grams(compiler, &grams.bucket_count);
    g_autoptr(WordList) words = word_list_new(compiler, (size_t)(WORD_ROW_SHARE * budget));
    grams.last_row = add_row(compiler, MOST_LANES);
    grams.rows = (const int8_t *)compiler->rows->data;
    grams.buckets = gram_buckets;

    double room = (budget - compiler->rows->len) / sizeof(Bucket) - (double)grams.bucket_count;
    if (room < BIN_COUNT)
        return lk_fail(error, LK_ERROR_TRAINING,
                       "the character models do not fit in %g MB: raise megabytes or prune",
                       compiler->options->megabytes);
    lk_fit_progress(fit, 0.4, "refining character models");
    if (!refine_grams(words, &grams, gram_buckets, error))
        return FALSE;

    /* With a bucket for two words, nearly all fit. */
    size_t count = MIN(words->word_count / 2 + BIN_COUNT, (size_t)room) / BIN_COUNT * BIN_COUNT;
    lk_fit_progress(fit, 0.7, "choosing words");
    pack_words(words, &grams, add_buckets(fit, "words", count), count);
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
    Counting counting = {.alphabet = &alphabet,
                         .source_weights = options->source_weights,
                         .discount = DISCOUNT,
                         .consensus = CONSENSUS,
                         .bare_share = options->bare_share};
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
    return compile_tables(&compiler, error);
}
