/* Cuts raw text into words, numbers, links, handles and runs of punctuation. */
#include "span.h"

#include <utf8proc.h>

typedef enum {
    SPACE,
    LETTER,
    UNSPACED_LETTER, /* of a script that has no spaces, so a change of script ends its word */
    DIGIT,
    MARK, /* belongs to the character before it */
    SYMBOL,
} Kind;

typedef struct {
    gunichar code;
    Kind kind;
    const char *next;
} Character;

enum { ZERO_WIDTH_SPACE = 0x200B, BYTE_ORDER_MARK = 0xFEFF, FIRST_UNSPACED = 0x0E00 };

gboolean lk_is_unspaced(uint32_t character)
{
    if (character < FIRST_UNSPACED)
        return FALSE;
    GUnicodeBreakType type = g_unichar_break_type(character);
    return type == G_UNICODE_BREAK_IDEOGRAPHIC || type == G_UNICODE_BREAK_COMPLEX_CONTEXT ||
           type == G_UNICODE_BREAK_CONDITIONAL_JAPANESE_STARTER;
}

/* Korean has spaces, and its loose letters, as in "좋아ㅋㅋ", belong to their word. */
static gboolean is_loose_jamo(gunichar code)
{
    return (code >= 0x3131 && code <= 0x318E) || (code >= 0xFFA0 && code <= 0xFFDC);
}

/* Accented Latin and most of Cyrillic, which need no look-up. */
static inline gboolean is_usual_letter(gunichar code)
{
    return (code - 0xF8 < 0x2B0 - 0xF8) | (code - 0xD8 < 0xF7 - 0xD8) | (code - 0x400 < 0x82);
}

static Kind kind_beyond_ascii(gunichar code)
{
    switch (utf8proc_category((utf8proc_int32_t)code)) {
    case UTF8PROC_CATEGORY_LU:
    case UTF8PROC_CATEGORY_LL:
    case UTF8PROC_CATEGORY_LT:
        return LETTER;
    case UTF8PROC_CATEGORY_LO:
        return lk_is_unspaced(code) && !is_loose_jamo(code) ? UNSPACED_LETTER : LETTER;
    case UTF8PROC_CATEGORY_LM:
    case UTF8PROC_CATEGORY_MN:
    case UTF8PROC_CATEGORY_MC:
    case UTF8PROC_CATEGORY_ME:
        return MARK;
    case UTF8PROC_CATEGORY_CF:
        return code == ZERO_WIDTH_SPACE || code == BYTE_ORDER_MARK ? SPACE : MARK;
    case UTF8PROC_CATEGORY_ND:
        return DIGIT;
    case UTF8PROC_CATEGORY_ZS:
    case UTF8PROC_CATEGORY_ZL:
    case UTF8PROC_CATEGORY_ZP:
    case UTF8PROC_CATEGORY_CC:
        return SPACE;
    default:
        return SYMBOL;
    }
}

static inline gboolean is_ascii_letter(char byte)
{
    return (guchar)((byte | 0x20) - 'a') < 26;
}

/* The end of the text reads as a space. */
static inline Character character_at(const char *at, const char *end)
{
    if (at == end)
        return (Character){0, SPACE, end};
    guchar byte = *at;
    if (byte < 0x80) {
        Kind kind = is_ascii_letter(*at)    ? LETTER
                    : g_ascii_isdigit(byte) ? DIGIT
                    : g_ascii_ispunct(byte) ? SYMBOL
                                            : SPACE;
        return (Character){byte, kind, at + 1};
    }
    uint32_t code;
    size_t length = lk_read_character(lk_span_between(at, end), &code);
    if (length == 1) /* most likely a letter in another encoding */
        return (Character){0, LETTER, at + 1};
    return (Character){code, is_usual_letter(code) ? LETTER : kind_beyond_ascii(code), at + length};
}

static gboolean is_alphanumeric(Kind kind)
{
    return kind == LETTER || kind == DIGIT;
}

static gboolean is_in(gunichar code, const char *characters)
{
    return code && g_utf8_strchr(characters, -1, code) != NULL;
}

/* As in "don't", "e-mail", "col·legi", "3.14" and "10:30". */
static gboolean joins(Kind before, gunichar code, Kind after)
{
    if (!is_alphanumeric(before) || !is_alphanumeric(after))
        return FALSE;
    return is_in(code, "'-_’‐‑·׳״") || (before == DIGIT && after == DIGIT && is_in(code, ".,:/"));
}

static const char *end_of_word(Kind previous, const char *at, const char *end)
{
    for (; previous != UNSPACED_LETTER && at < end && is_ascii_letter(*at); at++)
        previous = LETTER;
    for (;;) {
        Character character = character_at(at, end);
        if (character.kind == SPACE)
            return at;
        if (character.kind == SYMBOL) {
            if (!joins(previous, character.code, character_at(character.next, end).kind))
                return at;
        } else if (character.kind != MARK) {
            if (previous != MARK &&
                (previous == UNSPACED_LETTER) != (character.kind == UNSPACED_LETTER))
                return at;
            previous = character.kind;
        }
        at = character.next;
    }
}

static gboolean starts_handle(Character character, const char *end)
{
    if (character.code != '@' && character.code != '#')
        return FALSE;
    Kind next = character_at(character.next, end).kind;
    return next != SPACE && next != SYMBOL && next != MARK;
}

static const char *end_of_symbols(const char *at, const char *end)
{
    for (;;) {
        Character character = character_at(at, end);
        if ((character.kind != SYMBOL && character.kind != MARK) || starts_handle(character, end))
            return at;
        at = character.next;
    }
}

static gboolean starts_link(LkText word, const char *end)
{
    LkText rest = lk_span_between(word.data, end);
    switch (word.length < rest.length ? lk_link_mark(rest, lk_span_end(word)) : LK_LINK_NONE) {
    case LK_LINK_SCHEME:
        return rest.length > word.length + strlen("://") &&
               (lk_span_is(word, "http") || lk_span_is(word, "https") || lk_span_is(word, "ftp"));
    case LK_LINK_WWW:
        return word.length == strlen("www");
    default:
        return FALSE;
    }
}

/* A link runs to the next space, but the punctuation at its end belongs to the sentence. */
static const char *end_of_link(const char *at, const char *end)
{
    const char *kept = at;
    for (Character character; (character = character_at(at, end)).kind != SPACE;) {
        if (character.kind == SYMBOL && character.code >= 0x80)
            break;
        at = character.next;
        if (character.kind != SYMBOL || is_in(character.code, "/=_-"))
            kept = at;
    }
    return kept;
}

/* The end of an e-mail address whose first word ends at `at`, or else `at` itself. */
static const char *end_of_address(const char *at, const char *end)
{
    enum { MAX_LOCAL_BYTES = 64 };
    const char *sign = at;
    while (sign < end && sign - at < MAX_LOCAL_BYTES &&
           (g_ascii_isalnum(*sign) || *sign == '.' || *sign == '+' || *sign == '_' || *sign == '-'))
        sign++;
    if (sign == end || *sign != '@')
        return at;
    const char *found = at;
    gboolean has_dot = FALSE;
    for (const char *host = sign + 1;
         host < end && (g_ascii_isalnum(*host) || *host == '.' || *host == '-'); host++) {
        has_dot |= *host == '.';
        if (has_dot && g_ascii_isalpha(*host))
            found = host + 1;
    }
    return found;
}

static const char *end_of_token(const char *at, Character first, const char *end)
{
    if (starts_handle(first, end))
        return end_of_word(MARK, first.next, end);
    if (first.kind == SYMBOL)
        return end_of_symbols(first.next, end);
    const char *after = end_of_word(first.kind, first.next, end);
    if (after == end || *after == ' ')
        return after;
    return starts_link(lk_span_between(at, after), end) ? end_of_link(at, end)
                                                        : end_of_address(after, end);
}

void lk_split_words(LkText text, GArray *words)
{
    if (!text.length)
        return;
    LkText found[64]; /* appended together, which is cheaper */
    guint count = 0;
    for (const char *at = text.data, *end = lk_span_end(text); at < end;) {
        Character first = character_at(at, end);
        if (first.kind == SPACE) {
            at = first.next;
            continue;
        }
        found[count] = lk_span_between(at, end_of_token(at, first, end));
        at = lk_span_end(found[count++]);
        if (count == G_N_ELEMENTS(found)) {
            g_array_append_vals(words, found, count);
            count = 0;
        }
    }
    g_array_append_vals(words, found, count);
}
