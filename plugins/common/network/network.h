/* A neural classifier: a chain of layers from ids to a row of scores per item. */
#pragma once

#include "layer.h"

#define NETWORK_MAX_HIDDEN_LAYERS 8
#define NETWORK_MAX_UNITS 1024

enum { NETWORK_MAX_LAYERS = 2 * NETWORK_MAX_HIDDEN_LAYERS + 8 };

typedef struct {
    size_t layer_count;
    Layer layers[NETWORK_MAX_LAYERS];
    size_t parameter_count;
    gboolean reads_sentences; /* an item's scores depend on its neighbours */
    size_t window;            /* the most ids of one item in a sample, or 0 for no limit */
} Network;

/* Starts a zeroed network with its embedding. */
void network_start(Network *network, size_t ids, size_t window, size_t width);
/* Appends a layer, and fills in its `inputs`. Without `outputs`, it keeps the width. */
void network_add(Network *network, Layer layer);
size_t layer_parameter_count(const Layer *layer);
/* Points the layers into an array of all the parameters. */
void network_use_weights(Network *network, const float *weights);

/* ---- Passes ---- */

/* What goes through the network together: one text, the words of a sentence, or one of the equal
 * windows of an item that has too many ids. */
typedef struct {
    size_t first, end;      /* items */
    size_t window, windows; /* which one, of how many */
} Sample;

/* Moves on from one sample to the next, and from a zeroed one to the first. FALSE after the last.
 * A very long sentence is cut into several. */
gboolean network_next_sample(const Network *network, const LkInput *input, Sample *sample);

/* Where the sample's window of that number starts among the sequences' ids. */
static inline size_t sample_window_start(const LkRows *sequences, Sample sample, size_t window)
{
    size_t start = sequences->starts[sample.first];
    return start + (sequences->starts[sample.end] - start) * window / sample.windows;
}

static inline size_t sample_id_count(const LkRows *sequences, Sample sample)
{
    return sample_window_start(sequences, sample, sample.window + 1) -
           sample_window_start(sequences, sample, sample.window);
}

/* Rewinds the pass's workspace and copies the samples' ids into it. */
void pass_begin(Pass *pass, const LkRows *sequences, const Sample *samples, size_t count);
/* Fills a trace per layer. Returns a row per item: its log-probabilities, up to a constant. */
Matrix network_forward(const Network *network, Pass *pass, Trace *traces);
/* Sets `gradient`, which leaves out the embedding, and returns the gradient of each id's row. */
Matrix network_backward(const Network *network, Pass *pass, const Trace *traces, Matrix d_out,
                        float *gradient);

/* ---- The plugins' callbacks. An instance starts with its Network; the scratch is a Pass. ---- */

gboolean network_check_layers(LkList layers, GError **error);
void network_store(const Network *network, LkFit *fit);
gboolean network_load(Network *network, LkLoad *load, GError **error);
gboolean network_predict(const void *self, const LkCall *call, LkScores *out, GError **error);
void network_describe(const void *self, LkReport *out);
void network_clear(void *self);
void network_clear_scratch(void *scratch);
