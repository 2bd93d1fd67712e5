/* One machine, trained by libsvm. */
#include "config.h"

#include "machines.h"

#ifdef HAVE_SVM_H
#include <svm.h>
#else
#include <libsvm/svm.h>
#endif

G_STATIC_ASSERT(sizeof(Node) == sizeof(struct svm_node));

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

LibsvmMachine *libsvm_train(const TwoClass *problem, const SvmSettings *settings)
{
    static const int types[] = {[KERNEL_LINEAR] = LINEAR,
                                [KERNEL_POLYNOMIAL] = POLY,
                                [KERNEL_RBF] = RBF,
                                [KERNEL_SIGMOID] = SIGMOID};
    struct svm_problem data = {.l = (int)problem->rows->len,
                               .y = &g_array_index(problem->signs, double, 0),
                               .x = (struct svm_node **)problem->rows->pdata};
    struct svm_parameter parameters = {.svm_type = C_SVC,
                                       .kernel_type = types[settings->kernel.type],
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
