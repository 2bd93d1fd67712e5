/* Cuts a document into stretches that are likely to be in one language each. */
#include "segments.h"

#include "core/base/span.h"

#include <lidkit/vector.h>

enum {
    LEAST_SEGMENT_BYTES = 16,
    MOST_SEGMENT_BYTES = 320,
    PHRASE_BYTES = 20,
    MOST_CHARACTER_BYTES = 4,
    RUN = 32, /* bytes that are searched together */
};

/* The full stops of scripts other than Latin. Some take no space after them. */
static const char other_stops[] = "。！？｡।॥۔؟։።፧။។།᱾";

static gboolean is_ascii_stop(char byte)
{
    return byte == '.' || byte == '!' || byte == '?';
}

static gboolean continues(char byte)
{
    return (byte & 0xC0) == 0x80;
}

/* Whether the character that ends at `end` is one of `other_stops`. */
static gboolean follows_other_stop(const char *start, const char *end)
{
    const char *at = end - 1;
    while (at > start && end - at < MOST_CHARACTER_BYTES && continues(*at))
        at--;
    size_t length = end - at;
    return length > 1 && length == (size_t)g_utf8_skip[(guchar)*at] &&
           memmem(other_stops, sizeof other_stops, at, length);
}

gboolean lk_ends_sentence(LkText text)
{
    while (text.length > 1 && strchr("\"')", lk_span_end(text)[-1]))
        text.length--;
    return text.length && (is_ascii_stop(lk_span_end(text)[-1]) ||
                           follows_other_stop(text.data, lk_span_end(text)));
}

/* A test without branches, which every last byte of a sentence passes and few others do. */
static inline uint8_t may_end(const uint8_t *at)
{
    uint8_t last = at[0], before = at[-1];
    uint8_t is_ascii =
        (last == '\n') |
        (((last == '.') | (last == '!') | (last == '?') | (last == '"')) & (at[1] <= ' '));
    uint8_t is_wide = ((at[-2] == 0xE3) & (before == 0x80)) | (at[-2] == 0xEF);
    uint8_t is_danda = (before == 0xA5) & ((last | 1) == 0xA5);
    uint8_t is_spaced = (at[1] <= ' ') & ((at[-2] == 0xE1) | (before == 0xBC) | (before == 0xDB) |
                                          ((before == 0xD8) & (last == 0x9F)) | (before == 0xD6));
    return is_ascii | is_wide | is_danda | is_spaced;
}

LK_VECTORIZED static const char *find_possible_end(const char *at, const char *limit)
{
    for (; limit - at >= RUN; at += RUN) {
        uint8_t found = 0;
        for (size_t i = 0; i < RUN; i++)
            found |= may_end((const uint8_t *)at + i);
        if (found)
            break;
    }
    while (at < limit && !may_end((const uint8_t *)at))
        at++;
    return at;
}

/* At the first space from `least` bytes on or, where there is none near, between characters. */
static const char *cut_after(LkText text, size_t least)
{
    if (text.length <= least + LEAST_SEGMENT_BYTES / 2)
        return lk_span_end(text);
    const char *at = text.data + least,
               *space = memchr(at, ' ', MIN(text.length - least, 2 * PHRASE_BYTES));
    for (int i = 1; i < MOST_CHARACTER_BYTES && continues(*at); i++)
        at++;
    return space ? space : at;
}

static const char *end_of_segment(LkText rest)
{
    if (rest.length < 2 * LEAST_SEGMENT_BYTES)
        return lk_span_end(rest);
    const char *limit = rest.data + MIN(rest.length - 1, MOST_SEGMENT_BYTES);
    for (const char *at = rest.data + LEAST_SEGMENT_BYTES;
         (at = find_possible_end(at, limit)) < limit; at++)
        if (*at == '\n' || lk_ends_sentence(lk_span_between(rest.data, at + 1)))
            return at + 1;
    return cut_after(rest, MOST_SEGMENT_BYTES);
}

static const char *end_of_phrase(LkText rest)
{
    const char *end = cut_after(rest, PHRASE_BYTES);
    for (const char *at = rest.data + 1; at < end; at++)
        if (*at == ' ' && lk_ends_sentence(lk_span_between(rest.data, at)))
            return at;
    return end;
}

static void cut(LkText text, const char *(*find_end)(LkText rest), GArray *spans)
{
    for (text = lk_text_trim(text); text.length;) {
        const char *end = find_end(text);
        g_array_append_vals(spans, (LkText[]){lk_text_trim(lk_span_between(text.data, end))}, 1);
        text = lk_text_trim(lk_span_between(end, lk_span_end(text)));
    }
}

void lk_cut_segments(LkText document, GArray *segments)
{
    cut(document, end_of_segment, segments);
}

void lk_cut_phrases(LkText text, GArray *phrases)
{
    cut(text, end_of_phrase, phrases);
}

/* Kana, Han and Hangul lie from U+3000 to U+DFFF, whose first bytes are E3 to ED. */
LK_VECTORIZED static size_t count_columns(const uint8_t *bytes, size_t length)
{
    uint32_t size = 0;
    for (size_t i = 0; i < length; i++)
        size += (uint8_t)(((bytes[i] > ' ') & ((bytes[i] & 0xC0) != 0x80)) +
                          ((uint8_t)(bytes[i] - 0xE3) <= 0xED - 0xE3));
    return size;
}

size_t lk_measure_text(LkText text)
{
    return count_columns((const uint8_t *)text.data, text.length);
}
