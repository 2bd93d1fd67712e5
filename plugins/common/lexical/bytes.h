/* Sixteen bytes at a time. */
#pragma once

#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef uint8_t Bytes __attribute__((vector_size(16)));

static inline Bytes bytes_load(const void *from)
{
    Bytes bytes;
    memcpy(&bytes, from, sizeof bytes);
    return bytes;
}

/* Bit i of the result is set where byte i of a comparison is true. */
static inline unsigned bytes_mask(Bytes truths)
{
#ifdef __SSE2__
    return (unsigned)_mm_movemask_epi8((__m128i)truths);
#else
    unsigned mask = 0;
    for (unsigned i = 0; i < sizeof truths; i++)
        mask |= (truths[i] & 1U) << i;
    return mask;
#endif
}

/* The same for two comparisons of eight pairs of bytes each, with a bit for each pair. */
static inline unsigned pairs_mask(Bytes low, Bytes high)
{
#ifdef __SSE2__
    return bytes_mask((Bytes)_mm_packs_epi16((__m128i)low, (__m128i)high));
#else
    unsigned mask = 0;
    for (unsigned i = 0; i < sizeof low / 2; i++)
        mask |= (low[2 * i] & 1U) << i | (high[2 * i] & 1U) << (8 + i);
    return mask;
#endif
}
