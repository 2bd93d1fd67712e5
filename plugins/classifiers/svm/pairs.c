/* Trains a machine for each pair of labels.
 *
 * A row's weight only bounds its dual coefficient, and a word seen a thousand times needs a few
 * copies' worth at most. So a problem starts with few copies of each row. If every row that is
 * short of copies ends up on or beyond its margin, more copies would cost nothing and the solution
 * is that of the whole problem. Otherwise those rows get more copies and it is solved again. */
#include "machines.h"

#include "../../common/sparse.h"

#include <math.h>

/* A row starts with the copies that could move its own decision value this far. */
#define FIRST_REACH 12
#define GROWTH 8

typedef struct {
    uint32_t first, second;
    size_t samples;
} Pair;

typedef struct {
    LkFit *fit;
    const Samples *samples;
    const SvmSettings *settings;
    const double *copy_weights; /* per label */
    const NodeRows *nodes;
    const Pair *pairs;
    size_t pair_count;
    LinearOutput *machines;
    int finished, unconverged; /* atomic */
} Job;

/* One sample in one pair's problem. */
typedef struct {
    uint32_t row;
    double sign;
    size_t copies, all_copies;
    double decision; /* the last machine's, if it is short of copies */
} Member;

static double self_similarity(const Kernel *kernel, double squared_norm)
{
    if (kernel->type == KERNEL_LINEAR)
        return squared_norm;
    if (kernel->type == KERNEL_POLYNOMIAL)
        return pow(fabs(kernel->gamma * squared_norm + kernel->coef0), kernel->degree);
    return 1;
}

static void add_members(const Job *job, size_t label, size_t rival, double sign, GArray *members)
{
    const Samples *samples = job->samples;
    const Sample *opponent = samples->all + samples->label_starts[rival];
    const Sample *opponents_end = samples->all + samples->label_starts[rival + 1];
    double copy_weight = job->copy_weights[label];
    for (size_t i = samples->label_starts[label]; i < samples->label_starts[label + 1]; i++) {
        const Sample *sample = &samples->all[i];
        Member member = {.row = sample->row, .sign = sign, .copies = 1};
        member.all_copies = (size_t)two_class_copies(sample->weight, copy_weight);
        if (member.all_copies > 1) {
            double squared_norm = sparse_squared_norm(&samples->rows, sample->row);
            double needed = FIRST_REACH / (job->settings->c *
                                           self_similarity(&job->settings->kernel, squared_norm));
            /* It must also outweigh the same row under the other label. */
            while (opponent < opponents_end && opponent->row < sample->row)
                opponent++;
            if (opponent < opponents_end && opponent->row == sample->row)
                needed += opponent->weight;
            member.copies =
                (size_t)fmin(floor(needed / copy_weight) + 1, (double)member.all_copies);
        }
        g_array_append_val(members, member);
    }
}

static gboolean is_short(const Member *member)
{
    return member->copies < member->all_copies;
}

/* Tells whether any member needed more copies. The solvers leave margins off by their tolerance. */
static gboolean add_copies(GArray *members, double tolerance)
{
    gboolean added = FALSE;
    for (size_t i = 0; i < members->len; i++) {
        Member *member = &g_array_index(members, Member, i);
        if (is_short(member) && member->sign * member->decision < 1 - 2 * tolerance) {
            member->copies = MIN(GROWTH * member->copies, member->all_copies);
            added = TRUE;
        }
    }
    return added;
}

static void decide_linear(const LkRows *rows, const double *weights, GArray *members)
{
    for (size_t i = 0; i < members->len; i++) {
        Member *member = &g_array_index(members, Member, i);
        if (!is_short(member))
            continue;
        member->decision = weights[rows->columns];
        for (size_t entry = rows->starts[member->row]; entry < rows->starts[member->row + 1];
             entry++)
            member->decision += weights[rows->indices[entry]] * rows->values[entry];
    }
}

/* Sums the rows times their coefficients into `weights`. Both end with the bias. */
static void collapse(const LkRows *rows, const double *coefficients, double *weights)
{
    memset(weights, 0, rows->columns * sizeof *weights);
    for (size_t row = 0; row < rows->count; row++)
        if (coefficients[row] != 0)
            for (size_t entry = rows->starts[row]; entry < rows->starts[row + 1]; entry++)
                weights[rows->indices[entry]] += coefficients[row] * rows->values[entry];
    weights[rows->columns] = coefficients[rows->count];
}

static void solve_with_libsvm(const Job *job, const TwoClass *problem, GArray *members,
                              double *solution)
{
    const LkRows *rows = &job->samples->rows;
    g_autofree uint32_t *row_numbers = g_new(uint32_t, problem->rows->len);
    for (size_t i = 0, next = 0; i < members->len; i++)
        for (size_t copy = 0; copy < g_array_index(members, Member, i).copies; copy++)
            row_numbers[next++] = g_array_index(members, Member, i).row;

    LibsvmMachine *machine = libsvm_train(problem, job->settings);
    g_autofree double *coefficients = g_new0(double, rows->count + 1);
    coefficients[rows->count] = libsvm_add_coefficients(machine, row_numbers, coefficients);
    if (job->settings->kernel.type == KERNEL_LINEAR) {
        collapse(rows, coefficients, solution);
        decide_linear(rows, solution, members);
    } else {
        memcpy(solution, coefficients, (rows->count + 1) * sizeof *solution);
        for (size_t i = 0; i < members->len; i++) {
            Member *member = &g_array_index(members, Member, i);
            if (is_short(member))
                member->decision = libsvm_decide(machine, job->nodes->rows[member->row]);
        }
    }
    libsvm_free(machine);
}

/* Sets `solution` and the members' decisions, and tells whether the solver converged. */
static gboolean solve(const Job *job, Pair pair, GArray *members, double *solution)
{
    const SvmSettings *settings = job->settings;
    g_auto(TwoClass) problem = two_class_new(settings->c * job->copy_weights[pair.first],
                                             settings->c * job->copy_weights[pair.second]);
    for (size_t i = 0; i < members->len; i++) {
        const Member *member = &g_array_index(members, Member, i);
        two_class_add(&problem, job->nodes->rows[member->row], member->sign, member->copies);
    }
    if (settings->solver == SOLVER_LIBSVM) {
        solve_with_libsvm(job, &problem, members, solution);
        return TRUE;
    }
    gboolean converged = liblinear_fit_hinge(&problem, job->nodes->columns, settings->tolerance,
                                             job->fit->seed, solution);
    decide_linear(&job->samples->rows, solution, members);
    return converged;
}

static void train_pair(void *data, size_t index, G_GNUC_UNUSED unsigned thread)
{
    Job *job = data;
    Pair pair = job->pairs[index];
    const LkRows *rows = &job->samples->rows;
    if (!lk_fit_continues(job->fit, NULL))
        return;
    g_autoptr(GArray) members = g_array_sized_new(FALSE, FALSE, sizeof(Member), pair.samples);
    add_members(job, pair.first, pair.second, 1, members);
    add_members(job, pair.second, pair.first, -1, members);

    size_t size = job->settings->kernel.type == KERNEL_LINEAR ? rows->columns : rows->count;
    g_autofree double *solution = g_new(double, size + 1);
    gboolean converged;
    do
        converged = solve(job, pair, members, solution);
    while (add_copies(members, job->settings->tolerance) && lk_fit_continues(job->fit, NULL));

    job->machines[pair_index(pair.first, pair.second, job->samples->label_count)] =
        two_class_output(solution, size);
    g_atomic_int_add(&job->unconverged, !converged);
    lk_fit_progress(job->fit, (g_atomic_int_add(&job->finished, 1) + 1.0) / (double)job->pair_count,
                    NULL);
}

static size_t count_samples(const Samples *samples, size_t label)
{
    return samples->label_starts[label + 1] - samples->label_starts[label];
}

static int larger_first(const void *left_pair, const void *right_pair)
{
    const Pair *left = left_pair, *right = right_pair;
    return (left->samples < right->samples) - (left->samples > right->samples);
}

/* The pairs whose labels both have samples. Starting the largest first keeps all threads busy. */
static GArray *list_pairs(const Samples *samples)
{
    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(Pair));
    for (uint32_t first = 0; first < samples->label_count; first++)
        for (uint32_t second = first + 1; second < samples->label_count; second++)
            if (samples_have_label(samples, first) && samples_have_label(samples, second)) {
                Pair pair = {first, second,
                             count_samples(samples, first) + count_samples(samples, second)};
                g_array_append_val(pairs, pair);
            }
    g_array_sort(pairs, larger_first);
    return pairs;
}

static double *find_copy_weights(const Samples *samples)
{
    double *copy_weights = g_new0(double, samples->label_count);
    g_autofree uint8_t *flags = g_new0(uint8_t, samples->label_count);
    for (size_t label = 0; label < samples->label_count; label++) {
        flags[label] = TRUE;
        if (samples_have_label(samples, label))
            copy_weights[label] = two_class_copy_weight(samples, flags);
        flags[label] = FALSE;
    }
    return copy_weights;
}

/* The sum over labels of how many columns their rows use. */
static double count_label_columns(const Samples *samples)
{
    const LkRows *rows = &samples->rows;
    g_autofree uint32_t *labels_seen = g_new0(uint32_t, rows->columns);
    size_t count = 0;
    for (size_t i = 0; i < samples->count; i++) {
        const Sample *sample = &samples->all[i];
        for (size_t entry = rows->starts[sample->row]; entry < rows->starts[sample->row + 1];
             entry++) {
            count += labels_seen[rows->indices[entry]] <= sample->label;
            labels_seen[rows->indices[entry]] = sample->label + 1;
        }
    }
    return (double)count;
}

static gboolean check_size(const Job *job, GError **error)
{
    const Samples *samples = job->samples;
    size_t labels = samples->label_count, pairs = pair_count(labels);
    double most = 0, second_most = 0;
    for (size_t label = 0; label < labels; label++)
        if (samples_have_label(samples, label)) {
            double copies = samples_weigh_label(samples, label) / job->copy_weights[label];
            second_most = MAX(second_most, MIN(most, copies));
            most = MAX(most, copies);
        }

    /* Each label is in labels - 1 machines, which are held twice while they are stored. */
    double entries = job->settings->kernel.type == KERNEL_LINEAR ? count_label_columns(samples)
                                                                 : (double)samples->count;
    double bytes = (double)(labels - 1) * entries * 2 * (sizeof(uint32_t) + sizeof(float)) +
                   (double)pairs * (sizeof(LinearOutput) + sizeof(Pair));
    unsigned at_once = MIN(job->fit->threads, pairs);
    double copies = most + second_most;
    if (job->settings->solver == SOLVER_LIBSVM)
        bytes +=
            at_once * MIN(job->settings->cache_mb * 1048576.0, copies * copies * sizeof(float));
    return two_class_check_size(samples, copies, at_once, bytes, error);
}

LinearOutput *pairs_train(LkFit *fit, const Samples *samples, const SvmSettings *settings,
                          GError **error)
{
    gboolean uses_libsvm = settings->solver == SOLVER_LIBSVM;
    g_autofree double *copy_weights = find_copy_weights(samples);
    Job job = {.fit = fit, .samples = samples, .settings = settings, .copy_weights = copy_weights};
    if (!(uses_libsvm ? libsvm_prepare(error) : liblinear_prepare(error)) ||
        !check_size(&job, error))
        return NULL;

    g_auto(NodeRows) nodes = node_rows_new(&samples->rows, !uses_libsvm);
    g_autoptr(GArray) pairs = list_pairs(samples);
    job.nodes = &nodes;
    job.pairs = (const Pair *)pairs->data;
    job.pair_count = pairs->len;
    job.machines = g_new0(LinearOutput, pair_count(samples->label_count) + 1);
    if (uses_libsvm)
        lk_fit_parallel(fit, pairs->len, train_pair, &job);
    else /* liblinear holds the lock on rand(), so more threads would only wait */
        for (size_t index = 0; index < pairs->len; index++)
            train_pair(&job, index, 0);

    if (!lk_fit_continues(fit, error)) {
        linear_outputs_free(job.machines, pair_count(samples->label_count));
        return NULL;
    }
    if (job.unconverged)
        lk_fit_warn(fit, "%d of %u machines have not converged; lower c, or set solver = libsvm",
                    job.unconverged, pairs->len);
    return job.machines;
}
