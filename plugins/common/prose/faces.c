/* Emoticons and kaomoji. Their letters stand alone among symbols, where a word's have neighbours of
 * their own script. Only the letters are dropped, so a link that looks like a face stays whole. */
#include "edit.h"

enum { FURTHEST_NEIGHBOUR = 8 };

static gboolean is_digit(uint32_t code)
{
    return code - '0' < 10;
}

/* Japanese writes one word in Han and hiragana together. */
static GUnicodeScript script_of(uint32_t code)
{
    GUnicodeScript script = code < 0x80 ? G_UNICODE_SCRIPT_LATIN : g_unichar_get_script(code);
    if (code == 0x30FC) /* the long vowel sign */
        return G_UNICODE_SCRIPT_KATAKANA;
    return script == G_UNICODE_SCRIPT_HIRAGANA ? G_UNICODE_SCRIPT_HAN : script;
}

static gboolean is_accent(uint32_t code)
{
    return code >= 0x300 && g_unichar_ismark(code) && script_of(code) == G_UNICODE_SCRIPT_INHERITED;
}

/* Looks past accents, one apostrophe or hyphen, and repeats as in ":DDD" and "T-T". */
static gboolean has_neighbour(const Edit *edit, Character letter, gboolean before)
{
    Character next = letter;
    for (int step = 0; step < FURTHEST_NEIGHBOUR; step++) {
        next = before ? character_before(edit, next.start) : character_at(edit, next.end);
        gboolean joins = !step && (next.code == '\'' || next.code == '-' || next.code == 0x2019);
        if (!joins && !is_accent(next.code) && (next.code != letter.code || next.code >= 0x80))
            break;
    }
    return (is_letter(next.code) || is_digit(next.code) || g_unichar_ismark(next.code)) &&
           script_of(next.code) == script_of(letter.code);
}

static gboolean is_in_word(const Edit *edit, Character character)
{
    if (is_letter(character.code))
        return has_neighbour(edit, character, FALSE) || has_neighbour(edit, character, TRUE);
    return is_digit(character.code) || character.code == '\n' ||
           (g_unichar_ismark(character.code) && !is_accent(character.code));
}

static gboolean is_bracket(uint32_t code)
{
    return code == '(' || code == ')' || code == 0xFF08 || code == 0xFF09;
}

/* Any symbol but those that sentences are full of. */
static gboolean is_feature(uint32_t code)
{
    return !is_letter(code) && !is_accent(code) && !utf8_is_space(code) &&
           (code < 0x80 ? !is_one_of(code, ".,!?\"'-")
                        : !g_utf8_strchr("“”„‘’«»–—…。、，！？「」《》،।་།", -1, code));
}

typedef struct {
    const char *start, *end;
    size_t features;
} Face;

/* A face takes in lone letters that are among its features or touch them. A Han character before it
 * is a word. */
static Face find_face(const Edit *edit, const char *anchor)
{
    Face face = {anchor, anchor, 0};
    for (Character next = {.start = anchor}; next.start > edit->settled;) {
        gboolean is_apart = next.code == ' ';
        next = character_before(edit, next.start);
        if (is_in_word(edit, next) || (is_apart && next.code == ')') ||
            g_unichar_get_script(next.code) == G_UNICODE_SCRIPT_HAN)
            break;
        face.features += is_feature(next.code);
        if (is_feature(next.code) || (next.end == face.start && next.code != ' '))
            face.start = MAX(next.start, edit->settled);
    }
    for (Character next = {.end = anchor}; next.end < edit->end;) {
        gboolean has_closed = next.code == ')';
        next = character_at(edit, next.end);
        if (is_in_word(edit, next) || (has_closed && next.code == ' '))
            break;
        face.features += is_feature(next.code);
        if (is_feature(next.code) || (next.start == face.end && next.code != ' '))
            face.end = next.end;
    }
    return face;
}

/* The eyes of "xD" are a letter themselves. */
const char *drop_laugh(Edit *edit, const char *at)
{
    const char *end = at + 1;
    while (end < edit->end && g_ascii_tolower(*end) == 'd')
        end++;
    if (!is_letter(character_before(edit, at).code) && !is_letter(character_at(edit, end).code))
        edit_replace(edit, at, end, 0);
    return end;
}

/* Two capitals or raised letters around another, as in "(ToT)" and "(ΦωΦ)". Returns their end. */
static const char *end_of_eyes(const Edit *edit, const char *at)
{
    Character left = character_at(edit, at), mouth = character_at(edit, left.end);
    Character right = character_at(edit, mouth.end);
    gboolean are_eyes = left.code == right.code && is_letter(left.code) &&
                        g_unichar_islower(mouth.code) && !g_unichar_islower(left.code) &&
                        !is_letter(character_at(edit, right.end).code);
    return are_eyes ? right.end : at;
}

static gboolean is_syllable(uint32_t code)
{
    return (code >= U'가' && code <= U'힣') || g_unichar_get_script(code) == G_UNICODE_SCRIPT_HAN;
}

/* A letter beyond ASCII with only symbols after it, as in "я^^", is a word. So is a syllable of
 * Korean or Chinese, unless it follows a letter or has other things with it in brackets. */
static void drop_letters(Edit *edit, Face face)
{
    Character first = character_at(edit, face.start), next = first;
    do
        next = character_at(edit, next.end);
    while (next.start < face.end && !is_letter(next.code) && !is_bracket(next.code));
    if (first.code >= 0x80 && next.start >= face.end)
        return;
    gboolean is_inside = FALSE;
    for (Character last = {.end = face.start}; last.end < face.end; last = next) {
        next = character_at(edit, last.end);
        if (is_bracket(next.code))
            is_inside = next.code == '(' || next.code == 0xFF08;
        if (!is_letter(next.code))
            continue;
        gboolean is_alone = is_bracket(last.code) && is_bracket(character_at(edit, next.end).code);
        if (!is_syllable(next.code) || is_letter(last.code) || (is_inside && !is_alone))
            edit_replace(edit, next.start, next.end, 0);
    }
}

const char *drop_face(Edit *edit, const char *at)
{
    Character anchor = character_at(edit, at);
    if (is_letter(anchor.code)) /* a false suspect */
        return at + 1;
    if (is_one_of(*at, ":;=") && is_letter(character_before(edit, at).code)) /* "USA:s" */
        return at + 1;
    const char *eyes = is_bracket(anchor.code) ? end_of_eyes(edit, anchor.end) : anchor.end;
    if (eyes > anchor.end) {
        edit_replace(edit, anchor.end, eyes, 0);
        return eyes;
    }
    Face face = find_face(edit, at);
    if (face.features > 1 || !is_bracket(anchor.code))
        drop_letters(edit, face);
    return MAX(face.end, at + 1);
}
