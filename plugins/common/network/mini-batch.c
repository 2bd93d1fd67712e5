#include "mini-batch.h"

#include <math.h>

#ifdef __x86_64__
#include <pmmintrin.h>
#endif

/* Samples per shard: enough that the products run at full speed. */
enum { SHARD_TEXTS = 16, SHARD_SENTENCES = 4 };

typedef struct {
    const MiniBatch *batch;
    Shards *shards;
    Sample *samples;               /* shard by shard */
    size_t starts[MAX_SHARDS + 1]; /* into `samples` */
    Tally tallies[MAX_SHARDS];
} ShardedPass;

float item_weight(const LkExamples *examples, Sample sample, size_t item)
{
    const size_t *starts = examples->input.rows->starts;
    gboolean counts = examples->items.labels[item] >= 0 && starts[item + 1] > starts[item];
    return counts ? examples->items.weights[item] / (float)sample.windows : 0;
}

size_t shard_count(const Network *network, size_t samples)
{
    size_t size = network->reads_sentences ? SHARD_SENTENCES : SHARD_TEXTS;
    return MIN((samples + size - 1) / size, MAX_SHARDS);
}

/* Adds an item's softmax cross-entropy to the tally, and replaces its logits by their gradient. */
static void score_item(float *logits, size_t count, int32_t label, float weight, float scale,
                       Tally *tally)
{
    size_t best = 0;
    for (size_t j = 1; j < count; j++)
        best = logits[j] > logits[best] ? j : best;
    float top = logits[best], shortfall = top - logits[label], sum = 0;
    for (size_t j = 0; j < count; j++)
        sum += logits[j] = expf(logits[j] - top);
    for (size_t j = 0; j < count; j++)
        logits[j] = scale * weight * (logits[j] / sum - (float)(j == (size_t)label));
    tally->loss += (double)weight * (shortfall + logf(sum));
    tally->correct += best == (size_t)label ? weight : 0;
    tally->weight += weight;
}

static Tally score_samples(const MiniBatch *batch, const Sample *samples, size_t count,
                           Matrix logits)
{
    Tally tally = {0};
    for (size_t i = 0, row = 0; i < count; i++)
        for (size_t item = samples[i].first; item < samples[i].end; item++, row++)
            score_item(matrix_row(logits, row), logits.columns,
                       MAX(batch->examples->items.labels[item], 0),
                       item_weight(batch->examples, samples[i], item), batch->loss_scale, &tally);
    return tally;
}

static void run_shard(ShardedPass *sharded, size_t shard)
{
    const MiniBatch *batch = sharded->batch;
    const Sample *samples = sharded->samples + sharded->starts[shard];
    size_t count = sharded->starts[shard + 1] - sharded->starts[shard];
    Pass *pass = &sharded->shards->passes[shard];
    pass->training = batch->training;
    pass->random = batch->seed * MAX_SHARDS + shard;
    pass->penalty_share = 1 / (float)sharded->shards->count;
    pass_begin(pass, batch->examples->input.rows, samples, count);
    for (size_t i = 0; batch->training && i < pass->items.starts[pass->items.count]; i++)
        if (random_unit(&pass->random) < batch->unknown_rates[pass->ids[i]])
            pass->ids[i] = UNKNOWN_ID;

    Trace traces[NETWORK_MAX_LAYERS];
    const Network *network = batch->network;
    Matrix logits = network_forward(network, pass, traces);
    sharded->tallies[shard] = score_samples(batch, samples, count, logits);
    if (!batch->training)
        return;
    Gradient *gradient = &sharded->shards->gradients[shard];
    gradient->ids = pass->ids;
    gradient->layers = workspace_new(&pass->workspace, float,
                                     network->parameter_count - network->layers[1].offset);
    gradient->id_rows = network_backward(network, pass, traces, logits, gradient->layers);
}

/* Gradients fade into subnormal numbers, which many x86 processors multiply very slowly. */
static void run_shard_without_subnormals(void *sharded, size_t shard, G_GNUC_UNUSED unsigned thread)
{
#ifdef __x86_64__
    unsigned mode = _mm_getcsr();
    _mm_setcsr(mode | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
#endif
    run_shard(sharded, shard);
#ifdef __x86_64__
    _mm_setcsr(mode);
#endif
}

static int longer_first(const void *left, const void *right, void *sequences)
{
    size_t a = sample_id_count(sequences, *(const Sample *)left);
    size_t b = sample_id_count(sequences, *(const Sample *)right);
    return (a < b) - (a > b);
}

/* Gives each sample, longest first, to the shard with the fewest ids so far. */
static void deal_samples(ShardedPass *sharded)
{
    const LkRows *sequences = sharded->batch->examples->input.rows;
    size_t count = sharded->batch->count, loads[MAX_SHARDS] = {0};
    g_autoptr(GArray) sorted = g_array_new(FALSE, FALSE, sizeof(Sample));
    g_array_sort_with_data(g_array_append_vals(sorted, sharded->batch->samples, count),
                           longer_first, (void *)sequences);
    g_autofree uint8_t *owners = g_new(uint8_t, count);
    for (size_t i = 0; i < count; i++) {
        owners[i] = 0;
        for (size_t shard = 1; shard < sharded->shards->count; shard++)
            owners[i] = loads[shard] < loads[owners[i]] ? shard : owners[i];
        loads[owners[i]] += sample_id_count(sequences, g_array_index(sorted, Sample, i));
    }
    for (size_t shard = 0, dealt = 0; shard < sharded->shards->count; shard++) {
        for (size_t i = 0; i < count; i++)
            if (owners[i] == shard)
                sharded->samples[dealt++] = g_array_index(sorted, Sample, i);
        sharded->starts[shard + 1] = dealt;
    }
}

void mini_batch_run(const MiniBatch *batch, LkFit *fit, Shards *shards, Tally *tally)
{
    g_autofree Sample *samples = g_new(Sample, batch->count);
    ShardedPass sharded = {.batch = batch, .shards = shards, .samples = samples};
    shards->count = shard_count(batch->network, batch->count);
    deal_samples(&sharded);
    lk_fit_parallel(fit, shards->count, run_shard_without_subnormals, &sharded);
    for (size_t shard = 0; shard < shards->count; shard++) {
        tally->loss += sharded.tallies[shard].loss;
        tally->correct += sharded.tallies[shard].correct;
        tally->weight += sharded.tallies[shard].weight;
    }
}

void shards_clear(Shards *shards)
{
    for (size_t shard = 0; shard < MAX_SHARDS; shard++)
        workspace_clear(&shards->passes[shard].workspace);
}
