/* Storing, loading and scoring linear models. */
#include "linear-model.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* Below this many outputs a dense row is as quick to add as a sparse one, however empty. */
#define ALWAYS_DENSE_OUTPUTS 16
#define SPARSE_SAVING 3
#define FILLED_FROM_ONE_IN 6
#define FLOATS_PER_LINE 16
#define WIDEST_BLOCK 32
#define PREFETCH_DISTANCE 192 /* entries; about one trip to memory */
#define SPARSE_PREFETCH_DISTANCE 12
#define WIDE_OUTPUTS 1024 /* from here on, sorting a row costs less than adding a few columns */
#define COLUMNS_PER_PASS 8
#define MEMORY_ADVICE "keep fewer features with min_df or max_features, or use fewer labels"

/* Whole vectors, none of which straddles two cache lines. */
static size_t stride_for(size_t outputs)
{
    return outputs <= 4 ? 4 : outputs <= 8 ? 8 : (outputs + 15) / 16 * 16;
}

gboolean linear_model_allocate(LkFit *fit, size_t outputs, LinearWeights *out, GError **error)
{
    size_t columns = fit->shape->columns, stride = stride_for(outputs);
    if (!lk_check_memory((double)columns * stride * sizeof(float), MEMORY_ADVICE, error))
        return FALSE;
    *(uint8_t *)lk_fit_array(fit, "is_sparse", LK_U8, 1) = FALSE;
    out->stride = stride;
    out->bias = lk_fit_array(fit, "bias", LK_F32, stride);
    out->weights = lk_fit_array(fit, "weights", LK_F32, columns * stride);
    return TRUE;
}

static gboolean store_dense(LkFit *fit, const LinearOutput *outputs, size_t count, GError **error)
{
    LinearWeights dense;
    if (!linear_model_allocate(fit, count, &dense, error))
        return FALSE;
    for (size_t column = 0; column < fit->shape->columns; column++)
        for (size_t id = 0; id < count; id++)
            dense.weights[column * dense.stride + id] = outputs[id].other_weight;
    for (size_t id = 0; id < count; id++) {
        dense.bias[id] = outputs[id].bias;
        for (size_t i = 0; i < outputs[id].count; i++)
            dense.weights[outputs[id].columns[i] * dense.stride + id] = outputs[id].weights[i];
    }
    return TRUE;
}

/* How many entries each column takes, and their total. A column with many is filled up with
 * zeros, since vector code adds a full one sooner. */
static uint32_t *size_columns(const LinearOutput *outputs, size_t count, size_t columns,
                              size_t *entries)
{
    uint32_t *sizes = g_new0(uint32_t, columns);
    for (size_t id = 0; id < count; id++)
        for (size_t i = 0; i < outputs[id].count; i++)
            sizes[outputs[id].columns[i]]++;
    *entries = 0;
    for (size_t column = 0; column < columns; column++) {
        sizes[column] = sizes[column] > count / FILLED_FROM_ONE_IN ? count : sizes[column];
        *entries += sizes[column];
    }
    return sizes;
}

/* Counts `sizes` down as it places the entries. */
static void store_sparse(LkFit *fit, const LinearOutput *outputs, size_t count, uint32_t *sizes,
                         size_t entries)
{
    size_t columns = fit->shape->columns;
    *(uint8_t *)lk_fit_array(fit, "is_sparse", LK_U8, 1) = TRUE;
    float *bias = lk_fit_array(fit, "bias", LK_F32, stride_for(count));
    float *weights = lk_fit_array(fit, "weights", LK_F32, entries);
    float *other_weights = lk_fit_array(fit, "other_weights", LK_F32, count);
    uint32_t *output_ids = lk_fit_array(fit, "output_ids", LK_U32, entries);
    uint64_t *starts = lk_fit_array(fit, "starts", LK_U64, columns + 1);

    for (size_t column = 0; column < columns; column++) {
        starts[column + 1] = starts[column] + sizes[column];
        for (size_t id = 0; sizes[column] == count && id < count; id++)
            output_ids[starts[column] + id] = id;
    }
    for (size_t id = 0; id < count; id++) {
        bias[id] = outputs[id].bias;
        other_weights[id] = outputs[id].other_weight;
        for (size_t i = 0; i < outputs[id].count; i++) {
            uint32_t column = outputs[id].columns[i];
            uint64_t entry = starts[column] + (sizes[column] == count ? id : --sizes[column]);
            output_ids[entry] = id;
            weights[entry] = outputs[id].weights[i] - outputs[id].other_weight;
        }
    }
}

gboolean linear_model_store(LkFit *fit, const LinearOutput *outputs, size_t count, GError **error)
{
    gboolean can_subtract_others = TRUE;
    for (size_t id = 0; id < count; id++)
        can_subtract_others &= isfinite(outputs[id].other_weight) != 0;
    if (count <= ALWAYS_DENSE_OUTPUTS || !can_subtract_others)
        return store_dense(fit, outputs, count, error);

    size_t columns = fit->shape->columns, entries;
    g_autofree uint32_t *sizes = size_columns(outputs, count, columns, &entries);
    double sparse_bytes =
        (double)columns * sizeof(uint64_t) + (double)entries * (sizeof(float) + sizeof(uint32_t));
    if ((double)columns * stride_for(count) * sizeof(float) < SPARSE_SAVING * sparse_bytes)
        return store_dense(fit, outputs, count, error);
    if (!lk_check_memory(sparse_bytes, MEMORY_ADVICE, error))
        return FALSE;
    store_sparse(fit, outputs, count, sizes, entries);
    return TRUE;
}

void linear_outputs_free(LinearOutput *outputs, size_t count)
{
    for (size_t id = 0; id < count; id++) {
        g_free(outputs[id].columns);
        g_free(outputs[id].weights);
    }
    g_free(outputs);
}

static gboolean load_sparse(LinearModel *model, LkLoad *load, GError **error)
{
    size_t columns = load->shape->columns, entries;
    if (!(model->weights = lk_load_list(load, "weights", LK_F32, &entries, error)))
        return FALSE;
    if (!(model->output_ids = lk_load_array(load, "output_ids", LK_U32, entries, error)))
        return FALSE;
    if (!(model->starts = lk_load_array(load, "starts", LK_U64, columns + 1, error)))
        return FALSE;
    model->other_weights = lk_load_array(load, "other_weights", LK_F32, model->outputs, error);
    if (!model->other_weights)
        return FALSE;

    gboolean valid = model->starts[columns] == entries;
    for (size_t column = 0; column < columns; column++)
        valid &= model->starts[column] <= model->starts[column + 1];
    for (size_t entry = 0; entry < entries; entry++)
        valid &= model->output_ids[entry] < model->outputs;
    return valid || lk_fail(error, LK_ERROR_MODEL, "the sparse weights are out of range");
}

gboolean linear_model_load(LinearModel *model, LkLoad *load, size_t outputs, GError **error)
{
    size_t stride = stride_for(outputs);
    *model = (LinearModel){.shape = load->shape, .outputs = outputs};
    const uint8_t *is_sparse = lk_load_array(load, "is_sparse", LK_U8, 1, error);
    if (!is_sparse)
        return FALSE;
    if (!(model->bias = lk_load_array(load, "bias", LK_F32, stride, error)))
        return FALSE;
    if (*is_sparse)
        return load_sparse(model, load, error);
    model->stride = stride;
    model->weights = lk_load_array(load, "weights", LK_F32, load->shape->columns * stride, error);
    return model->weights != NULL;
}

/* Turns NaN, which 0 * -INFINITY or a damaged model can give, into -INFINITY. */
static inline float bounded(float score)
{
    score = score >= -FLT_MAX ? score : -INFINITY;
    return score < FLT_MAX ? score : FLT_MAX;
}

#define ALWAYS_INLINE __attribute__((always_inline)) static inline

ALWAYS_INLINE void add_scaled(float *sums, float value, const float *weights, size_t width)
{
#pragma omp simd
    for (size_t lane = 0; lane < width; lane++)
        sums[lane] += value * weights[lane];
}

ALWAYS_INLINE void prefetch(const float *weights, size_t width)
{
    for (size_t lane = 0; lane < width; lane += FLOATS_PER_LINE)
        __builtin_prefetch(weights + lane);
}

/* Sums `width` outputs, from `output` on, for each row. The width is a constant, so the sums stay
 * in registers; there are two sets, so that an addition need not wait for the last. */
ALWAYS_INLINE void score_block(const LinearModel *model, const LkRows *rows, size_t output,
                               size_t width, float *out)
{
    const float *weights = model->weights + output, *values = rows->values;
    const uint32_t *indices = rows->indices;
    size_t stride = width < FLOATS_PER_LINE ? width : model->stride;
    size_t last = rows->starts[rows->count], out_size = rows->count * model->outputs;
    for (size_t row = 0; row < rows->count; row++) {
        float even[WIDEST_BLOCK], odd[WIDEST_BLOCK];
        memcpy(even, model->bias + output, width * sizeof *even);
        memset(odd, 0, width * sizeof *odd);
        size_t i = rows->starts[row], end = rows->starts[row + 1];
        for (; i + 1 < end; i += 2) {
            if (i + PREFETCH_DISTANCE + 1 < last) {
                prefetch(weights + indices[i + PREFETCH_DISTANCE] * stride, width);
                prefetch(weights + indices[i + PREFETCH_DISTANCE + 1] * stride, width);
            }
            add_scaled(even, values[i], weights + indices[i] * stride, width);
            add_scaled(odd, values[i + 1], weights + indices[i + 1] * stride, width);
        }
        if (i < end)
            add_scaled(even, values[i], weights + indices[i] * stride, width);
        add_scaled(even, 1, odd, width);

        size_t place = row * model->outputs + output;
        if (place + width <= out_size)
            memcpy(out + place, even, width * sizeof *out);
        else
            memcpy(out + place, even, (model->outputs - output) * sizeof *out);
    }
}

/* The last block's padding spills into the start of the next row, so that block goes first. */
LK_VECTORIZED static void score_dense(const LinearModel *model, const LkRows *rows, float *out)
{
    size_t output = model->stride / WIDEST_BLOCK * WIDEST_BLOCK;
    if (model->stride == 4)
        score_block(model, rows, 0, 4, out);
    else if (model->stride == 8)
        score_block(model, rows, 0, 8, out);
    else if (output < model->stride)
        score_block(model, rows, output, 16, out);
    for (; output > 0; output -= WIDEST_BLOCK)
        score_block(model, rows, output - WIDEST_BLOCK, WIDEST_BLOCK, out);
}

ALWAYS_INLINE gboolean is_full(const LinearModel *model, uint32_t column)
{
    return model->starts[column + 1] - model->starts[column] == model->outputs;
}

ALWAYS_INLINE void add_column(const LinearModel *model, uint32_t column, float value,
                              float *restrict out)
{
    uint64_t first = model->starts[column], end = model->starts[column + 1];
    if (is_full(model, column))
        add_scaled(out, value, model->weights + first, model->outputs);
    else
        for (uint64_t entry = first; entry < end; entry++)
            out[model->output_ids[entry]] += value * model->weights[entry];
}

LK_VECTORIZED static void score_sparse(const LinearModel *model, const LkRows *rows, size_t row,
                                       float *restrict out)
{
    float total = 0;
    size_t last = rows->starts[rows->count];
    memcpy(out, model->bias, model->outputs * sizeof *out);
    for (size_t i = rows->starts[row]; i < rows->starts[row + 1]; i++) {
        if (i + 2 * SPARSE_PREFETCH_DISTANCE < last) {
            uint64_t soon = model->starts[rows->indices[i + SPARSE_PREFETCH_DISTANCE]];
            __builtin_prefetch(model->starts + rows->indices[i + 2 * SPARSE_PREFETCH_DISTANCE]);
            __builtin_prefetch(model->weights + soon);
            __builtin_prefetch(model->output_ids + soon);
        }
        add_column(model, rows->indices[i], rows->values[i], out);
        total += rows->values[i];
    }
    add_scaled(out, total, model->other_weights, model->outputs);
}

typedef struct {
    uint32_t column;
    float value;
} Feature;

static int by_column(const void *left, const void *right)
{
    uint32_t first = ((const Feature *)left)->column, second = ((const Feature *)right)->column;
    return (first > second) - (first < second);
}

/* A row's features with each column once, for g_free(). */
static Feature *merge_repeats(const LkRows *rows, size_t row, size_t *count)
{
    size_t start = rows->starts[row], length = rows->starts[row + 1] - start;
    Feature *features = g_new(Feature, length + 1);
    for (size_t i = 0; i < length; i++)
        features[i] = (Feature){rows->indices[start + i], rows->values[start + i]};
    qsort(features, length, sizeof *features, by_column);
    *count = 0;
    for (size_t i = 0; i < length; i++)
        if (*count && features[*count - 1].column == features[i].column)
            features[*count - 1].value += features[i].value;
        else
            features[(*count)++] = features[i];
    return features;
}

ALWAYS_INLINE void add_full_columns(const LinearModel *model,
                                    const Feature features[COLUMNS_PER_PASS], float *restrict out)
{
    const float *weights[COLUMNS_PER_PASS];
    for (size_t i = 0; i < COLUMNS_PER_PASS; i++)
        weights[i] = model->weights + model->starts[features[i].column];
#pragma omp simd
    for (size_t output = 0; output < model->outputs; output++) {
        float sum = out[output];
#pragma GCC unroll 8
        for (size_t i = 0; i < COLUMNS_PER_PASS; i++)
            sum += features[i].value * weights[i][output];
        out[output] = sum;
    }
}

/* Where the outputs outgrow the cache, as an SVM's thousands of machines do, the time goes to
 * passes over them. So each column is added once, and full ones several to a pass. */
LK_VECTORIZED static void score_wide(const LinearModel *model, const LkRows *rows, size_t row,
                                     float *restrict out)
{
    size_t count, waiting = 0;
    g_autofree Feature *features = merge_repeats(rows, row, &count);
    Feature full[COLUMNS_PER_PASS];
    float total = 0;
    memcpy(out, model->bias, model->outputs * sizeof *out);
    for (const Feature *feature = features; feature < features + count; feature++) {
        total += feature->value;
        if (is_full(model, feature->column))
            full[waiting++] = *feature;
        else
            add_column(model, feature->column, feature->value, out);
        if (waiting == COLUMNS_PER_PASS)
            add_full_columns(model, full, out);
        waiting %= COLUMNS_PER_PASS;
    }
    for (size_t i = 0; i < waiting; i++)
        add_column(model, full[i].column, full[i].value, out);
    add_scaled(out, total, model->other_weights, model->outputs);
}

LK_VECTORIZED static void bound_all(float *scores, size_t count)
{
    for (size_t i = 0; i < count; i++)
        scores[i] = bounded(scores[i]);
}

void linear_model_score(const LinearModel *model, const LkRows *rows, size_t first, size_t count,
                        float *out)
{
    LkRows part = *rows;
    part.starts += first;
    part.count = count;
    if (model->outputs == 0)
        return;
    if (model->stride)
        score_dense(model, &part, out);
    else
        for (size_t row = 0; row < count; row++)
            (model->outputs < WIDE_OUTPUTS ? score_sparse : score_wide)(model, &part, row,
                                                                        out + row * model->outputs);
    bound_all(out, count * model->outputs);
}

void linear_model_predict(const LinearModel *model, const LkCall *call, LkScores *out)
{
    linear_model_score(model, call->input.rows, 0, out->count, out->probabilities);
    lk_scores_softmax(out, call->label_weights);
}

float linear_model_weight(const LinearModel *model, uint32_t column, size_t output)
{
    if (model->stride)
        return model->weights[column * model->stride + output];
    for (uint64_t entry = model->starts[column]; entry < model->starts[column + 1]; entry++)
        if (model->output_ids[entry] == output)
            return model->other_weights[output] + model->weights[entry];
    return model->other_weights[output];
}
