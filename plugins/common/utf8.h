/* Characters of valid UTF-8, quickly, with the same answers as Python's `str` in any locale.
 * Link with $(UTF8PROC_LIBS). */
#ifndef LIDKIT_UTF8_H
#define LIDKIT_UTF8_H

#include <lidkit/plugin.h>
#include <utf8proc.h>

/* Decodes the character at `*cursor` and moves past it. */
static inline uint32_t utf8_next(const char **cursor)
{
    const uint8_t *bytes = (const uint8_t *)*cursor;
    uint32_t lead = bytes[0];
    if (G_LIKELY(lead < 0x80)) {
        *cursor += 1;
        return lead;
    }
    if (lead < 0xE0) {
        *cursor += 2;
        return (lead & 0x1F) << 6 | (bytes[1] & 0x3F);
    }
    if (lead < 0xF0) {
        *cursor += 3;
        return (lead & 0x0F) << 12 | (bytes[1] & 0x3F) << 6 | (bytes[2] & 0x3F);
    }
    *cursor += 4;
    return (lead & 0x07) << 18 | (bytes[1] & 0x3F) << 12 | (bytes[2] & 0x3F) << 6 |
           (bytes[3] & 0x3F);
}

/* One character for one: İ gives i, and Σ gives σ even at the end of a word. */
static inline uint32_t utf8_lower(uint32_t character)
{
    if (G_LIKELY(character < 0x80))
        return character - 'A' < 26 ? character + ('a' - 'A') : character;
    return (uint32_t)utf8proc_tolower((int32_t)character);
}

static inline gboolean utf8_is_space(uint32_t character)
{
    if (G_LIKELY(character < 0x80))
        return character - '\t' < 5 || character - 0x1C < 5;
    return character == 0x85 || g_unichar_isspace(character);
}

#endif
