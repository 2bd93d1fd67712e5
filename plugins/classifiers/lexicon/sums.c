#include "sums.h"

/* The most words whose discounted evidence fits in 16 bits. */
enum { CHUNK_WORDS = UINT16_MAX / (INT8_MAX * FULL_WEIGHT) };

typedef uint16_t Units __attribute__((vector_size(sizeof(Block))));

/* The scores of a block of cells. */
#if G_BYTE_ORDER == G_LITTLE_ENDIAN
#define SCORES(cells) ((cells) >> 8)
#else
#define SCORES(cells) ((cells) << 8 >> 8)
#endif

/* discounted(), for a block. */
#define DISCOUNTED(steps, discount)                                                                \
    ((Units)(((steps) - (discount).shift) & ((steps) > (discount).shift)) *                        \
     (uint16_t)(discount).weight)

void clear_sums(Group *group)
{
    group->words = group->unknown_words = group->offset = 0;
    group->sparse_words = group->sparse_sum = 0;
    group->variety = 0;
    memset(group->sums, 0, column_count(group) * sizeof *group->sums);
}

/* A group's sums other than its columns', in units and in parts of FULL_WEIGHT. */
typedef struct {
    int words, unknown_words, sparse_words, sparse_sum;
    float offset;
    uint64_t variety;
} Tally;

/* Returns the units of the word's first cell, which is its owner's. */
KERNEL int tally_word(Tally *tally, const Script *script, Entry entry, uint64_t hash,
                      Discount discount)
{
    int has_cells = -(entry.cell_count != 0), is_sparse = has_cells & -(entry.cells[0].score < 0);
    int units = discounted(cell_steps(entry.cells[0], script->code_mask), discount) & has_cells;
    tally->words += discount.weight;
    tally->unknown_words += discount.weight & -(entry.band == 0);
    tally->sparse_words += discount.weight & is_sparse;
    tally->sparse_sum += units & is_sparse;
    tally->offset += discount.offset;
    tally->variety |= (uint64_t)1 << (hash & 63);
    return units;
}

KERNEL void add_tally(Group *group, Tally tally)
{
    group->words += (float)tally.words / FULL_WEIGHT;
    group->unknown_words += (float)tally.unknown_words / FULL_WEIGHT;
    group->sparse_words += (float)tally.sparse_words / FULL_WEIGHT;
    group->sparse_sum += (float)tally.sparse_sum * NATS_PER_UNIT;
    group->offset += tally.offset;
    group->variety |= tally.variety;
}

/* Rows and cells are first set aside: copying a fixed length needs no branch on their kind. */
KERNEL void add_chunk(const Lexicon *lexicon, const Workspace *space, Group *group, size_t first,
                      size_t end)
{
    const Script *script = group->script;
    struct {
        uint32_t offset;
        int16_t shift, weight;
    } rows[CHUNK_WORDS + 1];
    Cell cells[CHUNK_WORDS * MOST_CELLS + LANE_BLOCK];
    uint16_t units[CHUNK_WORDS * MOST_CELLS + LANE_BLOCK], sums[MOST_LANES];
    size_t row_count = 0, cell_count = 0;
    int owners = 0;
    Tally tally = {0};
    for (size_t word = first; word < end; word++) {
        Entry entry = space->entries[word];
        Discount discount = word_discount(lexicon, space, group, word);
        rows[row_count].offset = entry.row;
        rows[row_count].shift = discount.shift;
        rows[row_count].weight = discount.weight;
        row_count += entry.row != 0;

        Block own;
        memcpy(&own, entry.cells, sizeof own);
        Units counted = DISCOUNTED(SCORES(own), discount);
        memcpy(cells + cell_count, &own, sizeof own);
        memcpy(units + cell_count, &counted, sizeof counted);
        cell_count += entry.cell_count;
        owners += tally_word(&tally, script, entry, space->hashes[word], discount);
    }
    add_tally(group, tally);
    if (row_count + cell_count == 0)
        return;
    const int8_t *all_rows = entry_rows(space, script);
    for (size_t lane = 0; lane < whole_blocks(script->width); lane += 2 * LANE_BLOCK) {
        Units totals[2] = {{0}};
        for (size_t i = 0; i < row_count; i++) {
            const int8_t *row = all_rows + rows[i].offset + lane;
            Block low = WIDEN(row), high = WIDEN(row + LANE_BLOCK);
            totals[0] += DISCOUNTED(low, rows[i]);
            totals[1] += DISCOUNTED(high, rows[i]);
        }
        memcpy(sums + lane, totals, sizeof totals);
    }
    for (size_t i = 0; i < cell_count; i++)
        sums[cells[i].lane] += units[i];
    for (size_t lane = 0; lane < whole_blocks(script->width); lane++)
        group->sums[lane] += (float)sums[lane] * NATS_PER_UNIT;
    group->sums[owner_slot(script)] += (float)owners * NATS_PER_UNIT;
}

LK_VECTORIZED static void add_chunks(const Lexicon *lexicon, const Workspace *space, Group *group)
{
    for (size_t first = group->first; first < group->end; first += CHUNK_WORDS)
        add_chunk(lexicon, space, group, first, MIN(first + CHUNK_WORDS, group->end));
}

void add_dense(const Lexicon *lexicon, const Workspace *space, Group *group)
{
    add_chunks(lexicon, space, group);
}

LK_VECTORIZED static void add_words(const Lexicon *lexicon, const Workspace *space, Group *group,
                                    size_t first, size_t count, const Evidence *words)
{
    Tally tally = {0};
    for (size_t i = 0; i < count; i++) {
        Discount discount = word_discount(lexicon, space, group, first + i);
        for (size_t column = 0; column < whole_blocks(column_count(group)); column++)
            group->sums[column] +=
                (float)discounted(words[i].steps[column], discount) * NATS_PER_UNIT;
        tally_word(&tally, group->script, space->entries[first + i], space->hashes[first + i],
                   discount);
    }
    add_tally(group, tally);
}

void add_evidence(const Lexicon *lexicon, Workspace *space, Group *group, Stage stage)
{
    Evidence words[BATCH_WORDS];
    for (size_t first = group->first; first < group->end; first += BATCH_WORDS) {
        size_t count = MIN(BATCH_WORDS, group->end - first);
        read_evidence(lexicon, space, group, first, count, stage, words);
        add_words(lexicon, space, group, first, count, words);
    }
}
