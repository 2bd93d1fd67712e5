/* Words vote for the sparse lanes that list them. A word that very many lanes have says little
 * about which, and would take long: for the vote, it counts in all of them as in the best dense
 * lane. */
#include "candidates.h"

enum { CODES = (INT8_MAX + 1) << 8 }; /* a damaged cell may have any */

struct Votes {
    int32_t units[CODES]; /* zeros between calls */
    size_t count;
    uint16_t codes[CODES + 1]; /* of the lanes to consider */
    float logits[CODES];
};

static inline gboolean is_long(Cells list)
{
    return list.end - list.first > LONGEST_VOTING_LIST;
}

/* Returns the units that the words with long lists give to the best dense lane. */
KERNEL int count_votes(const Lexicon *lexicon, Workspace *space, const Group *group)
{
    const Script *script = group->script;
    Votes *votes = space->votes;
    size_t count = 0;
    int shared = 0, column = -1;
    for (size_t word = group->first; word < group->end && !script->old_index; word++)
        __builtin_prefetch(sparse_cells(space, script, word).first);
    for (size_t word = group->first; word < group->end; word++) {
        Discount discount = word_discount(lexicon, space, group, word);
        Cells list = sparse_cells(space, script, word);
        if (is_long(list)) {
            column = column < 0 ? (int)best_lane(group->logits, script->width) : column;
            shared +=
                discounted(entry_rows(space, script)[space->entries[word].row + column], discount);
            continue;
        }
        for (const Cell *cell = list.first; cell < list.end; cell++) {
            unsigned code = votes->codes[count] = sparse_code(*cell, script->code_mask);
            int units =
                discounted(cell_steps(*cell, script->code_mask), discount) & -(cell->score < 0);
            count += (votes->units[code] == 0) & (units > 0);
            votes->units[code] += units;
        }
    }
    votes->count = count;
    return shared;
}

/* Keeps the candidates in order, the best first. */
KERNEL void offer_candidate(Group *group, float *logits, unsigned slot, float logit)
{
    size_t place = group->candidate_count;
    if (place == CHOSEN_CANDIDATES && logit <= logits[--place])
        return;
    group->candidate_count = place + 1;
    for (; place > 0 && logits[place - 1] < logit; place--) {
        logits[place] = logits[place - 1];
        group->candidates[place] = group->candidates[place - 1];
    }
    logits[place] = logit;
    group->candidates[place] = slot;
}

KERNEL void sum_candidates(const Lexicon *lexicon, Workspace *space, Group *group)
{
    const Script *script = group->script;
    int units[MOST_CANDIDATES] = {0};
    for (size_t i = 0; i < group->candidate_count; i++)
        units[i] = space->votes->units[group->candidates[i] - script->width];
    for (size_t word = group->first; word < group->end; word++) {
        Cells list = sparse_cells(space, script, word);
        if (!is_long(list))
            continue;
        Discount discount = word_discount(lexicon, space, group, word);
        int16_t steps[MOST_CANDIDATES];
        find_in_list(group, list, steps);
        for (size_t i = 0; i < group->candidate_count; i++)
            units[i] += discounted(steps[i], discount);
    }
    for (size_t i = 0; i < MOST_CANDIDATES; i++)
        group->sums[script->width + i] = (float)units[i] * NATS_PER_UNIT;
}

LK_VECTORIZED static void find_candidates(const Lexicon *lexicon, Workspace *space, Group *group,
                                          float leader, float scale)
{
    const Script *script = group->script;
    const float *priors = space->priors.allowed + script->offset + script->width;
    Votes *votes = space->votes;
    int shared = count_votes(lexicon, space, group);
    float per_unit = scale * NATS_PER_UNIT, words = scale * group->words;
    float logits[MOST_CANDIDATES] = {0};
    float least = leader - scale * group->offset - (float)shared * per_unit - BEAM -
                  BEAM_PER_WORD * words - BEAM_PER_UNKNOWN_WORD * scale * group->unknown_words;
    least = MAX(least, LEAST_LOGIT);
    float best = EXCLUDED;
    for (size_t i = 0; i < votes->count; i++) {
        unsigned code = votes->codes[i];
        votes->logits[i] =
            code < script->codes ? (float)votes->units[code] * per_unit + priors[code] : EXCLUDED;
        best = MAX(best, votes->logits[i]);
    }
    least = MAX(least, best - BEAM - RIVAL_BEAM_PER_WORD * words);
    for (size_t i = 0; best > least && i < votes->count; i++)
        if (votes->logits[i] > least)
            offer_candidate(group, logits, script->width + votes->codes[i], votes->logits[i]);
    /* A lane needs no vote if its prior is enough, as when it is asked for. */
    least = MAX(least, MAX(leader, best) - BEAM - words);
    if (space->priors.hinted_sparse[script->lanes->script] > least)
        for (unsigned code = 0; code < script->codes; code++)
            if (priors[code] > least && votes->units[code] == 0)
                offer_candidate(group, logits, script->width + code, priors[code]);
    if (group->candidate_count)
        sum_candidates(lexicon, space, group);
    for (size_t i = 0; i < votes->count; i++)
        votes->units[votes->codes[i]] = 0;
}

void choose_candidates(const Lexicon *lexicon, Workspace *space, Group *group, float leader,
                       float scale)
{
    if (space->priors.hinted_sparse[group->script->lanes->script] == EXCLUDED)
        return;
    if (!space->votes)
        space->votes = g_new0(Votes, 1);
    find_candidates(lexicon, space, group, leader, scale);
}
