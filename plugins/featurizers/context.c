/* Gives each word the rows of its neighbours, and the mean row of its sentence. Each offset, and
 * then the mean, has its own copy of the input's columns. */
#include <lidkit/plugin.h>

typedef struct {
    LkList offsets;
    gboolean mean;
    int span;
    LkList neighbours; /* `offsets`, or their default */
    const LkShape *shape;
} Context;

/* Sums rows. Between sums, `slots` is all 0. */
typedef struct {
    uint32_t *slots; /* per input column: 1 + its place in `columns` and `sums` */
    uint32_t *columns;
    float *sums;
    size_t count;
} Total;

static const LkOption options[] = {
    {LK_FIELD(Context, offsets),
     .help = "the neighbours whose rows to give, as in `-1, 1` for the words before and after; "
             "those two if neither this nor `mean` is set",
     .type = LK_OPTION_INTS, .min = -100, .max = 100},
    {LK_FIELD(Context, mean), .help = "give the mean of the sentence's rows",
     .type = LK_OPTION_BOOL, .default_value = "false"},
    {LK_FIELD(Context, span),
     .help = "a longer sentence is averaged in equal parts of at most this many words",
     .type = LK_OPTION_INT, .default_value = "200", .min = 1, .max = 10000},
    {0},
};

static gboolean load(void *self, LkLoad *loading, GError **error)
{
    static const double adjacent[] = {-1, 1};
    Context *context = self;
    context->shape = loading->shape;
    context->neighbours = context->offsets.count || context->mean
                              ? context->offsets
                              : (LkList){.count = G_N_ELEMENTS(adjacent), .numbers = adjacent};
    loading->columns = (context->neighbours.count + (context->mean != 0)) * loading->shape->columns;
    if (loading->columns > LK_MAX_COLUMNS)
        return lk_fail(error, LK_ERROR_LIMIT, "offsets: they make %zu columns; the limit is %u",
                       loading->columns, LK_MAX_COLUMNS);
    return TRUE;
}

static void clear_scratch(void *scratch)
{
    Total *total = scratch;
    g_free(total->slots);
    g_free(total->columns);
    g_free(total->sums);
}

static void average_rows(const LkRows *rows, size_t first, size_t end, Total *total)
{
    if (!total->slots) {
        total->slots = g_new0(uint32_t, rows->columns);
        total->columns = g_new(uint32_t, rows->columns);
        total->sums = g_new(float, rows->columns);
    }
    total->count = 0;
    for (size_t entry = rows->starts[first]; entry < rows->starts[end]; entry++) {
        uint32_t column = rows->indices[entry];
        if (!total->slots[column]) {
            total->columns[total->count] = column;
            total->sums[total->count] = 0;
            total->slots[column] = ++total->count;
        }
        total->sums[total->slots[column] - 1] += rows->values[entry];
    }
    for (size_t slot = 0; slot < total->count; slot++) {
        total->slots[total->columns[slot]] = 0;
        total->sums[slot] /= (float)(end - first);
    }
}

static void add_shifted(const uint32_t *columns, const float *values, size_t count, size_t shift,
                        LkRows *out)
{
    lk_rows_reserve(out, count);
    for (size_t entry = 0; entry < count; entry++) {
        out->indices[out->size + entry] = columns[entry] + shift;
        out->values[out->size + entry] = values[entry];
    }
    out->size += count;
}

static void add_neighbours(const Context *context, const LkRows *rows, size_t first, size_t end,
                           size_t word, LkRows *out)
{
    for (size_t copy = 0; copy < context->neighbours.count; copy++) {
        size_t neighbour = word + (ptrdiff_t)context->neighbours.numbers[copy];
        if (neighbour < first || neighbour >= end)
            continue;
        size_t start = rows->starts[neighbour];
        add_shifted(rows->indices + start, rows->values + start,
                    rows->starts[neighbour + 1] - start, copy * rows->columns, out);
    }
}

static void add_sentence(const Context *context, const LkRows *rows, size_t first, size_t end,
                         Total *total, LkRows *out)
{
    size_t length = end - first, parts = (length + context->span - 1) / context->span;
    for (size_t part = 0; part < parts; part++) {
        size_t from = first + length * part / parts, to = first + length * (part + 1) / parts;
        if (context->mean)
            average_rows(rows, from, to, total);
        for (size_t word = from; word < to; word++) {
            add_neighbours(context, rows, first, end, word, out);
            add_shifted(total->columns, total->sums, total->count,
                        context->neighbours.count * rows->columns, out);
            lk_rows_end_row(out);
        }
    }
}

static gboolean featurize(const void *self, const LkCall *call, LkRows *out,
                          G_GNUC_UNUSED GError **error)
{
    const LkBatch *batch = &call->input.batch;
    for (size_t first = 0, end; first < batch->count; first = end) {
        end = lk_sentence_end(batch, first);
        add_sentence(self, call->input.rows, first, end, call->scratch, out);
    }
    return TRUE;
}

static void name_column(const void *self, uint32_t column, GString *name)
{
    const Context *context = self;
    size_t copy = column / context->shape->columns;
    if (copy < context->neighbours.count)
        g_string_append_printf(name, "word %+d: ", (int)context->neighbours.numbers[copy]);
    else
        g_string_append(name, "mean: ");
    lk_shape_name_column(context->shape, column % context->shape->columns, name);
}

LK_PLUGIN(.kind = LK_FEATURIZER, .name = "context",
          .summary = "other featurizers' rows for neighbouring words, or their mean over the "
                     "sentence",
          .takes = LK_FLOW_ROWS, .gives = LK_FLOW_ROWS, .options = options,
          .instance_size = sizeof(Context), .scratch_size = sizeof(Total), .load = load,
          .clear_scratch = clear_scratch, .featurize = featurize, .name_column = name_column);
