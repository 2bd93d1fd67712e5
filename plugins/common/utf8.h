/* Characters of UTF-8, quickly, with the same answers as Python's `str` in any locale.
 * Link with $(UTF8PROC_LIBS). */
#pragma once

#include <lidkit/plugin.h>
#include <utf8proc.h>

enum { UTF8_REPLACEMENT = LK_REPLACEMENT_CHARACTER };

static inline gboolean utf8_continues(uint8_t byte)
{
    return (byte & 0xC0) == 0x80;
}

/* Decodes the character at `*cursor` and moves past it. A stray byte gives UTF8_REPLACEMENT; text
 * that may have one must be followed by an ASCII byte. */
static inline uint32_t utf8_next(const char **cursor)
{
    uint32_t character;
    *cursor += lk_read_character((LkText){*cursor, SIZE_MAX}, &character);
    return character;
}

static inline void utf8_append(GString *out, uint32_t character)
{
    if (character < 0x80)
        g_string_append_c(out, (char)character);
    else
        g_string_append_unichar(out, character);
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
    if (character < 0x1680)
        return character == 0x85 || character == 0xA0;
    return character <= 0x3000 && g_unichar_isspace(character);
}

/* Whether a cased letter is next to `at`, before it or from it on, past marks and apostrophes. */
static inline gboolean utf8_touches_cased(LkText text, const char *at, gboolean before)
{
    while (at != (before ? text.data : text.data + text.length)) {
        uint32_t character = before ? g_utf8_get_char(at = g_utf8_prev_char(at)) : utf8_next(&at);
        GUnicodeType type = g_unichar_type(character);
        gboolean ignored = type == G_UNICODE_NON_SPACING_MARK || type == G_UNICODE_FORMAT ||
                           type == G_UNICODE_ENCLOSING_MARK || type == G_UNICODE_MODIFIER_LETTER ||
                           type == G_UNICODE_MODIFIER_SYMBOL ||
                           (character && g_utf8_strchr("'.:·‘’", -1, character));
        if (!ignored)
            return type == G_UNICODE_LOWERCASE_LETTER || type == G_UNICODE_UPPERCASE_LETTER ||
                   utf8proc_tolower(character) != utf8proc_toupper(character);
    }
    return FALSE;
}

/* Full lower-casing of the `character` of `text` that ends at `after`: İ gives i and a combining
 * dot, and Σ gives ς at the end of a word. Returns how many characters it wrote. */
static inline size_t utf8_lower_in_text(uint32_t character, LkText text, const char *after,
                                        uint32_t lower[2])
{
    lower[0] = utf8_lower(character);
    lower[1] = 0x307;
    if (character == 0x3A3 && utf8_touches_cased(text, after - 2, TRUE) &&
        !utf8_touches_cased(text, after, FALSE))
        lower[0] = 0x3C2;
    return character == 0x130 ? 2 : 1;
}
