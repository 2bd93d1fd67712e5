/* A sign is up to three bytes, each from a set. A byte is looked up by its two halves, as vector
 * shuffles can do for 64 bytes and 8 signs at once. So a set also holds the bytes that mix its
 * members' halves: "xX" is exact, but "<[" (3C, 5B) would hold ";" and "\" (3B, 5C). */
#include "suspects.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define SMALL "abcdefghijklmnopz"
#define CAPITAL "ABCDEFGHIJKLMNOPZ"
#define DIGIT "0123456789"
#define LETTER SMALL CAPITAL
#define GREEK "\xCE\xCF"
#define CYRILLIC_OR_ARMENIAN "\xD0\xD1\xD2\xD3\xD5\xD6"

enum { SIGN_BYTES = 3, GROUPS = 4, NIBBLES = 16 };

/* Signs come in groups of eight, whose signs have at most this many bytes. A search skips the
 * groups that it does not need. */
G_GNUC_UNUSED static const size_t bytes_in_group[GROUPS] = {1, 2, 2, 3};

static const struct {
    unsigned kinds;
    const char *bytes[SIGN_BYTES]; /* NULL is any byte */
} signs[8 * GROUPS] = {
    {MARKUP, {"`"}},
    {MARKUP, {"<"}},
    {MARKUP, {"["}},
    {REFERENCE, {"&"}},
    {HASHTAG, {"#"}},
    {FACE, {"("}},
    {FACE, {"\\^_"}},
    {ESCAPE, {"%"}},

    [8] = {FACE, {":;=", LETTER}},
    {FACE, {":;=", "-"}},
    {FACE, {"\xE2", "\x88\x89\x8A\x94\x95\x96\x97"}}, /* operators, boxes and shapes */
    {LAUGH, {"xX", "D"}},
    {MACHINE, {SMALL, CAPITAL}},
    {MACHINE, {DIGIT, LETTER}},
    {ESCAPE, {"=", DIGIT "A?\n\r"}},
    {MOJIBAKE, {"\x83\x84\x85", "\xC5\xC6"}}, /* the end of Ã, Ä or Å, then Ÿ or the like */

    [16] = {INVISIBLE, {"\xC2", "\xAD"}}, /* the soft hyphen */
    {INVISIBLE,
     {"\xCC\xCD", "\x85\x89\x8A\x8B\x8C\x8F\x93\xA4\xB2\xB6\xB7\xB8\xBD\xBE"}}, /* strokes */
    {STYLED, {"\xE1", "\xB4"}},                                                 /* small capitals */
    {STYLED, {"\xE2", "\x92\x93"}}, /* circled letters */
    {LOOK_ALIKE, {LETTER, GREEK}},
    {LOOK_ALIKE, {LETTER, CYRILLIC_OR_ARMENIAN}},
    {LOOK_ALIKE, {LETTER "\xA0\xB0", "@"}},
    {MOJIBAKE, {"\xA0\xA1", "\xD1\xD2"}}, /* the end of Р or С, then ј or the like */

    [24] = {LOOK_ALIKE, {GREEK, NULL, LETTER}},
    {LOOK_ALIKE, {CYRILLIC_OR_ARMENIAN, NULL, LETTER}},
    {MOJIBAKE,
     {"\xC3\xD0", "\x80\x91\xA2\xA3\xA4\xA5\xA6\xA7\xA8\xA9\xAA\xAB\xAC\xAD\xAE\xAF",
      "\xC2\xE2\xCB"}},
    {INVISIBLE, {"\x80", "\x8C\x8D", LETTER}}, /* the ends of the joiners */
    /* The zero-width space, the word joiner and the byte order mark. */
    {INVISIBLE, {"\xE2\xEF", "\x80\x81\xBB", "\x8B\xA0\xBF"}},
    {STYLED, {"\xF0", "\x9F", "\x84\x85\x86"}},     /* squared letters */
    {FACE, {"\xE2", "\x80", "\xA2"}},               /* the bullet */
    {FACE | HASHTAG, {"\xEF", "\xBC", "\x88\x83"}}, /* the wide ( and # */
};

/* Each entry has a bit for each sign of its group that allows this half at this place. A row is
 * there four times, to fill a vector. */
typedef uint8_t Row __attribute__((vector_size(4 * NIBBLES)));
static Row by_low[GROUPS][SIGN_BYTES], by_high[GROUPS][SIGN_BYTES];
/* These have a bit for each of all the signs. */
static uint32_t by_byte[SIGN_BYTES][256], by_kinds[ALL_KINDS + 1];

static void index_set(size_t sign, size_t place, const char *set)
{
    for (size_t i = 0; i < (set ? strlen(set) : NIBBLES); i++) {
        uint8_t byte = set ? (uint8_t)set[i] : i * 0x11;
        for (size_t copy = 0; copy < sizeof(Row); copy += NIBBLES) {
            by_low[sign / 8][place][copy + (byte & 15)] |= 1 << sign % 8;
            by_high[sign / 8][place][copy + (byte >> 4)] |= 1 << sign % 8;
        }
    }
}

__attribute__((constructor)) static void index_signs(void)
{
    for (size_t sign = 0; sign < G_N_ELEMENTS(signs); sign++) {
        for (size_t place = 0; signs[sign].kinds && place < SIGN_BYTES; place++)
            index_set(sign, place, signs[sign].bytes[place]);
        for (unsigned kinds = 0; kinds <= ALL_KINDS; kinds++)
            by_kinds[kinds] |= (uint32_t)((kinds & signs[sign].kinds) != 0) << sign;
    }
    for (size_t group = 0; group < GROUPS; group++)
        for (size_t place = 0; place < SIGN_BYTES; place++)
            for (size_t byte = 0; byte < 256; byte++)
                by_byte[place][byte] |=
                    (uint32_t)(by_low[group][place][byte & 15] & by_high[group][place][byte >> 4])
                    << 8 * group;
}

static inline uint32_t signs_at(const char *at, const char *end)
{
    uint32_t found = UINT32_MAX;
    for (ptrdiff_t place = 0; place < SIGN_BYTES; place++)
        found &= by_byte[place][place < end - at ? (uint8_t)at[place] : 0];
    return found;
}

#ifdef __x86_64__
#define AVX2 __attribute__((target("avx2")))
#define AVX512 __attribute__((target("avx512bw")))

/* Up to 32 bytes, then zeros. A text's length is hard to predict, so this does not branch on it. */
AVX2 static inline __m256i load_tail(const char *at, size_t length)
{
    __m256i index = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    __m256i whole = _mm256_set1_epi32((int)(length / 4));
    __m256i quads = _mm256_maskload_epi32((const int *)at, _mm256_cmpgt_epi32(whole, index));
    const uint8_t *last = (const uint8_t *)at + length - 1, *before = last - (length > 1);
    uint32_t rest = (before[-(length > 2)] | *before << 8 | *last << 16) >> 8 * (3 - length % 4);
    return quads | (_mm256_set1_epi32((int)rest) & _mm256_cmpeq_epi32(whole, index));
}

/* A bit for each byte at which a wanted sign starts and fits. */
AVX2 __attribute__((always_inline)) static inline uint32_t match_window(__m256i window,
                                                                        uint32_t wanted)
{
    __m256i upper = _mm256_permute2x128_si256(window, window, 0x81), low[SIGN_BYTES],
            high[SIGN_BYTES], found = {0};
    __m256i bytes[] = {window, _mm256_alignr_epi8(upper, window, 1),
                       _mm256_alignr_epi8(upper, window, 2)};
    for (size_t place = 0; place < SIGN_BYTES; place++) {
        low[place] = bytes[place] & _mm256_set1_epi8(15);
        high[place] = _mm256_srli_epi16(bytes[place], 4) & _mm256_set1_epi8(15);
    }
#pragma GCC unroll 4
    for (size_t group = 0; group < GROUPS; group++) {
        if (!(uint8_t)(wanted >> 8 * group))
            continue;
        __m256i matching = _mm256_set1_epi8((char)(wanted >> 8 * group));
#pragma GCC unroll 3
        for (size_t place = 0; place < bytes_in_group[group]; place++)
            matching &= _mm256_shuffle_epi8(*(const __m256i *)&by_low[group][place], low[place]) &
                        _mm256_shuffle_epi8(*(const __m256i *)&by_high[group][place], high[place]);
        found |= matching;
    }
    return ~_mm256_movemask_epi8(_mm256_cmpeq_epi8(found, _mm256_setzero_si256()));
}

AVX2 static const char *find_with_avx2(const char *at, const char *end, uint32_t wanted)
{
    enum { STEP = sizeof(__m256i) - (SIGN_BYTES - 1) };
    uint32_t hits;
    for (; end - at > (ptrdiff_t)sizeof(__m256i); at += STEP)
        if ((hits = match_window(_mm256_loadu_si256((const __m256i *)at), wanted) << 2))
            return at + __builtin_ctz(hits) - 2;
    hits = match_window(load_tail(at, end - at), wanted);
    return hits ? at + __builtin_ctz(hits) : end;
}

/* The same for 64 bytes, of which those that are not `present` read as zeros. */
AVX512 __attribute__((always_inline)) static inline uint64_t
match_wide_window(const char *at, uint64_t present, uint32_t wanted)
{
    __m512i low[SIGN_BYTES], high[SIGN_BYTES], found = {0};
#pragma GCC unroll 3
    for (size_t place = 0; place < SIGN_BYTES; place++) {
        __m512i bytes = _mm512_maskz_loadu_epi8(present >> place, at + place);
        low[place] = bytes & _mm512_set1_epi8(15);
        high[place] = _mm512_srli_epi16(bytes, 4) & _mm512_set1_epi8(15);
    }
#pragma GCC unroll 4
    for (size_t group = 0; group < GROUPS; group++) {
        __m512i matching = _mm512_set1_epi8((char)(wanted >> 8 * group));
#pragma GCC unroll 3
        for (size_t place = 0; place < bytes_in_group[group]; place++)
            matching &= _mm512_shuffle_epi8((__m512i)by_low[group][place], low[place]) &
                        _mm512_shuffle_epi8((__m512i)by_high[group][place], high[place]);
        found |= matching;
    }
    return _mm512_test_epi8_mask(found, found);
}

AVX512 static const char *find_with_avx512(const char *at, const char *end, uint32_t wanted)
{
    enum { STEP = sizeof(__m512i) - (SIGN_BYTES - 1) };
    uint64_t hits;
    for (; end - at > (ptrdiff_t)sizeof(__m512i); at += STEP)
        if ((hits = match_wide_window(at, UINT64_MAX, wanted) << 2))
            return at + __builtin_ctzll(hits) - 2;
    hits = match_wide_window(at, UINT64_MAX >> (sizeof(__m512i) - (end - at)), wanted);
    return hits ? at + __builtin_ctzll(hits) : end;
}
#endif

const char *find_suspect(const char *at, const char *end, unsigned kinds)
{
#ifdef __x86_64__
    if (at < end && __builtin_cpu_supports("avx512bw"))
        return find_with_avx512(at, end, by_kinds[kinds]);
    if (at < end && __builtin_cpu_supports("avx2"))
        return find_with_avx2(at, end, by_kinds[kinds]);
#endif
    while (at < end && !(signs_at(at, end) & by_kinds[kinds]))
        at++;
    return at;
}

unsigned suspected_kinds(LkText text)
{
    unsigned kinds = 0;
    const char *at = text.data, *end = text.length ? at + text.length : at;
    while ((at = find_suspect(at, end, ALL_KINDS & ~kinds)) != end)
        for (uint32_t found = signs_at(at++, end); found; found &= found - 1)
            kinds |= signs[__builtin_ctz(found)].kinds;
    return kinds;
}
