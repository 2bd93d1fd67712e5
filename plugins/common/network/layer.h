/* The layers of a network. Each turns a matrix into a matrix, with a row per id or per item in
 * reading order. Nothing is ever padded. */
#pragma once

#include "quantized.h"

#define UNKNOWN_ID 0

/* A number from 0 up to 1, by SplitMix64. Unlike a GRand's, its state costs nothing to seed. */
static inline float random_unit(uint64_t *state)
{
    uint64_t z = *state += 0x9E3779B97F4A7C15U;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27) * 0x94D049BB133111EBU;
    return (float)(z >> 40) * 0x1p-24F;
}

/* Runs of rows: run i is the rows from starts[i] up to starts[i + 1]. A run may be empty. */
typedef struct {
    size_t count;
    uint32_t *starts;
} Runs;

static inline size_t run_length(Runs runs, size_t run)
{
    return runs.starts[run + 1] - runs.starts[run];
}

/* Some items on their way through a network. */
typedef struct {
    Workspace workspace;
    uint32_t *ids;
    Runs items;     /* of ids */
    Runs sentences; /* of items */

    gboolean training; /* turns dropout on, and keeps what `backward` needs */
    uint64_t random;
    float penalty_share; /* how much of the L2 penalty's gradient is this pass's to give */
} Pass;

/* One layer's part in a pass. */
typedef struct {
    Matrix in, out;
    void *memo; /* from `forward` for `backward` */
} Trace;

typedef struct Layer Layer;

typedef struct {
    const char *name;
    size_t (*parameter_count)(const Layer *layer);
    void (*initialize)(const Layer *layer, float *weights, uint64_t *random);
    /* Sets trace->out. */
    void (*forward)(const Layer *layer, Pass *pass, Trace *trace);
    /* From the loss's gradient at the output, which it may overwrite, sets the gradient of the
     * layer's weights and returns that at its input. */
    Matrix (*backward)(const Layer *layer, Pass *pass, const Trace *trace, Matrix d_out,
                       float *d_weights);
} LayerType;

struct Layer {
    const LayerType *type;
    size_t inputs, outputs;
    const float *weights;
    size_t offset; /* of its weights among all of the network's */

    float rate;              /* dropout: the share dropped; dense: the L2 penalty */
    gboolean over_sentences; /* bilstm: reads a sentence's items, not an item's ids */
    gboolean ends_only;      /* bilstm: gives one row per run, each direction's last state */
    struct {
        QuantizedMatrix *input, *recurrent;
    } quantized[2]; /* bilstm: per direction, or NULL to compute in floats */
};

/* A row of weights per id. It has no `backward`: the gradient at its output is that of the rows. */
extern const LayerType embedding_layer;
extern const LayerType average_layer;
extern const LayerType dropout_layer;
/* ELU(x W) */
extern const LayerType dense_layer;
/* x W + b, the logarithms that a softmax takes. b is the last row of the weights. */
extern const LayerType output_layer;
/* Per direction, a row of weights for each input, then for each unit, then the bias. The columns
 * are the input, forget, candidate and output gates. */
extern const LayerType bilstm_layer;

void bilstm_quantize(Layer *layer);

/* Fills `weights` evenly from -bound to bound. */
void fill_uniform(float *weights, size_t count, float bound, uint64_t *random);
