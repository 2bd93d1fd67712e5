#include "census.h"

/* Shards are counted in parallel and then merged. Their number depends on the data alone, so that
 * the result is the same with any number of threads. */
#define MOST_SHARDS 8
#define LEAST_SHARD_BYTES (3 << 19)
#define WINDOWS_BETWEEN_CHECKS 4096
#define ADVICE "use shorter n-grams or less training text"

typedef struct {
    const Analyzer *analyzer;
    LkFit *fit;
    const LkText *texts;
    const float *weights;
    size_t count;
    size_t windows_read;
    Census census;
    GError *error;
} Shard;

void census_clear(Census *census)
{
    trie_clear(&census->trie);
    g_clear_pointer(&census->tallies, g_free);
}

static void census_init(Census *census)
{
    trie_init(&census->trie, WINDOW_CAPACITY * LONGEST_NGRAM);
    census->tallies = g_new0(NgramTally, census->trie.capacity);
}

static gboolean make_room(Census *census, size_t extra, GError **error)
{
    size_t needed = census->trie.count + extra;
    if (needed <= census->trie.capacity)
        return TRUE;
    if (needed > LK_MAX_COLUMNS)
        return lk_fail(error, LK_ERROR_LIMIT, "more than %u different n-grams: " ADVICE,
                       LK_MAX_COLUMNS);
    size_t capacity = MAX(needed, 2 * census->trie.capacity);
    if (!lk_check_memory(trie_bytes(capacity) + (double)capacity * sizeof(NgramTally), ADVICE,
                         error))
        return FALSE;
    trie_reserve(&census->trie, capacity);
    census->tallies = g_renew(NgramTally, census->tallies, capacity);
    return TRUE;
}

static uint32_t add_node(Census *census, TrieEdge edge)
{
    size_t next = census->trie.count;
    uint32_t node = trie_add(&census->trie, edge);
    if (node == next)
        census->tallies[node] = (NgramTally){.length = census->tallies[edge.parent].length + 1};
    return node;
}

/* Numbers the text of each position from 1, and gives its weight. */
static void mark_texts(const Shard *shard, const Window *window, uint32_t *texts, float *weights)
{
    for (size_t position = 0, ended = 0; position < window->length; position++) {
        texts[position] = window->first_text + ended + 1;
        weights[position] = shard->weights[window->first_text + ended];
        ended += ended < window->end_count && window->ends[ended] == position + 1;
    }
}

static void add_missing(Census *census, const uint32_t *parents, const uint32_t *symbols,
                        size_t count, uint32_t *children)
{
    uint32_t missing[WINDOW_CAPACITY];
    size_t missed = 0;
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(census->tallies + children[i]);
        missing[missed] = i;
        missed += (children[i] == TRIE_ABSENT) & trie_can_extend(parents[i], symbols[i]);
    }
    for (const uint32_t *i = missing; i < missing + missed; i++)
        children[*i] = add_node(census, (TrieEdge){parents[*i], symbols[*i]});
}

static void tally_nodes(NgramTally *tallies, const uint32_t *nodes, const uint32_t *texts,
                        const float *weights, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        NgramTally *tally = tallies + nodes[i];
        const double by_novelty[] = {0, weights[i]}; /* a branch here would often be mispredicted */
        tally->texts += by_novelty[tally->last_text != texts[i]];
        tally->occurrences += weights[i];
        tally->last_text = texts[i];
    }
}

static gboolean count_window(void *data, const Window *window)
{
    Shard *shard = data;
    Census *census = &shard->census;
    size_t longest = shard->analyzer->lengths.max, count = window->length;
    if (shard->windows_read++ % WINDOWS_BETWEEN_CHECKS == 0 &&
        !lk_fit_continues(shard->fit, &shard->error))
        return FALSE;
    if (!make_room(census, count * longest, &shard->error))
        return FALSE;

    uint32_t nodes[2][WINDOW_CAPACITY] = {{TRIE_ROOT}}, texts[WINDOW_CAPACITY];
    float weights[WINDOW_CAPACITY];
    mark_texts(shard, window, texts, weights);
    for (size_t length = 0; length < longest; length++) {
        const uint32_t *parents = nodes[length % 2], *symbols = window->symbols + length;
        uint32_t *children = nodes[(length + 1) % 2];
        trie_extend(&census->trie, parents, symbols, count, children);
        add_missing(census, parents, symbols, count, children);
        tally_nodes(census->tallies, children, texts, weights, count);
    }
    return TRUE;
}

static void count_shard(void *data, size_t index, G_GNUC_UNUSED unsigned thread)
{
    Shard *shard = (Shard *)data + index;
    census_init(&shard->census);
    for (size_t i = 0; i < shard->count; i++)
        shard->census.texts += shard->weights[i];
    analyzer_read(shard->analyzer, shard->texts, shard->count, count_window, shard);
}

static gboolean merge(Census *census, const Census *other, GError **error)
{
    if (!make_room(census, other->trie.count, error))
        return FALSE;
    g_autofree uint32_t *merged_nodes = g_new0(uint32_t, other->trie.count);
    for (size_t node = TRIE_FIRST_NODE; node < other->trie.count; node++) {
        TrieEdge edge = other->trie.edges[node];
        merged_nodes[node] = add_node(census, (TrieEdge){merged_nodes[edge.parent], edge.symbol});
        NgramTally *tally = census->tallies + merged_nodes[node];
        tally->texts += other->tallies[node].texts;
        tally->occurrences += other->tallies[node].occurrences;
    }
    census->texts += other->texts;
    return TRUE;
}

/* Moves the items that count to the front of `texts` and `weights`, and deals them into shards. */
static size_t make_shards(const Analyzer *analyzer, LkFit *fit, LkText *texts, float *weights,
                          Shard *shards)
{
    const LkItems *items = &fit->train->items;
    size_t count = 0, bytes = 0;
    for (size_t i = 0; i < items->batch.count; i++) {
        if (items->weights[i] > 0) {
            texts[count] = texts[i];
            weights[count] = items->weights[i];
            bytes += texts[count++].length;
        }
    }
    /* Words get their symbols from one list as they are read. */
    size_t most = analyzer->kind == ANALYZER_WORD ? 1 : MOST_SHARDS;
    size_t shard_count = CLAMP(bytes / LEAST_SHARD_BYTES, 1, most);
    for (size_t shard = 0; shard < shard_count; shard++) {
        size_t first = count * shard / shard_count, end = count * (shard + 1) / shard_count;
        shards[shard] = (Shard){.analyzer = analyzer,
                                .fit = fit,
                                .texts = texts + first,
                                .weights = weights + first,
                                .count = end - first};
    }
    return shard_count;
}

gboolean census_take(Census *census, const Analyzer *analyzer, const LkText *all_texts, LkFit *fit,
                     GError **error)
{
    g_autofree LkText *texts = g_memdup2(all_texts, fit->train->items.batch.count * sizeof(LkText));
    g_autofree float *weights = g_new(float, fit->train->items.batch.count);
    Shard shards[MOST_SHARDS] = {0};
    size_t shard_count = make_shards(analyzer, fit, texts, weights, shards);
    lk_fit_parallel(fit, shard_count, count_shard, shards);

    *census = shards[0].census;
    GError *failure = shards[0].error;
    for (Shard *shard = shards + 1; shard < shards + shard_count; shard++) {
        if (!failure && !(failure = g_steal_pointer(&shard->error)))
            merge(census, &shard->census, &failure);
        g_clear_error(&shard->error);
        census_clear(&shard->census);
    }
    if (failure)
        g_propagate_error(error, failure);
    return failure == NULL;
}
