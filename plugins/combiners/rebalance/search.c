/* The search first finds the best weights of the form count^-power, and then lets each label stray
 * from those at a cost, so that a label with few items is not overfitted. Every item counts once,
 * whatever balancing made it weigh.
 *
 * Accuracy and the means of F1 have a smooth form, whose slopes take two passes over the items: an
 * item is shared among the labels in proportion to (weight x probability)^SHARPNESS. Any other
 * metric is measured a step to each side of each weight in turn. */
#include "search.h"

#include <math.h>

#define SHARPNESS 4
#define POWER_STEPS 10
/* The score that is lost when every log weight strays by 1. */
#define STRAYING_COST 0.01

#define SMOOTH_STEPS 16
#define FIRST_SMOOTH_STEP 0.4
#define SMOOTH_STEP_DECAY 0.8
/* Each is half of the last. */
#define MEASURED_STEPS 7
#define FIRST_MEASURED_STEP 3.2
/* With more labels than this, measuring would take too long, and the power stands. */
#define MOST_MEASURED_LABELS 50

typedef struct {
    double gold, predicted, correct;
    double importance;   /* of its F1 in the score */
    double anchor;       /* the log weight by the power alone */
    double sharp_weight; /* weight^SHARPNESS */
    double share;        /* of the item at hand */
    double gains[2];     /* see gain() */
    double slope;        /* of the score, by the log weight */
} Label;

typedef struct {
    const Tuning *tuning;
    const LkItems *items;
    size_t held_out;
    gboolean is_smooth;
    double accuracy_weight;
    Label *labels, *end;
    double *log_weights;
    double item_count, seen_labels, commonest;
} Search;

/* ---- Any metric ---- */

gboolean measure_weights(const Tuning *tuning, const double *const log_weights[FOLDS],
                         double *score, float *resampled, GError **error)
{
    const LkLabels *labels = tuning->fit->shape->labels;
    size_t count = tuning->fit->train->items.batch.count, width = labels->count;
    g_autofree float *weights = g_new(float, FOLDS *width);
    for (size_t fold = 0; fold < FOLDS; fold++)
        for (size_t label = 0; label < width; label++)
            weights[fold * width + label] = log_weights[fold] ? exp(log_weights[fold][label]) : 1;

    g_autofree float *rows = g_new(float, count *width), *confidences = g_new(float, count);
    g_autofree int32_t *decisions = g_new(int32_t, count);
    for (size_t item = 0; item < count; item++)
        for (size_t label = 0; label < width; label++)
            rows[item * width + label] = tuning->probabilities[item * width + label] *
                                         weights[tuning->folds[item] * width + label];
    LkScores scores = {count, labels, rows, decisions, confidences, NULL};
    lk_scores_normalize(&scores, NULL);
    if (!lk_objective_measure(tuning->objective, NULL, &scores, score, resampled, error))
        return FALSE;
    if (tuning->accuracy_weight == 0)
        return TRUE;

    double accuracy;
    float accuracies[LK_RESAMPLES];
    if (!lk_objective_measure(tuning->objective, "accuracy", &scores, &accuracy,
                              resampled ? accuracies : NULL, error))
        return FALSE;
    *score += tuning->accuracy_weight * accuracy;
    for (size_t i = 0; resampled && i < LK_RESAMPLES; i++)
        resampled[i] += tuning->accuracy_weight * accuracies[i];
    return TRUE;
}

static gboolean measure(const Search *search, double *score, GError **error)
{
    const double *by_fold[FOLDS];
    for (size_t fold = 0; fold < FOLDS; fold++)
        by_fold[fold] = fold == search->held_out ? NULL : search->log_weights;
    return lk_fit_continues(search->tuning->fit, error) &&
           measure_weights(search->tuning, by_fold, score, NULL, error);
}

/* Tries one log weight a step up and a step down, and keeps the best of the three. */
static gboolean try_step(const Search *search, size_t label, double step, double *score,
                         GError **error)
{
    double *log_weight = &search->log_weights[label], anchor = search->labels[label].anchor;
    double cost = STRAYING_COST / search->seen_labels;
    double centre = *log_weight, best = centre;
    for (int side = -1; side <= 1; side += 2) {
        double tried;
        *log_weight = centre + side * step;
        if (!measure(search, &tried, error))
            return FALSE;
        double straying = pow(*log_weight - anchor, 2) - pow(best - anchor, 2);
        if (tried > *score + cost * fmax(straying, 0)) {
            *score = tried;
            best = *log_weight;
        }
    }
    *log_weight = best;
    return TRUE;
}

static gboolean refine_by_measuring(const Search *search, GError **error)
{
    double score;
    if (!measure(search, &score, error))
        return FALSE;
    for (int step = 0; step < MEASURED_STEPS; step++)
        for (size_t label = 0; search->labels + label < search->end; label++)
            if (!try_step(search, label, ldexp(FIRST_MEASURED_STEP, -step), &score, error))
                return FALSE;
    return TRUE;
}

/* ---- The smooth metrics ---- */

static void weigh_labels(Search *search)
{
    const LkObjective *objective = search->tuning->objective;
    gboolean is_macro = g_str_equal(objective->metric, "macro_f1");
    gboolean is_weighted = g_str_equal(objective->metric, "weighted_f1");
    gboolean is_accuracy = g_str_equal(objective->metric, "accuracy");
    search->is_smooth = is_macro || is_weighted || is_accuracy;
    search->accuracy_weight = search->tuning->accuracy_weight + is_accuracy;
    double total = 0;
    for (Label *label = search->labels; label < search->end; label++)
        if (objective->averaged[label - search->labels] && label->gold && !is_accuracy)
            total += label->importance = is_macro ? 1 : label->gold;
    for (Label *label = search->labels; total > 0 && label < search->end; label++)
        label->importance /= total;
}

/* Sets each label's share of the item. FALSE when the item does not count. */
static gboolean share_item(const Search *search, size_t item)
{
    if (search->tuning->folds[item] == search->held_out)
        return FALSE;
    const float *row = search->tuning->probabilities + item * (search->end - search->labels);
    double total = 0;
    for (Label *label = search->labels; label < search->end; label++, row++) {
        G_STATIC_ASSERT(SHARPNESS == 4);
        double square = (double)*row * *row;
        total += label->share = square * square * label->sharp_weight;
    }
    for (Label *label = search->labels; total > 0 && label < search->end; label++)
        label->share *= 1 / total;
    return total > 0;
}

static double f1_of(const Label *label)
{
    return label->gold ? 2 * label->correct / (label->gold + label->predicted) : 0;
}

/* Tallies the items under the present weights, and returns the score. */
static double smooth_score(const Search *search)
{
    for (Label *label = search->labels; label < search->end; label++) {
        label->sharp_weight = exp(SHARPNESS * search->log_weights[label - search->labels]);
        label->predicted = label->correct = 0;
    }
    for (size_t item = 0; item < search->items->batch.count; item++) {
        if (!share_item(search, item))
            continue;
        for (Label *label = search->labels; label < search->end; label++)
            label->predicted += label->share;
        Label *gold = search->labels + search->items->labels[item];
        gold->correct += gold->share;
    }
    double score = 0;
    for (const Label *label = search->labels; label < search->end; label++)
        score += label->importance * f1_of(label) +
                 search->accuracy_weight * label->correct / search->item_count;
    return score;
}

/* The slope of the score by a label's share of one item. */
static double gain(const Search *search, const Label *label, gboolean is_gold)
{
    if (!label->gold)
        return 0;
    return label->importance * (2 * is_gold - f1_of(label)) / (label->gold + label->predicted) +
           is_gold * search->accuracy_weight / search->item_count;
}

static void find_slopes(const Search *search)
{
    smooth_score(search);
    for (Label *label = search->labels; label < search->end; label++) {
        double straying = search->log_weights[label - search->labels] - label->anchor;
        label->slope = -2 * STRAYING_COST * straying / search->seen_labels;
        label->gains[FALSE] = gain(search, label, FALSE);
        label->gains[TRUE] = gain(search, label, TRUE);
    }
    for (size_t item = 0; item < search->items->batch.count; item++) {
        if (!share_item(search, item))
            continue;
        const Label *gold = search->labels + search->items->labels[item];
        double mean_gain = 0;
        for (const Label *label = search->labels; label < search->end; label++)
            mean_gain += label->share * label->gains[label == gold];
        for (Label *label = search->labels; label < search->end; label++)
            label->slope += SHARPNESS * label->share * (label->gains[label == gold] - mean_gain);
    }
}

static gboolean refine_smoothly(const Search *search, GError **error)
{
    for (int step = 0; step < SMOOTH_STEPS; step++) {
        if (!lk_fit_continues(search->tuning->fit, error))
            return FALSE;
        find_slopes(search);
        for (const Label *label = search->labels; label < search->end; label++)
            search->log_weights[label - search->labels] +=
                copysign(FIRST_SMOOTH_STEP * pow(SMOOTH_STEP_DECAY, step), label->slope);
    }
    return TRUE;
}

/* ---- The search ---- */

static void count_gold(Search *search)
{
    for (size_t item = 0; item < search->items->batch.count; item++)
        search->labels[search->items->labels[item]].gold +=
            search->tuning->folds[item] != search->held_out;
    for (const Label *label = search->labels; label < search->end; label++) {
        search->item_count += label->gold;
        search->seen_labels += label->gold > 0;
        search->commonest = MAX(search->commonest, label->gold);
    }
}

static void set_power(const Search *search, double power)
{
    for (Label *label = search->labels; label < search->end; label++)
        search->log_weights[label - search->labels] = label->anchor =
            label->gold ? power * log(search->commonest / label->gold) : 0;
}

/* A power below 0 undoes balancing. */
static gboolean find_power(const Search *search, GError **error)
{
    double best_power = 0, best_score = -INFINITY, score;
    for (int step = 0; step <= 2 * POWER_STEPS; step++) {
        double power = (double)(step <= POWER_STEPS ? step : POWER_STEPS - step) / POWER_STEPS;
        if (power < 0 && best_power > 0)
            break;
        set_power(search, power);
        if (search->is_smooth)
            score = smooth_score(search);
        else if (!measure(search, &score, error))
            return FALSE;
        if (score > best_score) {
            best_score = score;
            best_power = power;
        }
    }
    set_power(search, best_power);
    return TRUE;
}

gboolean search_weights(const Tuning *tuning, size_t held_out, double *log_weights, GError **error)
{
    size_t label_count = tuning->fit->shape->labels->count;
    g_autofree Label *labels = g_new0(Label, label_count);
    Search search = {.tuning = tuning,
                     .items = &tuning->fit->train->items,
                     .held_out = held_out,
                     .labels = labels,
                     .end = labels + label_count,
                     .log_weights = log_weights};
    count_gold(&search);
    weigh_labels(&search);
    if (!find_power(&search, error))
        return FALSE;
    if (search.is_smooth)
        return refine_smoothly(&search, error);
    return label_count > MOST_MEASURED_LABELS || refine_by_measuring(&search, error);
}
