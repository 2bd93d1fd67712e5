#include "kernel-model.h"

#include "plugins/common/sparse.h"

#include <math.h>

/* The names of a matrix's three arrays. */
typedef struct {
    const char *starts, *indices, *values;
} ArrayNames;

static const ArrayNames VECTORS = {"vector_starts", "vector_ids", "vector_values"};
static const ArrayNames MACHINES = {"machine_starts", "machine_vectors", "machine_coefficients"};

static void store_rows(LkFit *fit, ArrayNames names, const LkRows *rows)
{
    uint64_t *starts = lk_fit_array(fit, names.starts, LK_U64, rows->count + 1);
    for (size_t row = 0; row <= rows->count; row++)
        starts[row] = rows->starts[row];
    lk_fit_store(fit, names.indices, LK_U32, rows->indices, rows->size);
    lk_fit_store(fit, names.values, LK_F32, rows->values, rows->size);
}

void kernel_model_store(LkFit *fit, const LkRows *rows, const LinearOutput *machines, size_t count,
                        double gamma)
{
    g_autofree uint32_t *kept_rows = g_new(uint32_t, rows->count);
    g_autofree uint32_t *places = g_new0(uint32_t, rows->count); /* in kept_rows, counted from 1 */
    uint32_t kept = 0;
    float *biases = lk_fit_array(fit, "biases", LK_F32, count);
    g_auto(LkRows) coefficients = sparse_new(count, rows->count, 0);
    for (size_t machine = 0; machine < count; machine++) {
        biases[machine] = machines[machine].bias;
        for (size_t i = 0; i < machines[machine].count; i++) {
            uint32_t row = machines[machine].columns[i];
            if (!places[row]) {
                kept_rows[kept] = row;
                places[row] = ++kept;
            }
            lk_rows_add(&coefficients, places[row] - 1, machines[machine].weights[i]);
        }
        lk_rows_end_row(&coefficients);
    }
    store_rows(fit, MACHINES, &coefficients);

    g_auto(LkRows) vectors = sparse_select(rows, kept_rows, kept);
    g_auto(LkRows) by_column = sparse_transpose(&vectors);
    store_rows(fit, VECTORS, &by_column);
    float *squared_norms = lk_fit_array(fit, "squared_norms", LK_F32, kept);
    for (size_t vector = 0; vector < kept; vector++)
        squared_norms[vector] = (float)sparse_squared_norm(&vectors, vector);
    lk_fit_store(fit, "gamma", LK_F64, &gamma, 1);
}

static gboolean load_rows(StoredRows *rows, LkLoad *load, ArrayNames names, size_t count,
                          size_t columns, GError **error)
{
    size_t size;
    if (!(rows->starts = lk_load_array(load, names.starts, LK_U64, count + 1, error)) ||
        !(rows->indices = lk_load_list(load, names.indices, LK_U32, &size, error)) ||
        !(rows->values = lk_load_array(load, names.values, LK_F32, size, error)))
        return FALSE;
    gboolean valid = rows->starts[count] == size;
    for (size_t row = 0; row < count; row++)
        valid &= rows->starts[row] <= rows->starts[row + 1];
    for (size_t entry = 0; entry < size; entry++)
        valid &= rows->indices[entry] < columns;
    return valid ||
           lk_fail(error, LK_ERROR_MODEL, "%s or %s is out of range", names.starts, names.indices);
}

gboolean kernel_model_load(KernelModel *model, LkLoad *load, Kernel kernel, size_t machine_count,
                           GError **error)
{
    const double *gamma = lk_load_array(load, "gamma", LK_F64, 1, error);
    if (!gamma)
        return FALSE;
    kernel.gamma = *gamma;
    *model = (KernelModel){
        .kernel = kernel, .columns = load->shape->columns, .machine_count = machine_count};
    model->squared_norms = lk_load_list(load, "squared_norms", LK_F32, &model->vector_count, error);
    if (!model->squared_norms)
        return FALSE;
    model->biases = lk_load_array(load, "biases", LK_F32, machine_count, error);
    return model->biases &&
           load_rows(&model->by_column, load, VECTORS, model->columns, model->vector_count,
                     error) &&
           load_rows(&model->coefficients, load, MACHINES, machine_count, model->vector_count,
                     error);
}

/* Sets the row's dot product with each support vector, and returns its own squared norm. */
static float multiply(const KernelModel *model, KernelScratch *scratch, const LkRows *rows,
                      size_t item)
{
    const StoredRows *vectors = &model->by_column;
    float *dots = memset(scratch->similarities, 0, model->vector_count * sizeof(float));
    for (size_t i = rows->starts[item]; i < rows->starts[item + 1]; i++)
        scratch->row[rows->indices[i]] += rows->values[i];

    float squared_norm = 0;
    for (size_t i = rows->starts[item]; i < rows->starts[item + 1]; i++) {
        uint32_t column = rows->indices[i];
        float value = scratch->row[column];
        if (value == 0)
            continue;
        scratch->row[column] = 0;
        squared_norm += value * value;
        for (uint64_t entry = vectors->starts[column]; entry < vectors->starts[column + 1]; entry++)
            dots[vectors->indices[entry]] += value * vectors->values[entry];
    }
    return squared_norm;
}

/* Turns dot products into the kernel's values. */
LK_VECTORIZED static void apply_kernel(const KernelModel *model, float squared_norm, float *dots)
{
    float gamma = (float)model->kernel.gamma, coef0 = (float)model->kernel.coef0;
    size_t count = model->vector_count;
    if (model->kernel.type == KERNEL_RBF)
        for (size_t i = 0; i < count; i++)
            dots[i] = lk_exp(-gamma * (squared_norm + model->squared_norms[i] - 2 * dots[i]));
    else if (model->kernel.type == KERNEL_SIGMOID)
        for (size_t i = 0; i < count; i++)
            dots[i] = 1 - 2 / (1 + lk_exp(2 * (gamma * dots[i] + coef0))); /* tanh */
    else
        for (size_t i = 0; i < count; i++)
            dots[i] = __builtin_powif(gamma * dots[i] + coef0, model->kernel.degree);
}

LK_VECTORIZED static void sum_machines(const KernelModel *model, const float *similarities,
                                       float *decisions)
{
    const StoredRows *coefficients = &model->coefficients;
    for (size_t machine = 0; machine < model->machine_count; machine++) {
        double sum = model->biases[machine];
#pragma omp simd reduction(+ : sum)
        for (uint64_t entry = coefficients->starts[machine];
             entry < coefficients->starts[machine + 1]; entry++)
            sum += coefficients->values[entry] * similarities[coefficients->indices[entry]];
        decisions[machine] = isnan(sum) ? 0 : (float)sum;
    }
}

void kernel_model_decide(const KernelModel *model, KernelScratch *scratch, const LkRows *rows,
                         size_t item, float *decisions)
{
    if (!scratch->row) {
        scratch->row = g_new0(float, model->columns + 1);
        scratch->similarities = g_new(float, model->vector_count + 1);
    }
    apply_kernel(model, multiply(model, scratch, rows, item), scratch->similarities);
    sum_machines(model, scratch->similarities, decisions);
}

void kernel_scratch_clear(void *scratch)
{
    KernelScratch *own = scratch;
    g_free(own->row);
    g_free(own->similarities);
}
