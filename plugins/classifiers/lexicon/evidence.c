/* A word's evidence comes from its entry. Spelling adds that of the lanes which the entry lacks. */
#include "evidence.h"

#include <math.h>

KERNEL void read_row(Workspace *space, const Group *group, size_t word, int16_t *steps)
{
    const Script *script = group->script;
    const int8_t *row = entry_rows(space, script) + space->entries[word].row;
    for (size_t lane = 0; lane < whole_blocks(script->width); lane += LANE_BLOCK) {
        Block block = WIDEN(row + lane);
        memcpy(steps + lane, &block, sizeof block);
    }
    if (group->candidate_count == 0)
        return;
    find_in_list(group, sparse_cells(space, script, word), steps + script->width);
}

KERNEL void read_cells(Entry entry, const Group *group, int16_t *steps)
{
    const Script *script = group->script;
    for (size_t column = 0; column <= script->width; column += LANE_BLOCK)
        memset(steps + column, 0, sizeof(Block));
    for (const Cell *cell = entry.cells; cell < entry.cells + entry.cell_count; cell++) {
        if (cell->score >= 0) {
            steps[MIN(cell->lane, owner_slot(script))] = cell->score;
            continue;
        }
        unsigned slot = script->width + sparse_code(*cell, script->code_mask);
        for (size_t i = 0; i < group->candidate_count; i++)
            if (group->candidates[i] == slot)
                steps[script->width + i] = (int16_t)cell_steps(*cell, script->code_mask);
    }
    steps[owner_slot(script)] =
        (int16_t)(entry.cell_count ? cell_steps(entry.cells[0], script->code_mask) : 0);
}

/* An entry that lists none of the allowed dense lanes says nothing about them. */
KERNEL gboolean needs_spelling(const Workspace *space, const Group *group, Entry entry)
{
    const Script *script = group->script;
    if (!space->priors.is_restricted)
        return !has_dense_evidence(entry);
    gboolean is_listed = entry.row != 0;
    for (const Cell *cell = entry.cells; cell < entry.cells + entry.cell_count; cell++)
        is_listed |= cell->score >= 0 && cell->lane < script->dense &&
                     space->priors.allowed[script->offset + cell->lane] > EXCLUDED;
    return !is_listed;
}

gboolean spelling_adds(const Workspace *space, const Group *group)
{
    gboolean adds = group->candidate_count > 0;
    for (size_t word = group->first; word < group->end && !adds; word++)
        adds = needs_spelling(space, group, space->entries[word]);
    return adds;
}

/* `grams` is the word's sum in the table of n-grams. Without dense cells it gets a new floor. */
KERNEL void spell_dense(const Lexicon *lexicon, const Group *group, Entry entry, size_t length,
                        const int16_t *restrict grams, Evidence *restrict word)
{
    const Script *script = group->script;
    const int16_t *lending = lexicon->lending + script->offset;
    int32_t trust = (int32_t)(SPELLING_TRUST * 256 * STEPS_PER_NAT / GRAM_STEPS_PER_NAT);
    float even = -logf(LETTER_COUNT) * (float)(length + 1);
    int32_t base = (int32_t)(STEPS_PER_NAT * temper_spelling(even, length));
    int16_t most = INT16_MAX, owner = word->steps[owner_slot(script)];
    if (has_dense_evidence(entry)) {
        most = (int16_t)cell_steps(entry.cells[entry.cell_count - 1], script->code_mask);
    } else {
        int32_t lent = INT32_MIN;
        for (size_t lane = 0; lane < whole_blocks(script->width); lane++)
            lent = MAX(lent, (grams[lane] * trust >> 8) + lending[lane]);
        int32_t floor = base + lent - (int32_t)(SPELLED_LEAD * STEPS_PER_NAT);
        int16_t change = (int16_t)(word->floor - floor);
        for (size_t i = 0; i < group->candidate_count; i++)
            word->steps[script->width + i] += word->steps[script->width + i] ? change : 0;
        owner = (int16_t)(entry.band ? owner + change : 0);
        word->floor = (int16_t)floor;
    }
    base -= word->floor;
    for (size_t lane = 0; lane < whole_blocks(script->width); lane++) {
        int16_t spelled = (int16_t)((grams[lane] * trust >> 8) + base);
        word->steps[lane] = MAX(word->steps[lane], MIN(spelled, most));
    }
    word->steps[owner_slot(script)] = owner;
    word->is_spelled = TRUE;
}

/* A word that a lane does not list is rarer there than its list is deep. In nats above `floor`. */
static inline float depth_of(const Slot *slot, float floor)
{
    return LOG_DEPTH - slot->log_size - floor;
}

/* Within that bound, a candidate and its kin lend each other the words that only one of them lists,
 * and any other word is as likely as its spelling. */
KERNEL void spell_candidates(const Lexicon *lexicon, const Group *group, const uint8_t *letters,
                             size_t length, Evidence *word)
{
    const Script *script = group->script;
    const Slot *slots = lexicon->slots + script->offset;
    float floor = (float)word->floor / STEPS_PER_NAT;
    GramHashes hashes;
    hashes.count = 0;
    for (size_t i = 0; i < group->candidate_count; i++) {
        const Slot *slot = &slots[group->candidates[i]];
        int16_t *own = &word->steps[script->width + i], *kin = &word->steps[slot->lane->kin];
        float depth = depth_of(slot, floor);
        if (*own) {
            float lent = MIN((float)*own / STEPS_PER_NAT, depth_of(&slots[slot->lane->kin], floor));
            *kin = MAX(*kin, (int16_t)(STEPS_PER_NAT * (lent + slot->log_overlap)));
        } else if (depth > 0) {
            if (hashes.count == 0)
                hash_grams(letters, length, &hashes);
            float spelling = speller_score(&slot->lane->speller, lexicon->spellings, &hashes);
            float spelled = temper_spelling(spelling + slot->log_unseen, length) - floor;
            float lent = MIN((float)*kin / STEPS_PER_NAT, depth) + slot->log_overlap;
            *own = (int16_t)(STEPS_PER_NAT * MAX(MIN(spelled, depth), MAX(lent, 0)));
        }
    }
}

/* Raises the floor until no lane is more than WORD_CAP above it. The best lane owns the word. */
KERNEL void cap_evidence(const Group *group, Evidence *word)
{
    const Script *script = group->script;
    int16_t best = 0, dense = (int16_t)script->dense, width = (int16_t)script->width;
    int16_t columns = (int16_t)whole_blocks(column_count(group));
    for (int16_t column = 0; column < columns; column++) {
        int16_t steps = column <= dense + 1 || column >= width ? word->steps[column] : 0;
        best = MAX(best, steps);
    }
    word->steps[owner_slot(script)] = best;
    int16_t excess = (int16_t)MAX(best - (int)(WORD_CAP * STEPS_PER_NAT), 0);
    for (int16_t column = 0; column < columns; column++)
        word->steps[column] = (int16_t)MAX(word->steps[column] - excess, 0);
    word->floor += excess;
}

KERNEL void spell_words(const Lexicon *lexicon, Workspace *space, const Group *group, size_t first,
                        size_t count, Evidence *out)
{
    const Script *script = group->script;
    const Word *words = space->words.list + first;
    for (size_t i = 0; i < group->candidate_count && first == group->first && count > 2; i++)
        speller_prefetch(&lexicon->slots[script->offset + group->candidates[i]].lane->speller,
                         lexicon->spellings);
    for (size_t next = 0; next < count;) {
        uint8_t taken[BATCH_WORDS];
        gram_batch_reset(&space->batch);
        for (; next < count; next++) {
            if (!needs_spelling(space, group, space->entries[first + next]))
                continue;
            Entry entry = space->entries[first + next];
            if (entry.spelled) {
                spell_dense(lexicon, group, entry, words[next].length,
                            space->spelled[entry.spelled - 1], &out[next]);
                continue;
            }
            taken[space->batch.count] = next;
            if (!gram_batch_add(&space->batch, space->words.letters + words[next].start,
                                words[next].length))
                break;
        }
        if (space->batch.count)
            gram_batch_score(&space->batch, &script->grams, words->script, lexicon->order,
                             script->width);
        for (size_t i = 0; i < space->batch.count; i++)
            spell_dense(lexicon, group, space->entries[first + taken[i]], words[taken[i]].length,
                        space->batch.sums[i], &out[taken[i]]);
    }
    for (size_t i = 0; i < count; i++) {
        if (group->candidate_count)
            spell_candidates(lexicon, group, space->words.letters + words[i].start, words[i].length,
                             &out[i]);
        if (out[i].is_spelled)
            cap_evidence(group, &out[i]);
    }
}

LK_VECTORIZED static void read_batch(const Lexicon *lexicon, Workspace *space, const Group *group,
                                     size_t first, size_t count, Stage stage, Evidence *out)
{
    const Script *script = group->script;
    for (size_t i = 0; i < count; i++) {
        Entry entry = space->entries[first + i];
        if (entry.row)
            read_row(space, group, first + i, out[i].steps);
        else
            read_cells(entry, group, out[i].steps);
        out[i].floor = (int16_t)(band_steps(entry.band) - out[i].steps[owner_slot(script)]);
        out[i].is_spelled = FALSE;
    }
    if (stage == STAGE_SPELLED && script->grams.buckets)
        spell_words(lexicon, space, group, first, count, out);
}

void read_evidence(const Lexicon *lexicon, Workspace *space, const Group *group, size_t first,
                   size_t count, Stage stage, Evidence *out)
{
    read_batch(lexicon, space, group, first, count, stage, out);
}

/* Takes a batch of one script off `places`, and returns how many are left. */
LK_VECTORIZED static size_t spell_ahead(const Lexicon *lexicon, Workspace *space, uint16_t *places,
                                        size_t count, size_t done)
{
    const Words *words = &space->words;
    unsigned index = words->list[*places].script;
    const Script *script = &lexicon->scripts[index];
    size_t left = 0;
    gram_batch_reset(&space->batch);
    for (size_t i = 0; i < count; i++) {
        const Word *word = &words->list[places[i]];
        if (word->script == index &&
            gram_batch_add(&space->batch, words->letters + word->start, word->length))
            space->entries[places[i]].spelled = done + space->batch.count;
        else
            places[left++] = places[i];
    }
    gram_batch_score(&space->batch, &script->grams, index, lexicon->order, script->width);
    for (size_t i = 0; i < space->batch.count; i++)
        memcpy(space->spelled[done + i], space->batch.sums[i], script->width * sizeof(int16_t));
    return left;
}

void spell_short_texts(const Lexicon *lexicon, Workspace *space, const uint16_t *starts,
                       size_t count)
{
    uint16_t places[MOST_SPELLED_AHEAD + MOST_FEW_WORDS];
    size_t total = 0;
    for (size_t text = 0; text < count && total + MOST_FEW_WORDS <= MOST_SPELLED_AHEAD; text++)
        for (size_t word = starts[text];
             starts[text + 1] - starts[text] <= MOST_FEW_WORDS && word < starts[text + 1]; word++) {
            places[total] = word;
            total += (space->entries[word].band == 0) &
                     (lexicon->scripts[space->words.list[word].script].grams.buckets != NULL);
        }
    for (size_t left = total; left > 0;)
        left = spell_ahead(lexicon, space, places, left, total - left);
}
