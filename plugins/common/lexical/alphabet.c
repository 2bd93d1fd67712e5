#include "alphabet.h"

#include <utf8proc.h>

enum { CHARACTER_COUNT = PAGE_GLYPHS * PAGE_COUNT, LONGEST_DECOMPOSITION = 18 };

/* Letters are numbered in order within their script. In a large script the numbers wrap, which
 * merges a few rare letters. */
typedef struct {
    uint8_t letters[CHARACTER_COUNT];
    unsigned used[SCRIPT_COUNT];
} Numbering;

static gboolean within(uint32_t character, uint32_t first, uint32_t last)
{
    return character >= first && character <= last;
}

/* Characters that writers put in or leave out at will. */
static gboolean is_skipped(uint32_t character)
{
    switch (g_unichar_type(character)) {
    case G_UNICODE_CONTROL:
        return character != 0 && character != 0x85 && !within(character, '\t', '\r');
    case G_UNICODE_FORMAT:
        return character != 0x200B; /* the zero-width space */
    case G_UNICODE_NON_SPACING_MARK:
        /* Hebrew points, Arabic vowels, and the selectors and signs of no script after them. */
        return within(character, 0x591, 0x5C7) || within(character, 0x64B, 0x652) ||
               (character >= 0x670 &&
                g_unichar_get_script(character) == G_UNICODE_SCRIPT_INHERITED);
    default:
        return character == 0x640 || character == 0xFFFD; /* tatweel; a lost byte */
    }
}

static unsigned script_of(uint32_t character)
{
    if (!g_unichar_isalpha(character) && !g_unichar_ismark(character))
        return SCRIPT_SEPARATOR;
    GUnicodeScript script = g_unichar_get_script(character);
    if (script == G_UNICODE_SCRIPT_HIRAGANA || script == G_UNICODE_SCRIPT_KATAKANA ||
        script == G_UNICODE_SCRIPT_BOPOMOFO || character == 0x30FC /* the long vowel sign */)
        return SCRIPT_HAN;
    return (unsigned)script % SCRIPT_COUNT;
}

static uint8_t letter_of(Numbering *numbering, uint32_t character, unsigned script)
{
    if (script == SCRIPT_MARK) {
        /* Romanian is typed with a comma below or with a cedilla. */
        return (character == 0x326 ? 0x327 : character) % LAST_MARK + 1;
    }
    if (script == SCRIPT_LATIN && character < 0x80)
        return character;
    if (!numbering->letters[character]) {
        unsigned number = 'z' - LAST_MARK + numbering->used[script]++;
        numbering->letters[character] = LAST_MARK + 1 + number % (LETTER_COUNT - LAST_MARK - 1);
    }
    return numbering->letters[character];
}

/* Accents are kept in ascending order, as the scanner keeps them. */
static Glyph order_marks(Glyph glyph)
{
    unsigned second = glyph >> 8 & 0xFF, third = glyph >> 16 & 0xFF;
    if (third && third < second && second <= LAST_MARK)
        return (glyph & 0xFF0000FF) | third << 8 | second << 16;
    return glyph;
}

static Glyph glyph_of(Numbering *numbering, uint32_t character)
{
    if (is_skipped(character))
        return SKIPPED_GLYPH;
    if (!g_unichar_isalpha(character) && !g_unichar_ismark(character))
        return 0;
    if (character == 0x130) /* İ */
        character = 'i';
    if (character == 0x131) /* ı is an i with an accent, which capitals lose */
        return SCRIPT_LATIN << 24 | DOTLESS << 8 | 'i';

    utf8proc_int32_t parts[LONGEST_DECOMPOSITION];
    utf8proc_ssize_t count =
        utf8proc_decompose_char((utf8proc_int32_t)character, parts, LONGEST_DECOMPOSITION,
                                UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD, NULL);
    if (count < 1 || count > LONGEST_DECOMPOSITION || is_skipped(parts[0]))
        return SKIPPED_GLYPH;
    unsigned script = script_of(parts[0]);
    if (script == SCRIPT_SEPARATOR)
        return 0;
    Glyph glyph = script << 24;
    if (script == SCRIPT_HAN)
        return glyph | ((uint32_t)parts[0] == character ? 0 : parts[0]);

    for (int part = 0, shift = 0; part < count && shift < 24; part++) {
        unsigned part_script = script_of(parts[part]);
        if ((part_script == script || part_script == SCRIPT_MARK) && !is_skipped(parts[part])) {
            glyph |= (Glyph)letter_of(numbering, parts[part], part_script) << shift;
            shift += 8;
        }
    }
    return order_marks(glyph);
}

static gpointer list_capitals(gpointer unused G_GNUC_UNUSED)
{
    static uint8_t capitals[0x800];
    for (gunichar character = 0; character < sizeof capitals; character++)
        capitals[character] = g_unichar_isupper(character);
    return capitals;
}

static const uint8_t *capitals(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, list_capitals, NULL);
}

/* Stores a glyph for every character, and overwrites `glyphs`. */
static Alphabet store_pages(LkFit *fit, Glyph *glyphs)
{
    uint16_t *pages = lk_fit_array(fit, "alphabet pages", LK_U16, PAGE_COUNT);
    size_t size = 0;
    for (uint32_t run = 0; run < PAGE_COUNT; run++) {
        Glyph *page = glyphs + size;
        memmove(page, glyphs + (size_t)run * PAGE_GLYPHS, PAGE_GLYPHS * sizeof *page);
        /* Long ranges are all Han or all symbols, and share a page. */
        if (size == 0 || memcmp(page, page - PAGE_GLYPHS, PAGE_GLYPHS * sizeof *page) != 0)
            size += PAGE_GLYPHS;
        pages[run] = size / PAGE_GLYPHS - 1;
    }
    Glyph *stored = lk_fit_array(fit, "alphabet glyphs", LK_U32, size);
    memcpy(stored, glyphs, size * sizeof *stored);
    return (Alphabet){
        .pages = pages, .glyphs = stored, .glyph_count = size, .capitals = capitals()};
}

Alphabet alphabet_fit(LkFit *fit)
{
    g_autofree Numbering *numbering = g_new0(Numbering, 1);
    g_autofree Glyph *glyphs = g_new(Glyph, CHARACTER_COUNT);
    for (uint32_t character = 0; character < CHARACTER_COUNT; character++)
        glyphs[character] = glyph_of(numbering, character);
    return store_pages(fit, glyphs);
}

/* A page with letters, none of which is wanted, becomes all letters of a script that no one has. */
static void blank_page(Glyph *page, const uint8_t *kept)
{
    gboolean has_letters = FALSE;
    for (size_t offset = 0; offset < PAGE_GLYPHS; offset++) {
        unsigned script = glyph_script(page[offset]);
        if (kept[script] || (script == SCRIPT_MARK && page[offset] != SKIPPED_GLYPH))
            return;
        has_letters |= script != SCRIPT_SEPARATOR && script != SCRIPT_MARK;
    }
    for (size_t offset = 0; has_letters && offset < PAGE_GLYPHS; offset++)
        page[offset] = (Glyph)G_UNICODE_SCRIPT_UNKNOWN << 24 | 'a';
}

Alphabet alphabet_copy(LkFit *fit, const Alphabet *alphabet, const uint8_t *kept)
{
    g_autofree Glyph *glyphs = g_new(Glyph, CHARACTER_COUNT);
    for (uint32_t character = 0; character < CHARACTER_COUNT; character++)
        glyphs[character] = alphabet_glyph(alphabet, character);
    for (size_t run = 0; kept && run < PAGE_COUNT; run++)
        blank_page(glyphs + run * PAGE_GLYPHS, kept);
    return store_pages(fit, glyphs);
}

gboolean alphabet_load(Alphabet *alphabet, LkLoad *load, GError **error)
{
    size_t size;
    alphabet->capitals = capitals();
    if (!(alphabet->pages = lk_load_array(load, "alphabet pages", LK_U16, PAGE_COUNT, error)) ||
        !(alphabet->glyphs = lk_load_list(load, "alphabet glyphs", LK_U32, &size, error)))
        return FALSE;
    alphabet->glyph_count = size;
    for (size_t run = 0; run < PAGE_COUNT; run++)
        if (alphabet->pages[run] >= size / PAGE_GLYPHS)
            return lk_fail(error, LK_ERROR_MODEL, "the alphabet names a page that it lacks");
    return TRUE;
}
