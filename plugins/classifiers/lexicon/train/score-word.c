/* Scores a listed word in every lane of its script. Its likelihood in a language is the sum of
 *
 *   - its frequency there, times 1 - u, where u is the share of text that the list lacks;
 *   - u times the probability of its spelling;
 *   - where the list lacks it, what the language that uses it most suggests (see Priors);
 *   - loan_share times its likelihood in any language, by popularity.
 *
 * Lists hold stray words of other languages, so a rare word must also look the part. */
#include "word-list.h"

/* The spelling of a listed word was trained on, so it seems likelier than it is by these nats. */
#define SPELLING_EXCESS 4.0F
/* How much spelling counts in a relative's suggestion, and against words rarer than RARE. */
#define KIN_TRUST 0.3F
#define DOUBT 0.1F
#define RARE 1e-4F
/* A list this shallow lacks the names and terms that a language shares with others, so up to this
 * many times more of them count as loans. */
#define SHALLOW 1e-5F
#define SHALLOW_LOANS 6.0F
#define GREATEST_GAP 20.0F
/* See doubt_short_word(). */
#define SHORT_DOUBT 0.5F
#define SHORT_RARE 3e-4F
enum { SHORT_WORD = 3 };

/* A word is worth the nats that guessing from its spelling would lose, up to a limit, and a little
 * more for being quicker, times a power of its frequency. */
#define GREATEST_LOSS 2.0F
#define SPEED_WORTH 0.05F
#define WORTH_EXPONENT 0.6F
/* What a slot costs beside a cell. */
#define SLOT_COST 4.0F

/* A lane gets a cell if the word is this frequent in it, and this near the best lane. */
#define LEAST_CELL_FREQUENCY 6e-7F
#define LEAST_CELL_SHARE 1e-3F
enum { MOST_WORD_CELLS = 10 };

/* One word, with a number per lane. */
typedef struct {
    const Use *uses, *end, *top;
    const Script *lanes;
    const Priors *priors;
    float spelled[MOST_LANES]; /* the log probability of its spelling, less that of the best lane */
    float known[MOST_LANES];   /* its likelihood, relative to its frequency in `top` */
} Scored;

KERNEL void add_spelling(Scored *word, const WordList *list)
{
    const Use *top = word->top;
    size_t width = whole_blocks(word->lanes->width), count = word->lanes->count;
    GramBatch batch;
    int16_t best = INT16_MIN;
    const int16_t *sums =
        sum_spelling(&batch, &word->lanes->grams, letters_of(list, top), top->length,
                     list->compiler->script, list->compiler->roster->options->order, width);
    for (size_t lane = 0; lane < count; lane++)
        // NOLINTNEXTLINE(*.UndefinedBinaryOperatorResult): the width is at least the count
        best = MAX(best, sums[lane]);
    float base = (float)best / GRAM_STEPS_PER_NAT - (float)(top->length + 1) * logf(LETTER_COUNT) -
                 logf(top->frequency) - SPELLING_EXCESS;
    for (size_t lane = 0; lane < width; lane++) {
        word->spelled[lane] = (float)(sums[lane] - best) / GRAM_STEPS_PER_NAT;
        word->known[lane] = lk_exp(MIN(word->spelled[lane] + base, GREATEST_GAP));
    }
    for (size_t lane = count + 1; lane < width; lane++)
        word->known[lane] = 0;
}

KERNEL void add_frequencies(Scored *word)
{
    size_t width = whole_blocks(word->lanes->width);
    const float *overlaps = word->priors->overlaps + word->top->lane * width;
    const float *depths = word->priors->depths;
    float frequency = word->top->frequency, top_spelled = word->spelled[word->top->lane];
    float listed[MOST_LANES];
    for (size_t lane = 0; lane < width; lane++)
        listed[lane] = overlaps[lane] * depths[lane] / (depths[lane] + frequency) *
                       lk_exp(MIN((word->spelled[lane] - top_spelled) * KIN_TRUST, 1));
    for (const Use *use = word->uses; use < word->end; use++)
        listed[use->lane] = use->frequency / frequency;

    float doubt = DOUBT / (1 + frequency / RARE);
    for (size_t lane = 0; lane < width; lane++)
        word->known[lane] = (word->known[lane] + listed[lane]) *
                            lk_exp(doubt * CLAMP(word->spelled[lane], -GREATEST_GAP, 0));
}

/* Unless it is very common, a short word may well be an abbreviation, and its frequency tells more
 * about a list's sources than about the language. */
static void doubt_short_word(Scored *word)
{
    float power = 1 - SHORT_DOUBT / (1 + word->top->frequency / SHORT_RARE);
    for (size_t lane = 0; lane <= word->lanes->count; lane++)
        word->known[lane] = powf(word->known[lane], power);
}

KERNEL void add_loans(Scored *word, float loan_share)
{
    size_t width = word->lanes->width;
    const float *depths = word->priors->depths;
    float lent = dot(word->known, word->priors->lending, width);
    /* Cells have no room for every code-mixed lane. */
    for (size_t lane = 0; word->uses->row && lane < word->lanes->count; lane++)
        word->known[lane] += word->priors->mixing[lane] * MAX(lent - word->known[lane], 0);
    float borrowed =
        loan_share * lent + expf(-WORD_CAP) * word->known[best_lane(word->known, width)];
    for (size_t lane = 0; lane <= word->lanes->count; lane++)
        word->known[lane] +=
            borrowed * (1 + SHALLOW_LOANS * depths[lane] / (depths[lane] + SHALLOW));
}

KERNEL float worth_of(const Scored *word)
{
    size_t width = whole_blocks(word->lanes->width);
    const float *attention = word->priors->attention;
    float guessed[MOST_LANES] = {0};
    for (size_t lane = 0; lane < width; lane++)
        guessed[lane] = lk_exp(CLAMP(SPELLING_TRUST * word->spelled[lane], -SPELLING_CAP, 0));
    float scale = dot(guessed, attention, width) / dot(word->known, attention, width), worth = 0;
    for (const Use *use = word->uses; use < word->end; use++) {
        float loss = logf(scale * word->known[use->lane] / guessed[use->lane]);
        worth += attention[use->lane] * powf(use->frequency, WORTH_EXPONENT) *
                 (MIN(loss, GREATEST_LOSS) + SPEED_WORTH);
    }
    return worth;
}

/* Lists the likeliest lanes, with their lead over the mean of the others by popularity. */
KERNEL void choose_cells(const Scored *word, Draft *draft)
{
    size_t width = whole_blocks(word->lanes->width), count = 0;
    float claims[MOST_LANES] = {0}, others[MOST_LANES] = {0}, least = 0;
    for (size_t lane = 0; lane < width; lane++) {
        others[lane] = word->priors->lending[lane];
        claims[lane] = word->priors->attention[lane] * word->known[lane];
    }
    for (; count < MIN(MOST_WORD_CELLS, word->lanes->count); count++) {
        unsigned lane = best_lane(claims, width);
        if (claims[lane] < least)
            break;
        if (count == 0)
            least =
                MAX(claims[lane] * LEAST_CELL_SHARE, LEAST_CELL_FREQUENCY / word->top->frequency);
        draft->cells[count].lane = lane;
        claims[lane] = others[lane] = 0;
    }
    float rest = dot(word->known, others, width) / sum_lanes(others, width);
    for (size_t i = 0; i < count; i++) {
        Cell cell = draft->cells[i];
        cell.score = to_steps(logf(word->known[cell.lane] / rest));
        if (i == 0 || cell.score > 0)
            draft->cells[draft->cell_count++] = cell;
    }
}

/* Of the word in one lane. */
static uint8_t band_of(const Scored *word, unsigned lane)
{
    long band = lrintf(RAREST_DECADE + log10f(word->top->frequency * word->known[lane] + 1e-20F));
    return CLAMP(band, 1, TOP_BAND);
}

static void fill_row(const Scored *word, unsigned band, int8_t *row)
{
    float scale = word->top->frequency * powf(10, RAREST_DECADE - (float)band);
    for (size_t lane = 0; lane <= word->lanes->count; lane++)
        row[lane] = to_steps(logf(word->known[lane] * scale) + (float)ROW_ZERO / STEPS_PER_NAT);
}

LK_VECTORIZED static Draft draft_scores(const WordList *list, Scored *word)
{
    add_spelling(word, list);
    add_frequencies(word);
    if (list->compiler->script != SCRIPT_HAN && word->top->length <= SHORT_WORD)
        doubt_short_word(word);
    add_loans(word, (float)list->compiler->roster->options->loan_share);

    Draft draft = {.hash = word->top->hash, .worth = INFINITY};
    if (word->uses->row) {
        draft.band = band_of(word, best_lane(word->known, word->lanes->width));
        fill_row(word, draft.band, list->compiler->closed_rows + word->uses->row);
        draft_point_to_row(&draft, word->uses->row);
    } else {
        choose_cells(word, &draft);
        draft.band = band_of(word, draft.cells[0].lane);
        draft.worth = worth_of(word) / ((float)draft.cell_count + SLOT_COST);
    }
    return draft;
}

Draft draft_word(const WordList *list, const Use *uses, const Use *end)
{
    Scored word = {.uses = uses,
                   .end = end,
                   .top = commonest_use(uses, end),
                   .lanes = list->compiler->lanes,
                   .priors = &list->priors};
    return draft_scores(list, &word);
}
