/* The bidirectional LSTM layer. With z = [x, h, 1] W cut into four,
 *     i, f, o = sigmoid(z_i, z_f, z_o)    g = tanh(z_g)    c' = f c + i g    h' = o tanh(c')
 * All runs advance together, longest first, so those still going at any step are the first few
 * and a step is one product over just their rows. */
#include "layer.h"

#include <math.h>

enum {
    GATES = 4,
    BLOCK_SLOTS = 48, /* in prediction, the input's products are taken about this far ahead */
};

/* The order of the work. A slot is one run at one step; slots are numbered step by step. */
typedef struct {
    Runs runs;
    uint32_t *by_length; /* the runs, longest first */
    Runs steps;          /* of slots */
} Timetable;

/* One direction's sweep over the runs. In training its matrices have a row per slot. */
typedef struct {
    const Layer *layer;
    const Timetable *timetable;
    gboolean reverse;
    size_t units;
    Matrix weights;
    Matrix joined; /* [x, h, 1] */
    Matrix gates;
    Matrix cells;
} Sweep;

static size_t parameter_count(const Layer *layer)
{
    size_t units = layer->outputs / 2;
    return 2 * (layer->inputs + units + 1) * GATES * units;
}

static Matrix direction_weights(const Layer *layer, const float *weights, gboolean reverse)
{
    size_t units = layer->outputs / 2;
    return matrix_view(weights + reverse * parameter_count(layer) / 2, layer->inputs + units + 1,
                       GATES * units);
}

/* Large input weights carry a signal through the stack from the first step, which on small data
 * learns both sooner and better than Glorot's scale. The biases start at 0. */
static void initialize(const Layer *layer, float *all_weights, uint64_t *random)
{
    size_t inputs = layer->inputs, units = layer->outputs / 2;
    for (int reverse = 0; reverse < 2; reverse++) {
        Matrix weights = direction_weights(layer, all_weights, reverse);
        fill_uniform(weights.values, inputs * weights.columns, 4 / sqrtf((float)inputs), random);
        fill_uniform(matrix_row(weights, inputs), units * weights.columns, 1 / sqrtf((float)units),
                     random);
    }
}

void bilstm_quantize(Layer *layer)
{
    Kernel kernel = quantized_best_kernel();
    for (int reverse = 0; reverse < 2; reverse++) {
        Matrix weights = direction_weights(layer, layer->weights, reverse);
        layer->quantized[reverse].input = quantized_new(
            matrix_rows(weights, 0, layer->inputs), matrix_row(weights, weights.rows - 1), kernel);
        layer->quantized[reverse].recurrent =
            quantized_new(matrix_rows(weights, layer->inputs, layer->outputs / 2), NULL, kernel);
    }
}

/* A counting sort by length. */
static const Timetable *make_timetable(Workspace *workspace, Runs runs)
{
    size_t longest = 0;
    for (size_t run = 0; run < runs.count; run++)
        longest = MAX(longest, run_length(runs, run));
    uint32_t *longer = workspace_new(workspace, uint32_t, longest + 1); /* runs, than the index */
    memset(longer, 0, (longest + 1) * sizeof *longer);
    for (size_t run = 0; run < runs.count; run++)
        if (run_length(runs, run))
            longer[run_length(runs, run) - 1]++;
    for (size_t length = longest; length-- > 0;)
        longer[length] += longer[length + 1];

    Timetable *timetable = workspace_new(workspace, Timetable, 1);
    timetable->runs = runs;
    timetable->by_length = workspace_new(workspace, uint32_t, runs.count);
    timetable->steps = (Runs){longest, workspace_new(workspace, uint32_t, longest + 1)};
    timetable->steps.starts[0] = 0;
    for (size_t step = 0; step < longest; step++)
        timetable->steps.starts[step + 1] = timetable->steps.starts[step] + longer[step];
    for (size_t run = 0; run < runs.count; run++)
        timetable->by_length[longer[run_length(runs, run)]++] = run;
    return timetable;
}

/* The input row that the run of this rank reads at a step. */
static size_t row_at(const Sweep *sweep, size_t step, size_t rank)
{
    const uint32_t *bounds = sweep->timetable->runs.starts + sweep->timetable->by_length[rank];
    return sweep->reverse ? bounds[1] - 1 - step : bounds[0] + step;
}

/* Where in `out` that run's state goes after the step, or NULL. */
static float *output_at(const Sweep *sweep, Matrix out, size_t step, size_t rank)
{
    size_t run = sweep->timetable->by_length[rank], half = sweep->reverse * sweep->units;
    if (!sweep->layer->ends_only)
        return matrix_row(out, row_at(sweep, step, rank)) + half;
    return step + 1 == run_length(sweep->timetable->runs, run) ? matrix_row(out, run) + half : NULL;
}

/* A minimax rational function, within 1e-5 of tanh. */
static inline float fast_tanh(float x)
{
    uint32_t size = MIN(magnitude_bits(x), magnitude_bits(6.2F));
    x = copysignf((FloatBits){.bits = size}.real, x);
    float s = x * x;
    return x * (0.999971159F + s * (0.114472364F + s * 0.00149552848F)) /
           (1 + s * (0.447713739F + s * (0.0174872632F + s * 5.51844091e-5F)));
}

static inline float fast_sigmoid(float x)
{
    return 0.5F + 0.5F * fast_tanh(0.5F * x);
}

/* Turns z into the gates' values, and advances the states. */
LK_VECTORIZED static void advance_cells(Matrix gates, Matrix cells, Matrix states)
{
    size_t units = cells.columns;
    for (size_t row = 0; row < gates.rows; row++) {
        float *i = matrix_row(gates, row), *f = i + units, *g = f + units, *o = g + units;
        float *c = matrix_row(cells, row);
#pragma omp simd
        for (size_t j = 0; j < units; j++) {
            float input = fast_sigmoid(i[j]), forget = fast_sigmoid(f[j]);
            float candidate = fast_tanh(g[j]), output = fast_sigmoid(o[j]);
            c[j] = forget * c[j] + input * candidate;
            i[j] = input, f[j] = forget, g[j] = candidate, o[j] = output;
        }
    }
    /* Apart from the loop above, so that neither waits on a long chain of results. */
    for (size_t row = 0; row < gates.rows; row++) {
        const float *o = matrix_row(gates, row) + 3 * units, *c = matrix_row(cells, row);
        float *h = matrix_row(states, row);
#pragma omp simd
        for (size_t j = 0; j < units; j++)
            h[j] = o[j] * fast_tanh(c[j]);
    }
}

/* Sets the first rows of the gates to [x, 1] W for the steps from `first` that fit in them, and
 * returns the step after those. */
static size_t project_inputs(const Sweep *sweep, Matrix in, size_t first)
{
    Runs steps = sweep->timetable->steps;
    size_t step = first, slots = 0;
    for (; step < steps.count && slots + run_length(steps, step) <= sweep->gates.rows; step++)
        for (size_t rank = 0; rank < run_length(steps, step); rank++)
            memcpy(matrix_row(sweep->joined, slots++), matrix_row(in, row_at(sweep, step, rank)),
                   in.columns * sizeof(float));

    Matrix x = matrix_columns(matrix_rows(sweep->joined, 0, slots), 0, in.columns);
    Matrix gates = matrix_rows(sweep->gates, 0, slots);
    const QuantizedMatrix *quantized = sweep->layer->quantized[sweep->reverse].input;
    if (quantized) {
        quantized_multiply(gates, x, quantized, FALSE);
        return step;
    }
    for (size_t slot = 0; slot < slots; slot++)
        memcpy(matrix_row(gates, slot), matrix_row(sweep->weights, sweep->weights.rows - 1),
               gates.columns * sizeof(float));
    matrix_multiply(gates, x, matrix_rows(sweep->weights, 0, in.columns), PRODUCT_ADD);
    return step;
}

static void project_states(const Sweep *sweep, Matrix gates, Matrix states, size_t step)
{
    const QuantizedMatrix *quantized = sweep->layer->quantized[sweep->reverse].recurrent;
    if (quantized)
        quantized_multiply(gates, states, quantized, step % 2 == 1);
    else
        matrix_multiply(gates, states,
                        matrix_rows(sweep->weights, sweep->layer->inputs, sweep->units),
                        PRODUCT_ADD);
}

/* Keeps the states that a step starts from. */
static void remember(const Sweep *sweep, size_t step, Matrix cells, Matrix states)
{
    for (size_t rank = 0; rank < states.rows; rank++) {
        size_t slot = sweep->timetable->steps.starts[step] + rank;
        float *h = matrix_row(sweep->joined, slot) + sweep->layer->inputs;
        memcpy(h, matrix_row(states, rank), sweep->units * sizeof(float));
        h[sweep->units] = 1;
        memcpy(matrix_row(sweep->cells, slot), matrix_row(cells, rank),
               sweep->units * sizeof(float));
    }
}

static void sweep_forward(const Sweep *sweep, Pass *pass, const Trace *trace)
{
    Runs steps = sweep->timetable->steps;
    Matrix cells = workspace_zeros(&pass->workspace, sweep->timetable->runs.count, sweep->units);
    Matrix states = workspace_zeros(&pass->workspace, cells.rows, sweep->units);
    for (size_t step = 0, block = 0, block_end = 0; step < steps.count; step++) {
        if (step == block_end)
            block_end = project_inputs(sweep, trace->in, block = step);
        states.rows = run_length(steps, step);
        Matrix gates =
            matrix_rows(sweep->gates, steps.starts[step] - steps.starts[block], states.rows);
        if (pass->training)
            remember(sweep, step, cells, states);
        if (step > 0)
            project_states(sweep, gates, states, step);
        advance_cells(gates, cells, states);
        for (size_t rank = 0; rank < states.rows; rank++) {
            float *out = output_at(sweep, trace->out, step, rank);
            if (out)
                memcpy(out, matrix_row(states, rank), sweep->units * sizeof(float));
        }
    }
}

/* A matrix whose rows start on cache lines, and not all on the same few sets of the cache. */
static Matrix take_staggered(Workspace *workspace, size_t rows, size_t columns)
{
    return matrix_columns(workspace_matrix(workspace, rows, quantized_width(columns) + 16), 0,
                          columns);
}

static void forward(const Layer *layer, Pass *pass, Trace *trace)
{
    Workspace *workspace = &pass->workspace;
    Runs runs = layer->over_sentences ? pass->sentences : pass->items;
    const Timetable *timetable = make_timetable(workspace, runs);
    size_t slots = pass->training ? trace->in.rows : MAX(runs.count, BLOCK_SLOTS);
    trace->out = layer->ends_only ? workspace_zeros(workspace, runs.count, layer->outputs)
                                  : workspace_matrix(workspace, trace->in.rows, layer->outputs);

    Sweep *sweeps = trace->memo = workspace_new(workspace, Sweep, 2);
    Sweep sweep = {.layer = layer, .timetable = timetable, .units = layer->outputs / 2};
    for (int reverse = 0; reverse < 2; reverse++) {
        sweep.reverse = reverse;
        sweep.weights = direction_weights(layer, layer->weights, reverse);
        if (pass->training || !reverse) {
            sweep.joined = take_staggered(workspace, slots, sweep.weights.rows);
            sweep.gates = take_staggered(workspace, slots, sweep.weights.columns);
        }
        if (pass->training)
            sweep.cells = workspace_matrix(workspace, slots, sweep.units);
        sweeps[reverse] = sweep;
        sweep_forward(&sweep, pass, trace);
    }
}

/* Turns the gates' values into the gradient at z, and takes that of the cells one step back. */
LK_VECTORIZED static void rewind_cells(Matrix gates, Matrix old_cells, Matrix d_cells,
                                       Matrix d_states)
{
    size_t units = d_cells.columns;
    for (size_t row = 0; row < gates.rows; row++) {
        float *i = matrix_row(gates, row), *f = i + units, *g = f + units, *o = g + units;
        const float *c = matrix_row(old_cells, row), *d_h = matrix_row(d_states, row);
        float *d_c = matrix_row(d_cells, row);
#pragma omp simd
        for (size_t j = 0; j < units; j++) {
            float input = i[j], forget = f[j], candidate = g[j], output = o[j];
            float squashed = fast_tanh(forget * c[j] + input * candidate);
            float d_cell = d_c[j] + d_h[j] * output * (1 - squashed * squashed);
            i[j] = d_cell * candidate * input * (1 - input);
            f[j] = d_cell * c[j] * forget * (1 - forget);
            g[j] = d_cell * input * (1 - candidate * candidate);
            o[j] = d_h[j] * squashed * output * (1 - output);
            d_c[j] = d_cell * forget;
        }
    }
}

/* Leaves the gradient at z in the gates. */
LK_VECTORIZED static void sweep_backward(const Sweep *sweep, Workspace *workspace, Matrix d_out)
{
    Runs steps = sweep->timetable->steps;
    Matrix d_cells = workspace_zeros(workspace, sweep->timetable->runs.count, sweep->units);
    Matrix d_states = workspace_zeros(workspace, d_cells.rows, sweep->units);
    /* Transposed once here: for a few rows, the library is half as fast when it must transpose. */
    Matrix recurrent = workspace_matrix(workspace, GATES * sweep->units, sweep->units);
    matrix_transpose(recurrent, matrix_rows(sweep->weights, sweep->layer->inputs, sweep->units));

    for (size_t step = steps.count; step-- > 0;) {
        d_states.rows = run_length(steps, step);
        for (size_t rank = 0; rank < d_states.rows; rank++) {
            const float *from_above = output_at(sweep, d_out, step, rank);
            if (from_above)
                add_scaled(matrix_row(d_states, rank), from_above, 1, sweep->units);
        }
        Matrix gates = matrix_rows(sweep->gates, steps.starts[step], d_states.rows);
        rewind_cells(gates, matrix_rows(sweep->cells, steps.starts[step], d_states.rows), d_cells,
                     d_states);
        if (step > 0)
            matrix_multiply(d_states, gates, recurrent, 0);
    }
}

LK_VECTORIZED static Matrix backward(const Layer *layer, Pass *pass, const Trace *trace,
                                     Matrix d_out, float *d_weights)
{
    Matrix d_in = workspace_zeros(&pass->workspace, trace->in.rows, layer->inputs);
    for (int reverse = 0; reverse < 2; reverse++) {
        const Sweep *sweep = (Sweep *)trace->memo + reverse;
        sweep_backward(sweep, &pass->workspace, d_out);
        matrix_multiply(direction_weights(layer, d_weights, reverse), sweep->joined, sweep->gates,
                        PRODUCT_TRANSPOSE_LEFT);

        Matrix d_x = matrix_columns(sweep->joined, 0, layer->inputs);
        matrix_multiply(d_x, sweep->gates, matrix_rows(sweep->weights, 0, layer->inputs),
                        PRODUCT_TRANSPOSE_RIGHT);
        Runs steps = sweep->timetable->steps;
        for (size_t step = 0; step < steps.count; step++)
            for (size_t rank = 0; rank < run_length(steps, step); rank++)
                add_scaled(matrix_row(d_in, row_at(sweep, step, rank)),
                           matrix_row(d_x, steps.starts[step] + rank), 1, layer->inputs);
    }
    return d_in;
}

const LayerType bilstm_layer = {
    .name = "bilstm",
    .parameter_count = parameter_count,
    .initialize = initialize,
    .forward = forward,
    .backward = backward,
};
