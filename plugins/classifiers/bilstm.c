/* Stacked bidirectional LSTMs. On texts, the last layer's final states give the label. On words,
 * the first layer reads each word's ids into a vector, and the others read the sentence. */
#include "plugins/common/network/training.h"

typedef enum { PRECISION_INT8, PRECISION_FLOAT } Precision;

typedef struct {
    Network network;
    int embedding;
    LkList layers;
    double dropout;
    int precision;
    Training training;
} Bilstm;

static const LkOption options[] = {
    {LK_FIELD(Bilstm, embedding), .help = "the size of each id's vector", .type = LK_OPTION_INT,
     .default_value = "16", .min = 1, .max = NETWORK_MAX_UNITS},
    {LK_FIELD(Bilstm, layers),
     .help = "the units per direction of up to 8 layers; on word-level data the first reads each "
             "word and the rest its sentence, and a single size serves for both",
     .type = LK_OPTION_INTS, .default_value = "128, 64, 32", .min = 1, .max = NETWORK_MAX_UNITS},
    {LK_FIELD(Bilstm, dropout),
     .help = "the share of the last layer's outputs, and of a word's vector, that training drops",
     .type = LK_OPTION_REAL, .default_value = "0.2", .min = 0, .max = 0.9},
    {LK_FIELD(Bilstm, precision),
     .help = "the numbers that prediction multiplies; training and the model file use floats",
     .type = LK_OPTION_CHOICE, .default_value = "int8", .choices = LK_CHOICES("int8", "float")},
    TRAINING_OPTIONS(Bilstm, "0.004"),
    {0},
};

static void build(const Bilstm *self, const LkShape *shape, Network *network)
{
    gboolean tags_words = shape->unit == LK_UNIT_WORD;
    size_t count = MAX(self->layers.count, tags_words ? 2 : 1);
    network_start(network, shape->columns, lk_shape_window(shape), self->embedding);
    for (size_t i = 0; i < count; i++) {
        Layer layer = {
            .type = &bilstm_layer,
            .outputs = 2 * (size_t)self->layers.numbers[MIN(i, self->layers.count - 1)],
            .over_sentences = tags_words && i > 0,
            .ends_only = i == (tags_words ? 0 : count - 1),
        };
        network_add(network, layer);
        if (layer.ends_only || i == count - 1)
            network_add(network, (Layer){.type = &dropout_layer, .rate = (float)self->dropout});
    }
    network_add(network, (Layer){.type = &output_layer, .outputs = shape->labels->count});
}

static gboolean check(const void *self, G_GNUC_UNUSED size_t input_count, GError **error)
{
    return network_check_layers(((const Bilstm *)self)->layers, error);
}

static gboolean fit(const void *instance, LkFit *fit, GError **error)
{
    const Bilstm *self = instance;
    Network network = {0};
    build(self, fit->shape, &network);
    return network_train(&network, &self->training, fit, error);
}

static gboolean load(void *instance, LkLoad *load, GError **error)
{
    Bilstm *self = instance;
    build(self, load->shape, &self->network);
    if (!network_load(&self->network, load, error))
        return FALSE;
    for (size_t i = 0; i < self->network.layer_count; i++)
        if (self->precision == PRECISION_INT8 && self->network.layers[i].type == &bilstm_layer)
            bilstm_quantize(&self->network.layers[i]);
    return TRUE;
}

LK_PLUGIN(.kind = LK_CLASSIFIER, .name = "bilstm",
          .summary = "stacked bidirectional LSTMs that label a text, or each word in its sentence",
          .takes = LK_FLOW_SEQUENCES, .options = options, .instance_size = sizeof(Bilstm),
          .scratch_size = sizeof(Pass), .check = check, .fit = fit, .load = load,
          .clear = network_clear, .clear_scratch = network_clear_scratch,
          .predict = network_predict, .describe = network_describe);
