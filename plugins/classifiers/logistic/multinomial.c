/* Minimises  sum(weight * -ln softmax(W x + b)[label]) + |W|^2 / (2 C)  by Newton's method, solving
 * for each step with preconditioned conjugate gradients (Nocedal and Wright, chapter 7). */
#include "logistic.h"

#include "passes.h"
#include "plugins/common/linear-model.h"
#include "plugins/common/table.h"

#include <math.h>

#define TABLES 5              /* per row, and as many per column */
#define CHUNK_WORK (1u << 17) /* multiplications of Lanes that are worth a task */
#define LINE_WORK 8           /* what a pass spends on a line, apart from its entries */
#define WIDE_BLOCKS 8         /* with more, products are taken strip by strip */
#define MAX_INNER_ITERATIONS 500
#define FINAL_INNER_ITERATIONS 12
#define SMALL_TOLERANCE 5e-5 /* a problem of one chunk costs next to nothing to solve closely */
#define MAX_LINE_TRIALS 30
/* Far from the optimum, a row that is confidently wrong has a steep slope and no curvature, and a
 * true Newton step overshoots. The Hessian's probabilities therefore trail the real ones. */
#define MAX_LAG 0.3
#define SETTLED_CHANGE 0.1 /* after smaller steps the last preconditioner still serves */

typedef struct {
    LkFit *fit;
    Softmax softmax;
    uint32_t *labels;                   /* per class: a class is a label that has samples */
    GArray *row_chunks, *column_chunks; /* where each starts, and the last one's end */
    Lanes *memory;
    Lanes *strips; /* one per thread, for multiply_ahead() */
    size_t strip_size;
} Solver;

static void solver_clear(Solver *solver)
{
    design_clear(&solver->softmax.design);
    g_free(solver->softmax.row_weights);
    g_free(solver->softmax.inverse_scaling_sums);
    g_free(solver->labels);
    g_array_unref(solver->row_chunks);
    g_array_unref(solver->column_chunks);
    g_aligned_free(solver->memory);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Solver, solver_clear)

/* Chunks depend on the data alone, so sums come out the same on any number of threads. */
static GArray *cut_chunks(const LkRows *matrix, size_t blocks)
{
    GArray *starts = g_array_new(FALSE, FALSE, sizeof(size_t));
    size_t work = CHUNK_WORK;
    for (size_t row = 0; row < matrix->count; row++) {
        if (work >= CHUNK_WORK) {
            g_array_append_val(starts, row);
            work = 0;
        }
        work += (matrix->starts[row + 1] - matrix->starts[row] + LINE_WORK) * blocks;
    }
    return g_array_append_val(starts, matrix->count);
}

typedef struct {
    const Softmax *softmax;
    Pass pass;
    float factor;
    const size_t *starts;
    double *sums;
} SharedPass;

static void run_chunk(void *data, size_t chunk, G_GNUC_UNUSED unsigned thread)
{
    const SharedPass *shared = data;
    shared->sums[chunk] = shared->pass(shared->softmax, shared->starts[chunk],
                                       shared->starts[chunk + 1], shared->factor);
}

static double run(const Solver *solver, const GArray *chunks, Pass pass, double factor)
{
    size_t count = chunks->len - 1;
    g_autofree double *sums = g_new(double, count);
    SharedPass shared = {&solver->softmax, pass, (float)factor, &g_array_index(chunks, size_t, 0),
                         sums};
    lk_fit_parallel(solver->fit, count, run_chunk, &shared);
    double sum = 0;
    for (size_t chunk = 0; chunk < count; chunk++)
        sum += sums[chunk];
    return sum;
}

static double on_rows(const Solver *solver, Pass pass, double factor)
{
    return run(solver, solver->row_chunks, pass, factor);
}

static double on_columns(const Solver *solver, Pass pass, double factor)
{
    return run(solver, solver->column_chunks, pass, factor);
}

typedef struct {
    const Solver *solver;
    Product product;
} SharedProduct;

static void multiply_one_strip(void *data, size_t strip, unsigned thread)
{
    const SharedProduct *shared = data;
    const Solver *solver = shared->solver;
    multiply_ahead(&solver->softmax, shared->product, strip * STRIP_BLOCKS,
                   solver->strips + thread * solver->strip_size);
}

/* Runs a pass that starts by multiplying the design's rows, or its columns, by a table. */
static double on_product(const Solver *solver, Product product, Pass pass, double factor)
{
    const Softmax *s = &solver->softmax;
    if (s->multiplied)
        lk_fit_parallel(solver->fit, (s->blocks + STRIP_BLOCKS - 1) / STRIP_BLOCKS,
                        multiply_one_strip, &(SharedProduct){solver, product});
    return product.matrix == &s->design.by_row ? on_rows(solver, pass, factor)
                                               : on_columns(solver, pass, factor);
}

static Product rows_by(const Solver *solver, const Lanes *table)
{
    return (Product){.matrix = &solver->softmax.design.by_row, .table = table};
}

static Product columns_by(const Solver *solver, const Lanes *table)
{
    return (Product){.matrix = &solver->softmax.design.by_column, .table = table};
}

static Solver solver_new(LkFit *fit, const Samples *samples, double c)
{
    Solver solver = {.fit = fit, .labels = g_new(uint32_t, samples->label_count)};
    Softmax *softmax = &solver.softmax;
    for (uint32_t label = 0; label < samples->label_count; label++)
        if (samples_have_label(samples, label))
            solver.labels[softmax->classes++] = label;
    softmax->blocks = (softmax->classes + LANES - 1) / LANES;
    /* With two classes the convention is one sigmoid. Its weights w are the softmax's w/2 and -w/2,
     * whose squares sum to half as much. */
    softmax->penalty = (float)((softmax->classes == 2 ? 2 : 1) / c);
    softmax->design = design_new(&samples->rows);
    solver.row_chunks = cut_chunks(&softmax->design.by_row, softmax->blocks);
    solver.column_chunks = cut_chunks(&softmax->design.by_column, softmax->blocks);
    return solver;
}

static gboolean allocate_tables(Solver *solver, GError **error)
{
    Softmax *s = &solver->softmax;
    size_t row_table = s->design.by_row.count * s->blocks;
    size_t column_table = s->design.by_column.count * s->blocks;
    size_t lines = s->blocks > WIDE_BLOCKS ? MAX(row_table, column_table) / s->blocks : 0;
    solver->strip_size = lines * STRIP_BLOCKS;
    size_t size = TABLES * (row_table + column_table) + s->blocks + lines * s->blocks +
                  solver->fit->threads * solver->strip_size;
    g_autofree char *advice = g_strdup_printf(
        "there are %zu distinct rows, %zu features and %zu labels; keep fewer features with min_df "
        "or max_features, or fewer rows with max_per_label",
        s->design.by_row.count, solver->fit->shape->columns, s->classes);
    size_t model_size = solver->fit->shape->columns * s->blocks;
    if (!lk_check_memory((double)(size + model_size) * sizeof(Lanes), advice, error))
        return FALSE;

    solver->memory = memset(table_new(size, sizeof(Lanes)), 0, size * sizeof(Lanes));
    solver->strips = solver->memory;
    Lanes *next = solver->strips + solver->fit->threads * solver->strip_size;
    s->multiplied = lines ? next : NULL;
    next += lines * s->blocks;
    Lanes **per_row[TABLES] = {&s->targets, &s->scores, &s->curved_at, &s->products, &s->changes};
    Lanes **per_column[TABLES] = {&s->weights, &s->step, &s->residual, &s->direction, &s->scaling};
    for (size_t table = 0; table < TABLES; table++) {
        *per_row[table] = next;
        *per_column[table] = next + row_table;
        next += row_table + column_table;
    }
    s->is_class = next;
    s->inverse_scaling_sums = g_new(float, s->design.by_column.count);
    s->row_weights = g_new0(float, s->design.by_row.count);
    return TRUE;
}

static float *line_of(const Softmax *softmax, Lanes *table, size_t index)
{
    return (float *)(table + index * softmax->blocks);
}

/* Sets the targets, and starts from the model that knows only how common each class is. */
static void start(Solver *solver, const Samples *samples)
{
    Softmax *s = &solver->softmax;
    float *intercepts = line_of(s, s->weights, s->design.by_column.count - 1);
    double mean = 0;
    for (size_t k = 0; k < s->classes; k++) {
        size_t label = solver->labels[k];
        for (size_t i = samples->label_starts[label]; i < samples->label_starts[label + 1]; i++) {
            line_of(s, s->targets, samples->all[i].row)[k] = samples->all[i].weight;
            s->row_weights[samples->all[i].row] += samples->all[i].weight;
        }
        line_of(s, s->is_class, 0)[k] = 1;
        intercepts[k] = (float)log(samples_weigh_label(samples, label));
        mean += intercepts[k] / (double)s->classes;
    }
    for (size_t k = 0; k < s->classes; k++)
        intercepts[k] -= (float)mean;
    for (size_t row = 0; row < s->design.by_row.count; row++)
        memcpy(line_of(s, s->scores, row), intercepts, s->classes * sizeof(float));
}

/* Solves H step = -gradient roughly, and more closely when the step looks like the last, which is
 * when `decrement`, step . H step, stays below `final`. The stopping rule is Nash and Sofer's. */
static gboolean find_step(const Solver *solver, double final, double *decrement, GError **error)
{
    const Softmax *s = &solver->softmax;
    double size = on_product(solver, columns_by(solver, s->products), columns_restart, 0), keep = 0;
    *decrement = 0;
    for (int iteration = 1; iteration <= MAX_INNER_ITERATIONS && size > 0; iteration++) {
        if (!lk_fit_continues(solver->fit, error))
            return FALSE;
        double curvature = on_columns(solver, columns_turn, keep);
        curvature += on_product(solver, rows_by(solver, s->direction), rows_curve, 0);
        if (!(curvature > 0))
            break;
        double length = size / curvature, gain = length * size;
        double next_size =
            on_product(solver, columns_by(solver, s->products), columns_advance, length);
        *decrement += gain;
        double share = iteration * gain / *decrement;
        if (*decrement < final ? share <= 0.1 && iteration >= FINAL_INNER_ITERATIONS : share <= 0.5)
            break;
        keep = next_size / size;
        size = next_size;
    }
    return TRUE;
}

/* A length at which the slope along the step, at first -decrement, has nearly levelled out. Slopes
 * stay accurate in single precision where differences of the objective do not. */
static double search_line(const Solver *solver, double decrement)
{
    on_product(solver, rows_by(solver, solver->softmax.step), rows_follow_step, 0);
    double low = 0, high = INFINITY, length = 1;
    for (int trial = 0; trial < MAX_LINE_TRIALS; trial++) {
        double slope =
            on_rows(solver, rows_slope, length) + on_columns(solver, columns_slope, length);
        if (fabs(slope) < 0.3 * decrement)
            return length;
        if (slope < 0)
            low = length;
        else
            high = length;
        length = isinf(high) ? 2 * length : (low + high) / 2;
    }
    return low;
}

/* `change` is how far a step moves the scores: a root mean square, weighted by curvature. */
static gboolean minimize(const Solver *solver, const LogisticSettings *settings, GError **error)
{
    double change = INFINITY, lag = 0, tolerance = settings->tolerance;
    if (solver->row_chunks->len == 2)
        tolerance = MIN(tolerance, SMALL_TOLERANCE);
    int iterations = 0;
    while (change > tolerance && iterations < settings->max_iterations) {
        double curvature = on_rows(solver, rows_linearize, lag), decrement;
        if (change > SETTLED_CHANGE)
            on_product(solver,
                       (Product){&solver->softmax.design.by_column, solver->softmax.changes,
                                 .squared = TRUE},
                       columns_scale, 0);
        if (!find_step(solver, tolerance * tolerance * curvature, &decrement, error))
            return FALSE;
        if (decrement == 0)
            return TRUE;
        double length = search_line(solver, decrement);
        if (length == 0)
            break;
        on_rows(solver, rows_move, length);
        on_columns(solver, columns_move, length);

        change = sqrt(decrement / curvature);
        lag = MAX_LAG * MIN(1, 3 * change);
        iterations++;
        lk_fit_progress(solver->fit, CLAMP(log(change) / log(tolerance), 0, 1), NULL);
    }
    if (change > settings->tolerance)
        lk_fit_warn(
            solver->fit, "has not converged after %d iterations; %s, or lower c", iterations,
            iterations < settings->max_iterations ? "raise tolerance" : "raise max_iterations");
    return TRUE;
}

static gboolean store(const Solver *solver, GError **error)
{
    const Softmax *s = &solver->softmax;
    const LkShape *shape = solver->fit->shape;
    LinearWeights model;
    if (!linear_model_allocate(solver->fit, shape->labels->count, &model, error))
        return FALSE;

    for (size_t label = 0; label < shape->labels->count; label++)
        model.bias[label] = -INFINITY;
    const float *intercepts = line_of(s, s->weights, s->design.by_column.count - 1);
    for (size_t k = 0; k < s->classes; k++)
        model.bias[solver->labels[k]] = intercepts[k];
    for (size_t column = 0; column < shape->columns; column++) {
        const float *weights = line_of(s, s->weights, s->design.merged[column]);
        for (size_t k = 0; k < s->classes; k++)
            model.weights[column * model.stride + solver->labels[k]] =
                s->design.shares[column] * weights[k];
    }
    return TRUE;
}

gboolean multinomial_fit(LkFit *fit, const Samples *samples, const LogisticSettings *settings,
                         GError **error)
{
    g_auto(Solver) solver = solver_new(fit, samples, settings->c);
    if (!allocate_tables(&solver, error))
        return FALSE;
    start(&solver, samples);
    return (solver.softmax.classes == 1 || minimize(&solver, settings, error)) &&
           store(&solver, error);
}
