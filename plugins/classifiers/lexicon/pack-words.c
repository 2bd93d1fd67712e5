/* Scores every word of every list in all lanes, and keeps the words and lanes that matter most:
 *
 *     P(word | language) = (1 - u) frequency + u P(spelling) + loan_share P(word | any language)
 *
 * where u is the language's unseen share. A word is worth the loss that guessing its language from
 * its spelling alone would bring, times how often it occurs. Each bucket takes its worthiest. */
#include "word-list.h"

/* A known word is also quicker than a guess, which is worth this many nats. */
#define SPEED_WORTH TUNE(SPEED_WORTH, 0.05F)
/* A lane gets a cell if the word is at least this frequent in it. */
#define LEAST_CELL_FREQUENCY TUNE(LEAST_CELL_FREQUENCY, 3e-7F)
#define MOST_WORD_CELLS TUNE(MOST_WORD_CELLS, 10)

typedef struct {
    const WordList *list;
    const Table *grams;
    Bucket *buckets;
} Packer;

/* ---- Scoring ---- */

/* One word's likelihood in each lane, relative to `frequency`. */
typedef struct {
    float frequency; /* in the language that uses it most */
    float known[MOST_LANES];
    float guessed[MOST_LANES]; /* as it would be scored if the table lacked it */
} Likelihoods;

KERNEL void weigh_word(const Packer *packer, const Use *word, const Use *end, Likelihoods *out)
{
    const WordList *list = packer->list;
    const Lexicon *options = list->compiler->options;
    const Script *lanes = &list->compiler->scripts[word->script];
    size_t width = whole_blocks(lanes->width);
    int16_t sums[MOST_LANES];
    sum_spelling(packer->grams, letters_of(list, word), word->length, word->script, options->order,
                 width, sums);

    const Use *top = word;
    for (const Use *use = word; use < end; use++)
        top = use->frequency > top->frequency ? use : top;
    out->frequency = top->frequency;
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
    float beta = TUNE(BETA, 0.1F) / (1 + out->frequency / TUNE(RARE, 1e-4F)) / GRAM_STEPS_PER_NAT;
    const Priors *priors = &list->priors[word->script];
    float kin[MOST_LANES], gamma = TUNE(GAMMA, 1.5F), kin_trust = TUNE(KIN_TRUST, 0.3F) / GRAM_STEPS_PER_NAT;
    const float *overlaps = priors->overlaps + top->lane * width;
    for (unsigned lane = 0; lane < width; lane++)
        kin[lane] = gamma * overlaps[lane] * priors->depths[lane] / (priors->depths[lane] + out->frequency) *
                    lk_exp(MIN((float)(sums[lane] - sums[top->lane]) * kin_trust, TUNE(KIN_MOST, 1)));
    for (const Use *use = word; use < end; use++)
        kin[use->lane] *= TUNE(KIN_LISTED, 0);
    for (unsigned lane = 0; lane < width; lane++) {
        float gap = (float)(best_sum - sums[lane]);
        out->known[lane] = (out->known[lane] + kin[lane]) * lk_exp(-CLAMP(gap, 0, 20 * GRAM_STEPS_PER_NAT) * beta);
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
        worth += attention[use->lane] * powf(use->frequency, TUNE(WORTH_EXPONENT, 1)) * (MIN(gain, TUNE(GAIN_MOST, 99)) + SPEED_WORTH);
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
                 sum_lanes(others, width);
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

LK_VECTORIZED static Draft draft_word(const Packer *packer, const Use *word, const Use *end)
{
    const WordList *list = packer->list;
    const Script *lanes = &list->compiler->scripts[word->script];
    const float *attention = list->priors[word->script].attention;
    Likelihoods likelihoods;
    weigh_word(packer, word, end, &likelihoods);

    long band = lrintf(TOP_BAND * (1 + log10f(likelihoods.frequency) / 8));
    Draft draft = {.hash = word->hash, .band = CLAMP(band, 1, TOP_BAND)};
    if (word->row) {
        fill_row((int8_t *)list->compiler->rows->data + word->row, likelihoods.known, lanes->count);
        draft_point_to_row(&draft, word->row);
        draft.worth = INFINITY;
    } else {
        choose_cells(&draft, &likelihoods, attention, lanes);
        draft.worth =
            worth_of(word, end, &likelihoods, attention, lanes->width) / (draft.cell_count + TUNE(SLOT_COST, 2.0F));
    }
    return draft;
}

/* ---- Packing ---- */

static void pack_part(void *data, size_t part, unsigned thread G_GNUC_UNUSED)
{
    const Packer *packer = data;
    const WordList *list = packer->list;
    const Use *word = list->uses + list->part_starts[part];
    const Use *end = list->uses + list->part_starts[part + 1];
    g_autoptr(GArray) drafts = g_array_new(FALSE, FALSE, sizeof(Draft));
    while (word < end) {
        size_t bucket = bucket_index(word->hash, packer->grams->bucket_count);
        for (const Use *next;
             word < end && bucket_index(word->hash, packer->grams->bucket_count) == bucket;
             word = next) {
            next = word_end(word, end);
            prefetch_words(list, packer->grams, next, end);
            Draft draft = draft_word(packer, word, next);
            g_array_append_val(drafts, draft);
        }
        sort_drafts(drafts);
        for (size_t i = 0; i < drafts->len; i++)
            bucket_add(&packer->buckets[bucket], &g_array_index(drafts, Draft, i));
        g_array_set_size(drafts, 0);
    }
}

void pack_words(const WordList *list, const Table *grams, Bucket *buckets)
{
    lk_fit_parallel(list->compiler->fit, PART_COUNT, pack_part, &(Packer){list, grams, buckets});
}
