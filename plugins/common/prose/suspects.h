/* Finds, sixteen bytes at a time, where a text may be something other than plain prose. */
#pragma once

#include "plugins/common/lexical/bytes.h"

#include <glib.h>

#define ALWAYS_INLINE __attribute__((always_inline)) static inline

enum {
    MARKUP = 1 << 0,
    REFERENCE = 1 << 1,
    INVISIBLE = 1 << 2,
    STYLED = 1 << 3,
    LOOK_ALIKE = 1 << 4,
    MACHINE = 1 << 5,
    FACE = 1 << 6,
    HASHTAG = 1 << 7,
};

/* A sign is up to three bytes long, so the last two of a window start the next one. */
enum { WINDOW_STEP = sizeof(Bytes) - 2 };

#ifdef __SSE2__
#define FOLLOWING(bytes, distance) ((Bytes)_mm_srli_si128((__m128i)(bytes), distance))
#else
static inline Bytes following(Bytes bytes, size_t distance)
{
    Bytes padded[2] = {bytes};
    return bytes_load((const char *)padded + distance);
}
#define FOLLOWING following
#endif

/* The sixteen bytes from `at` on, with zeros past `end`. A short text is put together in registers
 * from loads that overlap, since a copy through memory would take longer than all the rest. */
static inline Bytes load_window(const char *at, const char *end)
{
    typedef uint64_t Halves __attribute__((vector_size(16)));
    size_t length = end - at;
    if (G_LIKELY(length >= sizeof(Bytes)))
        return bytes_load(at);
    uint64_t low, high = 0;
    if (length >= 8) {
        memcpy(&low, at, 8);
        memcpy(&high, end - 8, 8);
        low = GUINT64_FROM_LE(low);
        high = GUINT64_FROM_LE(high) >> 8 >> 8 * (15 - length);
    } else if (length >= 4) {
        uint32_t first, last;
        memcpy(&first, at, 4);
        memcpy(&last, end - 4, 4);
        low = GUINT32_FROM_LE(first) | (uint64_t)GUINT32_FROM_LE(last) << 8 * (length - 4);
    } else {
        const uint8_t *bytes = (const uint8_t *)at;
        low = bytes[0] | bytes[length / 2] << 8 * (length / 2) |
              bytes[length - 1] << 8 * (length - 1);
    }
    return (Bytes)(Halves){GUINT64_TO_LE(low), GUINT64_TO_LE(high)};
}

static inline Bytes is(Bytes bytes, uint8_t value)
{
    return (Bytes)(bytes == value);
}

/* Moves the range to the bottom of the signed bytes, which one instruction compares. */
static inline Bytes within(Bytes bytes, uint8_t first, uint8_t last)
{
    typedef int8_t Signed __attribute__((vector_size(16)));
    return (Bytes)((Signed)(bytes + (uint8_t)(0x80 - first)) < (int8_t)(last - first - 127));
}

static inline Bytes letters(Bytes bytes)
{
    return within(bytes | 0x20, 'a', 'z');
}

/* `a`, `b` and `c` are each byte and the two after it. */
ALWAYS_INLINE Bytes ascii_suspects(Bytes a, Bytes b)
{
    Bytes machine = (within(a, 'a', 'z') & within(b, 'A', 'Z')) |
                    (letters(a) & FOLLOWING(within(a, '0', '9'), 1)) |
                    (within(a, '0', '9') & FOLLOWING(letters(a), 1));
    Bytes face = within(a, '(', ')') | within(a, '^', '_') | is(a, '\\') | is(a, '=') |
                 (within(a, ':', ';') & within(b, '-', 'z')) | (is(a | 0x20, 'x') & is(b, 'D'));
    return ((is(a, '<') | is(a, '[') | is(a, '`')) & MARKUP) | (is(a, '&') & REFERENCE) |
           (machine & MACHINE) | (face & FACE) | (is(a, '#') & HASHTAG);
}

ALWAYS_INLINE Bytes other_suspects(Bytes a, Bytes b, Bytes c)
{
    Bytes punctuation = is(a, 0xE2) & is(b, 0x80), alphabetic = within(a, 0xCE, 0xD6);
    Bytes invisible = (punctuation & is(c, 0x8B)) |                        /* zero-width space */
                      (is(a, 0x80) & within(b, 0x8C, 0x8D) & letters(c)) | /* joiners' ends */
                      (is(a, 0xE2) & is(b, 0x81)) |                        /* word joiner */
                      (is(a, 0xEF) & is(b, 0xBB)) |                        /* byte order mark */
                      (is(a, 0xC2) & is(b, 0xAD)) |                        /* soft hyphen */
                      (is(a, 0xCC) & within(b, 0xB2, 0xBF)) | is(a, 0xCD); /* strokes */
    Bytes styled = (is(a, 0xE1) & is(b, 0xB4)) |                           /* small capitals */
                   (is(a, 0xE2) & within(b, 0x92, 0x93)) |                 /* circled */
                   (is(a, 0xF0) & within(c, 0x84, 0x86) & is(b, 0x9F));    /* squared */
    Bytes look_alike = (letters(a) & FOLLOWING(alphabetic, 1)) | (alphabetic & letters(c));
    Bytes face = (is(a, 0xE2) & within(b, 0x88, 0x97)) | /* operators, boxes and shapes */
                 (punctuation & is(c, 0xA2)) |           /* the bullet */
                 (is(a, 0xEF) & is(b, 0xBC) & within(c, 0x88, 0x89)); /* wide brackets */
    return (invisible & INVISIBLE) | (styled & STYLED) | (look_alike & LOOK_ALIKE) | (face & FACE);
}

/* For each of the sixteen bytes from `at` on, the kinds of thing that it may be in. */
ALWAYS_INLINE Bytes find_suspects(const char *at, const char *end)
{
    Bytes a = load_window(at, end), b = FOLLOWING(a, 1), suspects = ascii_suspects(a, b);
    if (bytes_mask(within(a, 0x80, 0xFF)))
        suspects |= other_suspects(a, b, FOLLOWING(a, 2));
    return suspects;
}
