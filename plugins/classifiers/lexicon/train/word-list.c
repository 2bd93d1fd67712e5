#include "word-list.h"

#include <stdlib.h>

/* Overlaps are measured on words at least this frequent. */
#define COMMON_FREQUENCY 3e-6F
/* By Zipf's law, a list of n words is complete down to a frequency of about DEPTH / n. */
#define DEPTH 0.6F
/* Short words are shared by chance, and say nothing of kinship. */
enum { SHORTEST_KIN_WORD = 4 };
/* A word with more sparse cells gets a row, and keeps them in a list. */
enum { MOST_SPARSE_CELLS = 9 };

/* What a term's frequency is multiplied by in its lane. */
static float frequency_scale(const Training *training, const Lane *lane)
{
    return (1 - lane->unseen) / (float)lane_vocabulary(training, lane)->script_shares[lane->script];
}

size_t count_sparse_uses(const Training *training, const Script *script, float least)
{
    size_t count = 0;
    for (const Lane *lane = script->lanes + script->dense; lane < script->lanes + script->total;
         lane++) {
        float rarest = least / lane_attention(training, lane) / frequency_scale(training, lane);
        FOR_EACH_TERM (term, lane_vocabulary(training, lane), lane->script)
            count += term->frequency >= rarest;
    }
    return count;
}

/* Counts the uses of each bin in `cursors`, and with `uses` also writes them there. */
static void deal_uses(const WordList *list, size_t *cursors, Use *uses)
{
    const Compiler *compiler = list->compiler;
    for (unsigned index = 0; index < compiler->script->total; index++) {
        const Lane *lane = &compiler->script->lanes[index];
        float scale = frequency_scale(compiler->training, lane);
        float rarest = lane->is_dense ? 0 : compiler->least_sparse / list->attention[index] / scale;
        FOR_EACH_TERM (term, lane_vocabulary(compiler->training, lane), lane->script) {
            if (term->frequency < rarest)
                continue;
            size_t place = cursors[bucket_index(term->hash, BIN_COUNT)]++;
            if (uses)
                uses[place] = (Use){.hash = term->hash,
                                    .frequency = MAX(term->frequency * scale, 1e-20F),
                                    .start = term->start,
                                    .length = term->length,
                                    .lane = index};
        }
    }
}

static int compare_uses(const void *left, const void *right)
{
    const Use *a = left, *b = right;
    return a->hash != b->hash ? (a->hash < b->hash ? -1 : 1) : a->lane - b->lane;
}

static void sort_bin(void *data, size_t bin, unsigned thread G_GNUC_UNUSED)
{
    WordList *list = data;
    qsort(list->uses + list->bin_starts[bin], list->bin_starts[bin + 1] - list->bin_starts[bin],
          sizeof(Use), compare_uses);
}

static void find_traits(WordList *list)
{
    const Training *training = list->compiler->training;
    const Script *script = list->compiler->script;
    LaneTraits *traits = &list->traits;
    list->attention = g_new0(float, script->total + script->width);
    for (unsigned lane = 0; lane < script->total; lane++)
        list->attention[lane] = lane_attention(training, &script->lanes[lane]);
    float lending = 0;
    for (unsigned lane = 0; lane < script->dense; lane++) {
        float popularity = training->model.popularities[script->lanes[lane].label];
        lending += traits->lending[lane] = popularity * script->lanes[lane].share;
        traits->mixing[lane] = script->lanes[lane].mixing;
        traits->attention[lane] = list->attention[lane];
    }
    for (unsigned lane = 0; lane < script->dense; lane++)
        traits->lending[lane] /= lending;
    traits->lending[noise_slot(script)] =
        1e-9F; /* noise stands for the rest, where all are listed */
}

typedef struct {
    float spread; /* grows with the word's frequency, and more with its number of languages */
    size_t use;
} RowClaim;

static int compare_claims(const void *left, const void *right)
{
    const RowClaim *a = left, *b = right;
    return (a->spread < b->spread) - (a->spread > b->spread);
}

static void reserve_rows(WordList *list, size_t bytes)
{
    g_autoptr(GArray) claims = g_array_new(FALSE, FALSE, sizeof(RowClaim));
    const Use *end = list->uses + list->bin_starts[BIN_COUNT];
    float mixers = 0;
    for (size_t lane = 0; lane < list->compiler->script->dense; lane++)
        mixers += sqrtf(list->traits.mixing[lane] * list->traits.attention[lane]);
    for (const Use *word = list->uses, *next; word < end; word = next, list->word_count++) {
        next = word_end(word, end);
        const Use *sparse = dense_end(list, word, next);
        if (sparse - word <= ROW_CELLS && next - sparse <= MOST_SPARSE_CELLS)
            continue;
        float total = next - sparse > MOST_SPARSE_CELLS ? INFINITY : 0, lent = 0;
        for (const Use *use = word; use < sparse; use++) {
            total += sqrtf(use->frequency * list->traits.attention[use->lane]);
            lent += use->frequency * list->traits.lending[use->lane];
        }
        total += mixers * sqrtf(lent);
        RowClaim entry = {total, word - list->uses};
        g_array_append_val(claims, entry);
    }
    g_array_sort(claims, compare_claims);
    size_t width = list->compiler->script->width;
    for (size_t i = 0; i < claims->len && (i + 1) * width <= bytes; i++)
        list->uses[g_array_index(claims, RowClaim, i).use].row = add_row(list->compiler);
    list->lists = g_new0(GArray *, row_count(list->compiler));
}

/* A lane's kin is the more popular dense lane that has most of its common words. */
static void find_kin(const WordList *list)
{
    const Script *script = list->compiler->script;
    const Use *end = list->uses + list->bin_starts[BIN_COUNT];
    g_autofree float *shared = g_new0(float, (size_t)script->total * script->dense);
    g_autofree float *totals = g_new0(float, script->total);
    for (const Use *word = list->uses, *next; word < end; word = next) {
        next = word_end(word, end);
        if (word->length < SHORTEST_KIN_WORD && list->compiler->script_id != SCRIPT_HAN)
            continue;
        for (const Use *use = word, *sparse = dense_end(list, word, next); use < next; use++) {
            if (use->frequency < COMMON_FREQUENCY)
                continue;
            totals[use->lane] += use->frequency;
            for (const Use *other = word; other < MIN(use, sparse); other++)
                shared[use->lane * script->dense + other->lane] +=
                    MIN(use->frequency, 3 * other->frequency);
        }
    }
    for (size_t index = 0; index < script->total; index++) {
        Lane *lane = writable_lane(list->compiler->training, &script->lanes[index]);
        const float *own = shared + index * script->dense;
        for (unsigned other = 0; other < script->dense; other++)
            lane->kin = own[other] > own[lane->kin] ? other : lane->kin;
        lane->overlap = totals[index] > 0 ? MIN(own[lane->kin] / totals[index], 1) : 0;
    }
}

static void measure_overlaps(WordList *list)
{
    float totals[MOST_LANES] = {0};
    const Script *script = list->compiler->script;
    LaneTraits *traits = &list->traits;
    const Use *end = list->uses + list->bin_starts[BIN_COUNT];
    traits->overlaps = g_new0(float, (size_t)script->width * script->width);
    for (const Use *word = list->uses, *next; word < end; word = next) {
        next = word_end(word, end);
        const Use *sparse = dense_end(list, word, next), *top = commonest_use(word, sparse);
        if (sparse == word || top->frequency < COMMON_FREQUENCY)
            continue;
        totals[top->lane]++;
        for (const Use *use = word; use < sparse; use++)
            traits->overlaps[top->lane * script->width + use->lane] +=
                use->frequency / top->frequency;
    }
    for (size_t lane = 0; lane < script->dense; lane++) {
        traits->depths[lane] = DEPTH / ((float)script->lanes[lane].word_count + 1);
        for (size_t other = 0; other < script->dense; other++)
            traits->overlaps[lane * script->width + other] /= totals[lane] + 1;
    }
}

WordList *word_list_new(Compiler *compiler, size_t row_bytes)
{
    WordList *list = g_new0(WordList, 1);
    list->compiler = compiler;
    find_traits(list);

    size_t cursors[BIN_COUNT] = {0};
    deal_uses(list, cursors, NULL);
    for (size_t bin = 0; bin < BIN_COUNT; bin++)
        list->bin_starts[bin + 1] = list->bin_starts[bin] + cursors[bin];
    memcpy(cursors, list->bin_starts, sizeof cursors);
    list->uses = g_new(Use, list->bin_starts[BIN_COUNT] + 1);
    deal_uses(list, cursors, list->uses);
    lk_fit_parallel(compiler->training->fit, BIN_COUNT, sort_bin, list);
    reserve_rows(list, row_bytes);
    measure_overlaps(list);
    find_kin(list);
    return list;
}

void word_list_free(WordList *list)
{
    g_free(list->traits.overlaps);
    for (size_t row = 0; row < row_count(list->compiler); row++)
        g_clear_pointer(&list->lists[row], g_array_unref);
    g_free(list->lists);
    g_free(list->attention);
    g_free(list->uses);
    g_free(list);
}

size_t list_bytes(const WordList *list)
{
    const Use *end = list->uses + list->bin_starts[BIN_COUNT];
    size_t cells = 0;
    for (const Use *word = list->uses, *next; word < end; word = next) {
        next = word_end(word, end);
        cells += word->row ? next - dense_end(list, word, next) : 0;
    }
    return cells ? cells * sizeof(Cell) + row_count(list->compiler) * sizeof(uint32_t) : 0;
}
