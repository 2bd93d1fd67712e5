/* Trains one pair's machine, on far fewer rows than its weights amount to.
 *
 * A row's weight only bounds its dual coefficient: a word seen a thousand times needs a few copies'
 * worth, and one well beyond its margin needs none. So rows start short of copies. If each of those
 * ends up on or beyond its margin, its other copies would add no loss, and the solution is that of
 * the whole problem. Otherwise the rows get more copies and it is solved again. */
#include "machines.h"

#include "plugins/common/sparse.h"

#include <math.h>

/* A row starts with the copies that could move its own decision value this far. */
#define FIRST_REACH 48
#define GROWTH 8
/* libsvm starts without the rows that liblinear's quick solution puts beyond this margin. */
#define SAFE_MARGIN 1.1

/* One sample in one pair's problem. */
typedef struct {
    uint32_t row;
    double sign;
    size_t copies, all_copies;
    double margin; /* sign * decision value, in the last solution */
} Member;

typedef struct {
    const Training *training;
    double costs[2];
    Member *members;
    size_t count;
    double *solution; /* weights per column or, with a kernel, per row; then the bias */
} Machine;

static size_t first_copies(const Training *training, const Sample *sample, double opposed_weight)
{
    const SvmSettings *settings = training->settings;
    double squared_norm = sparse_squared_norm(&training->samples->rows, sample->row);
    double pull =
        settings->c * fabs(kernel_value(&settings->kernel, squared_norm, 2 * squared_norm));
    double weight = fmin(FIRST_REACH / pull + 2 * opposed_weight, sample->weight);
    return (size_t)two_class_copies(weight, training->copy_weights[sample->label]);
}

static void add_members(Machine *machine, size_t label, size_t rival, double sign)
{
    const Training *training = machine->training;
    const Samples *samples = training->samples;
    const Sample *twin = samples->all + samples->label_starts[rival];
    const Sample *rivals_end = samples->all + samples->label_starts[rival + 1];
    for (size_t i = samples->label_starts[label]; i < samples->label_starts[label + 1]; i++) {
        const Sample *sample = &samples->all[i];
        /* A row must also outweigh its twin, the same row under the other label. */
        while (twin < rivals_end && twin->row < sample->row)
            twin++;
        double opposed_weight = twin < rivals_end && twin->row == sample->row ? twin->weight : 0;
        size_t all = (size_t)two_class_copies(sample->weight, training->copy_weights[label]);
        machine->members[machine->count++] =
            (Member){.row = sample->row,
                     .sign = sign,
                     .copies = all == 1 ? 1 : first_copies(training, sample, opposed_weight),
                     .all_copies = all};
    }
}

static gboolean is_short(const Member *member)
{
    return member->copies < member->all_copies;
}

/* Tells whether the problem must be solved again. Solvers leave margins off by their tolerance. */
static gboolean add_copies(Machine *machine)
{
    double least_margin = 1 - 2 * machine->training->settings->tolerance;
    gboolean added = FALSE;
    for (Member *member = machine->members; member < machine->members + machine->count; member++)
        if (is_short(member) && member->margin < least_margin) {
            member->copies = MIN(GROWTH * MAX(member->copies, 1), member->all_copies);
            added = TRUE;
        }
    return added;
}

/* One row of each label stays, so that there are still two classes. */
static void drop_safe_members(Machine *machine)
{
    for (size_t i = 1; i + 1 < machine->count; i++)
        if (machine->members[i].margin > SAFE_MARGIN)
            machine->members[i].copies = 0;
}

static void find_linear_margins(Machine *machine)
{
    const LkRows *rows = &machine->training->samples->rows;
    for (Member *member = machine->members; member < machine->members + machine->count; member++) {
        double decision = machine->solution[rows->columns];
        for (size_t i = rows->starts[member->row]; i < rows->starts[member->row + 1]; i++)
            decision += machine->solution[rows->indices[i]] * rows->values[i];
        member->margin = member->sign * decision;
    }
}

static gboolean solve_with_liblinear(Machine *machine, double tolerance)
{
    const Training *training = machine->training;
    g_auto(TwoClass) problem = two_class_new(machine->costs[0], machine->costs[1]);
    for (Member *member = machine->members; member < machine->members + machine->count; member++)
        two_class_add(&problem, training->nodes->rows[member->row], member->sign, member->copies);
    gboolean converged = liblinear_fit_hinge(&problem, training->nodes->columns, tolerance,
                                             training->fit->seed, machine->solution);
    find_linear_margins(machine);
    return converged;
}

/* Sums the rows times their coefficients into `weights`. Both end with the bias. */
static void collapse(const LkRows *rows, const double *coefficients, double *weights)
{
    memset(weights, 0, rows->columns * sizeof *weights);
    for (size_t row = 0; row < rows->count; row++)
        if (coefficients[row] != 0)
            sparse_add_row(rows, row, coefficients[row], weights);
    weights[rows->columns] = coefficients[rows->count];
}

/* Sets each member's row for libsvm in `nodes`. Returns the table that holds them, if one fits. */
static NodeRows tabulate(const Machine *machine, Node **nodes)
{
    const Training *training = machine->training;
    g_autofree uint32_t *list = g_new(uint32_t, machine->count);
    size_t listed = 0;
    for (size_t i = 0; i < machine->count; i++)
        if (machine->members[i].copies)
            list[listed++] = machine->members[i].row;
    NodeRows table = libsvm_tabulate(&training->samples->rows, list, listed, training->settings);
    for (size_t i = 0, next = 0; i < machine->count; i++)
        if (machine->members[i].copies)
            nodes[i] =
                table.rows ? table.rows[next++] : training->nodes->rows[machine->members[i].row];
    return table;
}

/* The rows' bias column adds 1 to a linear kernel, which changes no solution of libsvm's. */
static void solve_with_libsvm(Machine *machine)
{
    const SvmSettings *settings = machine->training->settings;
    const LkRows *rows = &machine->training->samples->rows;
    g_autofree Node **nodes = g_new0(Node *, machine->count);
    g_auto(NodeRows) table = tabulate(machine, nodes);
    g_auto(TwoClass) problem = two_class_new(machine->costs[0], machine->costs[1]);
    g_autoptr(GArray) row_numbers = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (size_t i = 0; i < machine->count; i++) {
        const Member *member = &machine->members[i];
        two_class_add(&problem, nodes[i], member->sign, member->copies);
        while (row_numbers->len < problem.rows->len)
            g_array_append_val(row_numbers, member->row);
    }

    LibsvmMachine *trained = libsvm_train(&problem, table.rows != NULL, settings);
    g_autofree double *coefficients = g_new0(double, rows->count + 1);
    coefficients[rows->count] =
        libsvm_add_coefficients(trained, &g_array_index(row_numbers, uint32_t, 0), coefficients);
    if (settings->kernel.type == KERNEL_LINEAR) {
        collapse(rows, coefficients, machine->solution);
        find_linear_margins(machine);
    } else {
        memcpy(machine->solution, coefficients, (rows->count + 1) * sizeof *coefficients);
        for (size_t i = 0; i < machine->count; i++) {
            Member *member = &machine->members[i];
            if (is_short(member))
                member->margin = member->sign * libsvm_decide(trained, nodes[i]);
        }
    }
    libsvm_free(trained);
}

gboolean machine_train(const Training *training, size_t first, size_t second, LinearOutput *out)
{
    const SvmSettings *settings = training->settings;
    const Samples *samples = training->samples;
    gboolean is_linear = settings->kernel.type == KERNEL_LINEAR;
    size_t size = is_linear ? samples->rows.columns : samples->rows.count;
    g_autofree double *solution = g_new(double, size + 1);
    g_autofree Member *members =
        g_new(Member, samples_of_label(samples, first) + samples_of_label(samples, second));
    Machine machine = {.training = training,
                       .costs = {settings->c * training->copy_weights[first],
                                 settings->c * training->copy_weights[second]},
                       .members = members,
                       .solution = solution};
    add_members(&machine, first, second, 1);
    add_members(&machine, second, first, -1);
    if (settings->solver == SOLVER_LIBSVM && is_linear) {
        solve_with_liblinear(&machine, LIBLINEAR_TOLERANCE);
        drop_safe_members(&machine);
    }

    gboolean converged = TRUE;
    do {
        if (settings->solver == SOLVER_LIBSVM)
            solve_with_libsvm(&machine);
        else
            converged = solve_with_liblinear(&machine, settings->tolerance);
    } while (add_copies(&machine) && lk_fit_continues(training->fit, NULL));
    *out = two_class_output(solution, size);
    return converged;
}
