#include <config.h>

#include "two-class.h"

#include "sparse.h"

#ifdef HAVE_LINEAR_H
#include <linear.h>
#else
#include <liblinear/linear.h>
#endif
#include <math.h>

G_STATIC_ASSERT(sizeof(Node) == sizeof(struct feature_node));

#define MAX_COPY_DIVISOR 16
#define WEIGHT_ERROR 0.005
/* Generous sums of the arrays that either library allocates. */
#define BYTES_PER_COPY 128
#define BYTES_PER_COLUMN 96
#define LIBLINEAR_NEWTON_STEPS 1000

NodeRows node_rows_new(const LkRows *rows, gboolean with_bias)
{
    size_t extra = with_bias ? 2 : 1;
    NodeRows result = {.columns = rows->columns,
                       .nodes = g_new(Node, rows->size + extra * rows->count),
                       .rows = g_new(Node *, rows->count)};
    for (size_t row = 0; row < rows->count; row++) {
        Node *end = result.rows[row] = result.nodes + rows->starts[row + 1] + extra * row;
        if (with_bias)
            *end++ = (Node){(int)rows->columns + 1, 1};
        *end = (Node){.index = -1};
    }
    /* Filling the rows backwards, column by column, sorts them. */
    g_auto(LkRows) columns = sparse_transpose(rows);
    for (size_t column = columns.count; column-- > 0;)
        for (size_t entry = columns.starts[column]; entry < columns.starts[column + 1]; entry++)
            *--result.rows[columns.indices[entry]] = (Node){(int)column + 1, columns.values[entry]};
    return result;
}

void node_rows_clear(NodeRows *rows)
{
    g_free(rows->nodes);
    g_free(rows->rows);
}

/* The share of the flagged labels' weight that rounding to whole copies gets wrong. */
static double rounding_error(const Samples *samples, const uint8_t *labels, double copy_weight)
{
    double error = 0, total = 0;
    for (size_t label = 0; label < samples->label_count; label++)
        for (size_t i = samples->label_starts[label];
             labels[label] && i < samples->label_starts[label + 1]; i++) {
            double weight = samples->all[i].weight;
            error += fabs(weight - copy_weight * two_class_copies(weight, copy_weight));
            total += weight;
        }
    return error / total;
}

/* The greatest common divisor of the flagged labels' weights, or 0 unless all are whole. */
static double common_divisor(const Samples *samples, const uint8_t *labels)
{
    double divisor = 0;
    for (size_t label = 0; label < samples->label_count; label++)
        for (size_t i = samples->label_starts[label];
             labels[label] && i < samples->label_starts[label + 1]; i++) {
            double rest = samples->all[i].weight;
            if (rest != floor(rest) || isinf(rest))
                return 0;
            while (divisor != 1 && rest > 0) {
                double remainder = fmod(divisor, rest);
                divisor = rest;
                rest = remainder;
            }
        }
    return divisor;
}

double two_class_copy_weight(const Samples *samples, const uint8_t *labels)
{
    double whole = common_divisor(samples, labels);
    if (whole > 0)
        return whole;

    double least = INFINITY;
    for (size_t label = 0; label < samples->label_count; label++)
        if (labels[label] && samples_have_label(samples, label))
            least = MIN(least, samples->least_weights[label]);
    int divisor = 1;
    while (divisor < MAX_COPY_DIVISOR &&
           rounding_error(samples, labels, least / divisor) > WEIGHT_ERROR)
        divisor++;
    return least / divisor;
}

gboolean two_class_check_size(const Samples *samples, double copies, unsigned at_once,
                              double other_bytes, GError **error)
{
    G_STATIC_ASSERT(LK_MAX_COLUMNS < INT_MAX);
    if (copies >= INT_MAX)
        return lk_fail(error, LK_ERROR_LIMIT,
                       "the weights amount to %.0f rows, and liblinear and libsvm can count only "
                       "%d; use smaller weights or counts, or multinomial logistic regression",
                       copies, INT_MAX);

    const LkRows *rows = &samples->rows;
    double bytes = sizeof(Node) * (1.5 * (double)rows->size + 3.0 * (double)rows->count) +
                   at_once * (copies * BYTES_PER_COPY + (double)rows->columns * BYTES_PER_COLUMN);
    g_autofree char *advice = g_strdup_printf(
        "there are %zu labels, %zu features and up to %.0f rows in a two-class problem; keep fewer "
        "features with min_df or max_features, fewer rows with max_per_label, or fewer labels",
        samples->label_count, rows->columns, copies);
    return lk_check_memory(bytes + other_bytes, advice, error);
}

TwoClass two_class_new(double positive_cost, double negative_cost)
{
    return (TwoClass){.rows = g_ptr_array_new(),
                      .signs = g_array_new(FALSE, FALSE, sizeof(double)),
                      .costs = {positive_cost, negative_cost}};
}

void two_class_add(TwoClass *problem, Node *row, double sign, size_t copies)
{
    for (size_t copy = 0; copy < copies; copy++) {
        g_ptr_array_add(problem->rows, row);
        g_array_append_val(problem->signs, sign);
    }
}

void two_class_clear(TwoClass *problem)
{
    g_ptr_array_unref(problem->rows);
    g_array_unref(problem->signs);
}

/* What liblinear prints is its only report of how a solver ended. */
static _Thread_local struct {
    int newton_steps;
    gboolean gave_up;
} heard;

static void listen_to_liblinear(const char *message)
{
    heard.newton_steps += g_str_has_prefix(message, "iter");
    heard.gave_up |= strstr(message, "reaching max") != NULL;
}

/* Present when the system's BLAS, which liblinear calls, is OpenBLAS. Its threads change sums. */
extern void openblas_set_num_threads(int threads) __attribute__((weak));

gboolean liblinear_prepare(GError **error)
{
    if (liblinear_version != LIBLINEAR_VERSION)
        return lk_fail(error, LK_ERROR_PLUGIN,
                       "built for liblinear %d but found %d; rebuild lidkit", LIBLINEAR_VERSION,
                       liblinear_version);
    static gsize prepared;
    if (g_once_init_enter(&prepared)) {
        set_print_string_function(listen_to_liblinear);
        if (openblas_set_num_threads)
            openblas_set_num_threads(1);
        g_once_init_leave(&prepared, 1);
    }
    return TRUE;
}

static gboolean solve(const TwoClass *problem, size_t columns, int solver, double tolerance,
                      double *weights)
{
    struct problem data = {.l = (int)problem->rows->len,
                           .n = (int)columns + 1,
                           .y = &g_array_index(problem->signs, double, 0),
                           .x = (struct feature_node **)problem->rows->pdata,
                           .bias = 1};
    struct parameter settings = {
        .solver_type = solver,
        .eps = tolerance,
        .C = 1,
        .nr_weight = 2,
        .weight_label = (int[]){1, -1},
        .weight = (double[]){problem->costs[0], problem->costs[1]},
#ifdef HAVE_STRUCT_PARAMETER_REGULARIZE_BIAS
        .regularize_bias = 1,
#endif
    };
    memset(&heard, 0, sizeof heard);
    struct model *model = train(&data, &settings);
    memcpy(weights, model->w, (columns + 1) * sizeof *weights);
    free_and_destroy_model(&model);
    return !heard.gave_up && heard.newton_steps < LIBLINEAR_NEWTON_STEPS;
}

gboolean liblinear_fit_logistic(const TwoClass *problem, size_t columns, double tolerance,
                                double *weights)
{
    return solve(problem, columns, L2R_LR, tolerance, weights);
}

gboolean liblinear_fit_hinge(TwoClass *problem, size_t columns, double tolerance, uint32_t seed,
                             double *weights)
{
    /* liblinear 2.30 stops when the rows' projected gradients are close to each other, even if far
     * from 0. An empty row changes no solution, and its projected gradient is 0. */
    static Node empty_row = {.index = -1};
    two_class_add(problem, &empty_row, -1, 1);
    lk_rand_lock(seed);
    gboolean converged = solve(problem, columns, L2R_L1LOSS_SVC_DUAL, tolerance, weights);
    lk_rand_unlock();
    return converged;
}

LinearOutput two_class_output(const double *values, size_t count)
{
    size_t listed = 0;
    for (size_t i = 0; i < count; i++)
        listed += values[i] != 0;
    LinearOutput output = {.bias = (float)values[count],
                           .columns = g_new(uint32_t, listed),
                           .weights = g_new(float, listed)};
    for (uint32_t i = 0; output.count < listed; i++) {
        output.columns[output.count] = i;
        output.weights[output.count] = (float)values[i];
        output.count += values[i] != 0;
    }
    return output;
}
