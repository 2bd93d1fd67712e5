/* Adam and Nesterov SGD, with the gradient clipped by its norm. Of the embedding, only the rows
 * that a mini-batch used are updated, so a step's cost does not grow with the vocabulary. */
#pragma once

#include "network.h"

typedef enum { OPTIMIZER_ADAM, OPTIMIZER_SGD } Method;

/* The gradient from one shard of a mini-batch. */
typedef struct {
    float *layers; /* of every layer but the embedding */
    const uint32_t *ids;
    Matrix id_rows;
} Gradient;

typedef struct Optimizer Optimizer;

/* `weights` are all of the network's. A `clip` of 0 is none. */
Optimizer *optimizer_new(const Network *network, float *weights, Method method, float momentum,
                         float clip);
void optimizer_free(Optimizer *optimizer);

/* Moves the weights against the sum of `shards`, which it overwrites. FALSE if that is not finite.
 */
gboolean optimizer_step(Optimizer *optimizer, LkFit *fit, const Gradient *shards, size_t count,
                        float learning_rate);
