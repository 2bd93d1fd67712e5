#include "word-list.h"

#include <stdlib.h>

/* Overlaps are measured on words at least this frequent. */
#define COMMON_FREQUENCY 3e-6F
/* By Zipf's law, a list of n words is complete down to a frequency of about DEPTH / n. */
#define DEPTH 0.3F

/* Counts the uses of each bin in `cursors`, and with `uses` also writes them there. */
static void deal_uses(const Compiler *compiler, size_t *cursors, Use *uses)
{
    const Script *lanes = compiler->lanes;
    for (unsigned lane = 0; lane < lanes->count; lane++) {
        const Vocabulary *vocabulary = lane_vocabulary(compiler->roster, &lanes->varieties[lane]);
        float scale =
            (1 - lanes->profiles[lane].unseen) / (float)vocabulary->script_shares[compiler->script];
        FOR_EACH_TERM(term, vocabulary, compiler->script)
        {
            size_t place = cursors[bucket_index(term->hash, BIN_COUNT)]++;
            if (uses)
                uses[place] = (Use){.hash = term->hash,
                                    .frequency = MAX(term->frequency * scale, 1e-20F),
                                    .start = term->start,
                                    .length = term->length,
                                    .lane = lane};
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

static void set_priors(Priors *priors, const Script *lanes, const Roster *roster)
{
    float lending = 0;
    for (unsigned lane = 0; lane < lanes->count; lane++) {
        float popularity = roster->popularities[lanes->varieties[lane].label];
        lending += priors->lending[lane] = popularity * lanes->varieties[lane].share;
        priors->mixing[lane] = lanes->profiles[lane].mixing;
        priors->attention[lane] = lane_attention(roster, &lanes->varieties[lane]);
    }
    for (unsigned lane = 0; lane < lanes->count; lane++)
        priors->lending[lane] /= lending;
    priors->lending[lanes->count] = 1e-9F; /* noise stands for the rest, where all are listed */
}

typedef struct {
    float spread; /* grows with the word's frequency, and more with its number of languages */
    size_t use;
} Contested;

static int compare_contested(const void *left, const void *right)
{
    const Contested *a = left, *b = right;
    return (a->spread < b->spread) - (a->spread > b->spread);
}

static void reserve_rows(WordList *list, size_t bytes)
{
    g_autoptr(GArray) contested = g_array_new(FALSE, FALSE, sizeof(Contested));
    const Use *end = list->uses + list->bin_starts[BIN_COUNT];
    float mixers = 0;
    for (size_t lane = 0; lane < list->compiler->lanes->count; lane++)
        mixers += sqrtf(list->priors.mixing[lane] * list->priors.attention[lane]);
    for (const Use *word = list->uses, *next; word < end; word = next, list->word_count++) {
        next = word_end(word, end);
        if (next - word <= ROW_CELLS)
            continue;
        float total = 0, lent = 0;
        for (const Use *use = word; use < next; use++) {
            total += sqrtf(use->frequency * list->priors.attention[use->lane]);
            lent += use->frequency * list->priors.lending[use->lane];
        }
        total += mixers * sqrtf(lent);
        Contested entry = {total, word - list->uses};
        g_array_append_val(contested, entry);
    }
    g_array_sort(contested, compare_contested);
    for (size_t i = 0; i < contested->len && bytes >= MOST_LANES; i++) {
        Use *word = &list->uses[g_array_index(contested, Contested, i).use];
        word->row = add_row(list->compiler, list->compiler->lanes->width);
        bytes -= list->compiler->lanes->width;
    }
}

static void measure_kinship(WordList *list)
{
    float totals[MOST_LANES] = {0};
    const Script *lanes = list->compiler->lanes;
    Priors *priors = &list->priors;
    const Use *end = list->uses + list->bin_starts[BIN_COUNT];
    priors->overlaps = g_new0(float, (size_t)lanes->width * lanes->width);
    for (const Use *word = list->uses, *next; word < end; word = next) {
        next = word_end(word, end);
        const Use *top = commonest_use(word, next);
        if (top->frequency < COMMON_FREQUENCY)
            continue;
        totals[top->lane]++;
        for (const Use *use = word; use < next; use++)
            priors->overlaps[top->lane * lanes->width + use->lane] +=
                use->frequency / top->frequency;
    }
    for (size_t lane = 0; lane < lanes->count; lane++) {
        priors->depths[lane] = DEPTH / ((float)lanes->profiles[lane].word_count + 1);
        for (size_t other = 0; other < lanes->count; other++)
            priors->overlaps[lane * lanes->width + other] /= totals[lane] + 1;
    }
}

WordList *word_list_new(Compiler *compiler, size_t row_bytes)
{
    WordList *list = g_new0(WordList, 1);
    list->compiler = compiler;
    set_priors(&list->priors, compiler->lanes, compiler->roster);

    size_t cursors[BIN_COUNT] = {0};
    deal_uses(compiler, cursors, NULL);
    for (size_t bin = 0; bin < BIN_COUNT; bin++)
        list->bin_starts[bin + 1] = list->bin_starts[bin] + cursors[bin];
    memcpy(cursors, list->bin_starts, sizeof cursors);
    list->uses = g_new(Use, list->bin_starts[BIN_COUNT] + 1);
    deal_uses(compiler, cursors, list->uses);
    lk_fit_parallel(compiler->roster->fit, BIN_COUNT, sort_bin, list);
    reserve_rows(list, row_bytes);
    measure_kinship(list);
    return list;
}

void word_list_free(WordList *list)
{
    g_free(list->priors.overlaps);
    g_free(list->uses);
    g_free(list);
}
