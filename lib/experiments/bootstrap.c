/* The bootstrap is Poisson's: each sentence appears in a resample a Poisson(1) number of times.
 * That needs no pass over the items per resample, only a vector of weights per sentence. */
#include "bootstrap.h"

#include "lib/training/set.h"
#include "lib/training/split.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <xxhash.h>

/* ---- Weights ---- */

/* A hash of the sentence and the resample, read against Poisson's cumulative distribution. */
static inline uint32_t draw_weight(uint64_t seed, uint32_t resample)
{
    static const uint32_t cumulative[] = {1580030169, 3160060337, 3950075422, 4213413783,
                                          4279248374, 4292415292, 4294609778};
    uint32_t hash = (uint32_t)seed + resample * 0x9E3779B9U;
    hash = ((hash ^ hash >> 16) * 0x85EBCA6BU) ^ (uint32_t)(seed >> 32);
    hash = (hash ^ hash >> 13) * 0xC2B2AE35U;
    hash ^= hash >> 16;
    uint32_t weight = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(cumulative); i++)
        weight += hash >= cumulative[i];
    return weight;
}

unsigned lk_resample_weight(size_t first, size_t resample)
{
    return draw_weight(XXH3_64bits(&first, sizeof first), (uint32_t)resample);
}

LK_VECTORIZED static void draw_weights(size_t first, uint32_t *weights)
{
    uint64_t seed = XXH3_64bits(&first, sizeof first);
    for (uint32_t resample = 0; resample < LK_RESAMPLES; resample++)
        weights[resample] = draw_weight(seed, resample);
}

/* ---- The standard metrics, in all resamples at once ---- */

typedef struct {
    uint32_t gold[LK_RESAMPLES], missed[LK_RESAMPLES], wrongly_predicted[LK_RESAMPLES];
} ResampledTally;

/* A model may have thousands of labels, so only those that occur get a slot. */
typedef struct {
    size_t count;
    size_t *slots; /* per label */
    uint8_t *averaged;
    ResampledTally *tallies;
    double *losses; /* per resample; NULL unless they are wanted */
} Sums;

static void clear_sums(Sums *sums)
{
    g_free(sums->slots);
    g_free(sums->averaged);
    g_free(sums->tallies);
    g_free(sums->losses);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sums, clear_sums)

/* The labels to average are those of the data itself, whichever of them a resample lacks. */
static Sums prepare_sums(const LkFoldOutcome *fold)
{
    g_autofree LkTally *observed = lk_fold_tally(fold);
    size_t label_count = fold->outcome->labels->count;
    Sums sums = {.slots = g_new(size_t, label_count), .averaged = lk_fold_averaged(fold)};
    for (size_t label = 0; label < label_count; label++) {
        if (sums.averaged[label] || observed[label].gold + observed[label].predicted > 0) {
            sums.averaged[sums.count] = sums.averaged[label];
            sums.slots[label] = sums.count++;
        }
    }
    sums.tallies = g_new0(ResampledTally, sums.count);
    return sums;
}

LK_VECTORIZED static void add_weights(uint32_t *restrict sums, const uint32_t *restrict weights)
{
    for (size_t resample = 0; resample < LK_RESAMPLES; resample++)
        sums[resample] += weights[resample];
}

LK_VECTORIZED static void add_loss(double *restrict sums, const uint32_t *restrict weights,
                                   double loss)
{
    for (size_t resample = 0; resample < LK_RESAMPLES; resample++)
        sums[resample] += loss * (int32_t)weights[resample];
}

static void add_sentence(Sums *sums, const LkOutcome *outcome, size_t first, size_t end)
{
    uint32_t weights[LK_RESAMPLES];
    draw_weights(first, weights);
    double loss = 0;
    for (size_t i = first; i < end; i++) {
        ResampledTally *gold = &sums->tallies[sums->slots[outcome->items.labels[i]]];
        ResampledTally *predicted = &sums->tallies[sums->slots[outcome->predicted[i]]];
        add_weights(gold->gold, weights);
        if (predicted != gold) {
            add_weights(gold->missed, weights);
            add_weights(predicted->wrongly_predicted, weights);
        }
        loss += sums->losses ? lk_item_loss(outcome, i) : 0;
    }
    if (sums->losses)
        add_loss(sums->losses, weights, loss);
}

/* Returns the number of items in the resample. */
static size_t gather_tallies(const Sums *sums, size_t resample, LkTally *tallies)
{
    size_t items = 0;
    for (size_t slot = 0; slot < sums->count; slot++) {
        const ResampledTally *all = &sums->tallies[slot];
        size_t correct = all->gold[resample] - all->missed[resample];
        tallies[slot] = (LkTally){.gold = all->gold[resample],
                                  .predicted = correct + all->wrongly_predicted[resample],
                                  .correct = correct};
        items += all->gold[resample];
    }
    return items;
}

void lk_resample_standard(const LkFoldOutcome *fold, const LkStandardMetric *const *metrics,
                          size_t metric_count, float (*values)[LK_RESAMPLES])
{
    g_auto(Sums) sums = prepare_sums(fold);
    for (size_t i = 0; i < metric_count; i++)
        if (!metrics[i]->of_label && !sums.losses)
            sums.losses = g_new0(double, LK_RESAMPLES);
    LkBatch batch = lk_items_by_sentence(&fold->outcome->items);
    for (size_t first = 0, end; first < batch.count; first = end) {
        end = lk_sentence_end(&batch, first);
        if (lk_fold_holds(fold, first))
            add_sentence(&sums, fold->outcome, first, end);
    }

    g_autofree LkTally *tallies = g_new(LkTally, sums.count);
    for (size_t resample = 0; resample < LK_RESAMPLES; resample++) {
        size_t items = gather_tallies(&sums, resample, tallies);
        for (size_t i = 0; i < metric_count; i++)
            values[i][resample] +=
                (float)(metrics[i]->of_label
                            ? lk_tallies_score(metrics[i], tallies, sums.averaged, sums.count)
                        : items ? sums.losses[resample] / (double)items
                                : NAN);
    }
}

/* ---- Intervals and tests ---- */

static int by_value(const void *left, const void *right)
{
    return (*(const float *)left > *(const float *)right) -
           (*(const float *)left < *(const float *)right);
}

/* A resample in which the metric is undefined is left out. */
static double mean_of(const float *values)
{
    double sum = 0, count = 0;
    for (size_t i = 0; i < LK_RESAMPLES; i++) {
        if (isfinite(values[i])) {
            sum += values[i];
            count++;
        }
    }
    return sum / count;
}

/* A resample often lacks a rare label, whose F1 is then 0, so the resampled values of a metric such
 * as macro F1 lie to one side of it. Their spread is what counts. */
json_t *lk_resamples_interval(const float *values, double observed)
{
    float sorted[LK_RESAMPLES];
    size_t count = 0;
    for (size_t i = 0; i < LK_RESAMPLES; i++)
        if (isfinite(values[i]))
            sorted[count++] = values[i];
    if (count == 0 || !isfinite(observed))
        return json_null();
    double shift = observed - mean_of(values);

    /* Where no resample passes 0 or 1, the metric is taken to end there. */
    qsort(sorted, count, sizeof *sorted, by_value);
    size_t tail = count / 40; /* 2.5% at each end leaves 95% */
    double low = fmax(sorted[tail] + shift, sorted[0] >= 0 ? 0 : -INFINITY);
    double high = fmin(sorted[count - 1 - tail] + shift, sorted[count - 1] <= 1 ? 1 : INFINITY);
    return json_pack("[ff]", fmin(low, observed), fmax(high, observed));
}

json_t *lk_items_identity(const LkItems *items, const LkLabels *labels, const uint8_t *folds)
{
    uint64_t hash = lk_hash_items(items, labels);
    if (folds)
        hash = XXH3_64bits_withSeed(folds, items->batch.count, hash);
    return json_sprintf("%016" PRIx64, hash);
}

json_t *lk_resamples_pack(const float *values)
{
    g_autofree char *packed =
        g_base64_encode((const guchar *)values, LK_RESAMPLES * sizeof *values);
    return json_string(packed);
}

static float *unpack(const json_t *resamples, const char *metric)
{
    const char *packed = json_string_value(json_object_get(resamples, metric));
    gsize size = 0;
    g_autofree float *values = packed ? (float *)g_base64_decode(packed, &size) : NULL;
    return size == LK_RESAMPLES * sizeof(float) ? g_steal_pointer(&values) : NULL;
}

/* The Multi-Bootstrap: each resample of the items also draws the seeds, with replacement. */
gboolean lk_resample_seeds(const json_t *resamples, const char *metric, float *values)
{
    size_t count = json_array_size(resamples);
    g_autoptr(GPtrArray) seeds = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < count; i++) {
        g_ptr_array_add(seeds, unpack(json_array_get(resamples, i), metric));
        if (!seeds->pdata[i])
            return FALSE;
    }
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t resample = 0; resample < LK_RESAMPLES; resample++) {
        double sum = 0;
        for (size_t i = 0; i < count; i++)
            sum += ((float *)seeds->pdata[g_rand_int_range(random, 0, (int)count)])[resample];
        values[resample] = (float)(sum / (double)count);
    }
    return TRUE;
}

/* Centred on their mean, the resampled differences show what chance alone would give. */
json_t *lk_paired_test(const json_t *resamples, const json_t *other, const char *metric,
                       double difference)
{
    const double rounding = 1e-6;
    g_autofree float *first = unpack(resamples, metric);
    g_autofree float *second = unpack(other, metric);
    if (!first || !second ||
        !json_equal(json_object_get(resamples, "items"), json_object_get(other, "items")))
        return json_null();
    double centre = mean_of(first) - mean_of(second);
    double as_extreme = 1;
    double usable = 1;
    for (size_t i = 0; i < LK_RESAMPLES; i++) {
        double by_chance = first[i] - second[i] - centre;
        usable += !isnan(by_chance);
        as_extreme += fabs(by_chance) >= fabs(difference) - rounding;
    }
    return json_real(as_extreme / usable);
}
