/* Small operations on borrowed text. */
#pragma once

#include <config.h>
#include <lidkit/lidkit.h>
#include <string.h>

static inline LkText lk_span_between(const char *start, const char *end)
{
    return (LkText){start, (size_t)(end - start)};
}

static inline LkText lk_span_of(const char *string)
{
    return string ? (LkText){string, strlen(string)} : (LkText){"", 0};
}

static inline const char *lk_span_end(LkText text)
{
    return text.data + text.length;
}

static inline gboolean lk_span_equal(LkText first, LkText second)
{
    return first.length == second.length && memcmp(first.data, second.data, first.length) == 0;
}

/* R and spreadsheets may quote every cell of a list. */
static inline LkText lk_span_unquote(LkText cell)
{
    cell = lk_text_trim(cell);
    gboolean is_quoted = cell.length > 2 && *cell.data == '"' && lk_span_end(cell)[-1] == '"';
    return is_quoted ? (LkText){cell.data + 1, cell.length - 2} : cell;
}

/* A copy, followed by a NUL, that lasts until `strings` is cleared. */
static inline LkText lk_span_keep(GStringChunk *strings, LkText text)
{
    if (!text.length)
        return lk_span_of("");
    return (LkText){g_string_chunk_insert_len(strings, text.data, (gssize)text.length),
                    text.length};
}

/* These two are for a GHashTable whose keys point to LkText. */
static inline guint lk_span_hash(gconstpointer key)
{
    const LkText *text = key;
    guint hash = 0;
    for (size_t at = 0; at < text->length; at++)
        hash = 33 * hash + (guchar)text->data[at];
    return hash;
}

static inline gboolean lk_spans_equal(gconstpointer first, gconstpointer second)
{
    return lk_span_equal(*(const LkText *)first, *(const LkText *)second);
}

/* Ignores the case of ASCII letters. */
static inline gboolean lk_span_is(LkText text, const char *name)
{
    return text.length == strlen(name) && g_ascii_strncasecmp(text.data, name, text.length) == 0;
}

/* `names` ends in NULL. */
static inline gboolean lk_span_is_one_of(LkText text, const char *const *names)
{
    while (*names && !lk_span_is(text, *names))
        names++;
    return *names != NULL;
}

static inline gboolean lk_span_starts_with(LkText text, const char *prefix)
{
    return text.length >= strlen(prefix) && memcmp(text.data, prefix, strlen(prefix)) == 0;
}

static inline gboolean lk_span_has(LkText text, char byte)
{
    return memchr(text.data, byte, text.length) != NULL;
}

/* NULL if the text lacks it. */
static inline const char *lk_span_find_last(LkText text, char byte)
{
#ifdef HAVE_MEMRCHR
    return memrchr(text.data, byte, text.length);
#else
    while (text.length--)
        if (text.data[text.length] == byte)
            return text.data + text.length;
    return NULL;
#endif
}

/* Gives the character at `*at`, as lk_read_character() does, and moves past it. */
static inline uint32_t lk_next_character(const char **at, const char *end)
{
    uint32_t character;
    *at += lk_read_character(lk_span_between(*at, end), &character);
    return character;
}

/* A space for an empty text. */
static inline uint32_t lk_last_character(LkText text)
{
    const char *last = g_utf8_find_prev_char(text.data, lk_span_end(text));
    return last ? lk_next_character(&last, lk_span_end(text)) : ' ';
}

/* Removes and returns what comes before the first `separator`, or all that is left. */
static inline LkText lk_span_take_until(LkText *rest, char separator)
{
    const char *start = rest->data, *end = lk_span_end(*rest);
    const char *found = memchr(start, separator, rest->length);
    *rest = lk_span_between(found ? found + 1 : end, end);
    return lk_span_between(start, found ? found : end);
}

/* These two remove and return a word of trimmed text, and leave the rest trimmed. */
static inline LkText lk_span_take_first_word(LkText *rest)
{
    LkText word = {rest->data, 0};
    while (word.length < rest->length && !lk_is_space_byte(word.data[word.length]))
        word.length++;
    *rest = lk_text_trim(lk_span_between(lk_span_end(word), lk_span_end(*rest)));
    return word;
}

static inline LkText lk_span_take_last_word(LkText *rest)
{
    const char *end = lk_span_end(*rest), *start = end;
    while (start > rest->data && !lk_is_space_byte(start[-1]))
        start--;
    *rest = lk_text_trim(lk_span_between(rest->data, start));
    return lk_span_between(start, end);
}
