/* Adds up table entries, lane by lane. Inline, so that it becomes its caller's vector code. */
#pragma once

#include "table.h"

#define KERNEL static inline __attribute__((always_inline))

/* Longer n-grams may be out of the cache. */
enum { SHORT_GRAM = 2 };

/* Entries set aside to be added at once: copying a fixed length needs no branch on their size. */
enum { MOST_ADDENDS = (LONGEST_WORD + 1) * LONGEST_GRAM };

typedef struct {
    uint32_t rows[MOST_ADDENDS];
    Cell cells[MOST_ADDENDS * MOST_CELLS];
} AddendStore;

typedef struct {
    AddendStore *store;
    size_t row_count, cell_count;
} Addends;

/* Tells the compiler that a loop over lanes is not empty and has no remainder. */
KERNEL size_t whole_blocks(size_t width)
{
    if (width < LANE_BLOCK)
        __builtin_unreachable();
    return width / LANE_BLOCK * LANE_BLOCK;
}

KERNEL void addends_take(Addends *addends, Entry entry)
{
    memcpy(addends->store->cells + addends->cell_count, entry.cells, MOST_CELLS * sizeof(Cell));
    addends->cell_count += entry.cell_count;
    addends->store->rows[addends->row_count] = entry.row;
    addends->row_count += entry.row != 0;
}

/* `count`, in blocks, is a constant, so the sums stay in registers. */
KERNEL void sum_rows(const Addends *addends, const int8_t *rows, size_t count, int16_t *sums)
{
    typedef int8_t Narrow __attribute__((vector_size(LANE_BLOCK)));
    typedef int16_t Wide __attribute__((vector_size(2 * LANE_BLOCK)));
    Wide totals[3] = {0};
    for (size_t i = 0; i < addends->row_count; i++)
        for (size_t block = 0; block < count; block++)
            totals[block] += __builtin_convertvector(
                (Narrow)bytes_load(rows + addends->store->rows[i] + block * LANE_BLOCK), Wide);
    for (size_t block = 0; block < count; block++)
        memcpy(sums + block * LANE_BLOCK, &totals[block], sizeof *totals);
}

/* Of at most 256 entries, or one word's n-grams. `sums` has MOST_LANES places. */
KERNEL void addends_sum(const Addends *addends, const Table *table, size_t width, int16_t *sums)
{
    size_t lane = 0;
    for (; lane + 3 * LANE_BLOCK <= width; lane += 3 * LANE_BLOCK)
        sum_rows(addends, table->rows + lane, 3, sums + lane);
    for (; lane < width; lane += LANE_BLOCK)
        sum_rows(addends, table->rows + lane, 1, sums + lane);
    for (size_t i = 0; i < addends->cell_count; i++) {
        Cell cell = addends->store->cells[i];
        sums[cell.lane] = (int16_t)(sums[cell.lane] + cell.score);
    }
}

KERNEL void prefetch_row(const Table *table, uint32_t row)
{
    for (size_t line = 0; line < 2; line++)
        __builtin_prefetch(table->rows + row + 64 * line);
}

/* Prefetches the longer n-grams of a word; the short ones stay in the cache. */
KERNEL void prefetch_spelling(const Table *table, const uint8_t *letters, size_t length,
                              unsigned script, unsigned order)
{
    uint64_t history = letters[0];
    for (size_t place = 1; place <= length; place++) {
        history = gram_advance(history, letters, length, place);
        for (unsigned reach = SHORT_GRAM + 1; reach <= order; reach++)
            table_prefetch(table, gram_hash(gram_of(history, reach, script)));
    }
}

/* The word's log probability in each lane under the character model, plus a term for its length.
 * An n-gram's row includes the weights of all its suffixes. */
KERNEL void sum_spelling(const Table *table, const uint8_t *letters, size_t length, unsigned script,
                         unsigned order, size_t width, int16_t *sums)
{
    uint64_t histories[LONGEST_WORD + 1], history = 0;
    for (size_t place = 0; place <= length; place++)
        histories[place] = history = gram_advance(history, letters, length, place);

    /* One length at a time, so that no branch depends on what a look-up finds. The masks have a bit
     * per place. Most look-ups miss, so the entries are read in a pass of their own. */
    AddendStore store;
    Addends addends = {.store = &store};
    const Table grams = *table;
    uint64_t rowless = (UINT64_C(2) << length) - 1;
    for (unsigned reach = order; reach > 0 && rowless; reach--) {
        Probe probes[LONGEST_WORD + 1];
        uint64_t found = 0;
        /* The first places are too near the start of the word for this length. */
        for (uint64_t places = rowless & UINT64_MAX << (MAX(reach, 2) - 2); places;
             places &= places - 1) {
            unsigned place = __builtin_ctzll(places);
            probes[place] =
                table_probe(&grams, gram_hash(gram_of(histories[place], reach, script)));
            found |= (uint64_t)(probes[place].matches != 0) << place;
        }
        for (; found; found &= found - 1) {
            unsigned place = __builtin_ctzll(found);
            if (probes[place].matches == 0)
                __builtin_unreachable();
            Entry entry = table_entry(&grams, probes[place]);
            addends_take(&addends, entry);
            prefetch_row(&grams, entry.row);
            rowless ^= (uint64_t)(entry.row != 0) << place;
        }
    }
    addends_sum(&addends, table, width, sums);
}

KERNEL float dot(const float *left, const float *right, size_t width)
{
    float sums[LANE_BLOCK] = {0}, sum = 0;
    for (size_t block = 0; block < width; block += LANE_BLOCK)
        for (size_t lane = 0; lane < LANE_BLOCK; lane++)
            sums[lane] += left[block + lane] * right[block + lane];
    for (size_t lane = 0; lane < LANE_BLOCK; lane++)
        sum += sums[lane];
    return sum;
}

KERNEL float sum_lanes(const float *values, size_t width)
{
    static const float ones[MOST_LANES] = {[0 ... MOST_LANES - 1] = 1};
    return dot(values, ones, width);
}

/* The index of the largest value. Values that agree in their first 16 bits count as equal, which
 * leaves room to carry the lane through a single integer maximum. */
KERNEL unsigned best_lane(const float *values, size_t width)
{
    int32_t best = INT32_MIN;
    for (int32_t lane = 0; lane < (int32_t)whole_blocks(width); lane++) {
        int32_t bits;
        memcpy(&bits, &values[lane], sizeof bits);
        bits ^= bits >> 31 & INT32_MAX;
        bits = (bits | 0xFF) - lane;
        best = MAX(best, bits);
    }
    return ~(unsigned)best & 0xFF;
}
