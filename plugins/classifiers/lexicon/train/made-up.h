/* Texts made up from the lanes' own words, with what real texts have besides: words that no list
 * has, names, titles, foreign phrases, code and repetition. */
#pragma once

#include "training.h"

/* SplitMix64. Each text has a stream of its own, so threads make no difference. */
typedef struct {
    uint64_t state;
} Random;

static inline float random_share(Random *random)
{
    return (float)(mix_hash(random->state += 0x9E3779B97F4A7C15, 0) >> 40) / (1 << 24);
}

static inline size_t random_below(Random *random, size_t count)
{
    return (size_t)((double)random_share(random) * (double)count);
}

/* An index, by the running sums of their weights. */
size_t random_choice(Random *random, const float *cumulative, size_t count);

enum { LONGEST_MADE_UP = 160 }; /* in words */

typedef struct Author Author;

Author *author_new(const Training *training);
void author_free(Author *author);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Author, author_free)

/* Replaces `words` by a text of a lane. */
void make_up_text(const Author *author, size_t lane, Random *random, Words *words);
/* The same with the lane's letters in no order. */
void make_up_noise(const Author *author, size_t lane, Random *random, Words *words);
