#include "word-list.h"

#include <stdlib.h>

/* A language's words get room in proportion to its popularity to this power. */
#define ATTENTION_EXPONENT 0.35F
/* Overlaps are measured on words at least this frequent. */
#define COMMON_FREQUENCY 3e-6F
/* By Zipf's law, a list of n words is complete down to a frequency of about DEPTH / n. */
#define DEPTH 0.3F

/* Counts the uses of each bin in `cursors`, and with `uses` also writes them there. */
static void deal_uses(const Compiler *compiler, size_t *cursors, Use *uses)
{
    for (size_t i = 0; i < compiler->varieties->len; i++) {
        const Variety *variety = compiler_variety(compiler, i);
        const Vocabulary *vocabulary = &compiler->vocabularies.labels[variety->label];
        float scale =
            (1 - compiler->unseen_shares[i]) / (float)vocabulary->script_shares[variety->script];
        if (compiler->scripts[variety->script].count == 1)
            continue;
        for (const Term *term = vocabulary->terms; term < vocabulary->terms + vocabulary->count;
             term++) {
            if (term->script != variety->script)
                continue;
            size_t place = cursors[bucket_index(term->hash, BIN_COUNT)]++;
            if (uses)
                uses[place] = (Use){.hash = term->hash,
                                    .frequency = MAX(term->frequency * scale, 1e-20F),
                                    .start = term->start,
                                    .length = term->length,
                                    .script = term->script,
                                    .lane = lane_of(compiler, variety)};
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

static void set_priors(Priors *priors, const Script *lanes, const float *popularities)
{
    float lending = 0;
    for (unsigned lane = 0; lane < lanes->count; lane++) {
        float popularity = popularities[lanes->varieties[lane].label];
        lending += priors->lending[lane] = popularity * lanes->varieties[lane].share;
        priors->attention[lane] = powf(popularity, ATTENTION_EXPONENT);
    }
    for (unsigned lane = 0; lane < lanes->count; lane++)
        priors->lending[lane] /= lending;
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
    for (const Use *word = list->uses, *next; word < end; word = next, list->word_count++) {
        next = word_end(word, end);
        if (next - word <= ROW_CELLS)
            continue;
        float total = 0;
        for (const Use *use = word; use < next; use++)
            total += sqrtf(use->frequency * list->priors[use->script].attention[use->lane]);
        Contested entry = {total, word - list->uses};
        g_array_append_val(contested, entry);
    }
    g_array_sort(contested, compare_contested);
    for (size_t i = 0; i < contested->len && bytes >= MOST_LANES; i++) {
        Use *word = &list->uses[g_array_index(contested, Contested, i).use];
        word->row = add_row(list->compiler, list->compiler->scripts[word->script].width);
        bytes -= list->compiler->scripts[word->script].width;
    }
}

static void measure_kinship(WordList *list)
{
    g_autofree float(*totals)[MOST_LANES] = g_malloc0(SCRIPT_COUNT * sizeof *totals);
    const Script *scripts = list->compiler->scripts;
    const Use *end = list->uses + list->bin_starts[BIN_COUNT];
    for (size_t script = 0; script < SCRIPT_COUNT; script++)
        list->priors[script].overlaps = g_new0(float, scripts[script].width *scripts[script].width);
    for (const Use *word = list->uses, *next; word < end; word = next) {
        next = word_end(word, end);
        Priors *priors = &list->priors[word->script];
        const Use *top = commonest_use(word, next);
        for (const Use *use = word; use < next; use++)
            priors->depths[use->lane]++;
        if (top->frequency < COMMON_FREQUENCY)
            continue;
        totals[word->script][top->lane]++;
        for (const Use *use = word; use < next; use++)
            priors->overlaps[top->lane * scripts[word->script].width + use->lane] +=
                use->frequency / top->frequency;
    }
    for (size_t script = 0; script < SCRIPT_COUNT; script++) {
        Priors *priors = &list->priors[script];
        for (size_t lane = 0; lane < scripts[script].count; lane++) {
            priors->depths[lane] = DEPTH / (priors->depths[lane] + 1);
            for (size_t other = 0; other < scripts[script].count; other++)
                priors->overlaps[lane * scripts[script].width + other] /= totals[script][lane] + 1;
        }
    }
}

WordList *word_list_new(Compiler *compiler, size_t row_bytes)
{
    WordList *list = g_new0(WordList, 1);
    list->compiler = compiler;
    for (unsigned script = 0; script < SCRIPT_COUNT; script++)
        set_priors(&list->priors[script], &compiler->scripts[script], compiler->popularities);

    size_t cursors[BIN_COUNT] = {0};
    deal_uses(compiler, cursors, NULL);
    for (size_t bin = 0; bin < BIN_COUNT; bin++)
        list->bin_starts[bin + 1] = list->bin_starts[bin] + cursors[bin];
    memcpy(cursors, list->bin_starts, sizeof cursors);
    list->uses = g_new(Use, list->bin_starts[BIN_COUNT] + 1);
    deal_uses(compiler, cursors, list->uses);
    lk_fit_parallel(compiler->fit, BIN_COUNT, sort_bin, list);
    reserve_rows(list, row_bytes);
    measure_kinship(list);
    return list;
}

void word_list_free(WordList *list)
{
    for (size_t script = 0; script < SCRIPT_COUNT; script++)
        g_free(list->priors[script].overlaps);
    g_free(list->uses);
    g_free(list);
}
