/* Machines with a kernel that is not linear: bias + the sum of coefficient * K(vector, row). */
#pragma once

#include "machines.h"

/* Sparse rows as a model file holds them. */
typedef struct {
    const uint64_t *starts;
    const uint32_t *indices;
    const float *values;
} StoredRows;

typedef struct {
    Kernel kernel;
    size_t columns, vector_count, machine_count;
    const float *squared_norms; /* per support vector */
    StoredRows by_column;    /* the support vectors, so that a row meets only those it overlaps */
    StoredRows coefficients; /* per machine, over the support vectors */
    const float *biases;
} KernelModel;

/* One thread's, zeroed at first. */
typedef struct {
    float *row; /* dense; all zeros between rows */
    float *similarities;
} KernelScratch;

/* The machines' weights are for `rows`, of which it keeps those that they use. */
void kernel_model_store(LkFit *fit, const LkRows *rows, const LinearOutput *machines, size_t count,
                        double gamma);
gboolean kernel_model_load(KernelModel *model, LkLoad *load, Kernel kernel, size_t machine_count,
                           GError **error);
/* Writes each machine's decision value for one row. */
void kernel_model_decide(const KernelModel *model, KernelScratch *scratch, const LkRows *rows,
                         size_t item, float *decisions);
void kernel_scratch_clear(void *scratch);
