/* Turns decision values into a vote and into probabilities.
 *
 * A decision value d gives its pair's labels the odds exp(SLOPE * d). As in Price, Knerr, Personnaz
 * and Dreyfus's pairwise coupling, a label's probability is then proportional to
 * 1 / (1 + the sum of the odds against it). The vote decides, even where another label is likelier.
 */
#include "machines.h"

#include <math.h>

#define SLOPE 4.0F /* about where words and sentences, counted or TF-IDF, come out calibrated */
#define MAX_LOG_ODDS 40.0F
#define EXCLUDED (-1e30F)
#define BLOCK_DECISIONS 4096

/* What the labels' weights add to each decision value. */
static float *find_offsets(const float *weights, size_t labels)
{
    g_autofree float *shifts = g_new(float, labels);
    for (size_t label = 0; label < labels; label++)
        shifts[label] = weights[label] > 0 ? logf(weights[label]) / SLOPE : EXCLUDED;
    float *offsets = g_new(float, pair_count(labels) + 1), *next = offsets;
    for (size_t first = 0; first < labels; first++)
        for (size_t second = first + 1; second < labels; second++)
            *next++ = shifts[first] - shifts[second];
    return offsets;
}

typedef struct {
    size_t labels;
    const float *offsets;
    const float *allowed; /* per label, 1 or 0 */
    float *odds, *inverse_odds;
    int32_t *votes;
} Count;

/* Writes one item's probabilities, up to a factor, and returns the vote's winner. */
LK_VECTORIZED static int32_t count_votes(Count count, float *decisions, float *row)
{
#pragma omp simd
    for (size_t pair = 0; pair < pair_count(count.labels); pair++) {
        decisions[pair] += count.offsets[pair];
        count.odds[pair] = lk_exp(CLAMP(SLOPE * decisions[pair], -MAX_LOG_ODDS, MAX_LOG_ODDS));
        count.inverse_odds[pair] = 1 / count.odds[pair];
    }
    for (size_t label = 0; label < count.labels; label++) {
        row[label] = 1;
        count.votes[label] = 0;
    }

    int32_t winner = LK_NO_LABEL, most_votes = -1;
    for (size_t first = 0, pair = 0; first < count.labels; first++) {
        float against = row[first];
        int32_t votes = count.votes[first];
        for (size_t second = first + 1; second < count.labels; second++, pair++) {
            against += count.inverse_odds[pair];
            row[second] += count.odds[pair];
            votes += decisions[pair] > 0;
            count.votes[second] += !(decisions[pair] > 0);
        }
        row[first] = count.allowed[first] / against;
        if (votes > most_votes && count.allowed[first] > 0) {
            winner = (int32_t)first;
            most_votes = votes;
        }
    }
    return winner;
}

void vote(const void *self, Decide decide, const uint8_t *trained, const LkCall *call,
          LkScores *out)
{
    size_t labels = out->labels->count, pairs = pair_count(labels);
    g_autofree float *weights = g_new(float, labels);
    g_autofree float *allowed = g_new(float, labels);
    for (size_t label = 0; label < labels; label++) {
        weights[label] = !trained[label] ? 0 : call->label_weights ? call->label_weights[label] : 1;
        allowed[label] = weights[label] > 0;
    }
    g_autofree float *offsets = find_offsets(weights, labels);
    g_autofree float *odds = g_new(float, 2 * pairs + 1);
    g_autofree int32_t *votes = g_new(int32_t, labels);
    Count count = {labels, offsets, allowed, odds, odds + pairs, votes};

    size_t block = 1 + BLOCK_DECISIONS / (pairs + 1);
    g_autofree float *decisions = g_new(float, (block * pairs) + 1);
    g_autofree int32_t *winners = g_new0(int32_t, out->count);
    for (size_t item = 0; item < out->count; item++) {
        if (item % block == 0)
            decide(self, call, item, MIN(block, out->count - item), decisions);
        winners[item] =
            count_votes(count, decisions + item % block * pairs, lk_scores_row(out, item));
    }

    lk_scores_normalize(out, NULL);
    for (size_t item = 0; item < out->count; item++)
        if (out->decisions[item] != LK_NO_LABEL) {
            out->decisions[item] = winners[item];
            out->confidences[item] = lk_scores_row(out, item)[winners[item]];
        }
}
