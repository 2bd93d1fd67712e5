/* Merges the character models of all lanes into one entry per n-gram. */
#include "compile.h"

/* How full the buckets are. The few n-grams that overflow are left out. */
#define GRAM_LOAD 0.7
/* A lone lane has only noise to beat, and is pruned this much harder. */
#define LONE_PRUNING 100
/* So that a small model loses none, it gets up to this many more buckets. */
enum { SPARE_BUCKETS = 128 };

typedef struct {
    Gram gram;
    float weight;
    uint32_t lane;
} LaneWeight;

typedef struct {
    const Compiler *compiler;
    GArray **models; /* per lane */
} ModelFitting;

static void fit_lane(void *data, size_t lane, unsigned thread G_GNUC_UNUSED)
{
    const ModelFitting *fitting = data;
    const Compiler *compiler = fitting->compiler;
    const Script *script = compiler->script;
    const Lexicon *options = &compiler->training->model;
    Spelling spelling = {.order = options->order,
                         .least_gain = options->prune * (script->dense > 1 ? 1 : LONE_PRUNING),
                         .word_weight = logf(script->lanes[lane].unseen)};
    fitting->models[lane] = spelling_fit(lane_vocabulary(compiler->training, &script->lanes[lane]),
                                         compiler->script_id, &spelling);
}

/* In nats, over the lane's distinct words. */
static double letter_entropy(const Compiler *compiler, const Lane *lane)
{
    const Vocabulary *vocabulary = lane_vocabulary(compiler->training, lane);
    double counts[LETTER_COUNT] = {0}, total = 0, entropy = 0;
    for (const Term *term = vocabulary->terms; term < vocabulary->terms + vocabulary->count; term++)
        for (size_t place = 0; place < term->length && term->script == lane->script; place++) {
            counts[vocabulary->letters[term->start + place]]++;
            total++;
        }
    for (size_t letter = 0; letter < LETTER_COUNT; letter++)
        entropy -= counts[letter] ? counts[letter] / total * log(counts[letter] / total) : 0;
    return entropy;
}

/* Noise draws letters evenly from an alphabet half as large again as the one that the script's
 * languages use in effect: 27 letters for Latin. */
static void add_noise(GArray *weights, const Compiler *compiler)
{
    const Script *script = compiler->script;
    double cost = log(1.5);
    for (unsigned lane = 0; lane < script->dense; lane++)
        cost += letter_entropy(compiler, &script->lanes[lane]) / script->dense;
    LaneWeight noise = {gram_of(0, 0, compiler->script_id), (float)(log(LETTER_COUNT) - cost),
                        script->dense};
    g_array_append_val(weights, noise);
}

/* By n-gram, and within one the most informative weight first. */
static int compare_weights(const void *left, const void *right)
{
    const LaneWeight *a = left, *b = right;
    if (a->gram != b->gram)
        return a->gram < b->gram ? -1 : 1;
    return (fabsf(a->weight) < fabsf(b->weight)) - (fabsf(a->weight) > fabsf(b->weight));
}

static GArray *gather_weights(const Compiler *compiler)
{
    g_autofree GArray **models = g_new0(GArray *, compiler->script->dense);
    ModelFitting fitting = {compiler, models};
    lk_fit_parallel(compiler->training->fit, compiler->script->dense, fit_lane, &fitting);

    GArray *weights = g_array_new(FALSE, FALSE, sizeof(LaneWeight));
    for (unsigned lane = 0; lane < compiler->script->dense; lane++) {
        g_autoptr(GArray) model = models[lane];
        for (size_t j = 0; j < model->len; j++) {
            const GramWeight *own = &g_array_index(model, GramWeight, j);
            LaneWeight weight = {own->gram, own->weight, lane};
            if (to_gram_steps(weight.weight) != 0)
                g_array_append_val(weights, weight);
        }
    }
    add_noise(weights, compiler);
    g_array_sort(weights, compare_weights);
    return weights;
}

static size_t first_not_below(const GArray *weights, Gram gram)
{
    size_t low = 0, high = weights->len;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (g_array_index(weights, LaneWeight, middle).gram < gram)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uint32_t add_gram_row(Compiler *compiler, const GArray *weights, Gram gram)
{
    float totals[MOST_LANES] = {0};
    for (int length = (int)gram_length(gram); length >= 0; length--) {
        Gram suffix = gram_of(gram, length, gram_script(gram));
        const LaneWeight *all = (const LaneWeight *)weights->data;
        for (size_t i = first_not_below(weights, suffix); i < weights->len && all[i].gram == suffix;
             i++)
            totals[all[i].lane] += all[i].weight;
    }
    const Script *script = compiler->script;
    uint32_t row = add_row(compiler);
    for (unsigned lane = 0; lane <= script->dense; lane++)
        compiler->rows->data[row + lane] = to_gram_steps(totals[lane]);
    return row;
}

static GArray *draft_grams(Compiler *compiler)
{
    g_autoptr(GArray) weights = gather_weights(compiler);
    GArray *drafts = g_array_new(FALSE, FALSE, sizeof(Draft));
    const LaneWeight *all = (const LaneWeight *)weights->data;
    for (size_t first = 0, end = 0; first < weights->len; first = end) {
        Gram gram = all[first].gram;
        while (end < weights->len && all[end].gram == gram)
            end++;
        if (gram_length(gram) == 0)
            continue;
        Draft draft = {.hash = gram_hash(gram)};
        size_t width = compiler->script->width;
        if (gram_length(gram) == 1 || end - first > MIN(MOST_CELLS, width / sizeof(Cell)))
            draft_point_to_row(&draft, add_gram_row(compiler, weights, gram));
        else
            for (size_t i = first; i < end; i++)
                draft.cells[draft.cell_count++] = (Cell){all[i].lane, to_gram_steps(all[i].weight)};
        /* Where a bucket overflows, a lost row or short n-gram would hurt most. */
        draft.worth = draft.cells[0].lane == ROW_MARKER ? 0 : -(float)gram_length(gram);
        g_array_append_val(drafts, draft);
    }
    sort_drafts(drafts);
    return drafts;
}

size_t compile_grams(Compiler *compiler)
{
    g_autoptr(GArray) drafts = draft_grams(compiler);
    const Draft *grams = (const Draft *)drafts->data;
    size_t cells = 0;
    for (size_t i = 0; i < drafts->len; i++)
        cells += MAX(grams[i].cell_count, ROW_CELLS);
    size_t count = (size_t)((double)cells / (GRAM_LOAD * BUCKET_CELLS));
    count = (count + MIN(count, SPARE_BUCKETS)) / LEAST_BUCKETS * LEAST_BUCKETS + LEAST_BUCKETS;
    compiler->gram_buckets = add_buckets(compiler, "n-grams", count, &compiler->script->grams);
    for (size_t i = 0; i < drafts->len; i++)
        bucket_add(&compiler->gram_buckets[bucket_index(grams[i].hash, count)], &grams[i]);
    return (count + 1) * sizeof(Bucket) + compiler->rows->len + MOST_LANES;
}
