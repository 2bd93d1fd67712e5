/* Letters in a disguise: styled, struck through, or parted by characters that do not show. */
#include "edit.h"

#include <stdlib.h>

enum { ZERO_WIDTH_SPACE = 0x200B };
/* Spellings have little use for the overline, or for the marks from the underline on. */
enum { FIRST_MARK = 0x300, OVERLINE = 0x305, UNDERLINE = 0x332, LAST_MARK = 0x36F };
enum { MOST_ACCENTS = 2 };
/* From Hebrew on, scripts need their joiners. */
enum { FIRST_JOINING = 0x590 };

typedef struct {
    uint32_t code;
    char plain;
} Styled;

#include "styled-letters.inc"

static int compare_codes(const void *code, const void *styled)
{
    return (int)*(const uint32_t *)code - (int)((const Styled *)styled)->code;
}

static const Styled *find_styled(uint32_t code)
{
    if (code < styled_letters[0].code)
        return NULL;
    return bsearch(&code, styled_letters, G_N_ELEMENTS(styled_letters), sizeof *styled_letters,
                   compare_codes);
}

/* Some small capitals, such as ɪ, are letters of real alphabets. They are no suspects themselves,
 * but are read with the rest of the text once a styled letter is found. */
const char *read_styled_letters(Edit *edit, const char *at)
{
    if (!find_styled(character_at(edit, at).code))
        return at + 1;
    for (Character next = {.end = edit->start}; next.end < edit->end;) {
        next = character_at(edit, next.end);
        const Styled *styled = find_styled(next.code);
        if (styled)
            edit_replace(edit, next.start, next.end, styled->plain);
    }
    return edit->end;
}

static gboolean is_mark(uint32_t code)
{
    return code >= FIRST_MARK && code <= LAST_MARK;
}

static gboolean is_stroke(uint32_t code)
{
    return code == OVERLINE || (code >= UNDERLINE && code <= LAST_MARK);
}

typedef struct {
    const char *end;
    size_t count, strokes;
} Marks;

static Marks read_marks(const Edit *edit, const char *at)
{
    Marks marks = {.end = at};
    for (Character next; is_mark((next = character_at(edit, marks.end)).code); marks.count++) {
        marks.strokes += is_stroke(next.code);
        marks.end = next.end;
    }
    return marks;
}

/* Strokes on two characters in a row are decoration, and then so are all that follow. In a heap of
 * marks the accents are decoration too. */
static const char *drop_strokes(Edit *edit, const char *at)
{
    while (at > edit->settled && is_mark(character_before(edit, at).code))
        at = character_before(edit, at).start;
    Marks marks = read_marks(edit, at);
    edit->memory |= marks.strokes && read_marks(edit, character_at(edit, marks.end).end).strokes;
    for (Character mark; edit->memory && at < marks.end; at = mark.end) {
        mark = character_at(edit, at);
        if (is_stroke(mark.code) || marks.count > MOST_ACCENTS)
            edit_replace(edit, mark.start, mark.end, 0);
    }
    return marks.end;
}

static gboolean is_needless(const Edit *edit, Character character)
{
    if (g_unichar_type(character.code) != G_UNICODE_FORMAT)
        return FALSE;
    uint32_t before = character_before(edit, character.start).code;
    if (character.code != ZERO_WIDTH_SPACE)
        return before < FIRST_JOINING || g_unichar_type(before) == G_UNICODE_FORMAT;
    /* Khmer, Thai and Burmese part their words with it, but not their letters. */
    return g_unichar_break_type(before) != G_UNICODE_BREAK_COMPLEX_CONTEXT ||
           character_at(edit, character_at(edit, character.end).end).code == ZERO_WIDTH_SPACE;
}

const char *drop_invisible(Edit *edit, const char *at)
{
    const char *start = utf8_continues(*at) && at > edit->settled ? at - 1 : at;
    Character character = character_at(edit, start);
    if (character.end <= at)
        return at + 1;
    if (is_mark(character.code))
        return drop_strokes(edit, character.start);
    if (is_needless(edit, character))
        edit_replace(edit, character.start, character.end, 0);
    return character.end;
}
