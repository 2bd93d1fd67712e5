/* Searches for the weight per label that does most for the pipeline's metric. */
#pragma once

#include <lidkit/plugin.h>

/* The search is itself cross-validated, on this many folds. */
#define FOLDS 5
#define NO_FOLD FOLDS

typedef struct {
    LkFit *fit;
    const LkObjective *objective;
    double accuracy_weight;
    const float *probabilities; /* a row per training item */
    const uint8_t *folds;       /* each item's fold */
} Tuning;

/* Sets a log weight per label, from all the items but those of `held_out`. */
gboolean search_weights(const Tuning *tuning, size_t held_out, double *log_weights, GError **error);

/* The score of the training items, with each fold under its own log weights; NULL leaves a fold as
 * it is. `resampled` is as for lk_objective_measure(). */
gboolean measure_weights(const Tuning *tuning, const double *const log_weights[FOLDS],
                         double *score, float *resampled, GError **error);
