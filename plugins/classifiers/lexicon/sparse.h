/* What a lexicon knows of sparse lanes: an inverted index of their words, and a small character
 * model for each lane. Neither holds text. */
#pragma once

#include "plugins/common/lexical/spelling.h"

/* ---- The index ---- */

/* A word in one lane: from the top, 13 bits of the word's hash, the lane, and its level. A bucket's
 * postings are in ascending order, so those of one word lie together, by lane. */
typedef uint32_t LanePosting;

enum { LEVEL_BITS = 5, LEVEL_COUNT = 1 << LEVEL_BITS, LANE_BITS = 14, KEY_SHIFT = 19 };

/* A word at level n has the log frequency TOP_LEVEL - n * LEVEL_STEP. */
#define TOP_LEVEL (-1.5F)
#define LEVEL_STEP 0.5F

typedef struct {
    const uint32_t *starts; /* of each bucket's postings, and the end of the last */
    size_t bucket_count;
    const LanePosting *postings;
    size_t posting_count;
    const uint32_t *filters; /* a Bloom filter of each bucket's words */
} Index;

typedef struct {
    const LanePosting *first, *end;
} Span;

/* Grows with the hash, so that neighbouring buckets can be merged. */
static inline size_t bucket_index(uint64_t hash, size_t bucket_count)
{
    return (hash >> 32) * bucket_count >> 32;
}

static inline LanePosting posting_of(uint64_t hash, unsigned lane, unsigned level)
{
    return (uint32_t)hash << KEY_SHIFT | lane << LEVEL_BITS | level;
}

static inline unsigned posting_lane(LanePosting posting)
{
    return posting >> LEVEL_BITS & ((1 << LANE_BITS) - 1);
}

static inline unsigned posting_level(LanePosting posting)
{
    return posting & (LEVEL_COUNT - 1);
}

static inline float posting_log_frequency(LanePosting posting)
{
    return TOP_LEVEL - LEVEL_STEP * (float)posting_level(posting);
}

/* The first posting that is not below `least`. */
static inline const LanePosting *span_seek(Span span, uint64_t least)
{
    const LanePosting *base = span.first;
    size_t count = span.end - span.first;
    for (; count > 1; count -= count / 2)
        base += base[count / 2 - 1] < least ? count / 2 : 0;
    return base + (count && *base < least);
}

/* A word's bits in its bucket's filter. */
static inline uint32_t posting_bits(LanePosting posting)
{
    uint32_t key = posting >> KEY_SHIFT;
    return 1U << (key & 31) | 1U << (key >> 4 & 31) | 1U << (key >> 8);
}

static inline const uint32_t *index_filter(const Index *index, uint64_t hash)
{
    return &index->filters[bucket_index(hash, index->bucket_count)];
}

static inline gboolean may_be_listed(const Index *index, uint64_t hash)
{
    return (posting_bits(posting_of(hash, 0, 0)) & ~*index_filter(index, hash)) == 0;
}

static inline void index_prefetch(const Index *index, uint64_t hash)
{
    __builtin_prefetch(&index->starts[bucket_index(hash, index->bucket_count)]);
}

static inline Span index_bucket(const Index *index, size_t bucket)
{
    size_t end = MIN(index->starts[bucket + 1], index->posting_count);
    return (Span){index->postings + MIN(index->starts[bucket], end), index->postings + end};
}

/* Narrows a bucket to the postings of one word. */
static inline Span span_of_word(Span bucket, uint64_t hash)
{
    uint64_t key = posting_of(hash, 0, 0);
    bucket.first = span_seek(bucket, key);
    if (bucket.first == bucket.end || *bucket.first >> KEY_SHIFT != key >> KEY_SHIFT)
        bucket.end = bucket.first;
    else
        bucket.end = span_seek(bucket, key + (1U << KEY_SHIFT));
    return bucket;
}

/* Among the postings of one word; NULL if the lane has none. */
static inline const LanePosting *span_find_lane(Span word, unsigned lane)
{
    if (word.first == word.end)
        return NULL;
    const LanePosting *found = span_seek(word, posting_of(*word.first >> KEY_SHIFT, lane, 0));
    return found < word.end && posting_lane(*found) == lane ? found : NULL;
}

/* ---- A lane's character model ---- */

enum { SPELLER_ORDER = 4, SPELLER_SLOTS = 4, SPELLER_STEPS_PER_NAT = 6 };

/* In each slot, an n-gram's weight is above a byte of its hash. */
typedef int16_t SpellerBucket __attribute__((vector_size(2 * SPELLER_SLOTS)));

typedef struct {
    uint32_t first_bucket, bucket_count;
    float letter_cost; /* in nats, where no n-gram is known */
} Speller;

/* The hashes of a word's n-grams, which serve every lane. */
typedef struct {
    size_t count, length;
    uint32_t hashes[(LONGEST_WORD + 1) * SPELLER_ORDER];
} Spelled;

static inline uint32_t speller_hash(Gram gram)
{
    return (uint32_t)(mix_hash(gram, 0) >> 16);
}

static inline size_t speller_bucket(const Speller *speller, uint32_t hash)
{
    return (uint64_t)hash * speller->bucket_count >> 32;
}

static inline void spell_out(const uint8_t *letters, size_t length, Spelled *word)
{
    uint64_t history = 0;
    size_t count = 0;
    for (size_t place = 0; place <= length; place++) {
        history = gram_advance(history, letters, length, place);
        for (unsigned reach = 1; reach <= SPELLER_ORDER; reach++)
            word->hashes[count + reach - 1] = speller_hash(gram_of(history, reach, 0));
        count += gram_reach(place, SPELLER_ORDER);
    }
    word->count = count;
    word->length = length;
}

/* The log probability of a word's spelling. `buckets` are the speller's own. */
static inline float speller_score(const Speller *speller, const SpellerBucket *buckets,
                                  const Spelled *word)
{
    SpellerBucket sums = {0};
    for (size_t i = 0; i < word->count; i++) {
        SpellerBucket slots = buckets[speller_bucket(speller, word->hashes[i])];
        sums += slots >> 8 & ((slots & 0xFF) == (int16_t)(word->hashes[i] & 0xFF));
    }
    return (float)(sums[0] + sums[1] + sums[2] + sums[3]) / SPELLER_STEPS_PER_NAT -
           speller->letter_cost * (float)(word->length + 1);
}
