/* What each character is to a lexical model: a separator, or up to three one-byte letters of a
 * script. Case and Unicode form are folded away. The table is stored in the model, so answers do
 * not change with the Unicode version of the machine that runs it. */
#pragma once

#include <lidkit/plugin.h>

/* Scripts are GUnicodeScript values. Han, kana and bopomofo count as one. */
enum {
    SCRIPT_SEPARATOR = G_UNICODE_SCRIPT_COMMON,
    SCRIPT_MARK = G_UNICODE_SCRIPT_INHERITED, /* joins any word; with no letters, it is skipped */
    SCRIPT_LATIN = G_UNICODE_SCRIPT_LATIN,
    SCRIPT_HAN = G_UNICODE_SCRIPT_HAN,
    SCRIPT_COUNT = 256,
};

/* Letter 0 is the edge of a word, 1 to LAST_MARK are accents, and a to z keep their ASCII codes. */
enum { LETTER_COUNT = 256, LAST_MARK = 64, DOT_ABOVE = 8, DOTLESS = 64 };

enum { PAGE_GLYPHS = 64, PAGE_COUNT = 4096 };

/* The script in the top byte and the letters below it, the first in the lowest. A Han character
 * has one number instead of letters: the character it folds to, or 0 for itself. */
typedef uint32_t Glyph;

enum { SKIPPED_GLYPH = SCRIPT_MARK << 24, GLYPH_LETTERS = 0xFFFFFF };

typedef struct {
    const uint16_t *pages; /* for each run of PAGE_GLYPHS characters, its page in `glyphs` */
    const Glyph *glyphs;
    size_t glyph_count;
    const uint8_t *capitals; /* a flag for each character of one or two bytes */
} Alphabet;

/* Adds the table to the model. The result lasts as long as the fit. */
Alphabet alphabet_fit(LkFit *fit);
/* Adds a loaded table to the model. With a flag per script in `kept`, the
 * letters of the other scripts all become one letter, which takes less room. */
Alphabet alphabet_copy(LkFit *fit, const Alphabet *alphabet, const uint8_t *kept);
gboolean alphabet_load(Alphabet *alphabet, LkLoad *load, GError **error);

/* `character` is below PAGE_GLYPHS * PAGE_COUNT. */
static inline Glyph alphabet_glyph(const Alphabet *alphabet, uint32_t character)
{
    size_t page = alphabet->pages[character / PAGE_GLYPHS];
    return alphabet->glyphs[page * PAGE_GLYPHS + character % PAGE_GLYPHS];
}

static inline unsigned glyph_script(Glyph glyph)
{
    return glyph >> 24;
}
