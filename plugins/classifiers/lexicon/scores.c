#include "scores.h"

#include "candidates.h"

#include <math.h>

static void start_group(const Lexicon *lexicon, const Workspace *space, size_t first, size_t end,
                        Group *group)
{
    unsigned script = space->words.list[first].script;
    unsigned kind = script == SCRIPT_LATIN ? LATIN_WORD
                    : script == SCRIPT_HAN ? HAN_WORD
                                           : OTHER_WORD;
    group->script = &lexicon->scripts[script];
    group->first = first;
    group->end = end;
    group->context = kind * EXTENTS + (end - first == 1                ? ONE_WORD
                                       : end - first <= MOST_FEW_WORDS ? FEW_WORDS
                                                                       : MANY_WORDS);
    group->candidate_count = 0;
}

static void find_groups(const Lexicon *lexicon, const Workspace *space, size_t first, size_t end,
                        Scores *scores)
{
    size_t letters[MOST_GROUPS], total = 0, count = 0;
    for (size_t next; first < end; first = next) {
        next = script_end(&space->words, first, end);
        size_t own = count_letters(&space->words, first, next), place = count;
        total += own;
        if (count == MOST_GROUPS)
            for (size_t i = place = 0; i < count; i++)
                place = letters[i] < letters[place] ? i : place;
        if (place == count || letters[place] < own) {
            start_group(lexicon, space, first, next, &scores->groups[place]);
            letters[place] = own;
            count = MAX(count, place + 1);
        }
    }
    for (size_t i = 0; i < count; i++)
        if (letters[i] < OWN_TEXT_LETTERS)
            scores->groups[i].context +=
                // NOLINTNEXTLINE(*.DivideZero): every word has a letter
                SHARE_QUARTERS * letters[i] / total - scores->groups[i].context % EXTENTS;
    scores->group_count = count;
}

/* Runs `group` over the groups of scripts that have lanes. */
// NOLINTBEGIN(bugprone-macro-parentheses): `group` is declared here
#define FOR_EACH_GROUP(Type, group, scores)                                                        \
    for (Type *group = (scores)->groups; group < (scores)->groups + (scores)->group_count;         \
         group++)                                                                                  \
        if (group->script->total)
// NOLINTEND(bugprone-macro-parentheses)

KERNEL void weigh_lanes(const Lexicon *lexicon, const Group *group, const Scores *scores,
                        const float *priors, float *restrict logits)
{
    const Script *script = group->script;
    const float *biases = lexicon->biases + script->offset;
    float words = group->words, offset = group->offset, scale = scores->scale,
          prior_scale = scores->prior_scale;
    priors += script->offset;
    for (size_t slot = 0; slot < whole_blocks(script->width); slot++)
        logits[slot] = scale * (group->sums[slot] + words * biases[slot] + offset) +
                       prior_scale * priors[slot];
    if (group->candidate_count == 0)
        return;
    for (size_t i = 0; i < MOST_CANDIDATES; i++)
        logits[script->width + i] = EXCLUDED;
    for (size_t i = 0; i < group->candidate_count; i++) {
        size_t slot = group->candidates[i], column = script->width + i;
        logits[column] = scale * (group->sums[column] + words * biases[slot] + offset) +
                         prior_scale * priors[slot];
    }
}

/* How well the text fits its leader. Its *regret* is the evidence that other lanes own. */
KERNEL void describe_fit(const Lexicon *lexicon, const Workspace *space, Scores *scores)
{
    const Group *group = scores->best_group;
    const Script *script = group->script;
    const Slot *slot = best_slot(lexicon, scores);
    float own = group->sums[scores->best_column], regret = group->sums[owner_slot(script)] - own;
    float words = scores->novelty * group->words;
    float per_word = scores->novelty / (words + 1), length = words / (words + 4);
    float margin = -logf(MAX(scores->total_odds - 1, 1e-6F));
    float headroom = space->priors.allowed[slot - lexicon->slots] -
                     space->priors.hinted_sparse[script->lanes->script];
    const float features[FEATURES] = {
        1,
        [FEATURE_LENGTH] = length,
        margin / 4,
        MIN(margin, 4) / 4,
        CLAMP(scores->scale * regret, -4, 16) / 4,
        regret * per_word,
        length * (slot->lane ? slot->lane->overlap : 0),
        MIN(scores->scale * group->unknown_words, 4),
        group->unknown_words * per_word,
        [FEATURE_RELATIVES] = length * (slot->lane ? slot->lane->relatives : 0),
        (own - group->sums[noise_slot(script)]) * per_word * length / 4,
        CLAMP(headroom, -2, 10) / 4,
        MIN(group->sparse_sum * sqrtf(scores->novelty * per_word), 8) / 4,
        length * MAX(slot->log_prior, -16) / 8,
        3 * group->sparse_words * per_word,
        script->total == 1,
    };
    memcpy(scores->features, features, sizeof features);
}

/* Returns the number of words. The distinct ones are estimated from how many bits they set. */
KERNEL float set_scales(const Lexicon *lexicon, Scores *scores)
{
    float words = 0;
    uint64_t variety = 0;
    FOR_EACH_GROUP (const Group, group, scores) {
        words += group->words;
        variety |= group->variety;
    }
    float bits = (float)__builtin_popcountll(variety), worth = words;
    scores->novelty = 1;
    if (G_UNLIKELY(words * (64 - bits) > MOST_REPEATS * 64 * bits)) {
        worth = MOST_REPEATS * 64 * bits / (64 - bits);
        scores->novelty = worth / words;
    }
    scores->scale = scores->novelty * lexicon->weights.scale / (float)lexicon->temperature /
                    sqrtf(1 + lexicon->weights.growth * MAX(worth - 1, 0));
    scores->prior_scale = 1 / sqrtf(1 + MAX(worth - FULL_PRIOR_WORDS, 0));
    return words;
}

LK_VECTORIZED static void weigh_groups(const Lexicon *lexicon, const Workspace *space,
                                       Scores *scores)
{
    float words = set_scales(lexicon, scores);
    scores->best_group = NULL;
    scores->best_logit = LEAST_LOGIT;
    FOR_EACH_GROUP (Group, group, scores) {
        weigh_lanes(lexicon, group, scores, space->priors.allowed, group->logits);
        unsigned column = best_lane(group->logits, column_count(group));
        /* That rounds, and among huge logits misses by enough for the odds to overflow. */
        for (unsigned i = 0; fabsf(group->logits[column]) > 1e3F && i < column_count(group); i++)
            column = group->logits[i] > group->logits[column] ? i : column;
        if (group->logits[column] > scores->best_logit) {
            scores->best_group = group;
            scores->best_column = column;
            scores->best_logit = group->logits[column];
        }
    }
    if (!scores->best_group)
        return;
    /* With no known word there is nothing to judge yet, and features of 0 open every gate. */
    if (scores->stage != STAGE_SPELLED && scores->best_group->unknown_words == words) {
        memset(scores->features, 0, sizeof scores->features);
        scores->total_odds = 1;
        return;
    }
    scores->total_odds = 0;
    FOR_EACH_GROUP (Group, group, scores)
        scores->total_odds += sum_odds(group->logits, scores->best_logit, column_count(group));
    describe_fit(lexicon, space, scores);
}

void update_scores(const Lexicon *lexicon, const Workspace *space, Scores *scores)
{
    weigh_groups(lexicon, space, scores);
}

void score_first_stage(const Lexicon *lexicon, Workspace *space, size_t first, size_t end,
                       Scores *scores)
{
    scores->stage = STAGE_DENSE;
    scores->group_count = 1;
    if (first < end && script_end(&space->words, first, end) == end)
        start_group(lexicon, space, first, end, scores->groups);
    else
        find_groups(lexicon, space, first, end, scores);
    for (size_t i = 0; i < scores->group_count; i++)
        clear_sums(&scores->groups[i]);
    FOR_EACH_GROUP (Group, group, scores)
        add_dense(lexicon, space, group);
    weigh_groups(lexicon, space, scores);
}

void score_next_stage(const Lexicon *lexicon, Workspace *space, Scores *scores)
{
    gboolean changes =
        ++scores->stage == STAGE_SPELLED && scores->best_group && scores->features[0] == 0;
    FOR_EACH_GROUP (Group, group, scores) {
        if (scores->stage == STAGE_SPARSE) {
            choose_candidates(lexicon, space, group, scores->best_logit / scores->prior_scale,
                              scores->scale / scores->prior_scale);
            changes |= group->candidate_count > 0;
        } else if (spelling_adds(space, group)) {
            changes = TRUE;
            clear_sums(group);
            add_evidence(lexicon, space, group, STAGE_SPELLED);
        }
    }
    if (changes)
        weigh_groups(lexicon, space, scores);
}

/* Whether a lane of another script would lead, if it owned all of that script's words. */
static gboolean other_script_may_lead(const Scores *scores)
{
    FOR_EACH_GROUP (const Group, group, scores) {
        float most = group->sums[owner_slot(group->script)] + WORD_CAP * group->unknown_words;
        if (group != scores->best_group &&
            scores->scale * (most + group->offset) > scores->best_logit)
            return TRUE;
    }
    return FALSE;
}

gboolean gate_opens(const Lexicon *lexicon, const Scores *scores, Stage stage)
{
    return !scores->best_group || !best_slot(lexicon, scores)->lane ||
           other_script_may_lead(scores) ||
           is_worth_trying(&lexicon->weights, scores->features, stage);
}

void score_later_stages(const Lexicon *lexicon, Workspace *space, Scores *scores)
{
    if (gate_opens(lexicon, scores, STAGE_SPARSE))
        score_next_stage(lexicon, space, scores);
    if (gate_opens(lexicon, scores, STAGE_SPELLED)) {
        scores->stage = STAGE_SPARSE;
        score_next_stage(lexicon, space, scores);
    }
}

/* Beside the best lane, the odds of the dense lanes that were not asked for. */
LK_VECTORIZED static float outside_odds(const Lexicon *lexicon, const Workspace *space,
                                        const Scores *scores)
{
    float odds = 0, logits[MOST_COLUMNS];
    FOR_EACH_GROUP (const Group, group, scores) {
        weigh_lanes(lexicon, group, scores, space->priors.outside, logits);
        odds += sum_odds(
            logits, MAX(scores->best_logit, logits[best_lane(logits, group->script->width)] - 60),
            group->script->width);
    }
    return odds;
}

LK_VECTORIZED static void fill_row(const Lexicon *lexicon, const Scores *scores, float best_share,
                                   float *row)
{
    FOR_EACH_GROUP (const Group, group, scores) {
        const Script *script = group->script;
        float shares[MOST_COLUMNS];
        for (size_t column = 0; column < whole_blocks(column_count(group)); column++)
            shares[column] = best_share * lk_exp(group->logits[column] - scores->best_logit);
        for (unsigned lane = 0; lane < script->dense; lane++)
            // NOLINTNEXTLINE(*.uninitialized.Assign): the dense lanes are among the columns
            row[script->lanes[lane].label] += shares[lane];
        for (unsigned column = script->width; column < script->width + group->candidate_count;
             column++) {
            const Lane *lane = lexicon->slots[slot_of_column(group, column)].lane;
            if (lane)
                row[lane->label] += shares[column];
        }
    }
}

void give_answer(const Lexicon *lexicon, const Workspace *space, const Scores *scores,
                 Answer *answer)
{
    const Lane *lane = scores->best_group ? best_slot(lexicon, scores)->lane : NULL;
    if (!lane)
        return;
    float noise = 0;
    FOR_EACH_GROUP (const Group, group, scores)
        noise += lk_exp(group->logits[noise_slot(group->script)] - scores->best_logit);
    float odds = MAX(scores->total_odds - noise, 1);
    answer->chance = 1;
    if (lexicon->open_set) {
        float outside = space->priors.is_restricted ? outside_odds(lexicon, space, scores) : 0;
        float unknown =
            lk_exp(-dot(lexicon->weights.known[scores->stage], scores->features, FEATURES));
        answer->chance = odds / (odds + noise + outside) / (1 + unknown);
        if (!space->priors.is_restricted && answer->chance < LEAST_CHANCE)
            return;
    }
    answer->label = (int32_t)lane->label;
    answer->confidence = answer->chance / odds;
    if (answer->row)
        fill_row(lexicon, scores, 1 / odds, answer->row);
}
