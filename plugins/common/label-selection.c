#include "label-selection.h"

#include <math.h>

LabelSelection label_selection_new(size_t gold_count, size_t label_count)
{
    return (LabelSelection){gold_count, label_count, g_new0(double, gold_count *label_count)};
}

void label_selection_add(LabelSelection *selection, int32_t gold, const float *probabilities,
                         float weight)
{
    double *sums = selection->sums + gold * selection->label_count;
    for (size_t label = 0; label < selection->label_count; label++)
        sums[label] += weight * probabilities[label];
}

void label_selection_clear(LabelSelection *selection)
{
    g_free(selection->sums);
}

/* Each label's term of the mutual information with the training labels:
 * the sum over gold of P(gold) P(label | gold) log(P(label | gold) / P(label)).
 * P(gold) follows the square root of its count, so that rare training labels have a say. */
static double *measure_information(const LabelSelection *selection)
{
    size_t labels = selection->label_count;
    g_autofree double *totals = g_new0(double, selection->gold_count);
    double root_total = 0;
    for (size_t gold = 0; gold < selection->gold_count; gold++) {
        for (size_t label = 0; label < labels; label++)
            totals[gold] += selection->sums[gold * labels + label];
        root_total += sqrt(totals[gold]);
    }
    double *information = g_new0(double, labels);
    for (size_t label = 0; label < labels; label++) {
        double overall = 0;
        for (size_t gold = 0; gold < selection->gold_count; gold++) {
            double sum = selection->sums[gold * labels + label];
            if (sum <= 0)
                continue;
            double joint = sum / sqrt(totals[gold]) / root_total;
            overall += joint;
            information[label] += joint * log(sum / totals[gold]);
        }
        information[label] -= overall > 0 ? overall * log(overall) : 0;
    }
    return information;
}

void label_selection_choose(const LabelSelection *selection, size_t count, uint32_t *chosen)
{
    g_autofree double *information = measure_information(selection);
    for (size_t rank = 0; rank < count; rank++) {
        uint32_t best = 0;
        for (uint32_t label = 1; label < selection->label_count; label++)
            best = information[label] > information[best] ? label : best;
        chosen[rank] = best;
        information[best] = -INFINITY;
    }
}
