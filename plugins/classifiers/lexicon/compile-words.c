/* Scores every word of every list in all lanes, and keeps the words and lanes that matter most:
 *
 *     P(word | language) = (1 - u) frequency + u P(spelling) + loan_share P(word | any language)
 *
 * where u is the language's unseen share. A word is worth the loss that guessing its language from
 * its spelling alone would bring, times how often it occurs. Each bucket takes its worthiest. */
#include "compile.h"
#include "sums.h"

#include <stdlib.h>

/* A language's words get room in proportion to its popularity to this power. */
#define ATTENTION_EXPONENT TUNE(ATTENTION_EXPONENT, 0.3F)
/* A known word is also quicker than a guess, which is worth this many nats. */
#define SPEED_WORTH TUNE(SPEED_WORTH, 0.05F)
/* A lane gets a cell if the word is at least this frequent in it. */
#define LEAST_CELL_FREQUENCY TUNE(LEAST_CELL_FREQUENCY, 3e-7F)
#define MOST_WORD_CELLS TUNE(MOST_WORD_CELLS, 10)

/* A word in one variety. Those of one word lie together. */
typedef struct {
    uint64_t hash;
    float frequency; /* times 1 - u */
    uint32_t start;  /* of its letters in the label's vocabulary */
    uint32_t row;    /* in a word's first use: its row, or 0 */
    uint8_t length, script, lane;
} Use;

/* Per lane of a script, each summing to 1. */
typedef struct {
    float lending[MOST_LANES];
    float attention[MOST_LANES];
} Priors;

struct WordList {
    Compiler *compiler;
    Use *uses;
    size_t part_starts[PART_COUNT + 1];
    size_t word_count;
    Priors priors[SCRIPT_COUNT];
    const Table *grams;
    Bucket *buckets;
};

/* ---- Gathering ---- */

static const Use *word_end(const Use *word, const Use *end)
{
    const Use *next = word;
    while (next < end && next->hash == word->hash && next->script == word->script)
        next++;
    return next;
}

/* Counts the uses of each part in `cursors`, and with `uses` also writes them there. */
static void deal_uses(const Compiler *compiler, size_t *cursors, Use *uses)
{
    for (size_t i = 0; i < compiler->varieties->len; i++) {
        const Variety *variety = compiler_variety(compiler, i);
        const Vocabulary *vocabulary = &compiler->vocabularies.labels[variety->label];
        float scale = (1 - compiler->unseen_shares[i]) / variety->share;
        if (compiler->scripts[variety->script].count == 1)
            continue;
        for (const Term *term = vocabulary->terms; term < vocabulary->terms + vocabulary->count;
             term++) {
            if (term->script != variety->script)
                continue;
            size_t place = cursors[bucket_index(term->hash, PART_COUNT)]++;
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

static void sort_part(void *data, size_t part, unsigned thread G_GNUC_UNUSED)
{
    WordList *list = data;
    qsort(list->uses + list->part_starts[part],
          list->part_starts[part + 1] - list->part_starts[part], sizeof(Use), compare_uses);
}

static void set_priors(Priors *priors, const Script *lanes, const float *popularities)
{
    float lending = 0, attention = 0;
    for (unsigned lane = 0; lane < lanes->count; lane++) {
        float popularity = popularities[lanes->varieties[lane].label];
        lending += priors->lending[lane] = popularity * lanes->varieties[lane].share;
        attention += priors->attention[lane] = powf(popularity, ATTENTION_EXPONENT);
    }
    for (unsigned lane = 0; lane < lanes->count; lane++)
        priors->lending[lane] /= lending;
}

typedef struct {
    float spread; /* how much of the word's use lies outside its first language, per row byte */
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
    const Use *end = list->uses + list->part_starts[PART_COUNT];
    for (const Use *word = list->uses, *next; word < end; word = next, list->word_count++) {
        next = word_end(word, end);
        if (next - word <= ROW_CELLS)
            continue;
        float total = 0;
        for (const Use *use = word; use < next; use++)
            total += powf(use->frequency * list->priors[use->script].attention[use->lane],
                          TUNE(ROW_EXPONENT, 0.5F));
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

WordList *word_list_new(Compiler *compiler, size_t row_bytes)
{
    WordList *list = g_new0(WordList, 1);
    list->compiler = compiler;
    for (unsigned script = 0; script < SCRIPT_COUNT; script++)
        set_priors(&list->priors[script], &compiler->scripts[script], compiler->popularities);

    size_t cursors[PART_COUNT] = {0};
    deal_uses(compiler, cursors, NULL);
    for (size_t part = 0; part < PART_COUNT; part++)
        list->part_starts[part + 1] = list->part_starts[part] + cursors[part];
    memcpy(cursors, list->part_starts, sizeof cursors);
    list->uses = g_new(Use, list->part_starts[PART_COUNT] + 1);
    deal_uses(compiler, cursors, list->uses);
    lk_fit_parallel(compiler->fit, PART_COUNT, sort_part, list);
    reserve_rows(list, row_bytes);
    return list;
}

size_t word_list_count(const WordList *list)
{
    return list->word_count;
}

/* ---- Scoring ---- */

/* One word's likelihood in each lane, relative to `frequency`. */
typedef struct {
    float frequency; /* in the language that uses it most */
    float known[MOST_LANES];
    float guessed[MOST_LANES]; /* as it would be scored if the table lacked it */
} Likelihoods;

KERNEL float dot(const float *left, const float *right, size_t width)
{
    float sums[LANE_BLOCK] = {0}, sum = 0;
    for (size_t block = 0; block < width; block += LANE_BLOCK)
        for (size_t lane = 0; lane < LANE_BLOCK; lane++)
            sums[lane] += left[block + lane] * right[block + lane];
    for (size_t lane = 0; lane < LANE_BLOCK; lane++)
        sum += sums[lane];
    return sum;
}

static const uint8_t *letters_of(const WordList *list, const Use *word)
{
    const Compiler *compiler = list->compiler;
    uint32_t label = compiler->scripts[word->script].varieties[word->lane].label;
    return compiler->vocabularies.labels[label].letters + word->start;
}

KERNEL void weigh_word(const WordList *list, const Use *word, const Use *end, Likelihoods *out)
{
    const Lexicon *options = list->compiler->options;
    const Script *lanes = &list->compiler->scripts[word->script];
    size_t width = whole_blocks(lanes->width);
    int16_t sums[MOST_LANES];
    sum_spelling(list->grams, letters_of(list, word), word->length, word->script, options->order,
                 width, sums);

    out->frequency = 0;
    for (const Use *use = word; use < end; use++)
        out->frequency = MAX(out->frequency, use->frequency);
    int16_t best_sum = INT16_MIN;
    for (unsigned lane = 0; lane < lanes->count; lane++)
        best_sum = MAX(best_sum, sums[lane]);
    float base = -(float)(word->length + 1) * logf(LETTER_COUNT) - logf(out->frequency) +
                 TUNE(KNOWN_SPELLING, -1.5F);
    float trust = SPELLING_TRUST / GRAM_STEPS_PER_NAT, floor = expf(-SPELLING_CAP);
    for (unsigned lane = 0; lane < width; lane++) {
        float known = lk_exp((float)sums[lane] / GRAM_STEPS_PER_NAT + base);
        float guessed = lk_exp((float)(sums[lane] - best_sum) * trust) + floor;
        out->known[lane] = lane <= lanes->count ? known : 0;
        out->guessed[lane] = lane < lanes->count ? guessed : 0;
    }
    for (const Use *use = word; use < end; use++)
        out->known[use->lane] += use->frequency / out->frequency;
    float rarity = 1 / (1 + out->frequency / TUNE(RARE, 1e-4F));
    float beta = TUNE(BETA, 0) * rarity / GRAM_STEPS_PER_NAT, gamma = TUNE(GAMMA, 0) / (1 + out->frequency / TUNE(GRARE, 1e-6F));
    float bcap = TUNE(BCAP, 20) * GRAM_STEPS_PER_NAT;
    for (unsigned lane = 0; lane < width; lane++) {
        float gap = (float)(best_sum - sums[lane]);
        out->known[lane] = (out->known[lane] + gamma * out->guessed[lane]) * lk_exp(-CLAMP(gap, 0, bcap) * beta);
    }

    float borrowed =
        (float)options->loan_share * dot(out->known, list->priors[word->script].lending, width) +
        expf(-WORD_CAP) * out->known[best_lane(out->known, width)];
    for (unsigned lane = 0; lane < width; lane++)
        out->known[lane] += lane <= lanes->count ? borrowed : 0;
}

KERNEL float worth_of(const Use *word, const Use *end, const Likelihoods *likelihoods,
                      const float *attention, size_t width)
{
    float scale =
        dot(likelihoods->guessed, attention, width) / dot(likelihoods->known, attention, width);
    float worth = 0;
    for (const Use *use = word; use < end; use++) {
        float gain = logf(scale * likelihoods->known[use->lane] / likelihoods->guessed[use->lane]);
        worth += attention[use->lane] * use->frequency * (gain + SPEED_WORTH);
    }
    return worth;
}

/* Lists the likeliest lanes, with their lead over the mean of the others. */
KERNEL void choose_cells(Draft *draft, const Likelihoods *likelihoods, const float *attention,
                         const Script *lanes)
{
    size_t width = whole_blocks(lanes->width);
    float claims[MOST_LANES], others[MOST_LANES];
    for (size_t lane = 0; lane < width; lane++) {
        others[lane] = attention[lane];
        claims[lane] = attention[lane] * likelihoods->known[lane];
    }
    float least = claims[best_lane(claims, width)] * TUNE(LEAST_CLAIM, 1e-3F);
    least = MAX(least, LEAST_CELL_FREQUENCY / likelihoods->frequency);
    size_t count = 0;
    for (; count < MIN(MOST_WORD_CELLS, lanes->count - 1); count++) {
        unsigned lane = best_lane(claims, width);
        if (count > 0 && claims[lane] < least)
            break;
        draft->cells[count].lane = lane;
        claims[lane] = others[lane] = 0;
    }
    float rest = dot(likelihoods->known, others, width) /
                 dot(others, (float[MOST_LANES]){[0 ... 255] = 1}, width);
    for (size_t i = 0; i < count; i++) {
        Cell cell = draft->cells[i];
        cell.score = to_steps(logf(likelihoods->known[cell.lane] / rest));
        if (i == 0 || cell.score > 0)
            draft->cells[draft->cell_count++] = cell;
    }
}

static void fill_row(int8_t *row, const float *known, size_t count)
{
    float least = INFINITY;
    for (size_t lane = 0; lane <= count; lane++)
        least = MIN(least, known[lane]);
    for (size_t lane = 0; lane <= count; lane++)
        row[lane] = to_steps(logf(known[lane] / least));
}

LK_VECTORIZED static Draft draft_word(const WordList *list, const Use *word, const Use *end)
{
    const Script *lanes = &list->compiler->scripts[word->script];
    const float *attention = list->priors[word->script].attention;
    Likelihoods likelihoods;
    weigh_word(list, word, end, &likelihoods);

    long band = lrintf(TOP_BAND * (1 + log10f(likelihoods.frequency) / 8));
    Draft draft = {.hash = word->hash, .band = CLAMP(band, 1, TOP_BAND)};
    if (word->row) {
        fill_row((int8_t *)list->compiler->rows->data + word->row, likelihoods.known, lanes->count);
        draft_point_to_row(&draft, word->row);
        draft.worth = INFINITY;
    } else {
        choose_cells(&draft, &likelihoods, attention, lanes);
        draft.worth =
            worth_of(word, end, &likelihoods, attention, lanes->width) / (draft.cell_count + 2.0F);
    }
    return draft;
}

/* ---- Packing ---- */

static int compare_drafts(const void *left, const void *right)
{
    const Draft *a = left, *b = right;
    return (a->worth < b->worth) - (a->worth > b->worth);
}

static void pack_part(void *data, size_t part, unsigned thread G_GNUC_UNUSED)
{
    const WordList *list = data;
    const Use *word = list->uses + list->part_starts[part];
    const Use *end = list->uses + list->part_starts[part + 1];
    g_autoptr(GArray) drafts = g_array_new(FALSE, FALSE, sizeof(Draft));
    while (word < end) {
        size_t bucket = bucket_index(word->hash, list->grams->bucket_count);
        for (const Use *next;
             word < end && bucket_index(word->hash, list->grams->bucket_count) == bucket;
             word = next) {
            next = word_end(word, end);
            if (next < end)
                prefetch_spelling(list->grams, letters_of(list, next), next->length, next->script,
                                  list->compiler->options->order);
            if (end - next > 8)
                __builtin_prefetch(letters_of(list, next + 8));
            Draft draft = draft_word(list, word, next);
            g_array_append_val(drafts, draft);
        }
        g_array_sort(drafts, compare_drafts);
        for (size_t i = 0; i < drafts->len; i++)
            bucket_add(&list->buckets[bucket], &g_array_index(drafts, Draft, i));
        g_array_set_size(drafts, 0);
    }
}

void word_list_pack(WordList *list, const Table *grams, Bucket *buckets)
{
    list->grams = grams;
    list->buckets = buckets;
    lk_fit_parallel(list->compiler->fit, PART_COUNT, pack_part, list);
}

void word_list_free(WordList *list)
{
    g_free(list->uses);
    g_free(list);
}
