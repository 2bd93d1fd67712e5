/* A linear model over sparse rows: output = bias + the sum of value * weight(column, output).
 * Its outputs are usually the labels, but need not be. A weight or bias of -INFINITY rules an
 * output out. A plugin that scores with it can set LK_ADDS_REPEATED_COLUMNS. */
#pragma once

#include <lidkit/plugin.h>

/* ---- Fitting: a step stores one model, in either of two ways ---- */

/* Zeroed arrays to fill: bias[output] and weights[column * stride + output]. */
typedef struct {
    size_t stride;
    float *bias;
    float *weights;
} LinearWeights;

/* Adds a model over fit->shape->columns to the fit. Fails when it does not fit in memory. */
gboolean linear_model_allocate(LkFit *fit, size_t outputs, LinearWeights *out, GError **error);

/* One output's weights, for some columns. */
typedef struct {
    float bias;
    float other_weight; /* of each column that is not listed */
    size_t count;
    uint32_t *columns; /* each at most once */
    float *weights;
} LinearOutput;

/* Adds a copy of the outputs to the fit; it stays sparse where that is much smaller. */
gboolean linear_model_store(LkFit *fit, const LinearOutput *outputs, size_t count, GError **error);
/* Frees an array of outputs with their columns and weights. */
void linear_outputs_free(LinearOutput *outputs, size_t count);

/* ---- Using ---- */

typedef struct {
    const LkShape *shape;
    size_t outputs;
    const float *bias;
    size_t stride;        /* dense: floats per column. Sparse: 0 */
    const float *weights; /* dense: by column. Sparse: per entry, less the output's other weight */
    const uint64_t *starts;     /* sparse: each column's first entry, */
    const uint32_t *output_ids; /* each entry's output, */
    const float *other_weights; /* and each output's weight where it has no entry */
} LinearModel;

gboolean linear_model_load(LinearModel *model, LkLoad *load, size_t outputs, GError **error);

/* Writes model->outputs numbers, never NaN or +INFINITY, for each of `count` rows from `first`. */
void linear_model_score(const LinearModel *model, const LkRows *rows, size_t first, size_t count,
                        float *out);
/* A whole `predict`, where the outputs are the labels' log-probabilities up to a constant. */
void linear_model_predict(const LinearModel *model, const LkCall *call, LkScores *out);

float linear_model_weight(const LinearModel *model, uint32_t column, size_t output);

/* ---- Explaining ---- */

/* The decision for an item and the likeliest other label. FALSE when either is missing. */
gboolean linear_model_top_labels(const LkScores *scores, size_t item, int32_t *best,
                                 int32_t *rival);

/* Reports the features of one row that favour the label `best` most, and those that favour
 * `rival`. A feature's evidence for `best` is value * (weight(plus) - weight(minus)), where either
 * output may be LINEAR_NO_OUTPUT. */
#define LINEAR_NO_OUTPUT SIZE_MAX
typedef struct {
    int32_t best, rival;
    size_t plus, minus;
} LinearContrast;
void linear_model_contrast(const LinearModel *model, const LkRows *rows, size_t item,
                           LinearContrast contrast, LkReport *out);

/* A whole `explain`, where the outputs are the labels. */
void linear_model_explain(const LinearModel *model, const LkCall *call, const LkScores *scores,
                          size_t item, LkReport *out);
/* A whole `describe`. */
void linear_model_describe(const LinearModel *model, LkReport *out);
