#include "samples.h"

#include "sparse.h"

#include <float.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define NO_ITEM UINT32_MAX

static void balance(const LkItems *items, size_t label_count, double *factors)
{
    g_autofree double *totals = g_new0(double, label_count);
    double total = 0, labels_present = 0;
    for (size_t item = 0; item < items->batch.count; item++)
        if (items->weights[item] > 0) {
            labels_present += totals[items->labels[item]] == 0;
            totals[items->labels[item]] += items->weights[item];
            total += items->weights[item];
        }
    for (size_t label = 0; label < label_count; label++)
        if (totals[label] > 0)
            factors[label] *= total / (labels_present * totals[label]);
}

/* What each label's weights are multiplied by. */
static double *read_class_weights(const LkFit *fit, const LkList *class_weights, GError **error)
{
    const LkLabels *labels = fit->shape->labels;
    g_autofree double *factors = g_new(double, labels->count);
    for (size_t label = 0; label < labels->count; label++)
        factors[label] = 1;
    for (size_t i = 0; i < class_weights->count; i++) {
        const char *name = class_weights->names[i];
        int32_t label = lk_labels_find(labels, name);
        if (label != LK_NO_LABEL) {
            factors[label] *= class_weights->numbers[i];
        } else if (g_str_equal(name, "balanced")) {
            balance(&fit->train->items, labels->count, factors);
        } else {
            lk_fail(error, LK_ERROR_CONFIG, "class_weights: the training data have no label \"%s\"",
                    name);
            return NULL;
        }
    }
    return g_steal_pointer(&factors);
}

static uint64_t hash_row(const LkRows *rows, size_t row)
{
    size_t start = rows->starts[row], length = sparse_row_length(rows, row);
    if (!length)
        return 0;
    return XXH3_64bits(rows->indices + start, length * sizeof(uint32_t)) +
           31 * XXH3_64bits(rows->values + start, length * sizeof(float));
}

static gboolean rows_are_equal(const LkRows *rows, size_t row, size_t other)
{
    size_t start = rows->starts[row], other_start = rows->starts[other];
    size_t length = sparse_row_length(rows, row);
    if (length != sparse_row_length(rows, other))
        return FALSE;
    for (size_t i = 0; i < length; i++)
        if (rows->indices[start + i] != rows->indices[other_start + i] ||
            rows->values[start + i] != rows->values[other_start + i])
            return FALSE;
    return TRUE;
}

/* Lists one item for each distinct row in `firsts`, and chains the row's other items to it through
 * `next`. Returns the number of distinct rows. */
static size_t chain_equal_rows(const LkExamples *train, uint32_t *firsts, uint32_t *next)
{
    const LkRows *rows = train->input.rows;
    size_t mask = ((size_t)2 << g_bit_storage(rows->count)) - 1, distinct = 0;
    g_autofree uint32_t *slots = g_new(uint32_t, mask + 1);
    memset(slots, 0xff, (mask + 1) * sizeof *slots);

    for (uint32_t item = 0; item < rows->count; item++) {
        if (!(train->items.weights[item] > 0))
            continue;
        size_t slot = hash_row(rows, item) & mask;
        while (slots[slot] != NO_ITEM && !rows_are_equal(rows, item, slots[slot]))
            slot = (slot + 1) & mask;
        if (slots[slot] == NO_ITEM) {
            slots[slot] = firsts[distinct++] = item;
            next[item] = NO_ITEM;
        } else {
            next[item] = next[slots[slot]];
            next[slots[slot]] = item;
        }
    }
    return distinct;
}

/* Sets `label_starts` and `count`. */
static void count_samples(Samples *samples, const LkItems *items, const uint32_t *firsts,
                          const uint32_t *next)
{
    g_autofree size_t *rows_seen = g_new0(size_t, samples->label_count);
    for (size_t row = 0; row < samples->rows.count; row++)
        for (uint32_t item = firsts[row]; item != NO_ITEM; item = next[item]) {
            int32_t label = items->labels[item];
            samples->label_starts[label + 1] += rows_seen[label] <= row;
            rows_seen[label] = row + 1;
        }
    for (size_t label = 0; label < samples->label_count; label++)
        samples->label_starts[label + 1] += samples->label_starts[label];
    samples->count = samples->label_starts[samples->label_count];
}

static void fill_samples(Samples *samples, const LkItems *items, const uint32_t *firsts,
                         const uint32_t *next, const double *factors)
{
    g_autofree size_t *ends =
        g_memdup2(samples->label_starts, samples->label_count * sizeof(size_t));
    g_autofree double *sums = g_new0(double, samples->label_count);
    for (uint32_t row = 0; row < samples->rows.count; row++)
        for (uint32_t item = firsts[row]; item != NO_ITEM; item = next[item]) {
            uint32_t label = (uint32_t)items->labels[item];
            double weight = MAX(factors[label] * items->weights[item], FLT_MIN);
            gboolean is_labels_first = ends[label] == samples->label_starts[label];
            if (is_labels_first || weight < samples->least_weights[label])
                samples->least_weights[label] = (float)weight;
            if (is_labels_first || samples->all[ends[label] - 1].row != row) {
                samples->all[ends[label]++] = (Sample){.row = row, .label = label};
                sums[label] = 0;
            }
            Sample *sample = &samples->all[ends[label] - 1];
            sums[label] += weight;
            sample->weight = (float)sums[label];
            sample->items++;
        }
}

/* Leaves room for the copy here and for three more, which solvers make before they know their size.
 */
static gboolean check_room(const LkRows *rows, const uint32_t *firsts, size_t distinct,
                           GError **error)
{
    double entries = 0;
    for (size_t row = 0; row < distinct; row++)
        entries += (double)sparse_row_length(rows, firsts[row]);
    return lk_check_memory(4 * entries * (sizeof(uint32_t) + sizeof(float)),
                           "set max_per_label, or use fewer or shorter n-grams", error);
}

Samples *samples_merge(const LkFit *fit, const LkList *class_weights, GError **error)
{
    const LkRows *rows = fit->train->input.rows;
    if (rows->count > INT32_MAX) {
        lk_fail(error, LK_ERROR_LIMIT, "%zu items are more than the %d that fit; set max_per_label",
                rows->count, INT32_MAX);
        return NULL;
    }
    g_autofree double *factors = read_class_weights(fit, class_weights, error);
    if (!factors)
        return NULL;

    g_autofree uint32_t *firsts = g_new(uint32_t, rows->count);
    g_autofree uint32_t *next = g_new(uint32_t, rows->count);
    size_t distinct = chain_equal_rows(fit->train, firsts, next);
    if (!check_room(rows, firsts, distinct, error))
        return NULL;
    sparse_sort_by_length(rows, firsts, distinct);

    Samples *samples = g_new0(Samples, 1);
    samples->rows = sparse_select(rows, firsts, distinct);
    samples->label_count = fit->shape->labels->count;
    samples->label_starts = g_new0(size_t, samples->label_count + 1);
    samples->least_weights = g_new0(float, samples->label_count);
    count_samples(samples, &fit->train->items, firsts, next);
    samples->all = g_new(Sample, samples->count);
    fill_samples(samples, &fit->train->items, firsts, next, factors);
    return samples;
}

void samples_free(Samples *samples)
{
    sparse_clear(&samples->rows);
    g_free(samples->all);
    g_free(samples->label_starts);
    g_free(samples->least_weights);
    g_free(samples);
}

double samples_weigh_label(const Samples *samples, size_t label)
{
    double sum = 0;
    for (size_t i = samples->label_starts[label]; i < samples->label_starts[label + 1]; i++)
        sum += samples->all[i].weight;
    return sum;
}
