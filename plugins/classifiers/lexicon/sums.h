/* Adds up table entries, lane by lane. Inline, so that it becomes its caller's vector code. */
#pragma once

#include "table.h"

#define KERNEL static inline __attribute__((always_inline))

enum { MOST_ADDENDS = 256, WIDE_PASS = 9 };

typedef int16_t LaneSums[MOST_LANES];

/* Tells the compiler that a loop over lanes is not empty and has no remainder. */
KERNEL size_t whole_blocks(size_t width)
{
    if (width < LANE_BLOCK)
        __builtin_unreachable();
    return width / LANE_BLOCK * LANE_BLOCK;
}

/* `blocks` is a constant, so the sums stay in registers. */
KERNEL void sum_blocks(const int8_t *rows, const uint32_t *offsets, size_t count, size_t blocks,
                       int16_t *sums)
{
    typedef int16_t Wide __attribute__((vector_size(2 * LANE_BLOCK)));
    Wide totals[WIDE_PASS];
    for (size_t block = 0; block < blocks; block++)
        totals[block] = (Wide){0};
    for (size_t i = 0; i < count; i++)
#pragma GCC unroll 9
        for (size_t block = 0; block < blocks; block++) {
            /* Spelled out, since GCC takes four instructions for __builtin_convertvector(). */
            // NOLINTNEXTLINE(*.UndefinedBinaryOperatorResult): the caller wrote `count` offsets
            const int8_t *r = rows + offsets[i] + block * LANE_BLOCK;
            totals[block] += (Wide){r[0], r[1], r[2],  r[3],  r[4],  r[5],  r[6],  r[7],
                                    r[8], r[9], r[10], r[11], r[12], r[13], r[14], r[15]};
        }
    for (size_t block = 0; block < blocks; block++)
        memcpy(sums + block * LANE_BLOCK, &totals[block], sizeof *totals);
}

/* Of at most 256 rows. */
KERNEL void sum_rows(const int8_t *rows, const uint32_t *offsets, size_t count, size_t width,
                     LaneSums sums)
{
    size_t lane = 0;
    if (width >= WIDE_PASS * LANE_BLOCK) {
        sum_blocks(rows, offsets, count, WIDE_PASS, sums);
        lane = WIDE_PASS * LANE_BLOCK;
    }
    for (; lane + 2 * LANE_BLOCK <= width; lane += 2 * LANE_BLOCK)
        sum_blocks(rows + lane, offsets, count, 2, sums + lane);
    if (lane < width)
        sum_blocks(rows + lane, offsets, count, 1, sums + lane);
}

KERNEL void prefetch_row(const Table *table, uint32_t row)
{
    for (size_t line = 0; line < 2; line++)
        __builtin_prefetch(table->rows + row + 64 * line);
}

/* Entries set aside to be added at once: copying a fixed length needs no branch on their size. */
typedef struct {
    uint32_t rows[MOST_ADDENDS];
    Cell cells[MOST_ADDENDS * MOST_CELLS];
} AddendStore;

typedef struct {
    AddendStore *store;
    size_t row_count, cell_count;
} Addends;

KERNEL void addends_take(Addends *addends, Entry entry)
{
    memcpy(addends->store->cells + addends->cell_count, entry.cells, MOST_CELLS * sizeof(Cell));
    addends->cell_count += entry.cell_count;
    addends->store->rows[addends->row_count] = entry.row;
    addends->row_count += entry.row != 0;
}

KERNEL void addends_sum(const Addends *addends, const Table *table, size_t width, LaneSums sums)
{
    sum_rows(table->rows, addends->store->rows, addends->row_count, width, sums);
    for (size_t i = 0; i < addends->cell_count; i++) {
        Cell cell = addends->store->cells[i];
        sums[cell.lane] = (int16_t)(sums[cell.lane] + cell.score);
    }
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
#pragma omp simd reduction(max : best)
    for (int32_t lane = 0; lane < (int32_t)whole_blocks(width); lane++) {
        int32_t bits;
        memcpy(&bits, &values[lane], sizeof bits);
        bits ^= bits >> 31 & INT32_MAX;
        bits = (bits | 0xFF) - lane;
        best = MAX(best, bits);
    }
    return ~(unsigned)best & 0xFF;
}
