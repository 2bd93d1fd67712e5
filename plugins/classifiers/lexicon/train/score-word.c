/* Scores a listed word in every lane of its script. Its likelihood in a language is the sum of
 *
 *   - its frequency there, times 1 - u, where u is the share of text that the list lacks;
 *   - u times the probability of its spelling;
 *   - where the list lacks it, what the language that uses it most suggests (see LaneTraits);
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
#define GUESS_CAP 9.0F
#define GREATEST_LOSS 2.0F
#define SPEED_WORTH 0.05F
#define WORTH_EXPONENT 0.6F
/* A sparse lane's speller is small, and would lose this much. */
#define SPARSE_LOSS 4.0F
/* What a slot costs beside a cell. */
#define SLOT_COST 4.0F

/* A lane gets a cell if the word is this frequent in it, and this near the best lane. */
#define LEAST_CELL_FREQUENCY 6e-7F
#define LEAST_CELL_SHARE 1e-3F
enum { MOST_WORD_CELLS = 10 };

/* One word, with a number per lane. */
typedef struct {
    const Use *uses, *sparse, *end; /* the dense ones come first */
    const Use *top;
    float best_spelling; /* the log probability in the best lane */
    float power;         /* see doubt_short_word() */
    const Script *script;
    const LaneTraits *traits;
    float spelled[MOST_LANES]; /* the log probability of its spelling, less that of the best lane */
    float known[MOST_LANES];   /* its likelihood, relative to its frequency in `top` */
} Scored;

KERNEL void add_spelling(Scored *word, const WordList *list)
{
    const Use *top = word->top;
    size_t width = whole_blocks(word->script->width), count = word->script->dense;
    GramBatch batch;
    int16_t best = INT16_MIN;
    const int16_t *sums =
        sum_spelling(&batch, &word->script->grams, letters_of(list, top), top->length,
                     list->compiler->script_id, list->compiler->training->model.order, width);
    for (size_t lane = 0; lane < count; lane++)
        // NOLINTNEXTLINE(*.UndefinedBinaryOperatorResult): the width is at least the count
        best = MAX(best, sums[lane]);
    word->best_spelling =
        (float)best / GRAM_STEPS_PER_NAT - (float)(top->length + 1) * logf(LETTER_COUNT);
    float base = word->best_spelling - logf(top->frequency) - SPELLING_EXCESS;
    for (size_t lane = 0; lane < width; lane++) {
        // NOLINTNEXTLINE(*.UndefinedBinaryOperatorResult): sum_spelling() wrote the whole width
        word->spelled[lane] = (float)(sums[lane] - best) / GRAM_STEPS_PER_NAT;
        word->known[lane] = lk_exp(MIN(word->spelled[lane] + base, GREATEST_GAP));
    }
    for (size_t lane = count + 1; lane < width; lane++)
        word->known[lane] = 0;
}

KERNEL void add_frequencies(Scored *word)
{
    size_t width = whole_blocks(word->script->width);
    const float *overlaps = word->traits->overlaps + word->top->lane * width;
    const float *depths = word->traits->depths;
    float frequency = word->top->frequency, top_spelled = word->spelled[word->top->lane];
    float listed[MOST_LANES];
    for (size_t lane = 0; lane < width; lane++)
        listed[lane] = overlaps[lane] * depths[lane] / (depths[lane] + frequency) *
                       lk_exp(MIN((word->spelled[lane] - top_spelled) * KIN_TRUST, 1));
    for (const Use *use = word->uses; use < word->sparse; use++)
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
    word->power = 1 - SHORT_DOUBT / (1 + word->top->frequency / SHORT_RARE);
    for (size_t lane = 0; lane <= word->script->dense; lane++)
        word->known[lane] = powf(word->known[lane], word->power);
}

/* Its likelihood in a sparse lane, on the scale of `known`. */
static float sparse_likelihood(const Scored *word, const Use *use)
{
    return powf(use->frequency / word->top->frequency, word->power);
}

/* Returns the likelihood of being quoted. */
KERNEL float add_loans(Scored *word, float loan_share)
{
    size_t width = word->script->width;
    const float *depths = word->traits->depths;
    float lent = dot(word->known, word->traits->lending, width);
    gboolean has_room = word->uses->row || word->script->dense <= MOST_WORD_CELLS;
    for (size_t lane = 0; has_room && lane < word->script->dense; lane++)
        word->known[lane] += word->traits->mixing[lane] * MAX(lent - word->known[lane], 0);
    float best = word->known[best_lane(word->known, width)];
    for (const Use *use = word->sparse; use < word->end; use++)
        best = MAX(best, sparse_likelihood(word, use));
    float borrowed = loan_share * lent + expf(-WORD_CAP) * best;
    for (size_t lane = 0; lane <= word->script->dense; lane++)
        word->known[lane] +=
            borrowed * (1 + SHALLOW_LOANS * depths[lane] / (depths[lane] + SHALLOW));
    return borrowed;
}

KERNEL float worth_of(const Scored *word)
{
    size_t width = whole_blocks(word->script->width);
    const float *attention = word->traits->attention;
    float guessed[MOST_LANES] = {0};
    for (size_t lane = 0; lane < width; lane++)
        guessed[lane] = lk_exp(CLAMP(SPELLING_TRUST * word->spelled[lane], -GUESS_CAP, 0));
    float scale = dot(guessed, attention, width) / dot(word->known, attention, width), worth = 0;
    for (const Use *use = word->uses; use < word->sparse; use++) {
        float loss = logf(scale * word->known[use->lane] / guessed[use->lane]);
        worth += attention[use->lane] * powf(use->frequency, WORTH_EXPONENT) *
                 (MIN(loss, GREATEST_LOSS) + SPEED_WORTH);
    }
    return worth;
}

/* Lists the likeliest lanes, with their lead over the mean of the others by popularity, which it
 * returns. */
KERNEL float choose_cells(const Scored *word, Draft *draft)
{
    size_t width = whole_blocks(word->script->width), count = 0;
    float claims[MOST_LANES] = {0}, others[MOST_LANES] = {0}, least = 0;
    for (size_t lane = 0; lane < width; lane++) {
        others[lane] = word->traits->lending[lane];
        claims[lane] = word->traits->attention[lane] * word->known[lane];
    }
    for (; count < MIN(MOST_WORD_CELLS, word->script->dense); count++) {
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
    return rest;
}

/* The lane that a word most likely comes from. */
typedef struct {
    const Use *use; /* or NULL for a dense lane */
    float known;
} Owner;

static Owner find_owner(const WordList *list, const Scored *word)
{
    Owner owner = {0};
    float best = 0;
    for (size_t lane = 0; word->sparse > word->uses && lane < word->script->dense; lane++)
        if (word->known[lane] * list->attention[lane] > best) {
            best = word->known[lane] * list->attention[lane];
            owner.known = word->known[lane];
        }
    for (const Use *use = word->sparse; use < word->end; use++) {
        float known = sparse_likelihood(word, use);
        if (known * list->attention[use->lane] > best) {
            best = known * list->attention[use->lane];
            owner = (Owner){use, known};
        }
    }
    return owner;
}

/* FALSE if the word says too little for the lane. */
static gboolean make_sparse_cell(const Scored *word, const Use *use, float floor, Cell *cell)
{
    const Script *script = word->script;
    *cell = sparse_cell(code_of_sparse_lane(use->lane - script->dense),
                        to_steps(log1pf(sparse_likelihood(word, use) / floor)), script->code_mask);
    return cell_steps(*cell, script->code_mask) > 0;
}

static void fill_row(const WordList *list, const Scored *word, Owner owner, float floor)
{
    const Script *script = word->script;
    int8_t *row = list->compiler->closed_rows + word->uses->row;
    for (size_t lane = 0; lane <= noise_slot(script); lane++)
        row[lane] = to_steps(logf(word->known[lane] / floor));
    row[owner_slot(script)] = to_steps(logf(owner.known / floor));
    GArray *cells = list->lists[word->uses->row / script->width] =
        g_array_new(FALSE, FALSE, sizeof(Cell));
    Cell cell;
    for (const Use *use = word->sparse; use < word->end; use++)
        if (make_sparse_cell(word, use, floor, &cell))
            g_array_append_val(cells, cell);
}

/* Returns what they are worth. */
static float add_sparse_cells(const WordList *list, const Scored *word, Owner owner, float floor,
                              Draft *draft)
{
    float worth = 0;
    Cell cell;
    draft->cell_count =
        MIN(draft->cell_count, MAX(MOST_CELLS - (word->end - word->sparse), MOST_CELLS / 3));
    for (const Use *use = word->sparse; use < word->end; use++) {
        if (!make_sparse_cell(word, use, floor, &cell) ||
            (draft->cell_count == MOST_CELLS && use != owner.use))
            continue;
        size_t kept = MIN(draft->cell_count, MOST_CELLS - 1), place = use == owner.use ? 0 : kept;
        memmove(draft->cells + place + 1, draft->cells + place, (kept - place) * sizeof cell);
        draft->cells[place] = cell;
        draft->cell_count = kept + 1;
        worth += SPARSE_LOSS * list->attention[use->lane] * powf(use->frequency, WORTH_EXPONENT);
    }
    return worth;
}

LK_VECTORIZED static Draft draft_scores(const WordList *list, Scored *word)
{
    gboolean is_dense = word->sparse > word->uses;
    add_spelling(word, list);
    if (is_dense)
        add_frequencies(word);
    if (list->compiler->script_id != SCRIPT_HAN && word->top->length <= SHORT_WORD)
        doubt_short_word(word);
    float floor = add_loans(word, (float)list->compiler->training->model.loan_share);
    Owner owner = find_owner(list, word);
    Draft draft = {.hash = word->top->hash,
                   .band = band_near(logf(word->top->frequency * owner.known))};
    if (word->uses->row) {
        fill_row(list, word, owner, floor);
        draft_point_to_row(&draft, word->uses->row);
        draft.worth = INFINITY;
        return draft;
    }
    if (is_dense) {
        floor = choose_cells(word, &draft);
        draft.worth = worth_of(word);
    } else {
        float spelled = temper_spelling(word->best_spelling, word->top->length) - SPELLED_LEAD;
        floor = CLAMP(expf(spelled) / word->top->frequency, expf(-WORD_CAP), 1);
    }
    draft.worth += add_sparse_cells(list, word, owner, floor, &draft);
    draft.worth /= (float)draft.cell_count + SLOT_COST;
    return draft;
}

Draft draft_word(const WordList *list, const Use *uses, const Use *end)
{
    const Use *sparse = dense_end(list, uses, end);
    Scored word = {.uses = uses,
                   .sparse = sparse,
                   .end = end,
                   .top = commonest_use(uses, sparse > uses ? sparse : end),
                   .power = 1,
                   .script = list->compiler->script,
                   .traits = &list->traits};
    return draft_scores(list, &word);
}
