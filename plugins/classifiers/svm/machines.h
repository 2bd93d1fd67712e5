/* What the parts of `svm` share. There is a machine for each pair of labels, in the order (0, 1),
 * (0, 2) ... (1, 2) ..., and a decision value above 0 is a vote for the pair's first label. */
#pragma once

#include "plugins/common/two-class.h"

#define LIBLINEAR_TOLERANCE 0.1
#define LIBSVM_TOLERANCE 0.001
#define MEBIBYTE 1048576.0

enum { KERNEL_LINEAR, KERNEL_POLYNOMIAL, KERNEL_RBF, KERNEL_SIGMOID };
enum { SOLVER_AUTO, SOLVER_LIBLINEAR, SOLVER_LIBSVM, SOLVER_DESCENT };

typedef struct {
    int type;
    int degree;
    double gamma, coef0;
} Kernel;

typedef struct {
    Kernel kernel;
    int solver;
    double c, tolerance;
    int cache_mb;
} SvmSettings;

static inline size_t pair_count(size_t labels)
{
    return labels * (labels - 1) / 2;
}

static inline size_t pair_index(size_t first, size_t second, size_t labels)
{
    return pair_count(labels) - pair_count(labels - first) + (second - first - 1);
}

/* ---- pairs.c ---- */

/* Trains the machines, for linear_outputs_free(); `settings` has no defaults left to fill. A linear
 * machine's weights are for columns, and another's for the samples' rows. */
LinearOutput *pairs_train(LkFit *fit, const Samples *samples, const SvmSettings *settings,
                          GError **error);

/* ---- machine.c ---- */

/* What all the pairs train on. */
typedef struct {
    LkFit *fit;
    const Samples *samples;
    const SvmSettings *settings;
    const double *copy_weights; /* per label */
    const NodeRows *nodes;      /* with the bias column if the kernel is linear */
} Training;

/* Trains the machine for two labels that have samples, and tells whether the solver converged. */
gboolean machine_train(const Training *training, size_t first, size_t second, LinearOutput *out);

/* ---- descent.c ---- */

/* The same without either library, for the linear kernel. It needs no copies and no nodes. */
gboolean descent_train(const Training *training, size_t first, size_t second, LinearOutput *out);

/* ---- libsvm.c ---- */

/* K(x, y), from x.y and |x|^2 + |y|^2. */
double kernel_value(const Kernel *kernel, double dot, double squared_norms);

/* The kernel's values for each two of the listed rows, as libsvm's "precomputed" rows; NULL members
 * if they do not fit in the cache. */
NodeRows libsvm_tabulate(const LkRows *rows, const uint32_t *list, size_t count,
                         const SvmSettings *settings);

typedef struct svm_model LibsvmMachine;

gboolean libsvm_prepare(GError **error);
LibsvmMachine *libsvm_train(const TwoClass *problem, gboolean is_tabulated,
                            const SvmSettings *settings);
double libsvm_decide(const LibsvmMachine *machine, const Node *row);
/* Adds each support vector's coefficient to the sum for its row, which `row_numbers` gives for each
 * copy in the problem. Returns the bias. */
double libsvm_add_coefficients(const LibsvmMachine *machine, const uint32_t *row_numbers,
                               double *sums);
void libsvm_free(LibsvmMachine *machine);

/* ---- vote.c ---- */

/* Writes the decision values of `count` items from `first` on. */
typedef void (*Decide)(const void *self, const LkCall *call, size_t first, size_t count,
                       float *decisions);

/* Scores a batch by the machines' vote. `trained` flags the labels that had training items. */
void vote(const void *self, Decide decide, const uint8_t *trained, const LkCall *call,
          LkScores *out);
