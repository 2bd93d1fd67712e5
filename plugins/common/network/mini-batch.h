/* The loss of labelled samples, and its gradient. A mini-batch is cut into shards that run in
 * parallel; the cut depends on the samples alone, so the bits do not depend on the threads. */
#pragma once

#include "optimizer.h"

enum { MAX_SHARDS = 16 };

/* Sums over items, each counted by its weight. */
typedef struct {
    double loss, correct, weight;
} Tally;

typedef struct {
    const Network *network;
    const LkExamples *examples;
    const Sample *samples;
    size_t count;

    /* For training only. */
    gboolean training;
    float loss_scale;
    const float *unknown_rates; /* per id: how often to replace it by the unknown id */
    uint64_t seed;
} MiniBatch;

/* Kept between mini-batches for its memory. It starts zeroed. */
typedef struct {
    size_t count;
    Pass passes[MAX_SHARDS];
    Gradient gradients[MAX_SHARDS];
} Shards;

/* The weight with which an item of a sample counts: 0 unless it has a label and ids. Its windows
 * share it. */
float item_weight(const LkExamples *examples, Sample sample, size_t item);
size_t shard_count(const Network *network, size_t samples);

/* Adds the cross-entropy to `tally`. In training it leaves in `shards` the gradient of that times
 * `loss_scale`, plus the L2 penalty. */
void mini_batch_run(const MiniBatch *batch, LkFit *fit, Shards *shards, Tally *tally);
void shards_clear(Shards *shards);
