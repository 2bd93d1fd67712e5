/* Texts that are long or have several scripts. The amount written in each script decides between
 * the scripts, and a script's own words decide between its languages. */
#include "contest.h"

#define HAN_BULK 0.3F /* of a character */
#define NATS_PER_BULK 6.0F
/* How much the prior of its best language counts for a script, and what stands in if it has none.
 */
#define PRIOR_TRUST 0.5F
#define NO_LANGUAGE_PRIOR (-10.0F)
/* A script further behind the first gets no probability. */
#define GREATEST_LAG 15.0F

/* In a frame, the bulk of a Latin word, less so much for each popular language that uses it; and
 * the most for any word. */
#define OWN_WORD_BULK 0.8F
#define USER_BULK 0.08F
#define GREATEST_WORD_BULK 1.1F
/* The most for a Latin word outside a frame. */
#define BRAND_BULK 0.12F
/* How much another script counts inside a Latin sentence. */
#define QUOTED_SHARE 0.7F
/* The log frequency above which a word belongs to the grammar. */
#define FUNCTION_WORD (-6.9F)

enum {
    MOST_SCRIPTS = 4,
    SHORT_TEXT = 40,
    SHORT_TITLE = 4,
    LONGEST_BRAND = 6,
    SHORTEST_OWN_WORD = 4,
    LONGEST_QUOTED_WORD = 20, /* a longer run is a phrase, in a script without spaces */
    LEAST_OWN_BAND = 3
};

/* In words of seven letters. Text in every script quotes names and terms in Latin letters, so those
 * count for little unless they are the common words of a sentence. */
static inline float bulk_of(const Workspace *space, size_t place)
{
    static const float latin_by_band[TOP_BAND + 1] = {0.08F, 0.08F, 0.08F, 0.08F,
                                                      0.15F, 0.3F,  0.7F,  0.7F};
    const Word *word = &space->words.list[place];
    if (word->script == SCRIPT_LATIN)
        return latin_by_band[word->length > 1 && !space->discounts[place]
                                 ? space->entries[place].band
                                 : 0];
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
            bulk += bulk_of(space, first);
        tally->bulk += bulk;
        if (!has_tables(stretch.lanes))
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

/* How many popular languages use a word about as much as any does. A brand is used by all. */
static unsigned count_users(const Script *lanes, Entry entry)
{
    enum { POPULAR_LANES = 8, GREATEST_DEFICIT = 12 };
    unsigned users = 0;
    for (unsigned lane = 0; lane < MIN(lanes->count, POPULAR_LANES); lane++)
        users += entry_standing(&lanes->words, entry, lane).excess > -GREATEST_DEFICIT;
    return users;
}

/* The language that leads among the Latin words tallied so far. */
static unsigned latin_leader(const Lexicon *lexicon, const Workspace *space)
{
    const Script *lanes = &lexicon->scripts[SCRIPT_LATIN];
    float logits[MOST_LANES];
    for (size_t lane = 0; lane < lanes->width; lane++)
        logits[lane] = (float)space->totals[lanes->offset + lane] * nats_per_step(lexicon) +
                       space->biases[lanes->offset + lane];
    return best_lane(logits, lanes->width);
}

static gboolean is_function_word(const Workspace *space, const Script *lanes, size_t place,
                                 unsigned lane)
{
    return !space->discounts[place] &&
           dense_log_frequency(lanes, space->entries[place], lane) > FUNCTION_WORD;
}

/* A run that ends in a name may be a title. */
static gboolean may_be_title(const Workspace *space, const Stretch *run)
{
    return run->end - run->first <= SHORT_TITLE && space->discounts[run->end - 1];
}

/* Latin words are a sentence, and no list of brands or title, if they enclose the other script, or
 * have function words: several, or one that opens the text or leads up to the other script. */
static gboolean has_latin_frame(const Lexicon *lexicon, const Workspace *space, size_t first,
                                size_t end)
{
    const Word *words = space->words.list;
    const Script *lanes = &lexicon->scripts[SCRIPT_LATIN];
    if (words[first].script == SCRIPT_LATIN && words[end - 1].script == SCRIPT_LATIN)
        return TRUE;
    Stretch opening = find_stretch(lexicon, space, first, end);
    if (opening.lanes == lanes && may_be_title(space, &opening))
        return FALSE;
    unsigned leader = latin_leader(lexicon, space), signs = 0;
    for (size_t place = first; place < end; place++)
        if (words[place].script == SCRIPT_LATIN && is_function_word(space, lanes, place, leader))
            signs += place == first || place + 1 == opening.end ? 2 : 1;
    return signs >= 2 || space->tallies[SCRIPT_LATIN].words > LONGEST_BRAND;
}

/* Latin words that begin with a capital, and go on without one. */
static gboolean opens_as_sentence(const Workspace *space, size_t first, size_t end)
{
    size_t count = 0;
    for (size_t place = first; place < end; place++) {
        gboolean is_latin = space->words.list[place].script == SCRIPT_LATIN;
        if (is_latin ? space->discounts[place] : place == first)
            return FALSE;
        count += is_latin;
    }
    return space->is_capital[first] && count > 1;
}

/* In a short text the amounts say little, so look at which script frames it. */
static void weigh_frame(const Lexicon *lexicon, Workspace *space, size_t first, size_t end)
{
    const Word *words = space->words.list;
    gboolean is_sentence = opens_as_sentence(space, first, end);
    gboolean is_framed = space->tallies[SCRIPT_LATIN].words > 0 &&
                         lexicon->scripts[SCRIPT_LATIN].count > 0 &&
                         (is_sentence || has_latin_frame(lexicon, space, first, end));
    gboolean opens = words[first].script == SCRIPT_LATIN &&
                     (is_sentence || words[end - 1].script == SCRIPT_LATIN ||
                      find_stretch(lexicon, space, first, end).end - first > 2);
    for (size_t start = first; start < end;) {
        Stretch run = find_stretch(lexicon, space, start, end);
        gboolean is_title = may_be_title(space, &run);
        for (; start < run.end; start++) {
            float bulk = bulk_of(space, start), framing = words[start].length > LONGEST_QUOTED_WORD
                                                              ? bulk
                                                              : MIN(bulk, GREATEST_WORD_BULK);
            if (words[start].script == SCRIPT_LATIN && !is_framed)
                framing = MIN(framing, BRAND_BULK);
            else if (opens && words[start].script == SCRIPT_LATIN && !space->discounts[start] &&
                     words[start].length >= SHORTEST_OWN_WORD &&
                     space->entries[start].band >= LEAST_OWN_BAND)
                framing = MAX(framing,
                              OWN_WORD_BULK -
                                  USER_BULK * (float)count_users(run.lanes, space->entries[start]));
            if (is_sentence && words[start].script != SCRIPT_LATIN)
                framing *= QUOTED_SHARE;
            space->tallies[words[start].script].bulk += (is_title ? framing / 2 : framing) - bulk;
        }
    }
}

/* One script's claim on a text. */
typedef struct {
    Contest contest;
    gboolean stands; /* its words may be in an allowed language */
    float odds;
} Claim;

/* Empties the script's totals into log odds per lane. */
KERNEL void weigh_totals(const Lexicon *lexicon, Workspace *space, Contest *contest)
{
    const Script *lanes = contest->lanes;
    double *totals = space->totals + lanes->offset;
    double scale = nats_per_step(lexicon);
    for (size_t lane = 0; lane < whole_blocks(lanes->width); lane++) {
        contest->logits[lane] = (float)(totals[lane] * scale);
        totals[lane] = 0;
    }
    contest->outsider = best_outsider(space, lanes, contest->logits);
    for (size_t lane = 0; lane < whole_blocks(lanes->width); lane++)
        contest->logits[lane] += space->biases[lanes->offset + lane];
    contest->best = best_lane(contest->logits, lanes->width);
}

KERNEL void take_tally(const Lexicon *lexicon, Workspace *space, unsigned script, Claim *claim)
{
    Contest *contest = &claim->contest;
    const Script *lanes = contest->lanes = &lexicon->scripts[script];
    Tally *tally = &space->tallies[script];
    contest->word_count = tally->words;
    contest->best = 0;
    if (lanes->total)
        weigh_totals(lexicon, space, contest);
    float prior =
        contest->best < lanes->count ? space->biases[lanes->offset + contest->best] : EXCLUDED;
    claim->stands = prior > EXCLUDED || space->allowed[script].sparse_count > 0;
    claim->odds = NATS_PER_BULK * (float)tally->bulk +
                  PRIOR_TRUST * (prior > EXCLUDED ? prior : NO_LANGUAGE_PRIOR);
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

/* The label's probability in a contest that is decided. */
static float probability_of(const Contest *contest, int32_t label)
{
    const Variety *varieties = contest->lanes->varieties;
    float odds = 0;
    for (size_t lane = 0; lane < contest->lanes->count; lane++)
        odds += (int32_t)varieties[lane].label == label ? contest->logits[lane] : 0;
    for (size_t i = 0; i < contest->shortlist.count; i++)
        if ((int32_t)varieties[contest->shortlist.nominees[i].lane].label == label)
            odds += contest->sparse_logits[i];
    return odds * contest->probability;
}

LK_VECTORIZED static void settle_claims(const Lexicon *lexicon, Workspace *space, size_t first,
                                        size_t end, Answer *answer)
{
    Claim claims[MOST_SCRIPTS + 1], *ranked[MOST_SCRIPTS + 1];
    for (size_t i = 0; i <= MOST_SCRIPTS; i++)
        ranked[i] = &claims[i];
    size_t count = rank_claims(lexicon, space, ranked), standing = 0;

    /* Only the first claim gets a second look. */
    const Contest *contests[MOST_SCRIPTS];
    float shares[MOST_SCRIPTS], sum = 0, chance = 1;
    for (size_t i = 0; i < count; i++) {
        Contest *contest = &ranked[i]->contest;
        if (ranked[i]->stands)
            chance *= settle(lexicon, space, first, i == 0 ? end : first, contest);
        if (ranked[i]->stands && contest->best != NO_LANE) {
            contests[standing] = contest;
            sum += shares[standing++] = lk_exp(ranked[i]->odds - ranked[0]->odds);
        } else if (i == 0) {
            return;
        }
    }
    /* A language with two scripts gets a share from each. */
    for (size_t i = 0; i < standing; i++) {
        int32_t label = winning_label(contests[i]);
        float probability = shares[i] * contests[i]->probability;
        for (size_t other = 0; other < standing; other++)
            probability += other == i ? 0 : shares[other] * probability_of(contests[other], label);
        float confidence = chance * MIN(probability / sum, 1);
        if (i == 0 || confidence > answer->confidence)
            *answer = (Answer){label, confidence, answer->row};
        if (answer->row)
            add_to_row(contests[i], shares[i] / sum, answer->row);
    }
}

void answer_tallies(const Lexicon *lexicon, Workspace *space, size_t first, size_t end,
                    Answer *answer)
{
    if (lexicon->capitals && space->script_count > 1 && first < end && end - first <= SHORT_TEXT)
        weigh_frame(lexicon, space, first, end);
    settle_claims(lexicon, space, first, end, answer);
}
