/* Scores taught lanes as the base scores its sparse ones, and shares the answer with them. */
#include "taught.h"

#include <math.h>

/* Where a word stands in a lane that does not list it: this many nats above its spelling, which is
 * learned from little, or this many below the rival. */
#define SPELLING_BONUS 1.0F
#define BORROWING_COST 2.0F
/* A lane hardly knows a rarer word. */
#define LEAST_KNOWN_LOG_FREQUENCY (-15.0F)
/* The most that a word can say for a taught lane, in nats. */
#define TAUGHT_CAP 15.0F
/* If its frequencies are true, a lane with these log odds takes at most 1/20 of a rival's texts. */
#define SAFE_LOG_ODDS (-3.0F)
/* The log share of a language's text that a domain's words make up. */
#define LOG_DOMAIN_SHARE (-4.5F)
/* A greater one changes no digit, and could overflow. */
#define GREATEST_LEAD 30.0F

typedef struct {
    const uint8_t *letters;
    size_t length;
    unsigned script;
    uint64_t hash;
} Folded;

/* The word in the lane's alphabet. It lasts until the next call. */
static Folded fold_word(const Lexicon *lexicon, Workspace *space, LkText text,
                        const TaughtLane *taught, size_t index)
{
    const Words *words = &space->words;
    const Word *word = &words->list[index];
    if (!taught->folds_again)
        return (Folded){words->letters + word->start, word->length, word->script,
                        space->hashes[index]};
    if (!space->folded)
        space->folded = g_new0(Words, 1);
    Words *again = space->folded;
    words_reset(again);
    words_add(again, &taught->alphabet, word_source(word, &lexicon->alphabet, text));
    if (again->count == 0)
        return (Folded){.script = SCRIPT_SEPARATOR};
    /* A pair of Han characters is three words. */
    word = again->list;
    for (size_t i = 1; i < again->count; i++)
        word = again->list[i].length > word->length ? &again->list[i] : word;
    return (Folded){again->letters + word->start, word->length, word->script,
                    words_hash(again, word)};
}

/* 0 for a word that it does not list. */
static float find_log_frequency(const TaughtLane *taught, uint64_t hash)
{
    const TaughtWord *word = taught->words;
    for (size_t count = taught->lesson.word_count; count > 1; count -= count / 2)
        word += word[count / 2] >> 8 <= hash >> 8 ? count / 2 : 0;
    return *word >> 8 == hash >> 8 ? -(float)(uint8_t)*word / STEPS_PER_NAT : 0;
}

static float log_probability(const Evidence *word, int column)
{
    return (float)(word->floor + (column == NO_COLUMN ? 0 : word->steps[column])) / STEPS_PER_NAT;
}

static int to_evidence(float log_probability, float floor)
{
    return (int)(STEPS_PER_NAT * CLAMP(log_probability - floor, 0, TAUGHT_CAP));
}

int taught_steps(const Lexicon *lexicon, Workspace *space, LkText text, const TaughtScore *score,
                 size_t word, const Evidence *base)
{
    const TaughtLane *taught = score->taught;
    const Lesson *lesson = &taught->lesson;
    Folded folded = fold_word(lexicon, space, text, taught, word);
    if (folded.script != lesson->script)
        return 0;
    float own = log_probability(base, score->own), rival = log_probability(base, score->rival);
    float floor = log_probability(base, NO_COLUMN), nats = find_log_frequency(taught, folded.hash);
    gboolean is_listed = nats < 0;
    float depth = lesson->log_rarest;
    if (lesson->strength.is_domain)
        return to_evidence(is_listed ? own + log1pf(expf(nats + LOG_DOMAIN_SHARE - own)) : own,
                           floor);

    /* A neighbour's text on the taught text's topic has many of its rare words. So a word gains on
     * the rival only as much as it is commoner than those. */
    float most = rival + (is_listed ? MAX(nats - depth, 0) : 0) + lesson->strength.slack +
                 (rival > MAX(floor, LEAST_KNOWN_LOG_FREQUENCY) ? 0 : lesson->strength.novelty);
    if (!is_listed) {
        GramHashes hashes;
        hash_grams(folded.letters, folded.length, &hashes);
        float spelling = speller_score(&taught->lane.speller, taught->spellings, &hashes);
        nats =
            MAX(MIN(temper_spelling(spelling + lesson->log_unseen, folded.length) + SPELLING_BONUS,
                    depth),
                MIN(rival, depth) - BORROWING_COST);
    }
    nats = score->rival == NO_COLUMN ? nats : MIN(nats, most);
    return to_evidence(MAX(nats, MIN(own, depth)), floor);
}

static const Slot *slot_at(const Lexicon *lexicon, const Group *group, int column)
{
    return &lexicon->slots[slot_of_column(group, column)];
}

static void find_columns(const Lexicon *lexicon, const Group *group, TaughtScore *score)
{
    float own = LEAST_LOGIT, rival = LEAST_LOGIT;
    for (int column = 0; column < (int)(group->script->width + group->candidate_count); column++) {
        if (group->logits[column] <= MIN(own, rival))
            continue;
        const Lane *lane = slot_at(lexicon, group, column)->lane;
        gboolean is_own = lane && lane->label == score->taught->lane.label;
        if (is_own && group->logits[column] > own)
            own = group->logits[score->own = column];
        else if (!is_own && group->logits[column] > rival)
            rival = group->logits[score->rival = column];
    }
}

/* Whether the leader's label came with the lane's. */
static gboolean was_taught_with(const Lexicon *lexicon, const TaughtLane *taught,
                                const Lane *leader)
{
    for (const TaughtLane *other = lexicon->taught;
         leader && other < lexicon->taught + lexicon->taught_count; other++)
        if (other->lane.label == leader->label && other->spellings == taught->spellings)
            return TRUE;
    return FALSE;
}

/* Unless the call says otherwise, a taught label has a popularity of 1, but stays well under its
 * rival. In texts like the taught ones it may lean further. */
static float find_log_prior(const Lexicon *lexicon, const Priors *priors, const Scores *scores,
                            const TaughtScore *score, gboolean leans)
{
    const TaughtLane *taught = score->taught;
    if (!priors->is_usual || priors->hinted == (int32_t)taught->lane.label)
        return MAX(log_prior_of(lexicon, priors, taught->lane.label, 1), EXCLUDED);
    const Group *group = &scores->groups[score->group];
    float rival = score->rival == NO_COLUMN ? 0 : slot_at(lexicon, group, score->rival)->log_prior;
    float own = score->own == NO_COLUMN ? EXCLUDED : slot_at(lexicon, group, score->own)->log_prior;
    float safe = MAX(MIN(-logf(priors->weight_sum), rival + SAFE_LOG_ODDS), own + SAFE_LOG_ODDS);
    float leaning = leans ? logf(taught->lesson.strength.leaning) : EXCLUDED;
    if (leans && scores->best_group &&
        !was_taught_with(lexicon, taught, best_slot(lexicon, scores)->lane))
        leaning = MIN(leaning, MAX(own, safe) + taught->lesson.strength.most_lift);
    return MAX(safe, leaning);
}

/* The group that a lane reads, or -1. */
static int find_group(const Lexicon *lexicon, Workspace *space, LkText text, const Scores *scores,
                      const TaughtLane *taught)
{
    if (taught->lesson.strength.is_domain && space->words.count > taught->lesson.strength.longest)
        return -1;
    for (size_t i = 0; i < scores->group_count; i++)
        if (fold_word(lexicon, space, text, taught, scores->groups[i].first).script ==
            taught->lesson.script)
            return (int)i;
    return -1;
}

TaughtScore start_taught_score(const Lexicon *lexicon, Workspace *space, LkText text,
                               const Scores *scores, const TaughtLane *taught)
{
    const Strength *strength = &taught->lesson.strength;
    TaughtScore score = {.taught = taught,
                         .group = find_group(lexicon, space, text, scores, taught),
                         .own = NO_COLUMN,
                         .rival = NO_COLUMN,
                         .logit = EXCLUDED};
    if (score.group < 0)
        return score;
    find_columns(lexicon, &scores->groups[score.group], &score);
    size_t length = space->words.count;
    gboolean leans =
        strength->leaning > 0 && length >= strength->shortest && length <= strength->longest;
    score.log_prior = find_log_prior(lexicon, &space->priors, scores, &score, leans);
    score.group = score.log_prior > LEAST_LOGIT ? score.group : -1;
    return score;
}

static void add_group(const Lexicon *lexicon, Workspace *space, LkText text, const Group *group,
                      int index)
{
    Evidence words[BATCH_WORDS];
    TaughtScore *scores = space->taught_scores;
    for (size_t first = group->first; first < group->end; first += BATCH_WORDS) {
        size_t count = MIN(BATCH_WORDS, group->end - first);
        read_evidence(lexicon, space, group, first, count, STAGE_SPELLED, words);
        for (TaughtScore *score = scores; score < scores + lexicon->taught_count; score++)
            for (size_t i = 0; score->group == index && i < count; i++) {
                Discount discount = word_discount(lexicon, space, group, first + i);
                int steps = taught_steps(lexicon, space, text, score, first + i, &words[i]);
                score->sum += (float)discounted(steps, discount) * NATS_PER_UNIT;
                score->words += (float)discount.weight / FULL_WEIGHT;
                score->offset += discount.offset;
            }
    }
}

/* The log of the base's total odds. Where none of its lanes is allowed, the best other's stand in.
 */
static float base_logit(const Workspace *space, const Scores *scores)
{
    if (scores->best_group)
        return scores->best_logit + logf(scores->total_odds);
    float best = EXCLUDED;
    for (const Group *group = scores->groups; group < scores->groups + scores->group_count; group++)
        for (unsigned column = 0; column < group->script->dense; column++)
            best = MAX(best, scores->scale * (group->sums[column] + group->offset) +
                                 scores->prior_scale *
                                     space->priors.outside[slot_of_column(group, column)]);
    return best;
}

void score_taught_lanes(const Lexicon *lexicon, Workspace *space, LkText text, Scores *scores)
{
    if (!space->taught_scores)
        space->taught_scores = g_new(TaughtScore, lexicon->taught_count);
    TaughtScore *first = space->taught_scores, *end = first + lexicon->taught_count;
    unsigned groups = 0;
    for (TaughtScore *score = first; score < end; score++) {
        const TaughtLane *taught = &lexicon->taught[score - first];
        while (scores->stage != STAGE_SPELLED &&
               find_group(lexicon, space, text, scores, taught) >= 0)
            score_next_stage(lexicon, space, scores);
        *score = start_taught_score(lexicon, space, text, scores, taught);
        groups |= score->group < 0 ? 0 : 1U << score->group;
    }
    for (int i = 0; i < MOST_GROUPS; i++)
        if (groups >> i & 1)
            add_group(lexicon, space, text, &scores->groups[i], i);

    float best = EXCLUDED;
    for (TaughtScore *score = first; score < end; score++) {
        float nats =
            score->sum + score->offset - score->words * score->taught->lesson.strength.handicap;
        if (score->group >= 0)
            score->logit = scores->scale * nats + scores->prior_scale * score->log_prior;
        best = MAX(best, score->logit);
    }
    float lead = MIN(best - base_logit(space, scores), GREATEST_LEAD);
    for (TaughtScore *score = first; score < end; score++)
        score->odds = score->group < 0 ? 0 : expf(score->logit - best + lead);
}

void weigh_taught_lanes(const Lexicon *lexicon, Workspace *space, LkText text, const Scores *scores)
{
    if (lexicon->taught_count == 0)
        return;
    Scores copy = *scores;
    copy.best_group =
        scores->best_group ? copy.groups + (scores->best_group - scores->groups) : NULL;
    score_taught_lanes(lexicon, space, text, &copy);
}

/* A label's chance by the base alone, given its answer. */
static float base_chance(const Lexicon *lexicon, const Scores *scores, const Answer *answer,
                         uint32_t label)
{
    float odds = 0;
    for (const Group *group = scores->groups;
         answer->label != LK_NO_LABEL && group < scores->groups + scores->group_count; group++)
        for (int column = 0; column < (int)(group->script->width + group->candidate_count);
             column++) {
            const Lane *lane = slot_at(lexicon, group, column)->lane;
            odds += lane && lane->label == label
                        ? lk_exp(group->logits[column] - scores->best_logit)
                        : 0;
        }
    return answer->confidence * odds;
}

void add_taught_lanes(const Lexicon *lexicon, const Workspace *space, const Scores *scores,
                      Answer *answer)
{
    const TaughtScore *first = space->taught_scores, *end = first + lexicon->taught_count;
    gboolean abstains = answer->label == LK_NO_LABEL;
    float odds = 0, best = abstains ? 1 : answer->confidence, known = abstains ? 0 : answer->chance;
    float scale = taught_scale(space, answer);
    int32_t label = answer->label;
    for (const TaughtScore *score = first; score < end; score++) {
        uint32_t own = score->taught->lane.label;
        odds += scale * score->odds;
        if (score->odds < 1e-7F)
            continue;
        float chance = base_chance(lexicon, scores, answer, own);
        for (const TaughtScore *other = first; other < end; other++)
            chance += other->taught->lane.label == own ? scale * other->odds : 0;
        if (chance > best) {
            best = chance;
            label = (int32_t)own;
        }
    }
    if (label == LK_NO_LABEL || odds == 0)
        return;
    *answer = (Answer){label, MIN(best / (1 + odds), 1), (known + odds) / (1 + odds), answer->row};
    if (!answer->row)
        return;
    for (size_t i = 0; i < lexicon->labels->count; i++)
        answer->row[i] *= known / (known + odds);
    for (const TaughtScore *score = first; score < end; score++)
        answer->row[score->taught->lane.label] += scale * score->odds / (known + odds);
}
