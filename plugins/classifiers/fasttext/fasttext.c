/* Runs fastText's supervised models (Joulin et al., 2016) from their own files. */
#include "embedding.h"
#include "output.h"

#include <math.h>

enum { WORDS_EXPLAINED = 200 };

typedef struct {
    ModelFile file;
    Embedding embedding;
    Output output;
} FastText;

typedef struct {
    WordCache cache;
    OutputBuffers buffers;
    float *vectors; /* of one group */
} Scratch;

static GStrv claim(LkText bytes, GError **error)
{
    ModelFile file;
    return model_file_is_fasttext(bytes) && model_file_read(&file, bytes, error)
               ? model_file_labels(&file)
               : NULL;
}

static gboolean load(void *instance, LkLoad *loading, GError **error)
{
    FastText *self = instance;
    LkText bytes;
    if (!(bytes.data = lk_load_list(loading, LK_CLAIMED_FILE, LK_U8, &bytes.length, NULL)))
        return lk_fail(error, LK_ERROR_CONFIG,
                       "cannot be trained: give a fastText file as `path` in a [model] section");
    return model_file_read(&self->file, bytes, error) &&
           embedding_init(&self->embedding, &self->file, error) &&
           output_init(&self->output, &self->file, loading->shape->labels, error);
}

static void clear(void *instance)
{
    FastText *self = instance;
    embedding_clear(&self->embedding);
    output_clear(&self->output);
}

static void clear_scratch(void *data)
{
    Scratch *scratch = data;
    word_cache_clear(&scratch->cache);
    output_buffers_clear(&scratch->buffers);
    g_aligned_free(scratch->vectors);
}

/* ---- Prediction ---- */

/* Turns the sum of some rows into their mean. FALSE if there are none, or one is not finite. */
LK_VECTORIZED static gboolean average(float *sum, size_t dimensions, size_t rows)
{
    float scale = 1 / (float)rows;
    int is_finite = TRUE;
    for (size_t k = 0; k < dimensions; k++) {
        sum[k] *= scale;
        is_finite &= fabsf(sum[k]) < INFINITY;
    }
    return is_finite;
}

/* The end of the line alone says nothing of a text. */
static size_t rows_of_text(const FastText *self, size_t rows)
{
    return rows > self->embedding.end_rows ? rows : 0;
}

/* Scores the sums in `scratch->vectors`, given how many rows went into each. */
static void score_sums(const FastText *self, const LkCall *call, const size_t *rows, LkScores *out)
{
    Scratch *scratch = call->scratch;
    size_t dimensions = self->file.dimensions, count = out->count;
    gboolean has_mean[GROUP_TEXTS];
    for (size_t i = 0; i < count; i++)
        // NOLINTNEXTLINE(*.CallAndMessage): scoring leaves `out->count` as it is
        has_mean[i] = average(scratch->vectors + i * dimensions, dimensions, rows[i]);
    output_score(&self->output, &scratch->buffers, scratch->vectors, call, out);
    for (size_t i = 0; i < count; i++)
        if (!has_mean[i])
            abstain(out, i);
}

static gboolean predict(const void *instance, const LkCall *call, LkScores *out,
                        G_GNUC_UNUSED GError **error)
{
    const FastText *self = instance;
    Scratch *scratch = call->scratch;
    size_t dimensions = self->file.dimensions;
    if (!scratch->vectors)
        scratch->vectors = g_aligned_alloc(GROUP_TEXTS, dimensions * sizeof(float), CACHE_LINE);

    for (size_t first = 0; first < out->count; first += GROUP_TEXTS) {
        LkScores group = {.count = MIN(GROUP_TEXTS, out->count - first),
                          .labels = out->labels,
                          .probabilities = lk_scores_row(out, call->best_only ? 0 : first),
                          .decisions = out->decisions + first,
                          .confidences = out->confidences + first};
        size_t rows[GROUP_TEXTS];
        memset(scratch->vectors, 0, group.count * dimensions * sizeof(float));
        for (size_t i = 0; i < group.count; i++)
            rows[i] = rows_of_text(self, embedding_add_text(&self->embedding, &scratch->cache,
                                                            call->input.batch.texts[first + i],
                                                            scratch->vectors + i * dimensions));
        score_sums(self, call, rows, &group);
    }
    return TRUE;
}

/* ---- Reports ---- */

static void describe(const void *instance, LkReport *out)
{
    static const char *const losses[] = {[LOSS_HIERARCHICAL] = "hs",
                                         [LOSS_NEGATIVE_SAMPLING] = "ns",
                                         [LOSS_SOFTMAX] = "softmax",
                                         [LOSS_ONE_VS_ALL] = "one-vs-all"};
    const ModelFile *file = &((const FastText *)instance)->file;
    lk_report_metric(out, "words", file->word_count);
    lk_report_metric(out, "ngram_rows", (double)(file->input.rows - file->word_count));
    LkTable *table = lk_report_table(
        out, "fastText's options", LK_TABLE_PLAIN,
        LK_COLUMNS("loss", "dim", "minn", "maxn", "wordNgrams", "bucket", "quantized"));
    lk_table_string(table, losses[file->loss]);
    lk_table_count(table, file->dimensions);
    lk_table_count(table, file->min_characters);
    lk_table_count(table, file->max_characters);
    lk_table_count(table, file->max_words);
    lk_table_count(table, file->buckets);
    lk_table_string(table, !file->output.values  ? "input and output"
                           : !file->input.values ? "input"
                                                 : "no");
}

/* Scores each word's own rows, and the text without them. */
static void explain(const void *instance, const LkCall *call, const LkScores *scores, size_t item,
                    LkReport *out)
{
    enum { ALONE, WITHOUT, VIEWS };
    const FastText *self = instance;
    Scratch *scratch = call->scratch;
    int32_t answer = scores->decisions[item];
    if (answer == LK_NO_LABEL)
        return;
    size_t dimensions = self->file.dimensions;
    LkText rest = call->input.batch.texts[item];
    g_autofree float *whole = g_new0(float, dimensions);
    size_t all_rows = embedding_add_text(&self->embedding, &scratch->cache, rest, whole);

    g_autofree float *probabilities = g_new(float, VIEWS * scores->labels->count);
    int32_t decisions[VIEWS];
    float confidences[VIEWS];
    LkScores views = {VIEWS, scores->labels, probabilities, decisions, confidences, NULL};
    g_autofree char *without = g_strdup_printf("%s without it", scores->labels->names[answer]);
    LkTable *table =
        lk_report_table(out, "Words", LK_TABLE_PLAIN,
                        LK_COLUMNS("word", "features", "alone", "confidence", without));
    LkText word;
    for (size_t i = 0; i < WORDS_EXPLAINED && (word = take_word(&rest)).length > 0; i++) {
        float *own = scratch->vectors + ALONE * dimensions;
        size_t rows = embedding_sum_word(&self->embedding, word, own);
        for (size_t k = 0; k < dimensions; k++)
            scratch->vectors[WITHOUT * dimensions + k] = whole[k] - own[k];
        score_sums(self, call, (size_t[VIEWS]){rows, rows_of_text(self, all_rows - rows)}, &views);

        const float *row = lk_scores_row(&views, WITHOUT);
        lk_table_text(table, word);
        lk_table_count(table, (int64_t)rows);
        lk_table_string(table, decisions[ALONE] == LK_NO_LABEL
                                   ? LK_UNDETERMINED
                                   : scores->labels->names[decisions[ALONE]]);
        lk_table_real(table, confidences[ALONE]);
        lk_table_real(table, decisions[WITHOUT] == LK_NO_LABEL
                                 ? NAN
                                 : row[answer] / row[decisions[WITHOUT]] * confidences[WITHOUT]);
    }
}

LK_PLUGIN(.kind = LK_CLASSIFIER, .name = "fasttext",
          .summary = "runs a fastText .bin or .ftz file that is given as a model",
          .takes = LK_FLOW_TEXT, .flags = LK_READS_RAW_BYTES | LK_IGNORES_CONTEXT,
          .instance_size = sizeof(FastText), .scratch_size = sizeof(Scratch), .claim = claim,
          .load = load, .clear = clear, .clear_scratch = clear_scratch, .predict = predict,
          .describe = describe, .explain = explain);
