/* Two-class problems in the form that liblinear and libsvm take, and liblinear's solvers for them.
 * Neither library weighs rows, so a heavy row is listed several times. */
#pragma once

#include "linear-model.h"
#include "samples.h"

/* Both libraries' sparse entry: indices ascend from 1, and -1 ends a row. */
typedef struct {
    int index;
    double value;
} Node;

typedef struct {
    size_t columns;
    Node *nodes;
    Node **rows;
} NodeRows;

/* liblinear learns its intercept from a further column of 1s, which `with_bias` adds. */
NodeRows node_rows_new(const LkRows *rows, gboolean with_bias);
void node_rows_clear(NodeRows *rows);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NodeRows, node_rows_clear)

/* The weight that one copy of a row stands for, among the samples of the labels that are flagged in
 * `labels`. Whole copies give whole weights and one label's weights exactly, and others roughly. */
double two_class_copy_weight(const Samples *samples, const uint8_t *labels);

static inline double two_class_copies(double weight, double copy_weight)
{
    return MAX(1, __builtin_round(weight / copy_weight));
}

/* Refuses problems of up to `copies` rows, `at_once` at a time, that overflow the libraries'
 * integers or the memory, of which the caller needs `other_bytes` too. */
gboolean two_class_check_size(const Samples *samples, double copies, unsigned at_once,
                              double other_bytes, GError **error);

/* The rows of the positive class come first. */
typedef struct {
    GPtrArray *rows;
    GArray *signs;   /* doubles */
    double costs[2]; /* C for a positive copy, and for a negative one */
} TwoClass;

TwoClass two_class_new(double positive_cost, double negative_cost);
void two_class_add(TwoClass *problem, Node *row, double sign, size_t copies);
void two_class_clear(TwoClass *problem);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TwoClass, two_class_clear)

/* Checks the library's version, and keeps it quiet and on the calling thread. */
gboolean liblinear_prepare(GError **error);

/* These set `weights`, one per column and then the intercept, and tell whether they converged. */
gboolean liblinear_fit_logistic(const TwoClass *problem, size_t columns, double tolerance,
                                double *weights);
gboolean liblinear_fit_hinge(TwoClass *problem, size_t columns, double tolerance, uint32_t seed,
                             double *weights);

/* Lists those of `count` values that are not 0; the next value is the bias. */
LinearOutput two_class_output(const double *values, size_t count);
