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
