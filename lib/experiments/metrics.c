/* The bootstrap is Poisson's: each sentence appears in a resample a Poisson(1) number of times.
 * That needs no pass over the items per resample, only a vector of weights per sentence. */
#include "metrics.h"

#include "lib/training/set.h"
#include "lib/training/split.h"

#include <math.h>
#include <stdlib.h>
#include <xxhash.h>

/* ---- Scores ---- */

static void tally_fold(const LkOutcome *outcome, const uint8_t *folds, size_t fold,
                       LkTally *tallies)
{
    for (size_t i = 0; i < outcome->items.batch.count; i++) {
        if (folds && folds[i] != fold)
            continue;
        int32_t gold = outcome->items.labels[i];
        tallies[gold].gold++;
        tallies[gold].correct += outcome->predicted[i] == gold;
        tallies[outcome->predicted[i]].predicted++;
    }
}

LkTally *lk_outcome_tally(const LkOutcome *outcome)
{
    LkTally *tallies = g_new0(LkTally, outcome->labels->count);
    tally_fold(outcome, NULL, 0, tallies);
    return tallies;
}

/* Accuracy is NAN without items. */
static void score(const LkFoldedOutcome *folded, const LkTally *tallies,
                  double scores[LK_METRIC_COUNT])
{
    size_t items = 0;
    size_t correct = 0;
    size_t averaged = 0;
    double f1_sum = 0;
    for (size_t label = 0; label < folded->outcome->labels->count; label++) {
        LkTally tally = tallies[label];
        items += tally.gold;
        correct += tally.correct;
        if (tally.gold + tally.predicted > 0 && (!folded->averaged || folded->averaged[label])) {
            f1_sum += lk_tally_f1(tally);
            averaged++;
        }
    }
    scores[LK_METRIC_ACCURACY] = items ? (double)correct / (double)items : NAN;
    scores[LK_METRIC_MACRO_F1] = averaged ? f1_sum / (double)averaged : items ? 0 : NAN;
}

static void set_metric(json_t *object, LkMetric metric, const char *suffix, json_t *value)
{
    g_autofree char *key = g_strconcat(lk_metric_names[metric], suffix, NULL);
    json_object_set_new(object, key, value);
}

void lk_metrics_add_scores(const LkFoldedOutcome *folded, json_t *row)
{
    size_t count = folded->fold_count;
    double scores[LK_MAX_FOLDS][LK_METRIC_COUNT];
    g_autoptr(json_t) folds = json_array();
    for (size_t fold = 0; fold < count; fold++) {
        g_autofree LkTally *tallies = g_new0(LkTally, folded->outcome->labels->count);
        tally_fold(folded->outcome, folded->folds, fold, tallies);
        score(folded, tallies, scores[fold]);
        json_array_append_new(folds, json_object());
    }

    json_object_set_new(row, "items", json_integer((json_int_t)folded->outcome->items.batch.count));
    for (int metric = LK_METRIC_COUNT - 1; metric >= 0; metric--) {
        double mean = 0;
        double squares = 0;
        for (size_t fold = 0; fold < count; fold++)
            mean += scores[fold][metric] / (double)count;
        for (size_t fold = 0; fold < count; fold++) {
            squares += pow(scores[fold][metric] - mean, 2);
            set_metric(json_array_get(folds, fold), metric, "", lk_json_real(scores[fold][metric]));
        }
        set_metric(row, metric, "", lk_json_real(mean));
        if (count > 1)
            set_metric(row, metric, "_sd", lk_json_real(sqrt(squares / (double)(count - 1))));
    }
    if (count > 1)
        json_object_set(row, "folds", folds);
}

/* ---- Resampling ---- */

typedef struct {
    uint32_t gold[LK_RESAMPLES], missed[LK_RESAMPLES], wrongly_predicted[LK_RESAMPLES];
} ResampledTally;

/* A hash of the sentence and the resample, read against Poisson's cumulative distribution. */
LK_VECTORIZED static void draw_weights(size_t sentence, uint32_t *weights)
{
    static const uint32_t cumulative[] = {1580030169, 3160060337, 3950075422, 4213413783,
                                          4279248374, 4292415292, 4294609778};
    uint64_t seed = XXH3_64bits(&sentence, sizeof sentence);
    for (uint32_t resample = 0; resample < LK_RESAMPLES; resample++) {
        uint32_t hash = (uint32_t)seed + resample * 0x9E3779B9U;
        hash = ((hash ^ hash >> 16) * 0x85EBCA6BU) ^ (uint32_t)(seed >> 32);
        hash = (hash ^ hash >> 13) * 0xC2B2AE35U;
        hash ^= hash >> 16;
        uint32_t weight = 0;
        for (size_t i = 0; i < G_N_ELEMENTS(cumulative); i++)
            weight += hash >= cumulative[i];
        weights[resample] = weight;
    }
}

LK_VECTORIZED static void add_weights(uint32_t *restrict sums, const uint32_t *restrict weights)
{
    for (size_t resample = 0; resample < LK_RESAMPLES; resample++)
        sums[resample] += weights[resample];
}

static void resample_fold(const LkFoldedOutcome *folded, size_t fold, ResampledTally *tallies)
{
    const LkOutcome *outcome = folded->outcome;
    LkBatch batch = lk_items_by_sentence(&outcome->items);
    uint32_t weights[LK_RESAMPLES];
    for (size_t first = 0, end; first < batch.count; first = end) {
        end = lk_sentence_end(&batch, first);
        if (folded->folds && folded->folds[first] != fold)
            continue;
        draw_weights(first, weights);
        for (size_t i = first; i < end; i++) {
            int32_t gold = outcome->items.labels[i];
            add_weights(tallies[gold].gold, weights);
            if (outcome->predicted[i] != gold) {
                add_weights(tallies[gold].missed, weights);
                add_weights(tallies[outcome->predicted[i]].wrongly_predicted, weights);
            }
        }
    }
}

/* The statistic is the one reported: the mean over folds, each resampled within itself. */
static void resample(const LkFoldedOutcome *folded, float values[LK_METRIC_COUNT][LK_RESAMPLES])
{
    size_t label_count = folded->outcome->labels->count;
    g_autofree LkTally *tallies = g_new(LkTally, label_count);
    for (size_t fold = 0; fold < folded->fold_count; fold++) {
        g_autofree ResampledTally *all = g_new0(ResampledTally, label_count);
        resample_fold(folded, fold, all);
        for (size_t i = 0; i < LK_RESAMPLES; i++) {
            for (size_t label = 0; label < label_count; label++) {
                size_t correct = all[label].gold[i] - all[label].missed[i];
                tallies[label] = (LkTally){.gold = all[label].gold[i],
                                           .predicted = correct + all[label].wrongly_predicted[i],
                                           .correct = correct};
            }
            double scores[LK_METRIC_COUNT];
            score(folded, tallies, scores);
            for (size_t metric = 0; metric < LK_METRIC_COUNT; metric++)
                values[metric][i] += (float)scores[metric];
        }
    }
    for (size_t metric = 0; metric < LK_METRIC_COUNT; metric++)
        for (size_t i = 0; i < LK_RESAMPLES; i++)
            values[metric][i] /= (float)folded->fold_count;
}

static int by_value(const void *left, const void *right)
{
    return (*(const float *)left > *(const float *)right) -
           (*(const float *)left < *(const float *)right);
}

/* A resample of very few sentences can be empty, and is left out. */
static json_t *percentile_interval(const float *values)
{
    float sorted[LK_RESAMPLES];
    size_t count = 0;
    for (size_t i = 0; i < LK_RESAMPLES; i++)
        if (!isnan(values[i]))
            sorted[count++] = values[i];
    if (count == 0)
        return json_pack("[ff]", 0.0, 1.0);
    size_t tail = count / 40; /* 2.5% at each end leaves 95% */
    qsort(sorted, count, sizeof *sorted, by_value);
    return json_pack("[ff]", sorted[tail], sorted[count - 1 - tail]);
}

static json_t *identify_items(const LkFoldedOutcome *folded)
{
    const LkItems *items = &folded->outcome->items;
    uint64_t hash = lk_hash_items(items, folded->outcome->labels);
    if (folded->folds)
        hash = XXH3_64bits_withSeed(folded->folds, items->batch.count, hash);
    return json_sprintf("%016" G_GINT64_MODIFIER "x", hash);
}

json_t *lk_metrics_resample(const LkFoldedOutcome *folded, json_t *row)
{
    float values[LK_METRIC_COUNT][LK_RESAMPLES] = {0};
    resample(folded, values);
    json_t *resamples = json_pack("{so}", "items", identify_items(folded));
    for (int metric = LK_METRIC_COUNT - 1; metric >= 0; metric--) {
        set_metric(row, metric, "_interval", percentile_interval(values[metric]));
        g_autofree char *packed = g_base64_encode((guchar *)values[metric], sizeof values[metric]);
        set_metric(resamples, metric, "", json_string(packed));
    }
    return resamples;
}

static float *unpack(const json_t *resamples, const char *metric)
{
    const char *packed = json_string_value(json_object_get(resamples, metric));
    gsize size = 0;
    g_autofree float *values = packed ? (float *)g_base64_decode(packed, &size) : NULL;
    return size == LK_RESAMPLES * sizeof(float) ? g_steal_pointer(&values) : NULL;
}

/* Centred on the observed difference, the resampled ones show what chance alone would give. */
json_t *lk_metrics_paired_test(const json_t *resamples, const json_t *other, const char *metric,
                               double difference)
{
    const double rounding = 1e-6;
    g_autofree float *first = unpack(resamples, metric);
    g_autofree float *second = unpack(other, metric);
    if (!first || !second ||
        !json_equal(json_object_get(resamples, "items"), json_object_get(other, "items")))
        return json_null();
    double as_extreme = 1;
    double usable = 1;
    for (size_t i = 0; i < LK_RESAMPLES; i++) {
        double by_chance = first[i] - second[i] - difference;
        usable += !isnan(by_chance);
        as_extreme += fabs(by_chance) >= fabs(difference) - rounding;
    }
    return json_real(as_extreme / usable);
}
