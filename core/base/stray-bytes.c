#include "stray-bytes.h"

#include "span.h"

#include <lidkit/vector.h>

#define HIGH_BITS UINT64_C(0x8080808080808080)

enum { MAX_TRAIL = 3, RUN = 32 };

/* Eight bytes in order from the lowest, or fewer and then zeros. */
static inline uint64_t load_bytes(const char *at, size_t count)
{
    uint32_t low, high;
    if (count < sizeof low)
        return count ? (guchar)at[0] | (guchar)at[count / 2] << 8 * (count / 2) |
                           (guchar)at[count - 1] << 8 * (count - 1)
                     : 0;
    memcpy(&low, at, sizeof low);
    memcpy(&high, at + count - sizeof high, sizeof high);
    return GUINT32_FROM_LE(low) | (uint64_t)GUINT32_FROM_LE(high) << 8 * (count - sizeof high);
}

/* Marks, by their high bits, the bytes that continue a character where they should not, and the
 * reverse. `owed` holds the marks of those that must continue one at the start of the next word. */
static uint64_t find_misplaced(uint64_t word, uint64_t *owed)
{
    uint64_t high = word & HIGH_BITS;
    uint64_t lead = high & word << 1, lead_of_3 = lead & word << 2,
             lead_of_4 = lead_of_3 & word << 3;
    uint64_t expected = *owed | lead << 8 | lead_of_3 << 16 | lead_of_4 << 24;
    *owed = lead >> 56 | lead_of_3 >> 48 | lead_of_4 >> 40;
    return expected ^ high ^ lead;
}

/* The same test for the RUN bytes at `at`, each of which looks at the three before it. */
static inline __attribute__((always_inline)) void mark_run(const guchar *at, guchar *marks)
{
    for (int i = 0; i < RUN; i++) {
        guchar is_owed = (at[i - 1] >= 0xC0) | (at[i - 2] >= 0xE0) | (at[i - 3] >= 0xF0);
        marks[i] |= is_owed ^ ((at[i] & 0xC0) == 0x80);
    }
}

/* For all but the first three bytes. The last run overlaps the one before it. */
LK_VECTORIZED static gboolean has_misplaced_runs(const guchar *bytes, size_t length)
{
    guchar marks[RUN] = {0};
    const guchar *end = bytes + length;
    for (const guchar *at = bytes + MAX_TRAIL; at + RUN < end; at += RUN)
        mark_run(at, marks);
    mark_run(end - RUN, marks);
    uint64_t words[RUN / sizeof(uint64_t)];
    memcpy(words, marks, RUN);
    return (words[0] | words[1] | words[2] | words[3]) ||
           ((end[-1] >= 0xC0) | (end[-2] >= 0xE0) | (end[-3] >= 0xF0));
}

gboolean lk_has_stray_bytes(LkText text)
{
    uint64_t misplaced = 0, owed = 0;
    if (text.length >= MAX_TRAIL + RUN)
        return find_misplaced(load_bytes(text.data, sizeof owed), &owed) ||
               has_misplaced_runs((const guchar *)text.data, text.length);
    for (; text.length > sizeof owed; text.data += sizeof owed, text.length -= sizeof owed)
        misplaced |= find_misplaced(load_bytes(text.data, sizeof owed), &owed);
    misplaced |= find_misplaced(load_bytes(text.data, text.length), &owed);
    return misplaced || owed;
}

const char *lk_find_stray_byte(LkText text)
{
    const char *at = text.data, *end = lk_span_end(text);
    while (!g_utf8_validate_len(at, end - at, &at) && !*at)
        at++;
    return at;
}

gboolean lk_is_mostly_stray_bytes(LkText text)
{
    if (!lk_has_stray_bytes(text))
        return FALSE;
    size_t strays = 0, letters = 0;
    for (const char *at = text.data, *end = lk_span_end(text); at < end; at++) {
        for (const char *stray = lk_find_stray_byte(lk_span_between(at, end)); at < stray; at++)
            letters += g_ascii_isalpha(*at) || (guchar)*at >= 0xC0;
        if (at == end)
            break;
        strays++;
    }
    return strays > 1 && strays >= letters;
}
