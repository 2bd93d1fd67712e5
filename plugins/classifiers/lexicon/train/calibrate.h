/* Fits the weights, and the lanes' biases, on made-up texts that the finished tables score. */
#pragma once

#include "made-up.h"
#include "plugins/classifiers/lexicon/scores.h"

enum { BLOCK_TEXTS = 256 }; /* they share their priors, and are one task */

typedef struct {
    Training *training;
    const Author *author;
    size_t block_count;
    Workspace *spaces; /* per thread */
} Calibration;

/* With too little data, it takes the default weights. */
gboolean calibrate(Training *training, GError **error);

/* The scale, the quoting table and the biases. */
void fit_sum(const Calibration *calibration);
/* The gate and the confidence. */
void fit_regressions(const Calibration *calibration);

static inline Random block_random(const Calibration *calibration, size_t block, unsigned pass)
{
    return (Random){mix_hash(mix_hash(calibration->training->fit->seed, pass), block)};
}

/* The running sums of the lanes' chances of being drawn: their priors to a power. */
static inline float *lane_chances(const Lexicon *model, const float *weights, float exponent)
{
    float *sums = g_new(float, model->lane_count), sum = 0;
    for (size_t i = 0; i < model->lane_count; i++)
        sums[i] = sum +=
            __builtin_powf(weights[model->lanes[i].label] * model->lanes[i].share, exponent);
    return sums;
}

static inline size_t slot_of(const Lexicon *model, const Lane *lane)
{
    const Script *script = &model->scripts[lane->script];
    return script->offset + slot_of_lane(script, lane - script->lanes);
}

/* Rates fall to 0 over the second half, or the last few texts would have the last word. */
static inline float pace_at(size_t step, size_t steps)
{
    return MIN(2 * (float)(steps - step) / (float)steps, 1);
}

/* One step of AdaGrad. `squares` is the sum of the gradient's squares so far. */
static inline void descend(float *value, float *squares, float gradient, float rate)
{
    *squares += gradient * gradient;
    *value -= rate * gradient / __builtin_sqrtf(*squares + 1);
}
