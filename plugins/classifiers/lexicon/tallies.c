/* Texts that are long or have several scripts. The amount written in each script decides between
 * the scripts, and a script's own words decide between its languages. */
#include "evidence.h"

#define HAN_BULK 0.3F /* of a character */
#define NATS_PER_BULK 6.0F
/* How much the prior of its best language counts for a script, and what stands in if it has none.
 */
#define PRIOR_TRUST 0.5F
#define NO_LANGUAGE_PRIOR (-10.0F)
/* A script further behind the first gets no probability. */
#define GREATEST_LAG 15.0F

enum { MOST_SCRIPTS = 4 };

/* In words of seven letters. Text in every script quotes names and terms in Latin letters, so those
 * count for little unless they are the common words of a sentence. */
static inline float bulk_of(const Word *word, Entry entry)
{
    static const float latin_by_band[TOP_BAND + 1] = {0.08F, 0.08F, 0.08F, 0.08F,
                                                      0.15F, 0.3F,  0.7F,  0.7F};
    if (word->script == SCRIPT_LATIN)
        return latin_by_band[word->length > 1 ? entry.band : 0];
    if (word->script == SCRIPT_HAN)
        return word->length == HAN_LETTERS ? HAN_BULK : 0;
    return (float)(word->length + 3) / 10;
}

LK_VECTORIZED static void tally_stretches(const Lexicon *lexicon, Workspace *space, size_t first,
                                          size_t end)
{
    while (first < end) {
        Stretch stretch = find_stretch(lexicon, space, first, end);
        uint8_t script = space->words.list[first].script;
        Tally *tally = &space->tallies[script];
        if (tally->words == 0)
            space->scripts[space->script_count++] = script;
        tally->words += stretch.end - first;
        float bulk = 0;
        for (; first < stretch.end; first++)
            bulk += bulk_of(&space->words.list[first], space->entries[first]);
        tally->bulk += bulk;
        if (stretch.lanes->count <= 1)
            continue;
        int16_t sums[MOST_LANES] = {0};
        float logits[MOST_LANES];
        score_stretch(lexicon, space, &stretch, sums, logits);
        for (size_t lane = 0; lane < whole_blocks(stretch.lanes->width); lane++)
            space->totals[stretch.lanes->offset + lane] += sums[lane];
    }
}

void tally_words(const Lexicon *lexicon, Workspace *space, size_t first, size_t end)
{
    tally_stretches(lexicon, space, first, end);
}

/* Empties the script's totals into log odds per lane, and returns the best lane. */
KERNEL unsigned weigh_totals(const Lexicon *lexicon, Workspace *space, unsigned script,
                             float *logits)
{
    const Script *lanes = &lexicon->scripts[script];
    double *totals = space->totals + lanes->offset;
    double scale = nats_per_step(lexicon);
    for (size_t lane = 0; lane < whole_blocks(lanes->width); lane++) {
        logits[lane] = (float)(totals[lane] * scale) + space->biases[lanes->offset + lane];
        totals[lane] = 0;
    }
    return best_lane(logits, lanes->width);
}

/* One script's claim on a text. */
typedef struct {
    const Script *lanes; /* NULL if its words are in no allowed language */
    float odds, caution;
    unsigned best;
    float logits[MOST_LANES];
} Claim;

KERNEL void take_tally(const Lexicon *lexicon, Workspace *space, unsigned script, Claim *claim)
{
    const Script *lanes = &lexicon->scripts[script];
    const float *biases = space->biases + lanes->offset;
    Tally *tally = &space->tallies[script];
    claim->best = lanes->count ? weigh_totals(lexicon, space, script, claim->logits) : 0;
    claim->lanes = names_language(lanes, biases, claim->best) ? lanes : NULL;
    claim->odds = NATS_PER_BULK * (float)tally->bulk +
                  PRIOR_TRUST * (claim->lanes ? biases[claim->best] : NO_LANGUAGE_PRIOR);
    claim->caution = caution(script, tally->words);
    *tally = (Tally){0};
}

/* Leaves the strongest claims at the front of `ranked`, in order, and returns their number. */
KERNEL size_t rank_claims(const Lexicon *lexicon, Workspace *space, Claim **ranked)
{
    size_t count = 0;
    for (size_t i = 0; i < space->script_count; i++) {
        Claim *claim = ranked[count];
        take_tally(lexicon, space, space->scripts[i], claim);
        size_t place = count;
        for (; place > 0 && ranked[place - 1]->odds < claim->odds; place--)
            ranked[place] = ranked[place - 1];
        ranked[place] = claim;
        count = MIN(count + 1, MOST_SCRIPTS);
    }
    space->script_count = 0;
    while (count > 1 && ranked[count - 1]->odds < ranked[0]->odds - GREATEST_LAG)
        count--;
    return count;
}

LK_VECTORIZED static void settle_claims(const Lexicon *lexicon, Workspace *space, Answer *answer)
{
    Claim claims[MOST_SCRIPTS + 1], *ranked[MOST_SCRIPTS + 1];
    for (size_t i = 0; i <= MOST_SCRIPTS; i++)
        ranked[i] = &claims[i];
    size_t count = rank_claims(lexicon, space, ranked);
    if (count == 0 || !ranked[0]->lanes)
        return;

    float shares[MOST_SCRIPTS], sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += shares[i] = ranked[i]->lanes ? lk_exp(ranked[i]->odds - ranked[0]->odds) : 0;
    /* A language with two scripts gets a share from each. */
    float *row =
        answer->row ? answer->row : memset(space->row, 0, lexicon->labels->count * sizeof *row);
    for (size_t i = 0; i < count; i++) {
        Claim *claim = ranked[i];
        if (!claim->lanes)
            continue;
        float top = soften(claim->lanes, claim->logits, claim->best, claim->caution);
        add_to_row(claim->lanes, claim->logits, top * shares[i] / sum, row);
        int32_t label = (int32_t)claim->lanes->varieties[claim->best].label;
        if (i == 0 || row[label] > row[answer->label])
            answer->label = label;
    }
    answer->confidence = MIN(row[answer->label], 1);
}

void answer_tallies(const Lexicon *lexicon, Workspace *space, Answer *answer)
{
    settle_claims(lexicon, space, answer);
}
