/* Cuts a document into stretches that are likely to be in one language each. */
#include "segments.h"

#include "core/base/span.h"

#include <lidkit/vector.h>

enum {
    LEAST_SEGMENT_BYTES = 16,
    MOST_SEGMENT_BYTES = 320,
    PHRASE_BYTES = 20,
    MOST_CHARACTER_BYTES = 4,
    RUN = 16, /* bytes that are searched together */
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

/* Thai and Lao, from U+0E00 to U+0EFF, end a sentence with a mere space. */
#define HAS_NO_STOPS(first, second) (((first) == 0xE0) & (((second)&0xFC) == 0xB8))

/* Whether the character that ends at `end` is one of `other_stops`, or needs none. */
static gboolean follows_other_stop(const char *start, const char *end)
{
    const char *at = end - 1;
    while (at > start && end - at < MOST_CHARACTER_BYTES && continues(*at))
        at--;
    size_t length = end - at;
    return length > 1 && length == (size_t)g_utf8_skip[(guchar)*at] &&
           (HAS_NO_STOPS((guchar)at[0], (guchar)at[1]) ||
            memmem(other_stops, sizeof other_stops, at, length));
}

gboolean lk_ends_sentence(LkText text)
{
    while (text.length > 1 && strchr("\"')", lk_span_end(text)[-1]))
        text.length--;
    return text.length && (is_ascii_stop(lk_span_end(text)[-1]) ||
                           follows_other_stop(text.data, lk_span_end(text)));
}

typedef uint8_t Bytes __attribute__((vector_size(RUN)));

/* Sets a flag for each of RUN bytes. Every last byte of a sentence gets one, and few others do. */
static inline void flag_possible_ends(const char *at, uint8_t *flags)
{
    Bytes third, second, last, next;
    memcpy(&third, at - 2, RUN);
    memcpy(&second, at - 1, RUN);
    memcpy(&last, at, RUN);
    memcpy(&next, at + 1, RUN);
    Bytes ascii = (Bytes)((last == '.') | (last == '!') | (last == '?') | (last == '"'));
    Bytes spaced =
        (Bytes)((third == 0xE1) | (second == 0xBC) | (second == 0xDB) | (second == 0xD6) |
                ((second == 0xD8) & (last == 0x9F)) | HAS_NO_STOPS(third, second));
    Bytes wide = (Bytes)(((third == 0xE3) & (second == 0x80)) | (third == 0xEF));
    Bytes danda = (Bytes)((second == 0xA5) & ((last | 1) == 0xA5));
    Bytes found =
        (((ascii | spaced) & (Bytes)(next <= ' ')) | wide | danda | (Bytes)(last == '\n')) & 1;
    memcpy(flags, &found, RUN);
}

/* Finds the last byte of a sentence from `at` up to `limit`. It may read the RUN + 2 bytes before
 * `limit`. */
LK_VECTORIZED static const char *find_stop(const char *text, const char *at, const char *limit)
{
    while (at < limit) {
        const char *run = MIN(at, limit - RUN);
        uint8_t flags[RUN];
        flag_possible_ends(run, flags);
        for (size_t i = 0; i < RUN; i += sizeof(uint64_t)) {
            uint64_t eight;
            memcpy(&eight, flags + i, sizeof eight);
            for (eight = GUINT64_FROM_LE(eight); eight; eight &= eight - 1) {
                const char *last = run + i + __builtin_ctzll(eight) / 8;
                if (last >= at &&
                    (*last == '\n' || lk_ends_sentence(lk_span_between(text, last + 1))))
                    return last;
            }
        }
        at = run + RUN;
    }
    return NULL;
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
    if (rest.length < LEAST_SEGMENT_BYTES + RUN)
        return lk_span_end(rest);
    const char *stop = find_stop(rest.data, rest.data + LEAST_SEGMENT_BYTES,
                                 rest.data + MIN(rest.length - 1, MOST_SEGMENT_BYTES));
    return stop ? stop + 1 : cut_after(rest, MOST_SEGMENT_BYTES);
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

/* Of the first letter from `at` on, going by `step` bytes. */
static GUnicodeScript script_from(LkText text, const char *at, ptrdiff_t step)
{
    for (size_t seen = 0; seen < MIN(text.length, PHRASE_BYTES); seen++) {
        const char *here = at + (ptrdiff_t)seen * step;
        gunichar character = lk_next_character(&here, lk_span_end(text));
        if (g_unichar_isalpha(character))
            return g_unichar_get_script(character);
    }
    return G_UNICODE_SCRIPT_COMMON;
}

gboolean lk_is_plain_sentence(LkText text)
{
    return lk_ends_sentence(text) &&
           script_from(text, text.data, 1) == script_from(text, lk_span_end(text) - 1, -1);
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
