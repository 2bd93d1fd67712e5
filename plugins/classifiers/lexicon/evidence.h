/* The evidence of words of one script. Known words are added up first; unknown ones are spelled
 * out only if doubt remains. */
#pragma once

#include "detect.h"

#include <math.h>

/* Unknown words seldom overturn a lead of this many nats. */
#define SAFE_LEAD 3.5F
#define SAFE_LEAD_PER_WORD 1.0F
/* See caution(). Han characters are also counted in pairs. */
#define CAUTION 0.3F
#define HAN_CAUTION 1.0F

/* The most words whose scores fit in 16 bits. */
enum { STRETCH_WORDS = 200 };
/* In a text of no more words, doubt is worth spelling out the known ones too. */
enum { FEW_WORDS = 3 };
#define UNLISTED_TRUST 0.35F

/* Words of one script, at most STRETCH_WORDS of them, by their places in the workspace. */
typedef struct {
    size_t first, end;
    const Script *lanes;
    const float *biases;
    const int16_t *spelled; /* NULL, or the spelling of a lone word that the table lacks */
} Stretch;

/* Looks up all the words of the workspace. */
void find_entries(const Lexicon *lexicon, Workspace *space);

/* The words' mean frequency band from 0 to 1, or 0 unless all are known. */
static inline float familiarity(const Entry *entries, size_t first, size_t end)
{
    unsigned sum = 0;
    for (size_t i = first; i < end; i++) {
        if (!entries[i].band)
            return 0;
        sum += entries[i].band;
    }
    return sum ? (float)sum / (float)(RAREST_DECADE * (end - first)) : 0;
}

KERNEL float nats_per_step(const Lexicon *lexicon)
{
    return 1 / (STEPS_PER_NAT * (float)lexicon->temperature);
}

/* The words of a text are not independent, so the log odds that many give are scaled down. That
 * changes the confidence, and not the answer. */
KERNEL float caution(unsigned script, size_t words)
{
    float growth = script == SCRIPT_HAN ? HAN_CAUTION : CAUTION;
    return 1 / sqrtf(1 + growth * (float)(words - 1));
}

KERNEL unsigned weigh_sums(const int16_t *sums, const Stretch *stretch, float scale,
                           float *restrict logits)
{
    for (size_t lane = 0; lane < whole_blocks(stretch->lanes->width); lane++)
        logits[lane] = (float)sums[lane] * scale + stretch->biases[lane];
    return best_lane(logits, stretch->lanes->width);
}

KERNEL gboolean has_rival(const float *logits, size_t width, float least)
{
    int32_t count = 0;
    for (size_t lane = 0; lane < whole_blocks(width); lane++)
        count += logits[lane] > least;
    return count > 1;
}

/* An entry that lists none of the allowed languages says nothing about them. */
KERNEL gboolean is_informative(const Workspace *space, Entry entry, const Stretch *stretch)
{
    if (!space->restricted)
        return entry.band != 0;
    gboolean allowed = entry.row && entry.band;
    for (size_t i = 0; i < entry.cell_count; i++)
        allowed |= entry.cells[i].lane < stretch->lanes->count &&
                   stretch->biases[entry.cells[i].lane] > EXCLUDED;
    return allowed;
}

/* Spells out as many of the words at `places` as a batch holds, and returns how many. They are of
 * one script. */
size_t spell_words(const Lexicon *lexicon, Workspace *space, const uint16_t *places, size_t count);

KERNEL void add_spelling(const int16_t *spelled, const Stretch *stretch, unsigned shift,
                         int16_t *restrict sums)
{
    size_t width = whole_blocks(stretch->lanes->width);
    int32_t best = INT16_MIN;
    for (size_t lane = 0; lane < width; lane++) {
        int32_t score = spelled[lane] - (stretch->biases[lane] > EXCLUDED ? 0 : UINT16_MAX);
        best = MAX(best, score);
    }
    int32_t cap = (int32_t)(SPELLING_CAP * STEPS_PER_NAT),
            trust = (int32_t)(SPELLING_TRUST * 256 * STEPS_PER_NAT / GRAM_STEPS_PER_NAT);
    for (size_t lane = 0; lane < width; lane++) {
        int32_t gain = cap + ((spelled[lane] - best) * trust >> 8);
        sums[lane] = (int16_t)(sums[lane] + (MAX(gain, 0) >> shift));
    }
}

/* A rare word's entry lists a few languages, and gives the others their mean. Its spelling spreads
 * them about that mean, below the listed ones. */
KERNEL void rank_unlisted(Entry entry, const int16_t *spelled, const Stretch *stretch,
                          int16_t *restrict sums)
{
    size_t width = whole_blocks(stretch->lanes->width);
    int16_t gains[MOST_LANES] = {0};
    add_spelling(spelled, stretch, 0, gains);
    float priors[MOST_LANES] = {0}, odds[MOST_LANES] = {0};
    for (size_t lane = 0; lane < width; lane++) {
        priors[lane] = lk_exp(stretch->biases[lane]);
        odds[lane] = lk_exp((float)gains[lane] * (UNLISTED_TRUST / STEPS_PER_NAT));
    }
    for (size_t i = 0; i < entry.cell_count; i++)
        priors[entry.cells[i].lane] = 0;
    float total = sum_lanes(priors, width);
    if (total < 1e-9F)
        return;
    float mean = STEPS_PER_NAT * logf(dot(priors, odds, width) / total);
    float most = entry.cells[entry.cell_count - 1].score;
    for (size_t lane = 0; lane < width; lane++) {
        float change = MIN((float)gains[lane] * UNLISTED_TRUST - mean, most);
        sums[lane] = (int16_t)(sums[lane] + (int32_t)(priors[lane] > 0 ? change : 0));
    }
}

/* Adds up the words' entries, and returns how many words need spelling out. */
KERNEL size_t sum_entries(const Workspace *space, const Stretch *stretch, int16_t *sums)
{
    AddendStore store;
    Addends addends = {.store = &store};
    uint16_t names[STRETCH_WORDS + 1];
    size_t unknown = 0, name_count = 0;
    for (size_t i = stretch->first; i < stretch->end; i++) {
        Entry entry = space->entries[i];
        unknown += !is_informative(space, entry, stretch);
        names[name_count] = i;
        name_count += space->discounts[i] != 0;
        unsigned counts_fully = -(unsigned)(space->discounts[i] == 0);
        entry.row &= counts_fully;
        entry.cell_count &= counts_fully;
        addends_take(&addends, entry);
    }
    addends_sum(&addends, &stretch->lanes->words, stretch->lanes->width, sums);
    if (name_count == 0)
        return unknown;

    LaneSums name_sums;
    unsigned discount = 0;
    addends = (Addends){.store = &store};
    for (size_t i = 0; i < name_count; i++) {
        // NOLINTNEXTLINE(*.ArraySubscript): a name is written before it is counted
        discount = MAX(discount, space->discounts[names[i]]);
        addends_take(&addends, space->entries[names[i]]);
    }
    addends_sum(&addends, &stretch->lanes->words, stretch->lanes->width, name_sums);
    for (size_t lane = 0; lane < whole_blocks(stretch->lanes->width); lane++)
        sums[lane] = (int16_t)(sums[lane] + (name_sums[lane] >> discount));
    return unknown;
}

/* With `few`, also those that the table lists for only some lanes. */
KERNEL void add_unknown_words(const Lexicon *lexicon, Workspace *space, const Stretch *stretch,
                              gboolean few, int16_t *sums)
{
    uint16_t places[STRETCH_WORDS + 1];
    size_t count = 0;
    for (size_t i = stretch->first; i < stretch->end; i++) {
        places[count] = i;
        count += (!is_informative(space, space->entries[i], stretch)) |
                 (few & (space->entries[i].cell_count != 0));
    }
    for (size_t done = 0; done < count;) {
        size_t spelled = spell_words(lexicon, space, places + done, count - done);
        for (size_t i = 0; i < spelled; i++) {
            size_t place = places[done++];
            if (is_informative(space, space->entries[place], stretch))
                rank_unlisted(space->entries[place], space->batch.sums[i], stretch, sums);
            else
                add_spelling(space->batch.sums[i], stretch, space->discounts[place], sums);
        }
    }
}

/* Fills in each lane's evidence and its log odds, and returns the best lane. */
KERNEL unsigned score_stretch(const Lexicon *lexicon, Workspace *space, const Stretch *stretch,
                              int16_t *sums, float *logits)
{
    float scale = nats_per_step(lexicon);
    if (stretch->spelled) {
        for (size_t lane = 0; lane < whole_blocks(stretch->lanes->width); lane += LANE_BLOCK)
            memset(sums + lane, 0, LANE_BLOCK * sizeof *sums);
        add_spelling(stretch->spelled, stretch, 0, sums);
        return weigh_sums(sums, stretch, scale, logits);
    }
    size_t count = stretch->end - stretch->first, unknown = sum_entries(space, stretch, sums);
    gboolean few = count > 1 && count <= FEW_WORDS;
    if (unknown < count) {
        unsigned best = weigh_sums(sums, stretch, scale, logits);
        float margin = SAFE_LEAD + SAFE_LEAD_PER_WORD * (float)unknown;
        if ((unknown == 0 && !few) ||
            !has_rival(logits, stretch->lanes->width, logits[best] - margin))
            return best;
    }
    add_unknown_words(lexicon, space, stretch, few, sums);
    return weigh_sums(sums, stretch, scale, logits);
}

/* The longest stretch that starts at `first`. */
KERNEL Stretch find_stretch(const Lexicon *lexicon, const Workspace *space, size_t first,
                            size_t end)
{
    const Word *words = space->words.list;
    const Script *lanes = &lexicon->scripts[words[first].script];
    Stretch stretch = {first, first + 1, lanes, space->biases + lanes->offset, NULL};
    end = MIN(end, first + STRETCH_WORDS);
    while (stretch.end < end && words[stretch.end].script == words[first].script)
        stretch.end++;
    return stretch;
}
