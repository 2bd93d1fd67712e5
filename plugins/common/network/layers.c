/* Every layer but the recurrent one. */
#include "layer.h"

#include <math.h>

void fill_uniform(float *weights, size_t count, float bound, uint64_t *random)
{
    for (size_t i = 0; i < count; i++)
        weights[i] = bound * (2 * random_unit(random) - 1);
}

static size_t weight_per_pair(const Layer *layer)
{
    return layer->inputs * layer->outputs;
}

/* ---- Embedding ---- */

static void embedding_initialize(const Layer *layer, float *weights, uint64_t *random)
{
    fill_uniform(weights, weight_per_pair(layer), 0.3F, random);
}

static void embedding_forward(const Layer *layer, Pass *pass, Trace *trace)
{
    size_t count = pass->items.starts[pass->items.count], width = layer->outputs;
    trace->out = workspace_matrix(&pass->workspace, count, width);
    for (size_t i = 0; i < count; i++)
        memcpy(matrix_row(trace->out, i), layer->weights + pass->ids[i] * width,
               width * sizeof(float));
}

const LayerType embedding_layer = {
    .name = "embedding",
    .parameter_count = weight_per_pair,
    .initialize = embedding_initialize,
    .forward = embedding_forward,
};

/* ---- Average ---- */

LK_VECTORIZED static void average_forward(const Layer *layer, Pass *pass, Trace *trace)
{
    Runs items = pass->items;
    trace->out = workspace_zeros(&pass->workspace, items.count, layer->outputs);
    for (size_t item = 0; item < items.count; item++)
        for (size_t row = items.starts[item]; row < items.starts[item + 1]; row++)
            add_scaled(matrix_row(trace->out, item), matrix_row(trace->in, row),
                       1 / (float)run_length(items, item), layer->outputs);
}

static Matrix average_backward(const Layer *layer, Pass *pass, const Trace *trace, Matrix d_out,
                               G_GNUC_UNUSED float *d_weights)
{
    Runs items = pass->items;
    Matrix d_in = workspace_zeros(&pass->workspace, trace->in.rows, layer->inputs);
    for (size_t item = 0; item < items.count; item++)
        for (size_t row = items.starts[item]; row < items.starts[item + 1]; row++)
            add_scaled(matrix_row(d_in, row), matrix_row(d_out, item),
                       1 / (float)run_length(items, item), layer->inputs);
    return d_in;
}

const LayerType average_layer = {
    .name = "average",
    .forward = average_forward,
    .backward = average_backward,
};

/* ---- Dropout ---- */

static void dropout_forward(const Layer *layer, Pass *pass, Trace *trace)
{
    trace->out = trace->in;
    if (!pass->training)
        return;
    size_t count = trace->in.rows * layer->inputs;
    float *mask = trace->memo = workspace_new(&pass->workspace, float, count);
    trace->out = workspace_matrix(&pass->workspace, trace->in.rows, layer->inputs);
    for (size_t i = 0; i < count; i++) {
        mask[i] = (float)(random_unit(&pass->random) >= layer->rate) / (1 - layer->rate);
        trace->out.values[i] = mask[i] * trace->in.values[i];
    }
}

static Matrix dropout_backward(G_GNUC_UNUSED const Layer *layer, G_GNUC_UNUSED Pass *pass,
                               const Trace *trace, Matrix d_out, G_GNUC_UNUSED float *d_weights)
{
    const float *mask = trace->memo;
    for (size_t i = 0; i < d_out.rows * d_out.columns; i++)
        d_out.values[i] *= mask[i];
    return d_out;
}

const LayerType dropout_layer = {
    .name = "dropout",
    .forward = dropout_forward,
    .backward = dropout_backward,
};

/* ---- Dense and output ---- */

/* out = in W. Unlike the library's product, it gives a row the same bits in any batch. */
LK_VECTORIZED static void linear_forward(const Layer *layer, Pass *pass, Trace *trace)
{
    enum { BAND = 64 }; /* columns whose sums stay in registers */
    Matrix weights = matrix_view(layer->weights, layer->inputs, layer->outputs);
    trace->out = workspace_zeros(&pass->workspace, trace->in.rows, layer->outputs);
    for (size_t row = 0; row < trace->in.rows; row++) {
        const float *in = matrix_row(trace->in, row);
        float *out = matrix_row(trace->out, row);
        size_t column = 0;
        for (; column + BAND <= weights.columns; column += BAND) {
            float sums[BAND] = {0};
            for (size_t k = 0; k < weights.rows; k++)
                for (size_t j = 0; j < BAND; j++)
                    sums[j] += in[k] * matrix_row(weights, k)[column + j];
            memcpy(out + column, sums, sizeof sums);
        }
        for (size_t k = 0; column < weights.columns && k < weights.rows; k++)
            add_scaled(out + column, matrix_row(weights, k) + column, in[k],
                       weights.columns - column);
    }
}

static Matrix linear_backward(const Layer *layer, Pass *pass, const Trace *trace, Matrix d_out,
                              float *d_weights)
{
    Matrix d_in = workspace_matrix(&pass->workspace, d_out.rows, layer->inputs);
    matrix_multiply(matrix_view(d_weights, layer->inputs, layer->outputs), trace->in, d_out,
                    PRODUCT_TRANSPOSE_LEFT);
    matrix_multiply(d_in, d_out, matrix_view(layer->weights, layer->inputs, layer->outputs),
                    PRODUCT_TRANSPOSE_RIGHT);
    return d_in;
}

/* He-normal: variance 2 / inputs, drawn by the Box-Muller transform. */
static void dense_initialize(const Layer *layer, float *weights, uint64_t *random)
{
    float deviation = sqrtf(2 / (float)layer->inputs);
    for (size_t i = 0; i < weight_per_pair(layer); i++) {
        float radius = sqrtf(-2 * logf(1 - random_unit(random)));
        weights[i] = deviation * radius * cosf(2 * (float)G_PI * random_unit(random));
    }
}

LK_VECTORIZED static void dense_forward(const Layer *layer, Pass *pass, Trace *trace)
{
    linear_forward(layer, pass, trace);
    for (size_t row = 0; row < trace->out.rows; row++) {
        float *out = matrix_row(trace->out, row);
        for (size_t j = 0; j < layer->outputs; j++)
            out[j] = out[j] <= 0 ? lk_exp(out[j]) - 1 : out[j];
    }
}

/* The penalty is rate * sum(W^2). */
static Matrix dense_backward(const Layer *layer, Pass *pass, const Trace *trace, Matrix d_out,
                             float *d_weights)
{
    for (size_t i = 0; i < d_out.rows * d_out.columns; i++)
        d_out.values[i] *= MIN(trace->out.values[i], 0) + 1;
    Matrix d_in = linear_backward(layer, pass, trace, d_out, d_weights);
    add_scaled(d_weights, layer->weights, 2 * layer->rate * pass->penalty_share,
               weight_per_pair(layer));
    return d_in;
}

const LayerType dense_layer = {
    .name = "dense",
    .parameter_count = weight_per_pair,
    .initialize = dense_initialize,
    .forward = dense_forward,
    .backward = dense_backward,
};

static size_t output_parameter_count(const Layer *layer)
{
    return (layer->inputs + 1) * layer->outputs;
}

/* Glorot-uniform. */
static void output_initialize(const Layer *layer, float *weights, uint64_t *random)
{
    fill_uniform(weights, weight_per_pair(layer),
                 sqrtf(6 / (float)(layer->inputs + layer->outputs)), random);
}

static void output_forward(const Layer *layer, Pass *pass, Trace *trace)
{
    linear_forward(layer, pass, trace);
    for (size_t row = 0; row < trace->out.rows; row++)
        add_scaled(matrix_row(trace->out, row), layer->weights + weight_per_pair(layer), 1,
                   layer->outputs);
}

static Matrix output_backward(const Layer *layer, Pass *pass, const Trace *trace, Matrix d_out,
                              float *d_weights)
{
    float *d_bias = memset(d_weights + weight_per_pair(layer), 0, layer->outputs * sizeof(float));
    for (size_t row = 0; row < d_out.rows; row++)
        add_scaled(d_bias, matrix_row(d_out, row), 1, layer->outputs);
    return linear_backward(layer, pass, trace, d_out, d_weights);
}

const LayerType output_layer = {
    .name = "output",
    .parameter_count = output_parameter_count,
    .initialize = output_initialize,
    .forward = output_forward,
    .backward = output_backward,
};
