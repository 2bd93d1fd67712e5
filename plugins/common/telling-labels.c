#include "telling-labels.h"

#include <math.h>

Agreement agreement_new(size_t gold_count, size_t label_count)
{
    return (Agreement){gold_count, label_count, g_new0(double, gold_count *label_count)};
}

void agreement_add(Agreement *agreement, int32_t gold, const float *probabilities, float weight)
{
    double *sums = agreement->sums + gold * agreement->label_count;
    for (size_t label = 0; label < agreement->label_count; label++)
        sums[label] += weight * probabilities[label];
}

void agreement_clear(Agreement *agreement)
{
    g_free(agreement->sums);
}

/* Each label's term of the mutual information with the training labels:
 * the sum over gold of P(gold) P(label | gold) log(P(label | gold) / P(label)).
 * P(gold) follows the square root of its count, so that rare training labels have a say. */
static double *measure_information(const Agreement *agreement)
{
    size_t labels = agreement->label_count;
    g_autofree double *totals = g_new0(double, agreement->gold_count);
    double root_total = 0;
    for (size_t gold = 0; gold < agreement->gold_count; gold++) {
        for (size_t label = 0; label < labels; label++)
            totals[gold] += agreement->sums[gold * labels + label];
        root_total += sqrt(totals[gold]);
    }
    double *information = g_new0(double, labels);
    for (size_t label = 0; label < labels; label++) {
        double overall = 0;
        for (size_t gold = 0; gold < agreement->gold_count; gold++) {
            double sum = agreement->sums[gold * labels + label];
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

void agreement_choose(const Agreement *agreement, size_t count, uint32_t *chosen)
{
    g_autofree double *information = measure_information(agreement);
    for (size_t rank = 0; rank < count; rank++) {
        uint32_t best = 0;
        for (uint32_t label = 1; label < agreement->label_count; label++)
            best = information[label] > information[best] ? label : best;
        chosen[rank] = best;
        information[best] = -INFINITY;
    }
}
