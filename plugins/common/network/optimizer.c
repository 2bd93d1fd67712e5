#include "optimizer.h"

#include <math.h>

#define ADAM_BETA2 0.999F
#define ADAM_EPSILON 1e-7F
/* Most rows of the embedding get only a few steps, so Adam makes theirs this much longer. */
#define EMBEDDING_BOOST 10

enum { CHUNK = 16384 }; /* weights per task */

struct Optimizer {
    Method method;
    float momentum, clip;
    size_t steps;

    size_t id_width, embedding_size, layers_size;
    float *weights, *means, *squares; /* the gradient's running moments; SGD has only the first */
    size_t chunk_count;
    float *chunk_norms; /* squared */
    uint32_t *places;   /* per id: 1 + its index in `used_ids`, or 0 */

    /* The step in hand. */
    const Gradient *shards;
    size_t shard_count;
    GArray *used_ids, *used_rows;
    float scale, rate;
};

Optimizer *optimizer_new(const Network *network, float *weights, Method method, float momentum,
                         float clip)
{
    const Layer *embedding = &network->layers[0];
    Optimizer *optimizer = g_new(Optimizer, 1);
    *optimizer = (Optimizer){
        .method = method,
        .momentum = momentum,
        .clip = clip,
        .id_width = embedding->outputs,
        .embedding_size = layer_parameter_count(embedding),
        .layers_size = network->parameter_count - layer_parameter_count(embedding),
        .weights = weights,
        .means = g_new0(float, network->parameter_count),
        .squares = g_new0(float, network->parameter_count),
        .places = g_new0(uint32_t, embedding->inputs),
        .used_ids = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .used_rows = g_array_new(FALSE, TRUE, embedding->outputs * sizeof(float)),
    };
    optimizer->chunk_count = (optimizer->layers_size + CHUNK - 1) / CHUNK;
    optimizer->chunk_norms = g_new(float, optimizer->chunk_count);
    return optimizer;
}

void optimizer_free(Optimizer *optimizer)
{
    g_free(optimizer->means);
    g_free(optimizer->squares);
    g_free(optimizer->chunk_norms);
    g_free(optimizer->places);
    g_array_unref(optimizer->used_ids);
    g_array_unref(optimizer->used_rows);
    g_free(optimizer);
}

LK_VECTORIZED static float squared_norm(const float *values, size_t count)
{
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += values[i] * values[i];
    return sum;
}

/* Adds the other shards to the first, always in the same order. */
LK_VECTORIZED static void sum_chunk(void *data, size_t chunk, G_GNUC_UNUSED unsigned thread)
{
    Optimizer *optimizer = data;
    size_t first = chunk * CHUNK, count = MIN(CHUNK, optimizer->layers_size - first);
    float *sum = optimizer->shards[0].layers + first;
    for (size_t shard = 1; shard < optimizer->shard_count; shard++)
        add_scaled(sum, optimizer->shards[shard].layers + first, 1, count);
    optimizer->chunk_norms[chunk] = squared_norm(sum, count);
}

static float *used_row(const Optimizer *optimizer, size_t index)
{
    return &g_array_index(optimizer->used_rows, float, index * optimizer->id_width);
}

static void sum_id_rows(Optimizer *optimizer)
{
    for (size_t i = 0; i < optimizer->used_ids->len; i++)
        optimizer->places[g_array_index(optimizer->used_ids, uint32_t, i)] = 0;
    g_array_set_size(optimizer->used_ids, 0);
    g_array_set_size(optimizer->used_rows, 0);

    for (size_t index = 0; index < optimizer->shard_count; index++) {
        const Gradient *shard = &optimizer->shards[index];
        for (size_t i = 0; i < shard->id_rows.rows; i++) {
            uint32_t *place = &optimizer->places[shard->ids[i]];
            if (!*place) {
                *place = g_array_append_val(optimizer->used_ids, shard->ids[i])->len;
                g_array_set_size(optimizer->used_rows, *place);
            }
            add_scaled(used_row(optimizer, *place - 1), matrix_row(shard->id_rows, i), 1,
                       optimizer->id_width);
        }
    }
}

/* Rounds to 0 what is far too small to matter, before it becomes a slow subnormal number. */
static inline float flush(float x)
{
    return fabsf(x) < 1e-30F ? 0 : x;
}

LK_VECTORIZED static void update(const Optimizer *optimizer, size_t first, const float *gradient,
                                 size_t count)
{
    float *w = optimizer->weights + first, *m = optimizer->means + first;
    float *v = optimizer->squares + first;
    float scale = optimizer->scale, rate = optimizer->rate, momentum = optimizer->momentum;
    if (optimizer->method == OPTIMIZER_ADAM) {
#pragma omp simd
        for (size_t i = 0; i < count; i++) {
            float g = scale * gradient[i];
            float mean = m[i] = flush(momentum * m[i] + (1 - momentum) * g);
            float square = v[i] = flush(ADAM_BETA2 * v[i] + (1 - ADAM_BETA2) * g * g);
            w[i] -= rate * mean / (sqrtf(square) + ADAM_EPSILON);
        }
    } else {
#pragma omp simd
        for (size_t i = 0; i < count; i++) {
            float g = scale * gradient[i];
            m[i] = flush(momentum * m[i] + g);
            w[i] -= rate * (g + momentum * m[i]);
        }
    }
}

static void update_chunk(void *data, size_t chunk, G_GNUC_UNUSED unsigned thread)
{
    const Optimizer *optimizer = data;
    size_t first = chunk * CHUNK;
    update(optimizer, optimizer->embedding_size + first, optimizer->shards[0].layers + first,
           MIN(CHUNK, optimizer->layers_size - first));
}

gboolean optimizer_step(Optimizer *optimizer, LkFit *fit, const Gradient *shards, size_t count,
                        float learning_rate)
{
    optimizer->shards = shards;
    optimizer->shard_count = count;
    sum_id_rows(optimizer);
    lk_fit_parallel(fit, optimizer->chunk_count, sum_chunk, optimizer);
    size_t used = optimizer->used_ids->len, width = optimizer->id_width;
    float norm = squared_norm((float *)optimizer->used_rows->data, used * width);
    for (size_t chunk = 0; chunk < optimizer->chunk_count; chunk++)
        norm += optimizer->chunk_norms[chunk];
    norm = sqrtf(norm);
    if (!isfinite(norm))
        return FALSE;

    float steps = (float)++optimizer->steps;
    optimizer->scale = optimizer->clip > 0 && norm > optimizer->clip ? optimizer->clip / norm : 1;
    optimizer->rate = learning_rate;
    if (optimizer->method == OPTIMIZER_ADAM) /* the moments start at 0, which biases them */
        optimizer->rate *=
            sqrtf(1 - powf(ADAM_BETA2, steps)) / (1 - powf(optimizer->momentum, steps));
    lk_fit_parallel(fit, optimizer->chunk_count, update_chunk, optimizer);
    if (optimizer->method == OPTIMIZER_ADAM)
        optimizer->rate *= EMBEDDING_BOOST;
    for (size_t i = 0; i < used; i++)
        update(optimizer, g_array_index(optimizer->used_ids, uint32_t, i) * width,
               used_row(optimizer, i), width);
    return TRUE;
}
