/* The networks' arithmetic: against PyTorch, finite differences and plain loops. */
#include "plugins/common/network/network.h"

#include <math.h>

enum { IDS = 7, EMBEDDING = 3, LABELS = 3, ITEMS = 3 };

typedef struct {
    Layer layers[6];               /* between the embedding and the output */
    double logits[ITEMS * LABELS]; /* from network-reference.py */
} Case;

static const Case texts = {
    .layers = {{.type = &bilstm_layer, .outputs = 10},
               {.type = &bilstm_layer, .outputs = 4, .ends_only = TRUE},
               {.type = &dropout_layer, .rate = 0.3F}},
    .logits = {0.206913, -0.035188, 0.126006, -0.135339, 0.392488, 0.503287, -0.123580, 0.497173,
               0.518535},
};

static const Case words = {
    .layers = {{.type = &bilstm_layer, .outputs = 10, .ends_only = TRUE},
               {.type = &dropout_layer, .rate = 0.3F},
               {.type = &bilstm_layer, .outputs = 4, .over_sentences = TRUE}},
    .logits = {0.114186, 0.073856, 0.223941, 0.087034, 0.108096, 0.257220, 0.001683, 0.236951,
               0.378926},
};

static const Case feedforward = {
    .layers = {{.type = &average_layer},
               {.type = &dense_layer, .outputs = 70, .rate = 0.05F},
               {.type = &dense_layer, .outputs = 4, .rate = 0.05F}},
    .logits = {-1.829802, 5.295342, 2.768449, -4.440713, 6.531133, 1.788355, 1.143887, -2.454264,
               -1.460325},
};

typedef struct {
    Network network;
    float *weights;
    Pass pass;
    Trace traces[NETWORK_MAX_LAYERS];
} Fixture;

static void set_up(Fixture *fixture, const void *data)
{
    Network *network = &fixture->network;
    network_start(network, IDS, 0, EMBEDDING);
    for (const Layer *layer = ((const Case *)data)->layers; layer->type; layer++)
        network_add(network, *layer);
    network_add(network, (Layer){.type = &output_layer, .outputs = LABELS});
    fixture->weights = g_new(float, network->parameter_count);
    for (size_t i = 0; i < network->parameter_count; i++)
        fixture->weights[i] = (float)sin((double)(i * i));
    network_use_weights(network, fixture->weights);
}

static void tear_down(Fixture *fixture, G_GNUC_UNUSED const void *data)
{
    network_clear(&fixture->network);
    network_clear_scratch(&fixture->pass);
    g_free(fixture->weights);
}

/* The reference's sentence of three items, then one of an empty item and another. */
static Matrix run_forward(Fixture *fixture)
{
    LkRows sequences = {.starts = (size_t[]){0, 5, 6, 9, 9, 11},
                        .indices = (uint32_t[]){1, 2, 3, 4, 0, 5, 6, 1, 1, 2, 6}};
    pass_begin(&fixture->pass, &sequences,
               (Sample[]){{0, ITEMS, .windows = 1}, {ITEMS, ITEMS + 2, .windows = 1}}, 2);
    fixture->pass.random = 1;
    return network_forward(&fixture->network, &fixture->pass, fixture->traces);
}

static void assert_logits(Fixture *fixture, const Case *expected, double tolerance)
{
    Matrix logits = run_forward(fixture);
    for (size_t i = 0; i < G_N_ELEMENTS(expected->logits); i++)
        g_assert_cmpfloat_with_epsilon(logits.values[i], expected->logits[i], tolerance);
}

static void test_forward(Fixture *fixture, const void *expected)
{
    assert_logits(fixture, expected, 1e-4);
}

static void test_quantized_forward(Fixture *fixture, const void *expected)
{
    for (size_t i = 0; i < fixture->network.layer_count; i++)
        if (fixture->network.layers[i].type == &bilstm_layer)
            bilstm_quantize(&fixture->network.layers[i]);
    assert_logits(fixture, expected, 1e-2);
}

/* sum(cos(i) * logit i), plus the L2 penalties. */
static double objective(Fixture *fixture)
{
    Matrix logits = run_forward(fixture);
    double sum = 0;
    for (size_t i = 0; i < logits.rows * LABELS; i++)
        sum += cos((double)i) * logits.values[i];
    for (const Layer *layer = fixture->network.layers; layer->type; layer++)
        for (size_t i = 0; layer->type == &dense_layer && i < layer_parameter_count(layer); i++)
            sum += (double)layer->rate * layer->weights[i] * layer->weights[i];
    return sum;
}

static void test_gradient(Fixture *fixture, G_GNUC_UNUSED const void *data)
{
    const Network *network = &fixture->network;
    fixture->pass.training = TRUE;
    fixture->pass.penalty_share = 1;
    Matrix d_logits = run_forward(fixture);
    for (size_t i = 0; i < d_logits.rows * LABELS; i++)
        d_logits.values[i] = cosf((float)i);
    g_autofree float *gradient = g_new0(float, network->parameter_count);
    Matrix id_rows = network_backward(network, &fixture->pass, fixture->traces, d_logits,
                                      gradient + network->layers[1].offset);
    for (size_t i = 0; i < id_rows.rows; i++)
        add_scaled(gradient + fixture->pass.ids[i] * EMBEDDING, matrix_row(id_rows, i), 1,
                   EMBEDDING);

    const float step = 0x1p-8F;
    for (size_t i = 0; i < network->parameter_count; i++) {
        float weight = fixture->weights[i];
        fixture->weights[i] = weight + step;
        double above = objective(fixture);
        fixture->weights[i] = weight - step;
        double slope = (above - objective(fixture)) / (2 * step);
        fixture->weights[i] = weight;
        g_assert_cmpfloat_with_epsilon(gradient[i], slope, 1e-3 + 5e-3 * fabs(slope));
    }
}

/* Whole numbers of which one in each row, or column, is 127: rounding leaves those as they are. */
static Matrix whole_numbers(Workspace *workspace, size_t rows, size_t columns, gboolean by_row)
{
    Matrix matrix = workspace_matrix(workspace, rows, columns);
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column < columns; column++)
            matrix_row(matrix, row)[column] =
                (by_row ? column : row) == 0 ? 127 : (float)g_test_rand_int_range(-127, 128);
    return matrix;
}

static void check_product(Kernel kernel, size_t rows, size_t depth, size_t columns)
{
    Workspace workspace = {0};
    Matrix left = whole_numbers(&workspace, rows, depth, TRUE);
    Matrix right = whole_numbers(&workspace, depth, columns, FALSE);
    Matrix out = workspace_zeros(&workspace, rows, quantized_width(columns));
    QuantizedMatrix *quantized = quantized_new(right, NULL, kernel);
    quantized_multiply(out, left, quantized, FALSE);
    quantized_multiply(out, left, quantized, TRUE);
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column < columns; column++) {
            double sum = 0;
            for (size_t k = 0; k < depth; k++)
                sum += matrix_row(left, row)[k] * matrix_row(right, k)[column];
            g_assert_cmpfloat_with_epsilon(matrix_row(out, row)[column], 2 * sum, 1.5);
        }
    quantized_free(quantized);
    workspace_clear(&workspace);
}

static void test_kernels(void)
{
    for (Kernel kernel = KERNEL_PORTABLE; kernel <= quantized_best_kernel(); kernel++) {
        for (size_t rows = 1; rows <= 7; rows++)
            check_product(kernel, rows, 5 * rows, 20 * rows);
        check_product(kernel, 50, 128, 64);
        check_product(kernel, 13, 2 * NETWORK_MAX_UNITS, 3);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add("/forward/texts", Fixture, &texts, set_up, test_forward, tear_down);
    g_test_add("/forward/words", Fixture, &words, set_up, test_forward, tear_down);
    g_test_add("/forward/feedforward", Fixture, &feedforward, set_up, test_forward, tear_down);
    g_test_add("/quantized/texts", Fixture, &texts, set_up, test_quantized_forward, tear_down);
    g_test_add("/quantized/words", Fixture, &words, set_up, test_quantized_forward, tear_down);
    g_test_add_func("/quantized/kernels", test_kernels);
    g_test_add("/gradient/texts", Fixture, &texts, set_up, test_gradient, tear_down);
    g_test_add("/gradient/words", Fixture, &words, set_up, test_gradient, tear_down);
    g_test_add("/gradient/feedforward", Fixture, &feedforward, set_up, test_gradient, tear_down);
    return g_test_run();
}
