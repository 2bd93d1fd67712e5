/* One machine, trained by libsvm. */
#include <config.h>

#include "machines.h"

#include "plugins/common/sparse.h"

#ifdef HAVE_SVM_H
#include <svm.h>
#else
#include <libsvm/svm.h>
#endif
#include <math.h>

G_STATIC_ASSERT(sizeof(Node) == sizeof(struct svm_node));

double kernel_value(const Kernel *kernel, double dot, double squared_norms)
{
    switch (kernel->type) {
    case KERNEL_POLYNOMIAL:
        return __builtin_powi(kernel->gamma * dot + kernel->coef0, kernel->degree);
    case KERNEL_RBF:
        return exp(-kernel->gamma * (squared_norms - 2 * dot));
    case KERNEL_SIGMOID:
        return tanh(kernel->gamma * dot + kernel->coef0);
    default:
        return dot;
    }
}

/* libsvm spends nine tenths of its time merging two sparse rows for each kernel value. Going
 * through the columns visits only the entries that two rows share. */
NodeRows libsvm_tabulate(const LkRows *rows, const uint32_t *list, size_t count,
                         const SvmSettings *settings)
{
    size_t width = count + 2;
    if ((double)count * (double)width * sizeof(Node) > settings->cache_mb * MEBIBYTE)
        return (NodeRows){0};
    g_auto(LkRows) listed = sparse_select(rows, list, count);
    g_auto(LkRows) columns = sparse_transpose(&listed);
    g_autofree double *dots = g_new0(double, count);
    g_autofree double *squared_norms = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        squared_norms[i] = sparse_squared_norm(&listed, i);

    NodeRows table = {.nodes = g_new(Node, count * width), .rows = g_new(Node *, count)};
    for (size_t i = 0; i < count; i++) {
        for (size_t entry = listed.starts[i]; entry < listed.starts[i + 1]; entry++)
            sparse_add_row(&columns, listed.indices[entry], listed.values[entry], dots);
        Node *row = table.rows[i] = table.nodes + i * width;
        row[0] = (Node){0, (double)i + 1};
        for (size_t j = 0; j < count; j++) {
            double norms = squared_norms[i] + squared_norms[j];
            row[j + 1] = (Node){(int)j + 1, kernel_value(&settings->kernel, dots[j], norms)};
            dots[j] = 0;
        }
        row[count + 1] = (Node){.index = -1};
    }
    return table;
}

static void ignore(G_GNUC_UNUSED const char *message)
{
}

gboolean libsvm_prepare(GError **error)
{
    if (libsvm_version != LIBSVM_VERSION)
        return lk_fail(error, LK_ERROR_PLUGIN, "built for libsvm %d but found %d; rebuild lidkit",
                       LIBSVM_VERSION, libsvm_version);
    static gsize prepared;
    if (g_once_init_enter(&prepared)) {
        svm_set_print_string_function(ignore);
        g_once_init_leave(&prepared, 1);
    }
    return TRUE;
}

LibsvmMachine *libsvm_train(const TwoClass *problem, gboolean is_tabulated,
                            const SvmSettings *settings)
{
    static const int types[] = {[KERNEL_LINEAR] = LINEAR,
                                [KERNEL_POLYNOMIAL] = POLY,
                                [KERNEL_RBF] = RBF,
                                [KERNEL_SIGMOID] = SIGMOID};
    struct svm_problem data = {.l = (int)problem->rows->len,
                               .y = &g_array_index(problem->signs, double, 0),
                               .x = (struct svm_node **)problem->rows->pdata};
    struct svm_parameter parameters = {.svm_type = C_SVC,
                                       .kernel_type = is_tabulated ? PRECOMPUTED
                                                                   : types[settings->kernel.type],
                                       .degree = settings->kernel.degree,
                                       .gamma = settings->kernel.gamma,
                                       .coef0 = settings->kernel.coef0,
                                       .cache_size = settings->cache_mb,
                                       .eps = settings->tolerance,
                                       .C = 1,
                                       .nr_weight = 2,
                                       .weight_label = (int[]){1, -1},
                                       .weight = (double[]){problem->costs[0], problem->costs[1]},
                                       .shrinking = TRUE};
    return svm_train(&data, &parameters);
}

double libsvm_decide(const LibsvmMachine *machine, const Node *row)
{
    double decision;
    svm_predict_values(machine, (const struct svm_node *)row, &decision);
    return decision;
}

double libsvm_add_coefficients(const LibsvmMachine *machine, const uint32_t *row_numbers,
                               double *sums)
{
    for (int vector = 0; vector < machine->l; vector++)
        sums[row_numbers[machine->sv_indices[vector] - 1]] += machine->sv_coef[0][vector];
    return -machine->rho[0];
}

void libsvm_free(LibsvmMachine *machine)
{
    svm_free_and_destroy_model(&machine);
}
