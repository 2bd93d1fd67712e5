/* Fits each label against all the others with liblinear. */
#include "logistic.h"

#include "plugins/common/two-class.h"

#include <math.h>

typedef struct {
    double own, rest;
} CopyWeights;

typedef struct {
    LkFit *fit;
    const Samples *samples;
    const LogisticSettings *settings;
    const CopyWeights *copy_weights; /* per label */
    const NodeRows *nodes;
    LinearOutput *outputs;
    int finished, unconverged; /* atomic */
} OneVsRest;

static gboolean has_both_sides(const Samples *samples, size_t label)
{
    return samples_have_label(samples, label) && samples_of_label(samples, label) < samples->count;
}

static CopyWeights find_copy_weights(const Samples *samples, size_t label)
{
    g_autofree uint8_t *side = g_new0(uint8_t, samples->label_count);
    side[label] = TRUE;
    double own = two_class_copy_weight(samples, side);
    memset(side, TRUE, samples->label_count);
    side[label] = FALSE;
    return (CopyWeights){own, two_class_copy_weight(samples, side)};
}

static double copies_of(const Sample *sample, size_t label, CopyWeights weights)
{
    return two_class_copies(sample->weight, sample->label == label ? weights.own : weights.rest);
}

static void fit_label(void *data, size_t label, G_GNUC_UNUSED unsigned thread)
{
    OneVsRest *fitting = data;
    const Samples *samples = fitting->samples;
    if (!has_both_sides(samples, label)) {
        fitting->outputs[label].bias = samples_have_label(samples, label) ? 0 : -INFINITY;
        return;
    }
    if (!lk_fit_continues(fitting->fit, NULL))
        return;

    CopyWeights weights = fitting->copy_weights[label];
    g_auto(TwoClass) problem =
        two_class_new(fitting->settings->c * weights.own, fitting->settings->c * weights.rest);
    for (size_t i = 0; i < samples->count; i++) {
        const Sample *sample = &samples->all[(samples->label_starts[label] + i) % samples->count];
        two_class_add(&problem, fitting->nodes->rows[sample->row], sample->label == label ? 1 : -1,
                      (size_t)copies_of(sample, label, weights));
    }

    size_t columns = fitting->nodes->columns;
    g_autofree double *solution = g_new(double, columns + 1);
    if (!liblinear_fit_logistic(&problem, columns, fitting->settings->tolerance / 50, solution))
        g_atomic_int_inc(&fitting->unconverged);
    fitting->outputs[label] = two_class_output(solution, columns);
    lk_fit_progress(fitting->fit,
                    (g_atomic_int_add(&fitting->finished, 1) + 1.0) / (double)samples->label_count,
                    NULL);
}

gboolean one_vs_rest_fit(LkFit *fit, const Samples *samples, const LogisticSettings *settings,
                         GError **error)
{
    size_t labels = samples->label_count;
    g_autofree CopyWeights *copy_weights = g_new0(CopyWeights, labels);
    double most_copies = 0;
    for (size_t label = 0; label < labels; label++) {
        if (!has_both_sides(samples, label))
            continue;
        copy_weights[label] = find_copy_weights(samples, label);
        double copies = 0;
        for (size_t i = 0; i < samples->count; i++)
            copies += copies_of(&samples->all[i], label, copy_weights[label]);
        most_copies = MAX(most_copies, copies);
    }
    double output_bytes = 3.0 * sizeof(float) * (double)labels * (double)samples->rows.columns;
    if (!liblinear_prepare(error) ||
        !two_class_check_size(samples, most_copies, MIN(fit->threads, labels), output_bytes, error))
        return FALSE;

    g_auto(NodeRows) nodes = node_rows_new(&samples->rows, TRUE);
    OneVsRest fitting = {.fit = fit,
                         .samples = samples,
                         .settings = settings,
                         .copy_weights = copy_weights,
                         .nodes = &nodes,
                         .outputs = g_new0(LinearOutput, labels)};
    lk_fit_parallel(fit, labels, fit_label, &fitting);
    if (fitting.unconverged)
        lk_fit_warn(fit, "has not converged for %d labels; raise tolerance, or lower c",
                    fitting.unconverged);
    gboolean stored =
        lk_fit_continues(fit, error) && linear_model_store(fit, fitting.outputs, labels, error);
    linear_outputs_free(fitting.outputs, labels);
    return stored;
}
