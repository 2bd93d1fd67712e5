/* Each word's evidence. The sum, `tag`, `explain`, taught lanes and training all read it here. */
#pragma once

#include "v1/v1.h"

enum { MOST_CANDIDATES = LANE_BLOCK, MOST_COLUMNS = MOST_LANES + MOST_CANDIDATES };

/* A text's words in one script, and the *columns* that they are scored in: the slots of a row, and
 * then a block for the *candidates*, which are the sparse lanes that may matter. */
typedef struct {
    const Script *script;
    size_t first, end; /* in the workspace */
    unsigned context;  /* of its words' forms */
    unsigned candidate_count;
    uint16_t candidates[MOST_CANDIDATES]; /* their slots */

    /* The sums over its words, as quoting weighs them. */
    float words, unknown_words, offset;
    uint64_t variety;               /* a bit for each word's hash */
    float sparse_words, sparse_sum; /* the words that sparse lanes own, and their evidence there */
    _Alignas(sizeof(Floats)) float sums[MOST_COLUMNS]; /* in nats */
    float logits[MOST_COLUMNS];
} Group;

static inline size_t column_count(const Group *group)
{
    return group->script->width + (group->candidate_count ? MOST_CANDIDATES : 0);
}

/* Among the slots of all scripts. */
static inline size_t slot_of_column(const Group *group, unsigned column)
{
    const Script *script = group->script;
    return script->offset +
           (column < script->width ? column : group->candidates[column - script->width]);
}

static inline unsigned word_form(const Workspace *space, const Group *group, size_t word)
{
    static const uint8_t by_band[TOP_BAND + 1] = {WORD_UNKNOWN,  WORD_RARE,     WORD_RARE,
                                                  WORD_UNCOMMON, WORD_UNCOMMON, WORD_COMMON,
                                                  WORD_COMMON,   WORD_COMMON};
    return form_of(group->context, space->words.list[word].flags,
                   by_band[space->entries[word].band]);
}

static inline Discount word_discount(const Lexicon *lexicon, const Workspace *space,
                                     const Group *group, size_t word)
{
    Discount discount = lexicon->discounts[word_form(space, group, word)];
    int letters = discount.weight ? MAX(space->words.list[word].length - USUAL_LETTERS, 0) : 0;
    discount.offset += (group->context < EXTENTS ? 0 : LETTER_OFFSET) * (float)letters;
    return discount;
}

#define NATS_PER_UNIT (1.0F / (STEPS_PER_NAT * FULL_WEIGHT))

/* What a word's evidence counts for, in units. */
static inline int discounted(int steps, Discount discount)
{
    return MAX(steps - discount.shift, 0) * discount.weight;
}

typedef struct {
    int16_t steps[MOST_COLUMNS];
    int16_t floor;       /* log P(word is quoted), in steps */
    gboolean is_spelled; /* in the dense lanes */
} Evidence;

/* Of `count` words from `first` on, at most BATCH_WORDS. */
void read_evidence(const Lexicon *lexicon, Workspace *space, const Group *group, size_t first,
                   size_t count, Stage stage, Evidence *out);

/* A short text's unknown words will be spelled, and are too few to hide each other's waits for
 * memory. This looks up the n-grams of many texts together. `starts` bound their words. */
void spell_short_texts(const Lexicon *lexicon, Workspace *space, const uint16_t *starts,
                       size_t count);

/* Whether STAGE_SPELLED gives the group anything that the stage before it does not. */
gboolean spelling_adds(const Workspace *space, const Group *group);

typedef struct {
    const Cell *first, *end;
} Cells;

/* Has all of a word's sparse cells, and perhaps dense ones. It lasts until the next call. */
KERNEL Cells sparse_cells(Workspace *space, const Script *script, size_t word)
{
    Entry entry = space->entries[word];
    if (!entry.row || script->codes == 0)
        return (Cells){entry.cells, entry.cells + entry.cell_count};
    if (script->old_index) {
        size_t count;
        const Cell *cells = convert_old_list(space, script, word, &count);
        return (Cells){cells, cells + count};
    }
    const uint32_t *starts = script->list_starts + entry.row / script->width;
    size_t end = MIN(starts[1], script->list_cells);
    return (Cells){script->lists + MIN(starts[0], end), script->lists + end};
}

/* Each candidate's evidence in a row's list. The binary searches go in step, and so overlap. */
KERNEL void find_in_list(const Group *group, Cells list, int16_t steps[MOST_CANDIDATES])
{
    const Cell *cells[MOST_CANDIDATES];
    unsigned mask = group->script->code_mask, width = group->script->width;
    size_t count = list.end > list.first ? group->candidate_count : 0;
    for (size_t i = 0; i < MOST_CANDIDATES; i++) {
        cells[i] = list.first;
        steps[i] = 0;
    }
    for (size_t left = list.end - list.first; left > 1; left -= left / 2)
        for (size_t i = 0; i < count; i++)
            cells[i] += left / 2 & -(size_t)(width + sparse_code(cells[i][left / 2], mask) <=
                                             group->candidates[i]);
    for (size_t i = 0; i < count; i++)
        steps[i] = (int16_t)(cell_steps(*cells[i], mask) &
                             -(width + sparse_code(*cells[i], mask) == group->candidates[i]));
}
