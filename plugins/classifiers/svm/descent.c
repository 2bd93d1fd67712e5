/* Trains a linear machine by dual coordinate descent with shrinking (Hsieh et al. 2008). It solves
 * liblinear's problem, but takes weights as they are, and may run on any thread.
 *
 * The weights are the sum of coefficient x row. A row that weighs p under the first label and n
 * under the second has one coefficient, from -C n to C p. The dual's slope along it is 1 - decision
 * below the kink at C (p - n), and -1 - decision above it. */
#include "machines.h"

#include "plugins/common/sparse.h"

#include <math.h>

/* It gives up after the work of this many passes over all rows, or over SMALL_PROBLEM rows. */
#define MAX_PASSES 1000
#define SMALL_PROBLEM 10000
/* Variables are shuffled once. A pass takes runs of this many in a random order, and so reads
 * memory nearly straight through. */
#define RUN_LENGTH 32
#define PREFETCHED_AHEAD 8
#define PREFETCHED_ENTRIES 24
#define ENTRIES_PER_LINE 8
/* A variable is set aside when it is held by this many times the last pass's error. */
#define FIRMLY_HELD 0.7
/* Steps overshoot by this factor, which saves passes. Any below 2 converges. */
#define RELAXATION 1.3
/* It stops when the margins' root mean square error is this share of the tolerance. */
#define TYPICAL_ERROR 0.25

typedef struct {
    uint32_t column;
    float value;
} Entry;

typedef struct {
    const Entry *entries;
    uint32_t row, length;
    double coefficient, lowest, highest;
    double rate; /* RELAXATION / (|row|^2 + 1) */
} Variable;

static GArray *list_variables(const Training *training, size_t first, size_t second)
{
    const Samples *samples = training->samples;
    const LkRows *rows = &samples->rows;
    const size_t *starts = samples->label_starts;
    GArray *variables = g_array_new(FALSE, FALSE, sizeof(Variable));
    for (size_t i = starts[first], j = starts[second];
         i < starts[first + 1] || j < starts[second + 1];) {
        uint32_t ours = i < starts[first + 1] ? samples->all[i].row : UINT32_MAX;
        uint32_t theirs = j < starts[second + 1] ? samples->all[j].row : UINT32_MAX;
        uint32_t row = MIN(ours, theirs);
        Variable variable = {.row = row, .length = sparse_row_length(rows, row)};
        if (ours == row)
            variable.highest = training->settings->c * samples->all[i++].weight;
        if (theirs == row)
            variable.lowest = -training->settings->c * samples->all[j++].weight;
        g_array_append_val(variables, variable);
    }
    return variables;
}

static inline double decide(const Variable *variable, const double *weights, double bias)
{
    double even = bias, odd = 0;
    size_t entry = 0;
    for (; entry + 1 < variable->length; entry += 2) {
        even += weights[variable->entries[entry].column] * variable->entries[entry].value;
        odd += weights[variable->entries[entry + 1].column] * variable->entries[entry + 1].value;
    }
    if (entry < variable->length)
        even += weights[variable->entries[entry].column] * variable->entries[entry].value;
    return even + odd;
}

/* Moves a coefficient towards its best value. Returns the steepest slope that it had uphill, which
 * is below 0 when it was held at a bound or at the kink. */
static inline double step(Variable *variable, double *weights, double *bias)
{
    double decision = decide(variable, weights, *bias);
    double old = variable->coefficient, kink = variable->lowest + variable->highest;
    double rising = old < variable->highest ? (old < kink ? 1 : -1) - decision : -INFINITY;
    double falling = old > variable->lowest ? decision - (old > kink ? -1 : 1) : -INFINITY;
    if (MAX(rising, falling) <= 0)
        return MAX(rising, falling);

    double below = old + (1 - decision) * variable->rate;
    double above = old - (1 + decision) * variable->rate;
    double best = CLAMP(kink, above, below);
    variable->coefficient = CLAMP(best, variable->lowest, variable->highest);
    double change = variable->coefficient - old;
    for (size_t entry = 0; entry < variable->length; entry++)
        weights[variable->entries[entry].column] += change * variable->entries[entry].value;
    *bias += change;
    return MAX(rising, falling);
}

typedef struct {
    GArray *variables;
    Entry *entries;
    Variable **active; /* those that are not set aside, in order */
    size_t active_count;
    size_t *runs; /* where each starts in `active` */
    uint64_t noise;
    double *weights; /* per column, then the bias */
    size_t columns;
} Descent;

static void descent_clear(Descent *descent)
{
    g_array_unref(descent->variables);
    g_free(descent->entries);
    g_free(descent->active);
    g_free(descent->runs);
    g_free(descent->weights);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Descent, descent_clear)

static size_t random_below(Descent *descent, size_t limit)
{
    descent->noise = descent->noise * 6364136223846793005U + 1442695040888963407U;
    return (descent->noise >> 32) * limit >> 32;
}

/* Shuffles the variables, and copies their rows in that order. */
static void pack(Descent *descent, const LkRows *rows)
{
    Variable *variables = (Variable *)descent->variables->data;
    size_t count = descent->variables->len, size = 0;
    for (size_t i = 0; i < count; i++) {
        Variable taken = variables[i];
        size_t place = random_below(descent, i + 1);
        variables[i] = variables[place];
        variables[place] = taken;
        size += taken.length;
    }
    Entry *next = descent->entries = g_new(Entry, size + PREFETCHED_ENTRIES);
    for (size_t i = 0; i < count; i++) {
        size_t ahead = rows->starts[variables[MIN(i + PREFETCHED_AHEAD, count - 1)].row];
        __builtin_prefetch(rows->indices + ahead);
        __builtin_prefetch(rows->values + ahead);
        size_t row = variables[i].row;
        variables[i].entries = next;
        variables[i].rate = RELAXATION / (sparse_squared_norm(rows, row) + 1);
        for (size_t at = rows->starts[row]; at < rows->starts[row + 1]; at++)
            *next++ = (Entry){rows->indices[at], rows->values[at]};
    }
}

static void activate_all(Descent *descent)
{
    descent->active_count = descent->variables->len;
    for (size_t i = 0; i < descent->active_count; i++)
        descent->active[i] = &g_array_index(descent->variables, Variable, i);
}

static size_t shuffle_runs(Descent *descent)
{
    size_t count = (descent->active_count + RUN_LENGTH - 1) / RUN_LENGTH;
    for (size_t run = 0; run < count; run++) {
        size_t place = random_below(descent, run + 1);
        descent->runs[run] = descent->runs[place];
        descent->runs[place] = run * RUN_LENGTH;
    }
    return count;
}

/* Steps along each active variable, and sets aside those that are held more firmly than `firmness`.
 * Returns the sum of the squared slopes that it found, each weighed by its variable's range. */
static double sweep(Descent *descent, double firmness)
{
    Variable **active = descent->active;
    size_t count = descent->active_count, runs = shuffle_runs(descent);
    double squares = 0, bias = descent->weights[descent->columns];
    for (size_t run = 0; run < runs; run++) {
        size_t first = descent->runs[run], length = MIN(RUN_LENGTH, count - first);
        size_t next = descent->runs[MIN(run + 1, runs - 1)],
               later = descent->runs[MIN(run + 2, runs - 1)];
        for (size_t i = 0; i < length; i++) {
            __builtin_prefetch(active[MIN(later + i, count - 1)]);
            const Variable *coming = active[MIN(next + i, count - 1)];
            for (size_t entry = 0; coming && entry < PREFETCHED_ENTRIES; entry += ENTRIES_PER_LINE)
                __builtin_prefetch(coming->entries + entry);

            Variable *variable = active[first + i];
            double slope = step(variable, descent->weights, &bias);
            squares += MAX(slope, 0) * slope * (variable->highest - variable->lowest);
            active[first + i] = slope < -firmness ? NULL : variable;
        }
    }
    descent->weights[descent->columns] = bias;

    descent->active_count = 0;
    for (size_t i = 0; i < count; i++) {
        active[descent->active_count] = active[i];
        descent->active_count += active[i] != NULL;
    }
    return squares;
}

gboolean descent_train(const Training *training, size_t first, size_t second, LinearOutput *out)
{
    const Samples *samples = training->samples;
    GArray *variables = list_variables(training, first, second);
    size_t count = variables->len;
    g_auto(Descent) descent = {.variables = variables,
                               .active = g_new(Variable *, count),
                               .runs = g_new0(size_t, count / RUN_LENGTH + 1),
                               .noise = training->fit->seed,
                               .weights = g_new0(double, samples->rows.columns + 1),
                               .columns = samples->rows.columns};
    pack(&descent, &samples->rows);
    activate_all(&descent);
    double ranges = training->settings->c *
                    (samples_weigh_label(samples, first) + samples_weigh_label(samples, second));
    double error = INFINITY;
    gboolean converged = FALSE;
    for (size_t steps = 0; !converged && steps < MAX_PASSES * MAX(count, SMALL_PROBLEM) &&
                           lk_fit_continues(training->fit, NULL);) {
        gboolean is_whole = descent.active_count == count;
        steps += descent.active_count;
        error = sqrt(sweep(&descent, FIRMLY_HELD * error) / ranges);
        if (error <= TYPICAL_ERROR * training->settings->tolerance) {
            converged = is_whole;
            activate_all(&descent);
        }
    }
    *out = two_class_output(descent.weights, descent.columns);
    return converged;
}
