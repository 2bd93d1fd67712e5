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
    memset(group->sums, 0, column_count(group) * sizeof *group->sums);
}

/* Rows and cells are first set aside, since copying a fixed length needs no branch on their kind.
 */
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
    int owners = 0, words = 0, unknown = 0;
    float offset = 0;
    for (size_t word = first; word < end; word++) {
        Entry entry = space->entries[word];
        Discount discount = lexicon->discounts[word_form(space, group, word)];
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

        owners += discounted(cell_steps(entry.cells[0], script->code_mask), discount) &
                  -(entry.cell_count != 0);
        words += discount.weight;
        unknown += discount.weight & -(entry.band == 0);
        offset += discount.offset;
    }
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
    group->words += (float)words / FULL_WEIGHT;
    group->unknown_words += (float)unknown / FULL_WEIGHT;
    group->offset += offset;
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

LK_VECTORIZED static void add_word(Group *group, const Evidence *word, Discount discount)
{
    for (size_t column = 0; column < whole_blocks(column_count(group)); column++)
        group->sums[column] += (float)discounted(word->steps[column], discount) * NATS_PER_UNIT;
}

void add_evidence(const Lexicon *lexicon, Workspace *space, Group *group, Stage stage)
{
    Evidence words[BATCH_WORDS];
    for (size_t first = group->first; first < group->end; first += BATCH_WORDS) {
        size_t count = MIN(BATCH_WORDS, group->end - first);
        read_evidence(lexicon, space, group, first, count, stage, words);
        for (size_t i = 0; i < count; i++) {
            Discount discount = lexicon->discounts[word_form(space, group, first + i)];
            float weight = (float)discount.weight / FULL_WEIGHT;
            add_word(group, &words[i], discount);
            group->words += weight;
            group->unknown_words += space->entries[first + i].band ? 0 : weight;
            group->offset += discount.offset;
        }
    }
}
