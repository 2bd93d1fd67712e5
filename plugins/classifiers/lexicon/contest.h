/* Decides between the lanes of one script. */
#pragma once

#include "evidence.h"
#include "shortlist.h"

/* How well a lane's model fits the words, by which to tell whether it is the right model at all. */
typedef struct {
    float words;   /* by weight, like the others */
    float strange; /* the words that it does not list, or would hardly use */
    /* The rest is known only of a sparse lane. */
    float letters;
    float log_probability;
    float lead; /* over the next lane, in nats */
} Fit;

typedef struct {
    /* The caller fills these in. */
    const Script *lanes;
    size_t word_count;
    float logits[MOST_LANES]; /* the dense lanes' log odds, which become odds against the winner */
    unsigned best;            /* the lane that leads, which becomes the winner or NO_LANE */
    float outsider;           /* the best log odds of a dense lane that is not allowed */

    Shortlist shortlist;
    float sparse_logits[SHORTLIST];
    Fit fit;
    float noise;       /* its log odds */
    float top;         /* the winner's log odds */
    float probability; /* of the winner, if one of the lanes is right */
} Contest;

/* Takes the second look, and fills in the shortlist and the fit. */
void review(const Lexicon *lexicon, Workspace *space, Sample *sample, Contest *contest);
/* In nats: the dense lanes that compare_relatives() weighs again. It may find a new leader. */
#define NEARLY_LEVEL 8.0F
void compare_relatives(const Lexicon *lexicon, const Workspace *space, Sample *sample,
                       Contest *contest);
enum { LONGEST_FRAMED = 12 }; /* in words; a longer text outweighs what it quotes */
/* A short text that opens in a more popular language than the leader is likely to be in that one,
 * and to quote a dish or a phrase. Returns whether that lane is now the best; the words that are
 * strange to it are then discounted. */
gboolean favour_opening(Workspace *space, const Sample *sample, Contest *contest);
/* Whether each word is a few letters over and over, as in "asdasd". */
gboolean is_drumming(const Workspace *space, const Sample *sample);
/* The chance that one of the allowed lanes is right. */
float chance_of_any(const Contest *contest);

/* With a greater share of strange words, a text gets the second look. */
#define STRANGE_SHARE 0.15F
/* Below this chance, a text fits no known language. */
#define LEAST_CHANCE 0.25F
/* Nor does a short one below this confidence, if it has no names and this share of strange words.
 * That is how a language looks in letters in which the model lacks it. */
#define LEAST_CONFIDENCE 0.45F
#define FOREIGN_SHARE 0.45F

static inline gboolean is_guess(const Contest *contest, float chance)
{
    enum { LEAST_STRANGE = 3, MOST_WORDS_GUESSED = 10 };
    const Fit *fit = &contest->fit;
    /* The most popular language has the most slang. */
    float least = LEAST_STRANGE + (float)(contest->best == 0);
    return chance < LEAST_CHANCE ||
           (fit->strange >= MAX(least, FOREIGN_SHARE * fit->words) &&
            chance * contest->probability < LEAST_CONFIDENCE &&
            contest->word_count <= MOST_WORDS_GUESSED && fit->words == (float)contest->word_count);
}

KERNEL float best_outsider(const Workspace *space, const Script *lanes, const float *evidence)
{
    float logits[MOST_LANES];
    for (size_t lane = 0; lane < whole_blocks(lanes->width); lane++)
        logits[lane] = evidence[lane] + space->outside_biases[lanes->offset + lane];
    return logits[best_lane(logits, lanes->width)];
}

/* The best dense language, which need not be the best lane. */
KERNEL unsigned find_leader(const Workspace *space, const Contest *contest)
{
    const Script *lanes = contest->lanes;
    if (space->allowed[lanes->varieties->script].dense_count == 0)
        return NO_LANE;
    if (contest->best < lanes->count)
        return contest->best;
    unsigned leader = 0;
    for (unsigned lane = 1; lane < lanes->count; lane++)
        leader = contest->logits[lane] > contest->logits[leader] ? lane : leader;
    return leader;
}

/* Takes up to SAMPLE_WORDS of the script's words, evenly spread, and measures the leader's fit. */
KERNEL void take_sample(const Workspace *space, size_t first, size_t end, Contest *contest,
                        Sample *sample)
{
    const Script *lanes = sample->lanes = contest->lanes;
    unsigned script = lanes->varieties->script;
    /* Odd, since Han characters and their pairs take turns. */
    size_t stride = ((MIN(contest->word_count, end - first) - 1) / SAMPLE_WORDS + 1) | 1;
    unsigned leader = sample->leader = find_leader(space, contest);
    size_t count = 0, wait = 0;
    int32_t weights = 0, strange = 0;
    for (size_t place = first; place < end && count < SAMPLE_WORDS; place++) {
        const Word *word = &space->words.list[place];
        if (word->script != script || wait-- > 0)
            continue;
        wait = stride - 1;
        int32_t weight = FULL_WEIGHT >> space->discounts[place];
        sample->places[count] = place;
        sample->strangeness[count] =
            leader == NO_LANE ? STRANGE : strangeness(lanes, word, space->entries[place], leader);
        weights += weight;
        strange += weight * (sample->strangeness[count++] == STRANGE);
    }
    sample->count = count;
    contest->fit.words = sample->weight = (float)weights / FULL_WEIGHT;
    contest->fit.strange = sample->strange_weight = (float)strange / FULL_WEIGHT;
}

/* In a sparse lane's text, most of the words that the leader seldom uses are on a sparse list; in
 * the leader's own they are not. The scores were fitted to lose 0.2% of the sparse lanes' texts. */
KERNEL gboolean may_be_sparse(const Workspace *space, const Sample *sample)
{
    static const int8_t scores[][2] = {
        [COMMON] = {-1, -1}, [UNCOMMON] = {-7, 1}, [STRANGE] = {1, 9}};
    enum { LEAST_SCORE = 7 };
    const Script *lanes = sample->lanes;
    if (sample->strange_weight <= STRANGE_SHARE * sample->weight ||
        space->allowed[lanes->varieties->script].sparse_count == 0)
        return FALSE;
    int32_t score = 0;
    for (size_t i = 0; i < sample->count; i++) {
        size_t place = sample->places[i];
        /* A common word's filter need not be fetched. */
        uint64_t hash = space->hashes[place] & -(uint64_t)(sample->strangeness[i] != COMMON);
        score += scores[sample->strangeness[i]][may_be_listed(&lanes->index, hash)] *
                 (FULL_WEIGHT >> space->discounts[place]);
    }
    return score >= LEAST_SCORE * FULL_WEIGHT || space->restricted;
}

/* 2^x within 1e-5, for x from -100 to 0, in half the steps of lk_exp(). */
KERNEL float power_of_two(float x)
{
    const float rounder = 12582912.0F; /* adding it leaves an integer in the low bits */
    float shifted = x + rounder, r = x - (shifted - rounder), square = r * r;
    float power =
        (1 + r * 0.69312420F) + square * (0.24022649F + r * 0.05590643F + square * 0.00966637F);
    uint32_t bits, exponent;
    memcpy(&bits, &power, sizeof bits);
    memcpy(&exponent, &shifted, sizeof exponent);
    bits += exponent << 23;
    memcpy(&power, &bits, sizeof power);
    return power;
}

enum { ODDS_ONE = 1 << 22 }; /* an integer sum is the same in any order, so it can be vector code */

/* Turns log odds into odds against `top`, and returns their sum in units of ODDS_ONE. */
KERNEL int32_t to_odds(float *logits, size_t count, float top, float scale)
{
    int32_t sum = 0;
    for (size_t lane = 0; lane < count; lane++) {
        float exponent = MIN(logits[lane] - top, 0) * scale;
        logits[lane] = exponent > -100 ? power_of_two(exponent) : 0;
        sum += (int32_t)(logits[lane] * ODDS_ONE);
    }
    return sum;
}

/* Finds the winner and its probability. If noise does not win, it is left out. */
KERNEL void decide(Contest *contest)
{
    const Script *lanes = contest->lanes;
    contest->top = contest->logits[contest->best];
    contest->noise = contest->logits[lanes->count];
    if (contest->best >= lanes->count || contest->top < EXCLUDED / 2)
        contest->best = NO_LANE;
    for (size_t i = 0; i < contest->shortlist.count; i++)
        if (contest->sparse_logits[i] > contest->top) {
            contest->top = contest->sparse_logits[i];
            contest->best = contest->shortlist.nominees[i].lane;
        }
    if (contest->best == NO_LANE)
        return;
    float scale = caution(lanes->varieties->script, contest->word_count) * (float)(1 / G_LN2);
    int32_t sum = to_odds(contest->logits, whole_blocks(lanes->width), contest->top, scale);
    sum -= (int32_t)(contest->logits[lanes->count] * ODDS_ONE);
    if (contest->shortlist.count)
        sum += to_odds(contest->sparse_logits, contest->shortlist.count, contest->top, scale);
    contest->probability = ODDS_ONE / (float)MAX(sum, ODDS_ONE);
}

static inline int32_t winning_label(const Contest *contest)
{
    return (int32_t)contest->lanes->varieties[contest->best].label;
}

/* Decides on the words from `first` to `end`, and returns the chance that some lane is right. */
KERNEL float settle(const Lexicon *lexicon, Workspace *space, size_t first, size_t end,
                    Contest *contest)
{
    contest->shortlist.count = 0;
    if (!contest->lanes->profiles || first == end) {
        decide(contest);
        return 1;
    }
    Sample sample;
    take_sample(space, first, end, contest, &sample);
    if (sample.count == 0) {
        decide(contest);
        return 1;
    }
    gboolean leads = sample.count > FEW_WORDS && sample.leader == contest->best;
    if (leads && sample.count <= LONGEST_FRAMED && favour_opening(space, &sample, contest))
        take_sample(space, first, end, contest, &sample);
    else if (leads && has_rival(contest->logits, contest->lanes->width,
                                contest->logits[contest->best] - NEARLY_LEVEL))
        compare_relatives(lexicon, space, &sample, contest);
    if (may_be_sparse(space, &sample) || expects_sparse(space, contest->lanes))
        review(lexicon, space, &sample, contest);
    decide(contest);
    if (!lexicon->open_set || contest->best == NO_LANE)
        return 1;
    float chance = chance_of_any(contest);
    if (!space->restricted &&
        (is_guess(contest, chance) ||
         (sample.count > 1 && sample.strange_weight > 1 && is_drumming(space, &sample))))
        contest->best = NO_LANE;
    return chance;
}

KERNEL void add_to_row(const Contest *contest, float share, float *row)
{
    const Variety *varieties = contest->lanes->varieties;
    float scale = share * contest->probability;
    for (size_t lane = 0; lane < contest->lanes->count; lane++)
        row[varieties[lane].label] += contest->logits[lane] * scale;
    for (size_t i = 0; i < contest->shortlist.count; i++)
        row[varieties[contest->shortlist.nominees[i].lane].label] +=
            contest->sparse_logits[i] * scale;
}
