/* Loops over a row of lanes. Inline, so that each becomes its caller's vector code. */
#pragma once

#include <lidkit/plugin.h>

#define KERNEL static inline __attribute__((always_inline))

enum { LANE_BLOCK = 16 }; /* rows are as wide as a multiple of this, and start at one */

typedef int16_t Block __attribute__((vector_size(2 * LANE_BLOCK)));

/* Spelled out, since GCC takes four instructions for __builtin_convertvector(). */
#define WIDEN(r)                                                                                   \
    ((Block){(r)[0], (r)[1], (r)[2], (r)[3], (r)[4], (r)[5], (r)[6], (r)[7], (r)[8], (r)[9],       \
             (r)[10], (r)[11], (r)[12], (r)[13], (r)[14], (r)[15]})

/* Tells the compiler that a loop over lanes is not empty and has no remainder. */
KERNEL size_t whole_blocks(size_t width)
{
    if (width < LANE_BLOCK)
        __builtin_unreachable();
    return width / LANE_BLOCK * LANE_BLOCK;
}

/* Sums are kept a block wide and then folded in halves, which compilers do not do by themselves. */
typedef float Floats __attribute__((vector_size(LANE_BLOCK * sizeof(float))));

KERNEL float fold(const Floats *sums)
{
    typedef float Quarter __attribute__((vector_size(sizeof(Floats) / 4)));
    Quarter parts[4];
    memcpy(parts, sums, sizeof parts);
    Quarter sum = (parts[0] + parts[1]) + (parts[2] + parts[3]);
    return (sum[0] + sum[1]) + (sum[2] + sum[3]);
}

KERNEL float dot(const float *left, const float *right, size_t width)
{
    Floats sums = {0}, lefts, rights;
    for (size_t lane = 0; lane < whole_blocks(width); lane += LANE_BLOCK) {
        memcpy(&lefts, left + lane, sizeof lefts);
        memcpy(&rights, right + lane, sizeof rights);
        sums += lefts * rights;
    }
    return fold(&sums);
}

KERNEL float sum_lanes(const float *values, size_t width)
{
    Floats sums = {0}, block;
    for (size_t lane = 0; lane < whole_blocks(width); lane += LANE_BLOCK) {
        memcpy(&block, values + lane, sizeof block);
        sums += block;
    }
    return fold(&sums);
}

/* The sum of e^(value - top). */
KERNEL float sum_odds(const float *values, float top, size_t width)
{
    float sums[LANE_BLOCK] = {0};
    for (const float *end = values + whole_blocks(width); values < end; values += LANE_BLOCK)
#pragma omp simd
        for (size_t lane = 0; lane < LANE_BLOCK; lane++)
            sums[lane] += lk_exp(values[lane] - top);
    return sum_lanes(sums, LANE_BLOCK);
}

/* The index of the largest of up to 512 values. Values that agree in their first 15 bits count as
 * equal, which leaves room to carry the lane through a single integer maximum. */
KERNEL unsigned best_lane(const float *values, size_t width)
{
    int32_t best = INT32_MIN;
#pragma omp simd reduction(max : best)
    for (int32_t lane = 0; lane < (int32_t)whole_blocks(width); lane++) {
        int32_t bits;
        memcpy(&bits, &values[lane], sizeof bits);
        bits ^= bits >> 31 & INT32_MAX;
        bits = (bits | 0x1FF) - lane;
        best = MAX(best, bits);
    }
    return ~(unsigned)best & 0x1FF;
}
