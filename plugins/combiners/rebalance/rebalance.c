/* Multiplies its members' mean probabilities by a weight per label, tuned for the pipeline's metric
 * on out-of-fold scores of the training data.
 *
 * Tuned weights always gain on the items that chose them, so the search is cross-validated too.
 * With no gain on held-out items the weights stay 1. Otherwise their logarithms are scaled by the
 * chance that the gain is real: the normal distribution at gain / standard error. */
#include "search.h"

#include <math.h>

typedef struct {
    double accuracy_weight;
    const LkLabels *labels;
    const float *weights;
} Rebalance;

static const LkOption options[] = {
    {LK_FIELD(Rebalance, accuracy_weight), .help = "tune for the metric plus this much of accuracy",
     .type = LK_OPTION_REAL, .default_value = "0", .max = 1000},
    {0},
};

static float mean_probability(const LkInput *input, size_t item, size_t label)
{
    float sum = 0;
    for (size_t member = 0; member < input->member_count; member++)
        sum += lk_scores_row(&input->members[member], item)[label];
    return sum / (float)input->member_count;
}

static float *mean_probabilities(const LkInput *input, size_t label_count)
{
    float *rows = g_new(float, input->batch.count *label_count);
    for (size_t item = 0; item < input->batch.count; item++)
        for (size_t label = 0; label < label_count; label++)
            rows[item * label_count + label] = mean_probability(input, item, label);
    return rows;
}

/* One search without each fold, and a last one on all the items. */
typedef struct {
    Tuning tuning;
    double *log_weights[FOLDS + 1];
    GError *errors[FOLDS + 1];
} Searches;

static void run_search(void *data, size_t fold, G_GNUC_UNUSED unsigned thread)
{
    Searches *searches = data;
    search_weights(&searches->tuning, fold, searches->log_weights[fold], &searches->errors[fold]);
}

static gboolean run_searches(Searches *searches, GError **error)
{
    lk_fit_parallel(searches->tuning.fit, FOLDS + 1, run_search, searches);
    GError *first = NULL;
    for (size_t fold = 0; fold <= FOLDS; fold++) {
        if (!first)
            first = g_steal_pointer(&searches->errors[fold]);
        g_clear_error(&searches->errors[fold]);
    }
    if (first)
        g_propagate_error(error, first);
    return !first;
}

static double spread_of_differences(const float *first, const float *second)
{
    double count = 0, sum = 0, squares = 0;
    for (size_t i = 0; i < LK_RESAMPLES; i++) {
        double difference = first[i] - second[i];
        if (isfinite(difference)) {
            count++;
            sum += difference;
            squares += difference * difference;
        }
    }
    return count ? sqrt(fmax(squares / count - pow(sum / count, 2), 0)) : 0;
}

/* Sets `*strength` to the share of the log weights that their held-out gain supports. */
static gboolean judge_gain(const Searches *searches, double *strength, GError **error)
{
    const Tuning *tuning = &searches->tuning;
    double tuned, plain;
    float tuned_resamples[LK_RESAMPLES], plain_resamples[LK_RESAMPLES];
    if (!measure_weights(tuning, (const double *const *)searches->log_weights, &tuned,
                         tuned_resamples, error) ||
        !measure_weights(tuning, (const double *[FOLDS]){0}, &plain, plain_resamples, error))
        return FALSE;
    double gain = tuned - plain, noise = spread_of_differences(tuned_resamples, plain_resamples);
    *strength = !(gain > 0) ? 0 : noise > 0 ? erfc(-gain / noise / G_SQRT2) / 2 : 1;
    lk_report_metric(tuning->fit->report, "held_out_gain", gain);
    lk_report_metric(tuning->fit->report, "standard_error", noise);
    lk_report_metric(tuning->fit->report, "strength", *strength);
    return TRUE;
}

static gboolean fit(const void *self, LkFit *fitting, GError **error)
{
    const LkExamples *train = fitting->train;
    size_t label_count = fitting->shape->labels->count;
    g_autoptr(LkObjective) objective = lk_fit_objective(fitting, error);
    if (!objective)
        return FALSE;
    float *weights = lk_fit_array(fitting, "weights", LK_F32, label_count);
    for (size_t label = 0; label < label_count; label++)
        weights[label] = 1;
    G_STATIC_ASSERT(FOLDS == 5);
    g_autofree uint8_t *folds =
        lk_items_split(&train->items, (double[]){1, 1, 1, 1, 1}, FOLDS, fitting->seed, NULL);
    if (!folds)
        return TRUE; /* too few sentences to show a gain */

    g_autofree float *probabilities = mean_probabilities(&train->input, label_count);
    g_autofree double *log_weights = g_new(double, (FOLDS + 1) * label_count);
    Searches searches = {.tuning = {.fit = fitting,
                                    .objective = objective,
                                    .accuracy_weight = ((const Rebalance *)self)->accuracy_weight,
                                    .probabilities = probabilities,
                                    .folds = folds}};
    for (size_t fold = 0; fold <= FOLDS; fold++)
        searches.log_weights[fold] = log_weights + fold * label_count;
    double strength;
    if (!run_searches(&searches, error) || !judge_gain(&searches, &strength, error))
        return FALSE;
    for (size_t label = 0; label < label_count; label++)
        weights[label] = (float)exp(strength * searches.log_weights[NO_FOLD][label]);
    return TRUE;
}

static gboolean load(void *self, LkLoad *loading, GError **error)
{
    Rebalance *rebalance = self;
    rebalance->labels = loading->shape->labels;
    rebalance->weights = lk_load_array(loading, "weights", LK_F32, rebalance->labels->count, error);
    if (!rebalance->weights)
        return FALSE;
    for (size_t label = 0; label < rebalance->labels->count; label++)
        if (!(rebalance->weights[label] > 1e-20F && rebalance->weights[label] < 1e20F))
            return lk_fail(error, LK_ERROR_MODEL, "a label's weight is out of range");
    return TRUE;
}

static gboolean predict(const void *self, const LkCall *call, LkScores *out,
                        G_GNUC_UNUSED GError **error)
{
    const Rebalance *rebalance = self;
    for (size_t item = 0; item < out->count; item++)
        for (size_t label = 0; label < out->labels->count; label++)
            lk_scores_row(out, item)[label] =
                rebalance->weights[label] * mean_probability(&call->input, item, label);
    lk_scores_normalize(out, call->label_weights);
    return TRUE;
}

static void describe(const void *self, LkReport *out)
{
    const Rebalance *rebalance = self;
    LkTable *table = lk_report_table(out, "Weights", LK_TABLE_PLAIN, LK_COLUMNS("label", "weight"));
    for (size_t label = 0; label < rebalance->labels->count; label++) {
        lk_table_string(table, rebalance->labels->names[label]);
        lk_table_real(table, rebalance->weights[label]);
    }
}

/* Shows the decision and, where it differs, the first member's. */
static void explain(const void *self, const LkCall *call, const LkScores *scores, size_t item,
                    LkReport *out)
{
    const Rebalance *rebalance = self;
    LkTable *table = lk_report_table(out, "Rebalancing", LK_TABLE_PLAIN,
                                     LK_COLUMNS("label", "before", "weight", "after"));
    for (int32_t label = 0; label < (int32_t)rebalance->labels->count; label++) {
        if (label != scores->decisions[item] && label != call->input.members[0].decisions[item])
            continue;
        lk_table_string(table, rebalance->labels->names[label]);
        lk_table_real(table, mean_probability(&call->input, item, label));
        lk_table_real(table, rebalance->weights[label]);
        lk_table_real(table, lk_scores_row(scores, item)[label]);
    }
}

LK_PLUGIN(.kind = LK_COMBINER, .name = "rebalance",
          .summary = "averages its members, and weights the labels as far as that improves the "
                     "metric on held-out folds",
          .options = options, .instance_size = sizeof(Rebalance), .fit = fit, .load = load,
          .predict = predict, .describe = describe, .explain = explain);
