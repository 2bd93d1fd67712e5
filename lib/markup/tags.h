/* One tag of HTML or BBCode, read as the HTML standard says. */
#pragma once

#include "core/base/span.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef struct {
    const char *end;    /* NULL if it is no tag */
    unsigned words;     /* without a value: its name, and attributes such as "disabled" */
    gboolean has_value; /* of any attribute */
} LkTag;

/* `inside` starts with the tag's name, and goes on to the end of the text. Unless the text
 * `is_html`, what reads as a part of a sentence is no tag. */
LkTag lk_read_tag(LkText inside, char closer, gboolean is_html);

/* Whether a tag without values has a word that HTML does not, as "<no subject>" has. */
gboolean lk_tag_has_unknown_word(LkText inside);

#ifdef __SSE2__
/* A bit for each of the next 32 bytes that is `byte`. */
static inline uint32_t lk_places_of(const char *at, char byte)
{
    const __m128i *halves = (const __m128i *)at, wanted = _mm_set1_epi8(byte);
    return _mm_movemask_epi8(_mm_cmpeq_epi8(_mm_loadu_si128(halves), wanted)) |
           (uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(_mm_loadu_si128(halves + 1), wanted)) << 16;
}
#endif

/* A shortcut to lk_read_tag()'s end for most tags of HTML, or NULL. The first ">" is the end unless
 * it is in a quoted value, and then the last quote before it follows "=" or a space. */
static inline const char *lk_skip_simple_tag(G_GNUC_UNUSED const char *at,
                                             G_GNUC_UNUSED const char *end)
{
#ifdef __SSE2__
    for (const char *before_quote = at; end - at >= 32; at += 32) {
        uint32_t closers = lk_places_of(at, '>'), inside = (closers - 1) & ~closers;
        if ((lk_places_of(at, '<') | lk_places_of(at, '\'')) & inside)
            break;
        uint32_t quotes = lk_places_of(at, '"') & inside;
        const char *before_last = at + 30 - __builtin_clz(quotes | 1);
        before_quote = quotes ? before_last : before_quote;
        if (closers)
            return *before_quote == '=' || (guchar)*before_quote <= ' '
                       ? NULL
                       : at + __builtin_ctz(closers) + 1;
    }
#endif
    return NULL;
}
