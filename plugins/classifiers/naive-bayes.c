/* Multinomial naive Bayes, as a linear model in log space:
 *     bias(label)            = ln P(label)
 *     weight(feature, label) = ln(count + alpha) - ln(label's total count + alpha * features) */
#include "plugins/common/linear-model.h"

#include <math.h>

#define NO_ITEM SIZE_MAX

enum { PRIORS_FITTED, PRIORS_UNIFORM };

typedef struct {
    double alpha;
    int priors;
    LinearModel model;
} NaiveBayes;

static const LkOption options[] = {
    {LK_FIELD(NaiveBayes, alpha),
     .help = "added to every count; with 0, a feature that a label never had rules it out",
     .type = LK_OPTION_REAL, .default_value = "1", .max = 1e9},
    {LK_FIELD(NaiveBayes, priors),
     .help = "each label's share of the training items, or the same for all",
     .type = LK_OPTION_CHOICE, .default_value = "fitted",
     .choices = LK_CHOICES("fitted", "uniform")},
    {0},
};

/* One thread's sums for the label in hand; all 0 between labels. */
typedef struct {
    double *counts;    /* by column */
    uint32_t *columns; /* those with a count */
    gboolean saw_negative;
} Counter;

typedef struct {
    const NaiveBayes *self;
    const LkExamples *train;
    const size_t *first_items; /* by label; each label's items form a list, */
    const size_t *next_items;  /* by item, that ends in NO_ITEM */
    Counter *counters;
    LinearOutput *outputs;
} Training;

static void prefetch_row(const LkRows *rows, size_t row)
{
    for (size_t i = rows->starts[row]; i < rows->starts[row + 1]; i += 64 / sizeof(float)) {
        __builtin_prefetch(rows->indices + i);
        __builtin_prefetch(rows->values + i);
    }
}

/* Adds a row to the counter, which holds `size` columns so far. Returns the new size. */
static size_t count_row(Counter *counter, size_t size, const LkRows *rows, size_t row,
                        double weight)
{
    double *counts = counter->counts;
    uint32_t *columns = counter->columns;
    gboolean negative = FALSE;
    for (size_t i = rows->starts[row], end = rows->starts[row + 1]; i < end; i++) {
        uint32_t column = rows->indices[i];
        double before = counts[column], added = weight * fabsf(rows->values[i]);
        counts[column] = before + added;
        columns[size] = column;
        size += (before == 0) & (added > 0);
        negative |= !(rows->values[i] >= 0);
    }
    counter->saw_negative |= negative;
    return size;
}

static void fit_label(void *data, size_t label, unsigned thread)
{
    const Training *training = data;
    const LkItems *items = &training->train->items;
    const LkRows *rows = training->train->input.rows;
    Counter *counter = training->counters + thread;
    if (!counter->counts) {
        counter->counts = g_new0(double, rows->columns + 1);
        counter->columns = g_new0(uint32_t, rows->columns + 1);
    }

    size_t size = 0;
    double label_weight = 0, total = 0, alpha = training->self->alpha;
    for (size_t item = training->first_items[label], next; item != NO_ITEM; item = next) {
        if ((next = training->next_items[item]) != NO_ITEM)
            prefetch_row(rows, next);
        size = count_row(counter, size, rows, item, items->weights[item]);
        label_weight += items->weights[item];
    }
    for (size_t i = 0; i < size; i++)
        total += counter->counts[counter->columns[i]];

    double log_total = log(total + alpha * (double)rows->columns);
    gboolean uniform = training->self->priors == PRIORS_UNIFORM && label_weight > 0;
    LinearOutput *output = training->outputs + label;
    *output = (LinearOutput){
        .bias = uniform ? 0 : (float)log(label_weight),
        .other_weight = alpha > 0 ? (float)(log(alpha) - log_total) : -INFINITY,
        .count = size,
        .columns = g_memdup2(counter->columns, size * sizeof(uint32_t)),
        .weights = g_new(float, size),
    };
    for (size_t i = 0; i < size; i++) {
        output->weights[i] = (float)(log(counter->counts[output->columns[i]] + alpha) - log_total);
        counter->counts[output->columns[i]] = 0;
    }
}

static void normalize_priors(LinearOutput *outputs, size_t count)
{
    double total = 0;
    for (size_t label = 0; label < count; label++)
        total += exp((double)outputs[label].bias);
    for (size_t label = 0; label < count; label++)
        outputs[label].bias -= (float)log(total);
}

static size_t *list_by_label(const LkItems *items, size_t labels, size_t *first_items)
{
    size_t *next_items = g_new(size_t, items->batch.count);
    for (size_t label = 0; label < labels; label++)
        first_items[label] = NO_ITEM;
    for (size_t item = items->batch.count; item-- > 0;) {
        if (items->weights[item] > 0) {
            next_items[item] = first_items[items->labels[item]];
            first_items[items->labels[item]] = item;
        }
    }
    return next_items;
}

static gboolean fit_model(const void *self, LkFit *fit, GError **error)
{
    size_t labels = fit->shape->labels->count;
    g_autofree Counter *counters = g_new0(Counter, fit->threads);
    g_autofree size_t *first_items = g_new(size_t, labels);
    g_autofree size_t *next_items = list_by_label(&fit->train->items, labels, first_items);
    Training training = {.self = self,
                         .train = fit->train,
                         .first_items = first_items,
                         .next_items = next_items,
                         .counters = counters,
                         .outputs = g_new0(LinearOutput, labels)};
    lk_fit_parallel(fit, labels, fit_label, &training);

    gboolean saw_negative = FALSE;
    for (unsigned thread = 0; thread < fit->threads; thread++) {
        saw_negative |= counters[thread].saw_negative;
        g_free(counters[thread].counts);
        g_free(counters[thread].columns);
    }
    normalize_priors(training.outputs, labels);
    gboolean stored = saw_negative
                          ? lk_fail(error, LK_ERROR_TRAINING,
                                    "naive Bayes counts its features, but one has a negative value")
                          : linear_model_store(fit, training.outputs, labels, error);
    linear_outputs_free(training.outputs, labels);
    return stored;
}

static gboolean load_model(void *self, LkLoad *load, GError **error)
{
    return linear_model_load(&((NaiveBayes *)self)->model, load, load->shape->labels->count, error);
}

static gboolean predict(const void *self, const LkCall *call, LkScores *out,
                        G_GNUC_UNUSED GError **error)
{
    linear_model_predict(&((const NaiveBayes *)self)->model, call, out);
    return TRUE;
}

static void describe(const void *self, LkReport *out)
{
    linear_model_describe(&((const NaiveBayes *)self)->model, out);
}

static void explain(const void *self, const LkCall *call, const LkScores *scores, size_t item,
                    LkReport *out)
{
    linear_model_explain(&((const NaiveBayes *)self)->model, call, scores, item, out);
}

LK_PLUGIN(.kind = LK_CLASSIFIER, .name = "naive-bayes", .summary = "multinomial naive Bayes",
          .takes = LK_FLOW_ROWS, .flags = LK_ADDS_REPEATED_COLUMNS | LK_IGNORES_CONTEXT,
          .options = options, .instance_size = sizeof(NaiveBayes), .fit = fit_model,
          .load = load_model, .predict = predict, .describe = describe, .explain = explain);
