/* Turns texts into rows of n-gram counts or TF-IDF. */
#include "ngrams.h"

#include <math.h>

/* A longer text has its repeats added up, so that its row is no longer than the vocabulary. */
#define LONGEST_LISTED_TEXT 2048

typedef struct {
    const Ngrams *self;
    uint32_t *counts;
    LkRows *out;
} Writer;

/* Lists the columns of a window's n-grams by where they start, and gives the size of the list at
 * each position. `columns` needs room for every n-gram. */
static void list_columns(const Ngrams *self, const Window *window, uint32_t *restrict columns,
                         uint32_t *restrict sizes)
{
    size_t shortest = self->analyzer.lengths.min, longest = self->analyzer.lengths.max;
    uint32_t nodes[LONGEST_NGRAM + 1][WINDOW_CAPACITY];
    memset(nodes[0], TRIE_ROOT, window->length * sizeof **nodes);
    for (size_t length = 0; length < longest; length++)
        trie_extend(&self->trie, nodes[length], window->symbols + length, window->length,
                    nodes[length + 1]);

    uint32_t first_node = self->first_node;
    size_t size = 0;
    for (size_t position = 0; position < window->length; position++) {
        sizes[position] = size;
        for (size_t length = shortest; length <= longest; length++) {
            columns[size] = nodes[length][position] - first_node;
            size += nodes[length][position] >= first_node;
        }
    }
    sizes[window->length] = size;
}

static size_t most_ngrams(const Ngrams *self, const Window *window)
{
    return window->length * (self->analyzer.lengths.max - self->analyzer.lengths.min + 1);
}

LK_VECTORIZED static void fill_with_ones(float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = 1;
}

/* An entry for each occurrence. */
static gboolean write_listed(void *data, const Window *window)
{
    const Writer *writer = data;
    LkRows *out = writer->out;
    uint32_t sizes[WINDOW_CAPACITY + 1];
    lk_rows_reserve(out, most_ngrams(writer->self, window));
    list_columns(writer->self, window, out->indices + out->size, sizes);
    fill_with_ones(out->values + out->size, sizes[window->length]);

    size_t base = out->size;
    for (size_t text = 0; text < window->end_count; text++) {
        out->size = base + sizes[window->ends[text]];
        lk_rows_end_row(out);
    }
    out->size = base + sizes[window->length];
    return TRUE;
}

/* Adds to the open row the columns that it lacks, and counts them all. */
static inline void count_columns(const Writer *writer, const uint32_t *columns, size_t count)
{
    uint32_t *counts = writer->counts, *next = writer->out->indices + writer->out->size;
    for (size_t i = 0; i < count; i++) {
        uint32_t column = columns[i], seen = counts[column];
        counts[column] = seen + 1;
        *next = column;
        next += seen == 0;
    }
    writer->out->size = next - writer->out->indices;
}

/* Turns the open row's counts into values. TF-IDF rows get a length of 1. */
static inline void end_counted_row(const Writer *writer)
{
    LkRows *out = writer->out;
    size_t first = out->starts[out->count], count = out->size - first;
    const uint32_t *columns = out->indices + first;
    const float *idf = writer->self->idf;
    gboolean sublinear = writer->self->sublinear_tf;
    uint32_t *counts = writer->counts;
    float *values = out->values + first;
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t column = columns[i], seen = counts[column];
        float value = sublinear && seen > 1 ? 1 + logf((float)seen) : (float)seen;
        counts[column] = 0;
        values[i] = value = idf ? value * idf[column] : value;
        squares += value * value;
    }
    if (idf) {
        float scale = 1 / sqrtf((float)squares);
        for (size_t i = 0; i < count; i++)
            values[i] *= scale;
    }
    lk_rows_end_row(out);
}

/* An entry for each different n-gram. */
static gboolean write_counted(void *data, const Window *window)
{
    const Writer *writer = data;
    uint32_t columns[WINDOW_CAPACITY * LONGEST_NGRAM], sizes[WINDOW_CAPACITY + 1];
    list_columns(writer->self, window, columns, sizes);
    lk_rows_reserve(writer->out, sizes[window->length]);

    size_t first = 0;
    for (size_t text = 0; text < window->end_count; text++) {
        size_t end = sizes[window->ends[text]];
        count_columns(writer, columns + first, end - first);
        end_counted_row(writer);
        first = end;
    }
    count_columns(writer, columns + first, sizes[window->length] - first);
    return TRUE;
}

gboolean ngrams_featurize(const void *instance, const LkCall *call, LkRows *out,
                          G_GNUC_UNUSED GError **error)
{
    const Ngrams *self = instance;
    const LkBatch *batch = &call->input.batch;
    NgramScratch *scratch = call->scratch;
    gboolean may_list = call->may_repeat_columns && !self->idf && !self->sublinear_tf;

    for (size_t first = 0, end = 0; first < batch->count; first = end) {
        gboolean listed = may_list && batch->texts[first].length <= LONGEST_LISTED_TEXT;
        while (end < batch->count &&
               listed == (may_list && batch->texts[end].length <= LONGEST_LISTED_TEXT))
            end++;
        if (!listed && !scratch->counts)
            scratch->counts = g_new0(uint32_t, self->columns);
        Writer writer = {.self = self, .counts = scratch->counts, .out = out};
        analyzer_read(&self->analyzer, batch->texts + first, end - first,
                      listed ? write_listed : write_counted, &writer);
    }
    return TRUE;
}

void ngrams_clear_scratch(void *scratch)
{
    g_free(((NgramScratch *)scratch)->counts);
}
