/* Turns texts into rows of n-gram counts or TF-IDF. */
#include "ngrams.h"

#include <math.h>

/* A longer text has its repeats added up, so that its row is no longer than the vocabulary. */
#define LONGEST_LISTED_TEXT 2048
#define FEWEST_SLOTS 4096
#define SCALED_AT_ONCE 16
#define PROBE_STRIDE 521 /* steps over the commonest columns, which fill the first slots */

typedef struct {
    const Ngrams *self;
    const LkText *texts;
    ColumnCount *table;
    LkRows *out;
} Writer;

/* Lists the columns of a window's n-grams by where they start, and gives the size of the list at
 * each position. `columns` needs room for every n-gram. */
static void list_columns(const Ngrams *self, const Window *window, uint32_t *restrict columns,
                         uint32_t *restrict sizes)
{
    size_t shortest = self->analyzer.lengths.min, longest = self->analyzer.lengths.max;
    WindowNodes nodes;
    packed_trie_walk(&self->trie, window, longest, nodes);

    uint32_t first_node = self->first_node;
    size_t size = 0;
    for (size_t position = 0; position < window->length; position++) {
        sizes[position] = size;
        for (size_t length = shortest; length <= longest; length++) {
            columns[size] = nodes[length - 1][position] - first_node;
            size += nodes[length - 1][position] >= first_node;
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

/* A text's counts take only as much of the table as they need, which then stays in the cache. */
static inline uint32_t table_mask(const Ngrams *self, LkText text)
{
    size_t lengths = self->analyzer.lengths.max - self->analyzer.lengths.min + 1;
    size_t most = 2 * (text.length + 1) * lengths;
    size_t slots = MIN(self->columns, MAX(2 * most, FEWEST_SLOTS - 1));
    return (1U << g_bit_storage(slots)) - 1;
}

/* One test, since whether a slot is free is too irregular for a branch of its own. */
static inline gboolean holds_another(ColumnCount entry, uint32_t column)
{
    return MIN(entry.count, entry.column ^ column) != 0;
}

/* Counts the columns, and turns each into a ticket: its slot, and a low bit that is set if it is
 * new to the row. The row is written in a second loop, so that no load here waits for its end. */
static inline void count_columns(const Writer *writer, LkText text, uint32_t *columns, size_t count)
{
    ColumnCount *table = writer->table;
    const float *idf = writer->self->idf;
    uint32_t mask = table_mask(writer->self, text);
    for (size_t i = 0; i < count; i++) {
        // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): list_columns() wrote `count`
        uint32_t column = columns[i], slot = column & mask;
        if (idf)
            __builtin_prefetch(idf + column);
        while (G_UNLIKELY(holds_another(table[slot], column)))
            slot = (slot + PROBE_STRIDE) & mask;
        table[slot].column = column;
        columns[i] = slot << 1 | (table[slot].count++ == 0);
    }
}

/* Until its text ends, the open row holds the tickets of its columns. */
static inline void keep_tickets(LkRows *out, const uint32_t *tickets, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        out->indices[out->size] = tickets[i];
        out->size += tickets[i] & 1;
    }
}

/* Adds the tickets' entries to the row and frees their slots. Returns the sum of their squares. */
static inline double redeem_tickets(const Writer *writer, const uint32_t *tickets, size_t count)
{
    const float *idf = writer->self->idf;
    float linear_up_to = writer->self->sublinear_tf ? 1 : INFINITY;
    uint32_t *indices = writer->out->indices;
    float *values = writer->out->values;
    size_t size = writer->out->size;
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t ticket = tickets[i];
        ColumnCount *entry = writer->table + (ticket >> 1);
        float value = (float)(int32_t)entry->count;
        if (G_UNLIKELY(value > linear_up_to))
            value = 1 + logf(value);
        values[size] = value = idf ? value * idf[entry->column] : value;
        indices[size] = entry->column;
        entry->count = 0;
        squares += value * value;
        size += ticket & 1;
    }
    writer->out->size = size;
    return squares;
}

/* Works in whole blocks, as a loop that ends at a different place for each word is slow. */
static inline void scale_last_row(LkRows *out, float scale)
{
    memset(out->values + out->size, 0, SCALED_AT_ONCE * sizeof(float));
    for (size_t i = out->starts[out->count]; i < out->size; i += SCALED_AT_ONCE)
        for (size_t lane = 0; lane < SCALED_AT_ONCE; lane++)
            out->values[i + lane] *= scale;
}

static inline void end_counted_row(const Writer *writer, const uint32_t *tickets, size_t count)
{
    LkRows *out = writer->out;
    size_t first = out->starts[out->count], kept = out->size - first;
    out->size = first;
    double squares = redeem_tickets(writer, out->indices + first, kept);
    squares += redeem_tickets(writer, tickets, count);
    if (writer->self->idf)
        scale_last_row(out, 1 / sqrtf((float)squares));
    lk_rows_end_row(out);
}

/* An entry for each different n-gram. */
static gboolean write_counted(void *data, const Window *window)
{
    const Writer *writer = data;
    const LkText *text = writer->texts + window->first_text;
    uint32_t columns[WINDOW_CAPACITY * LONGEST_NGRAM], sizes[WINDOW_CAPACITY + 1];
    list_columns(writer->self, window, columns, sizes);
    lk_rows_reserve(writer->out, sizes[window->length] + SCALED_AT_ONCE);

    size_t first = 0;
    for (size_t ended = 0; ended < window->end_count; ended++) {
        size_t end = sizes[window->ends[ended]];
        count_columns(writer, *text++, columns + first, end - first);
        end_counted_row(writer, columns + first, end - first);
        first = end;
    }
    if (first < sizes[window->length]) {
        count_columns(writer, *text, columns + first, sizes[window->length] - first);
        keep_tickets(writer->out, columns + first, sizes[window->length] - first);
    }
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
        if (!listed && !scratch->table)
            scratch->table = g_new0(ColumnCount, (size_t)1 << g_bit_storage(self->columns));
        Writer writer = {
            .self = self, .texts = batch->texts + first, .table = scratch->table, .out = out};
        analyzer_read(&self->analyzer, writer.texts, end - first,
                      listed ? write_listed : write_counted, &writer);
    }
    return TRUE;
}

void ngrams_clear_scratch(void *scratch)
{
    g_free(((NgramScratch *)scratch)->table);
}
