#include "network.h"

#include <math.h>

enum {
    MAX_SAMPLE_ITEMS = 256,
    /* Prediction takes samples in groups that fill the products' tiles and stay in the cache. */
    GROUP_ITEMS = 48,
    GROUP_IDS = 4096,
    NAME_SIZE = 32,
};

size_t layer_parameter_count(const Layer *layer)
{
    return layer->type->parameter_count ? layer->type->parameter_count(layer) : 0;
}

void network_start(Network *network, size_t ids, size_t window, size_t width)
{
    network->window = window;
    network->layers[0] = (Layer){.type = &embedding_layer, .inputs = ids, .outputs = width};
    network->layer_count = 1;
    network->parameter_count = layer_parameter_count(&network->layers[0]);
}

void network_add(Network *network, Layer layer)
{
    layer.inputs = network->layers[network->layer_count - 1].outputs;
    layer.outputs = layer.outputs ? layer.outputs : layer.inputs;
    layer.offset = network->parameter_count;
    network->layers[network->layer_count++] = layer;
    network->parameter_count += layer_parameter_count(&layer);
    network->reads_sentences |= layer.over_sentences;
}

void network_use_weights(Network *network, const float *weights)
{
    for (size_t i = 0; i < network->layer_count; i++)
        network->layers[i].weights = weights + network->layers[i].offset;
}

static size_t count_windows(const Network *network, const LkRows *sequences, size_t item)
{
    size_t ids = sequences->starts[item + 1] - sequences->starts[item];
    return network->window && ids > network->window ? (ids - 1) / network->window + 1 : 1;
}

gboolean network_next_sample(const Network *network, const LkInput *input, Sample *sample)
{
    if (++sample->window < sample->windows)
        return TRUE;
    size_t first = sample->end;
    if (first == input->batch.count)
        return FALSE;
    *sample = (Sample){first, first + 1, .windows = count_windows(network, input->rows, first)};
    if (sample->windows > 1 || !network->reads_sentences)
        return TRUE;
    LkBatch ahead = input->batch;
    ahead.count = MIN(ahead.count, first + MAX_SAMPLE_ITEMS);
    size_t end = lk_sentence_end(&ahead, first);
    while (sample->end < end && count_windows(network, input->rows, sample->end) == 1)
        sample->end++;
    return TRUE;
}

void pass_begin(Pass *pass, const LkRows *sequences, const Sample *samples, size_t count)
{
    size_t items = 0, ids = 0;
    for (size_t i = 0; i < count; i++) {
        items += samples[i].end - samples[i].first;
        ids += sample_id_count(sequences, samples[i]);
    }
    workspace_rewind(&pass->workspace);
    pass->ids = workspace_new(&pass->workspace, uint32_t, ids);
    pass->items = (Runs){items, workspace_new(&pass->workspace, uint32_t, items + 1)};
    pass->sentences = (Runs){count, workspace_new(&pass->workspace, uint32_t, count + 1)};

    items = ids = 0;
    for (size_t i = 0; i < count; i++) {
        pass->sentences.starts[i] = items;
        Sample sample = samples[i];
        const size_t *starts = sequences->starts + sample.first;
        for (size_t item = 0; item < sample.end - sample.first; item++)
            pass->items.starts[items++] = ids + starts[item] - starts[0];
        const uint32_t *own =
            sequences->indices + sample_window_start(sequences, sample, sample.window);
        for (size_t left = sample_id_count(sequences, sample); left > 0; left--)
            pass->ids[ids++] = *own++;
    }
    pass->sentences.starts[count] = items;
    pass->items.starts[items] = ids;
}

Matrix network_forward(const Network *network, Pass *pass, Trace *traces)
{
    Matrix flow = {0};
    for (size_t i = 0; i < network->layer_count; i++) {
        traces[i].in = flow;
        network->layers[i].type->forward(&network->layers[i], pass, &traces[i]);
        flow = traces[i].out;
    }
    return flow;
}

Matrix network_backward(const Network *network, Pass *pass, const Trace *traces, Matrix d_out,
                        float *gradient)
{
    for (size_t i = network->layer_count - 1; i > 0; i--) {
        const Layer *layer = &network->layers[i];
        d_out = layer->type->backward(layer, pass, &traces[i], d_out,
                                      gradient + (layer->offset - network->layers[1].offset));
    }
    return d_out;
}

gboolean network_check_layers(LkList layers, GError **error)
{
    if (layers.count < 1 || layers.count > NETWORK_MAX_HIDDEN_LAYERS)
        return lk_fail(error, LK_ERROR_CONFIG, "layers: give from 1 to %d sizes, not %zu",
                       NETWORK_MAX_HIDDEN_LAYERS, layers.count);
    return TRUE;
}

/* "bilstm-2" for the second layer of a type that has several. */
static const char *layer_name(const Network *network, size_t index, char name[NAME_SIZE])
{
    const LayerType *type = network->layers[index].type;
    size_t number = 0, total = 0;
    for (size_t i = 0; i < network->layer_count; i++) {
        total += network->layers[i].type == type;
        number = i == index ? total : number;
    }
    g_snprintf(name, NAME_SIZE, "%s-%zu", type->name, number);
    return total > 1 ? name : type->name;
}

void network_store(const Network *network, LkFit *fit)
{
    char name[NAME_SIZE];
    for (size_t i = 0; i < network->layer_count; i++) {
        const Layer *layer = &network->layers[i];
        if (layer->type->parameter_count)
            lk_fit_store(fit, layer_name(network, i, name), LK_F32, layer->weights,
                         layer_parameter_count(layer));
    }
}

gboolean network_load(Network *network, LkLoad *load, GError **error)
{
    char name[NAME_SIZE];
    for (size_t i = 0; i < network->layer_count; i++) {
        Layer *layer = &network->layers[i];
        if (!layer->type->parameter_count)
            continue;
        layer->weights = lk_load_array(load, layer_name(network, i, name), LK_F32,
                                       layer_parameter_count(layer), error);
        if (!layer->weights)
            return FALSE;
    }
    return TRUE;
}

/* log(exp(a) + exp(b)) */
static float add_logs(float a, float b)
{
    return MAX(a, b) + log1pf(expf(-fabsf(a - b)));
}

/* An item gets the mean of its windows' probabilities. `scores` are the logarithms of their sum. */
static void add_window(const float *logits, size_t labels, gboolean is_first, float *scores)
{
    float total = logits[0];
    for (size_t label = 1; label < labels; label++)
        total = add_logs(total, logits[label]);
    for (size_t label = 0; label < labels; label++)
        scores[label] =
            is_first ? logits[label] - total : add_logs(scores[label], logits[label] - total);
}

static gboolean check_logits(const float *logits, size_t labels, GError **error)
{
    gboolean finite = TRUE;
    for (size_t label = 0; label < labels; label++)
        finite &= isfinite(logits[label]) != 0;
    return finite || lk_fail(error, LK_ERROR_MODEL,
                             "the network's weights are damaged: a score is not a number");
}

static gboolean predict_group(const Network *network, const LkCall *call, const Sample *samples,
                              size_t count, LkScores *out, GError **error)
{
    Pass *pass = call->scratch;
    Trace traces[NETWORK_MAX_LAYERS];
    pass_begin(pass, call->input.rows, samples, count);
    Matrix all = network_forward(network, pass, traces);
    size_t row = 0;
    for (const Sample *sample = samples; sample < samples + count; sample++)
        for (size_t item = sample->first; item < sample->end; item++, row++) {
            const float *logits = matrix_row(all, row);
            float *scores = lk_scores_row(out, item);
            if (!check_logits(logits, all.columns, error))
                return FALSE;
            if (sample->windows > 1)
                add_window(logits, all.columns, sample->window == 0, scores);
            else
                for (size_t label = 0; label < all.columns; label++)
                    scores[label] = run_length(pass->items, row) ? logits[label] : -INFINITY;
        }
    return TRUE;
}

gboolean network_predict(const void *self, const LkCall *call, LkScores *out, GError **error)
{
    Sample sample = {0};
    for (gboolean more = network_next_sample(self, &call->input, &sample); more;) {
        Sample samples[GROUP_ITEMS];
        size_t count = 0;
        for (size_t ids = 0; more && count < GROUP_ITEMS && ids < GROUP_IDS;) {
            samples[count++] = sample;
            ids += sample_id_count(call->input.rows, sample);
            more = network_next_sample(self, &call->input, &sample);
        }
        if (!predict_group(self, call, samples, count, out, error))
            return FALSE;
    }
    lk_scores_softmax(out, call->label_weights);
    return TRUE;
}

void network_describe(const void *self, LkReport *out)
{
    const Network *network = self;
    lk_report_metric(out, "parameters", (double)network->parameter_count);
    LkTable *table = lk_report_table(out, "Layers", LK_TABLE_PLAIN,
                                     LK_COLUMNS("layer", "inputs", "outputs", "parameters"));
    char name[NAME_SIZE];
    for (size_t i = 0; i < network->layer_count; i++) {
        const Layer *layer = &network->layers[i];
        lk_table_string(table, layer_name(network, i, name));
        lk_table_count(table, (int64_t)layer->inputs);
        lk_table_count(table, (int64_t)layer->outputs);
        lk_table_count(table, (int64_t)layer_parameter_count(layer));
    }
}

void network_clear(void *self)
{
    Network *network = self;
    for (size_t i = 0; i < network->layer_count; i++)
        for (int reverse = 0; reverse < 2; reverse++) {
            quantized_free(network->layers[i].quantized[reverse].input);
            quantized_free(network->layers[i].quantized[reverse].recurrent);
        }
}

void network_clear_scratch(void *scratch)
{
    workspace_clear(&((Pass *)scratch)->workspace);
}
