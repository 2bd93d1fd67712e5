/* One lane's own character model, in a small hash table that holds no text. */
#pragma once

#include "plugins/common/lexical/spelling.h"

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
} GramHashes;

static inline uint32_t speller_hash(Gram gram)
{
    return (uint32_t)(mix_hash(gram, 0) >> 16);
}

static inline size_t speller_bucket(const Speller *speller, uint32_t hash)
{
    return (uint64_t)hash * speller->bucket_count >> 32;
}

static inline void hash_grams(const uint8_t *letters, size_t length, GramHashes *word)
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

/* The log probability of a word's spelling. `buckets` are those of all the spellers. */
static inline float speller_score(const Speller *speller, const SpellerBucket *buckets,
                                  const GramHashes *word)
{
    SpellerBucket sums = {0};
    buckets += speller->first_bucket;
    for (size_t i = 0; i < word->count; i++) {
        SpellerBucket slots = buckets[speller_bucket(speller, word->hashes[i])];
        sums += slots >> 8 & ((slots & 0xFF) == (int16_t)(word->hashes[i] & 0xFF));
    }
    return (float)(sums[0] + sums[1] + sums[2] + sums[3]) / SPELLER_STEPS_PER_NAT -
           speller->letter_cost * (float)(word->length + 1);
}

/* Most spellers are a few lines of the cache, and a sentence reads nearly all of them. */
static inline void speller_prefetch(const Speller *speller, const SpellerBucket *buckets)
{
    enum { LINE_BUCKETS = 64 / sizeof(SpellerBucket), MOST_LINES = 64 };
    for (size_t i = 0; i < MIN(speller->bucket_count, MOST_LINES * LINE_BUCKETS); i += LINE_BUCKETS)
        __builtin_prefetch(buckets + speller->first_bucket + i);
}

static inline gboolean speller_fits(const Speller *speller, size_t bucket_count)
{
    return speller->letter_cost >= 0 && speller->letter_cost <= 100 && speller->bucket_count > 0 &&
           (size_t)speller->first_bucket + speller->bucket_count <= bucket_count;
}
