/* A feed-forward network: dense layers over the average of an item's embeddings. */
#include "plugins/common/network/training.h"

typedef struct {
    Network network;
    int embedding;
    LkList layers;
    double l2;
    Training training;
} Feedforward;

static const LkOption options[] = {
    {LK_FIELD(Feedforward, embedding), .help = "the size of each id's vector",
     .type = LK_OPTION_INT, .default_value = "16", .min = 1, .max = NETWORK_MAX_UNITS},
    {LK_FIELD(Feedforward, layers),
     .help = "the units of each dense layer (ELU, no bias), for up to 8 layers",
     .type = LK_OPTION_INTS, .default_value = "128, 64", .min = 1, .max = NETWORK_MAX_UNITS},
    {LK_FIELD(Feedforward, l2),
     .help = "the penalty on the sum of the dense layers' squared weights", .type = LK_OPTION_REAL,
     .default_value = "0.0001", .min = 0, .max = 1e9},
    TRAINING_OPTIONS(Feedforward, "0.002"),
    {0},
};

static void build(const Feedforward *self, const LkShape *shape, Network *network)
{
    network_start(network, shape->columns, lk_shape_window(shape), self->embedding);
    network_add(network, (Layer){.type = &average_layer});
    for (size_t i = 0; i < self->layers.count; i++)
        network_add(network, (Layer){.type = &dense_layer,
                                     .outputs = (size_t)self->layers.numbers[i],
                                     .rate = (float)self->l2});
    network_add(network, (Layer){.type = &output_layer, .outputs = shape->labels->count});
}

static gboolean check(const void *self, G_GNUC_UNUSED size_t input_count, GError **error)
{
    return network_check_layers(((const Feedforward *)self)->layers, error);
}

static gboolean fit(const void *instance, LkFit *fit, GError **error)
{
    const Feedforward *self = instance;
    Network network = {0};
    build(self, fit->shape, &network);
    return network_train(&network, &self->training, fit, error);
}

static gboolean load(void *instance, LkLoad *load, GError **error)
{
    Feedforward *self = instance;
    build(self, load->shape, &self->network);
    return network_load(&self->network, load, error);
}

LK_PLUGIN(.kind = LK_CLASSIFIER, .name = "feedforward",
          .summary = "a feed-forward network over the average of a text's embeddings",
          .takes = LK_FLOW_SEQUENCES, .flags = LK_IGNORES_CONTEXT, .options = options,
          .instance_size = sizeof(Feedforward), .scratch_size = sizeof(Pass), .check = check,
          .fit = fit, .load = load, .clear_scratch = network_clear_scratch,
          .predict = network_predict, .describe = network_describe);
