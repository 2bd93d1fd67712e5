/* The standard metrics, which need no evaluator. All but log loss come from tallies alone. */
#pragma once

#include <lidkit/plugin.h>

typedef enum {
    LK_MEAN_OF_LABELS,    /* those that are averaged, equally */
    LK_MEAN_BY_ITEMS,     /* the same labels, each by its gold items */
    LK_MEAN_BY_ALL_ITEMS, /* every label, by its gold items */
} LkMean;

typedef struct {
    const char *name;
    double (*of_label)(LkTally tally); /* NULL for log loss */
    LkMean mean;
} LkStandardMetric;

/* NULL if there is none of this name. */
const LkStandardMetric *lk_standard_metric(const char *name);
void lk_add_standard_names(GStrvBuilder *names);

/* Over `count` labels, with a flag for each in `averaged`. NAN without items. */
double lk_tallies_score(const LkStandardMetric *metric, const LkTally *tallies,
                        const uint8_t *averaged, size_t count);

/* Minus the logarithm of the gold label's probability. */
double lk_item_loss(const LkOutcome *outcome, size_t item);

/* The items of one fold, or all of them where `folds` is NULL. */
typedef struct {
    const LkOutcome *outcome;
    const uint8_t *folds; /* each item's fold */
    size_t fold;
} LkFoldOutcome;

static inline gboolean lk_fold_holds(const LkFoldOutcome *fold, size_t item)
{
    return !fold->folds || fold->folds[item] == fold->fold;
}

/* A tally per label, for g_free(). */
LkTally *lk_fold_tally(const LkFoldOutcome *fold);
/* Flags those of the outcome's averaged labels that occur in the fold, for g_free(). */
uint8_t *lk_fold_averaged(const LkFoldOutcome *fold);
double lk_fold_score(const LkFoldOutcome *fold, const LkStandardMetric *metric);
