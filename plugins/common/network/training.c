#include "training.h"

#include "mini-batch.h"

#include <math.h>

enum {
    USUAL_BATCH_SIZE = 32,
    FEWEST_STEPS = 64, /* per epoch, where the batch size is ours to choose */
    FEWEST_HELD_OUT = 20,
    SNAPSHOTS_PER_EPOCH = 16,
};

/* A fall in the loss that is smaller than this is no progress. */
#define LEAST_GAIN 1e-4
/* An epoch whose loss is this many times that of blind guessing has diverged. */
#define DIVERGED 10

typedef struct {
    Network *network;
    const Training *options;
    LkFit *fit;
    GRand *random;

    const LkExamples *dev_examples;
    GArray *train, *dev; /* of Sample */
    size_t batch_size;
    float loss_scale;
    float *unknown_rates;

    float *weights, *average, *best;
    size_t snapshots;
    Optimizer *optimizer;
    Shards shards;
    double learning_rate;
    char note[64]; /* for the progress bar */
} Trainer;

static void trainer_clear(Trainer *trainer)
{
    g_rand_free(trainer->random);
    g_array_unref(trainer->train);
    g_array_unref(trainer->dev);
    g_free(trainer->unknown_rates);
    g_aligned_free(trainer->weights);
    g_aligned_free(trainer->average);
    g_aligned_free(trainer->best);
    g_clear_pointer(&trainer->optimizer, optimizer_free);
    shards_clear(&trainer->shards);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trainer, trainer_clear)

/* ---- Getting ready ---- */

static double sample_weight(const LkExamples *examples, Sample sample)
{
    double weight = 0;
    for (size_t item = sample.first; item < sample.end; item++)
        weight += item_weight(examples, sample, item);
    return weight;
}

/* The samples that have something to learn from. */
static GArray *list_samples(const Network *network, const LkExamples *examples)
{
    GArray *samples = g_array_new(FALSE, FALSE, sizeof(Sample));
    for (Sample sample = {0}; examples && network_next_sample(network, &examples->input, &sample);)
        if (sample_weight(examples, sample) > 0)
            g_array_append_val(samples, sample);
    return samples;
}

/* Moves a share of the training samples to the dev set, where there are enough to split. */
static void hold_out(Trainer *trainer)
{
    const LkExamples *examples = trainer->fit->train;
    double shares[] = {1 - trainer->options->dev_share, trainer->options->dev_share};
    size_t separable = 0; /* an item's windows stay together */
    for (size_t i = 0; i < trainer->train->len; i++)
        separable += g_array_index(trainer->train, Sample, i).window == 0;
    if (shares[1] * (double)separable < FEWEST_HELD_OUT)
        return;
    g_autofree uint8_t *parts =
        lk_items_split(&examples->items, shares, 2, trainer->fit->seed, NULL);
    g_autoptr(GArray) kept = g_array_new(FALSE, FALSE, sizeof(Sample));
    for (size_t i = 0; parts && i < trainer->train->len; i++) {
        Sample sample = g_array_index(trainer->train, Sample, i);
        g_array_append_val(parts[sample.first] ? trainer->dev : kept, sample);
    }
    if (kept->len > 0)
        g_array_append_vals(g_array_set_size(trainer->train, 0), kept->data, kept->len);
    trainer->dev_examples = examples;
}

static size_t most_ids(const LkExamples *examples, const GArray *samples)
{
    size_t most = 0;
    for (size_t i = 0; i < samples->len; i++)
        most = MAX(most, sample_id_count(examples->input.rows, g_array_index(samples, Sample, i)));
    return most;
}

/* The weights five times over, each shard's gradient, and the values of the largest mini-batch. */
static double bytes_needed(const Trainer *trainer)
{
    const Network *network = trainer->network;
    double layers = (double)(network->parameter_count - network->layers[1].offset), per_id = 0;
    for (size_t i = 1; i < network->layer_count; i++)
        per_id += 3.0 * network->layers[i].inputs + 7.0 * network->layers[i].outputs;
    const LkRows *rows = trainer->fit->train->input.rows;
    double ids = MIN((double)trainer->batch_size * most_ids(trainer->fit->train, trainer->train),
                     (double)(rows->starts[rows->count] - rows->starts[0]));
    return sizeof(float) * (5.0 * network->parameter_count +
                            2 * layers * shard_count(network, trainer->batch_size) + per_id * ids);
}

static void initialize_weights(Trainer *trainer)
{
    const Network *network = trainer->network;
    const Training *options = trainer->options;
    trainer->weights = g_aligned_alloc0(network->parameter_count, sizeof(float), 64);
    trainer->average = g_aligned_alloc0(network->parameter_count, sizeof(float), 64);
    trainer->best = g_aligned_alloc0(network->parameter_count, sizeof(float), 64);
    uint64_t random = g_rand_int(trainer->random);
    for (size_t i = 0; i < network->layer_count; i++) {
        const Layer *layer = &network->layers[i];
        if (layer->type->initialize)
            layer->type->initialize(layer, trainer->weights + layer->offset, &random);
    }
    trainer->optimizer = optimizer_new(network, trainer->weights, options->optimizer,
                                       (float)options->momentum, (float)options->clip);
}

/* Unseen tokens are most like the rare ones, so those stand in for them most often. */
static float *unknown_rates(const Trainer *trainer)
{
    const LkRows *rows = trainer->fit->train->input.rows;
    float *rates = g_new0(float, rows->columns);
    for (size_t at = rows->starts[0]; at < rows->starts[rows->count]; at++)
        rates[rows->indices[at]]++;
    for (size_t id = 0; id < rows->columns; id++)
        rates[id] = (float)trainer->options->unknown_rate / powf(MAX(rates[id], 1), 0.25F);
    return rates;
}

static gboolean prepare(Trainer *trainer, GError **error)
{
    if (trainer->dev->len == 0)
        hold_out(trainer);
    size_t count = trainer->train->len;
    trainer->batch_size = trainer->options->batch_size
                              ? MIN((size_t)trainer->options->batch_size, count)
                              : CLAMP(count / FEWEST_STEPS, 1, USUAL_BATCH_SIZE);
    /* Dividing by the usual weight of a mini-batch, not its own, keeps heavy items heavy. */
    double weight = 0;
    for (size_t i = 0; i < count; i++)
        weight += sample_weight(trainer->fit->train, g_array_index(trainer->train, Sample, i));
    trainer->loss_scale = (float)((double)count / (weight * (double)trainer->batch_size));

    if (!lk_check_memory(bytes_needed(trainer),
                         "lower batch_size, max_length, max_features or the layers' sizes", error))
        return FALSE;
    initialize_weights(trainer);
    trainer->unknown_rates = unknown_rates(trainer);
    return TRUE;
}

/* ---- One epoch ---- */

static void shuffle(GArray *samples, GRand *random)
{
    Sample *items = (Sample *)samples->data;
    for (size_t i = samples->len; i > 1; i--) {
        size_t other = g_rand_int_range(random, 0, (gint32)i);
        Sample moved = items[other];
        items[other] = items[i - 1];
        items[i - 1] = moved;
    }
}

/* Polynomial-decay averaging (Shamir and Zhang, 2013): it rests on the last part of training. */
static void take_snapshot(Trainer *trainer)
{
    float share = trainer->options->average ? 4 / (float)(++trainer->snapshots + 3) : 1;
    for (size_t i = 0; i < trainer->network->parameter_count; i++)
        trainer->average[i] = (1 - share) * trainer->average[i] + share * trainer->weights[i];
}

static gboolean diverged(const Trainer *trainer, int epoch, const char *symptom, GError **error)
{
    const Training *options = trainer->options;
    return lk_fail(error, LK_ERROR_TRAINING,
                   "training diverged in epoch %d: %s. The steps are too large for learning_rate = "
                   "%g, momentum = %g and clip = %g; lower learning_rate%s",
                   epoch, symptom, options->learning_rate, options->momentum, options->clip,
                   options->clip > 0 ? "" : ", or set clip = 1");
}

static double guessing_loss(const Trainer *trainer)
{
    return log((double)MAX(trainer->fit->shape->labels->count, 2));
}

static gboolean train_epoch(Trainer *trainer, int epoch, Tally *tally, GError **error)
{
    size_t count = trainer->train->len, steps = (count - 1) / trainer->batch_size + 1;
    shuffle(trainer->train, trainer->random);
    network_use_weights(trainer->network, trainer->weights);
    for (size_t step = 0; step < steps; step++) {
        size_t first = step * trainer->batch_size;
        MiniBatch batch = {
            .network = trainer->network,
            .examples = trainer->fit->train,
            .samples = &g_array_index(trainer->train, Sample, first),
            .count = MIN(trainer->batch_size, count - first),
            .training = TRUE,
            .loss_scale = trainer->loss_scale,
            .unknown_rates = trainer->unknown_rates,
            .seed = g_rand_int(trainer->random),
        };
        mini_batch_run(&batch, trainer->fit, &trainer->shards, tally);
        if (!isfinite(tally->loss) ||
            !optimizer_step(trainer->optimizer, trainer->fit, trainer->shards.gradients,
                            trainer->shards.count, (float)trainer->learning_rate))
            return diverged(trainer, epoch, "the loss or its gradient is NaN or infinite", error);
        if ((steps - 1 - step) % MAX(steps / SNAPSHOTS_PER_EPOCH, 1) == 0)
            take_snapshot(trainer);
        lk_fit_progress(trainer->fit,
                        (epoch - 1 + (double)(step + 1) / (double)steps) / trainer->options->epochs,
                        trainer->note);
        if (!lk_fit_continues(trainer->fit, error))
            return FALSE;
    }
    return TRUE;
}

/* Scores the averaged weights on the dev set, or without one on the training set. */
static gboolean evaluate(Trainer *trainer, Tally *tally, GError **error)
{
    gboolean has_dev = trainer->dev->len > 0;
    GArray *samples = has_dev ? trainer->dev : trainer->train;
    network_use_weights(trainer->network, trainer->average);
    for (size_t first = 0; first < samples->len; first += trainer->batch_size) {
        MiniBatch batch = {
            .network = trainer->network,
            .examples = has_dev ? trainer->dev_examples : trainer->fit->train,
            .samples = &g_array_index(samples, Sample, first),
            .count = MIN(trainer->batch_size, samples->len - first),
        };
        mini_batch_run(&batch, trainer->fit, &trainer->shards, tally);
        if (!lk_fit_continues(trainer->fit, error))
            return FALSE;
    }
    return TRUE;
}

/* ---- The epochs ---- */

static void report_epoch(const Trainer *trainer, LkTable *table, int epoch, Tally train, Tally dev)
{
    gboolean has_dev = trainer->dev->len > 0;
    lk_table_count(table, epoch);
    lk_table_real(table, train.loss / train.weight);
    lk_table_real(table, train.correct / train.weight);
    lk_table_real(table, has_dev ? dev.loss / dev.weight : NAN);
    lk_table_real(table, has_dev ? dev.correct / dev.weight : NAN);
    lk_table_real(table, trainer->learning_rate);
}

static gboolean run_epochs(Trainer *trainer, GError **error)
{
    const Training *options = trainer->options;
    LkReport *report = trainer->fit->report;
    LkTable *table = lk_report_table(
        report, "Epochs", LK_TABLE_CURVES,
        LK_COLUMNS("epoch", "loss", "accuracy", "dev_loss", "dev_accuracy", "learning_rate"));
    Tally best = {.loss = INFINITY, .correct = -1};
    double lowest_loss = INFINITY;
    int epoch = 0, best_epoch = 0, stalled = 0;
    while (epoch < options->epochs && stalled < options->patience) {
        Tally train = {0}, dev = {0};
        if (!train_epoch(trainer, ++epoch, &train, error) || !evaluate(trainer, &dev, error))
            return FALSE;
        double loss = dev.loss / dev.weight;
        if (!isfinite(loss) || train.loss / train.weight > DIVERGED * guessing_loss(trainer))
            return diverged(trainer, epoch, "the loss is far above that of guessing", error);
        report_epoch(trainer, table, epoch, train, dev);
        g_snprintf(trainer->note, sizeof trainer->note, "epoch %d, loss %.4f", epoch + 1, loss);

        /* Either may go on improving after the other has turned. */
        gboolean improved = loss < lowest_loss - LEAST_GAIN || dev.correct > best.correct;
        stalled = improved ? 0 : stalled + 1;
        lowest_loss = MIN(lowest_loss, loss);
        if (stalled > 0 && stalled % options->plateau == 0)
            trainer->learning_rate *= options->plateau_factor;
        if (dev.correct > best.correct || (dev.correct == best.correct && dev.loss < best.loss)) {
            best = dev;
            best_epoch = epoch;
            memcpy(trainer->best, trainer->average,
                   trainer->network->parameter_count * sizeof(float));
        }
    }
    lk_report_metric(report, "epochs", epoch);
    lk_report_metric(report, "best_epoch", best_epoch);
    if (lowest_loss > guessing_loss(trainer))
        lk_fit_warn(trainer->fit,
                    "the network does no better than guessing: its loss is %.3g. "
                    "Try another learning_rate, or more data",
                    lowest_loss);
    return TRUE;
}

gboolean network_train(Network *network, const Training *training, LkFit *fit, GError **error)
{
    g_auto(Trainer) trainer = {
        .network = network,
        .options = training,
        .fit = fit,
        .random = g_rand_new_with_seed(fit->seed),
        .dev_examples = fit->dev,
        .train = list_samples(network, fit->train),
        .dev = list_samples(network, fit->dev),
        .learning_rate = training->learning_rate,
        .note = "epoch 1",
    };
    if (trainer.train->len == 0)
        return lk_fail(error, LK_ERROR_TRAINING, "every training text is empty");
    if (!prepare(&trainer, error) || !run_epochs(&trainer, error))
        return FALSE;
    network_use_weights(network, trainer.best);
    network_store(network, fit);
    return TRUE;
}
