/* A character language model of one label's words in one script, with Witten-Bell smoothing.
 *
 * It comes as a weight per n-gram: a word's log probability is the sum, over its letters and its
 * end, of the weights of the n-grams that end there, from the empty one up. An n-gram that the
 * model lacks weighs 0, so the models of many labels can share one look-up. */
#pragma once

#include "vocabulary.h"

enum { LONGEST_GRAM = 6 };

/* The script in the top byte, then the length, then the letters with the last one lowest. */
typedef uint64_t Gram;

/* The n-gram of the last `length` of `letters`, which is a shift register of bytes. */
static inline Gram gram_of(uint64_t letters, unsigned length, unsigned script)
{
    uint64_t head = (script << 8 | length) & UINT16_MAX;
    return head << 48 | (letters & ~(UINT64_MAX << 8 * length));
}

static inline unsigned gram_length(Gram gram)
{
    return gram >> 48 & 0xFF;
}

static inline unsigned gram_script(Gram gram)
{
    return gram >> 56;
}

static inline uint64_t gram_hash(Gram gram)
{
    uint64_t product = gram * 0x9E3779B97F4A7C15;
    return product ^ product >> 32;
}

/* Without its first letter. */
static inline Gram gram_suffix(Gram gram)
{
    return gram_of(gram, gram_length(gram) - 1, gram_script(gram));
}

/* Shifts in the letter at `place` of a word, or its end. Before the first, `history` is 0. */
static inline uint64_t gram_advance(uint64_t history, const uint8_t *letters, size_t length,
                                    size_t place)
{
    return history << 8 | (place < length ? letters[place] : 0);
}

/* The longest n-gram that ends at `place`: it may begin with the edge of the word. */
static inline unsigned gram_reach(size_t place, unsigned order)
{
    return MIN(place + 2, order);
}

typedef struct {
    Gram gram;
    float weight; /* relative to a model in which all LETTER_COUNT letters are as likely */
} GramWeight;

typedef struct {
    unsigned order;
    double
        least_gain; /* in nats, at a million letters; a longer n-gram that gains less is pruned */
    double word_weight; /* added once to every word's log probability */
} Spelling;

/* The rows of an option table that fill an instance's `order` and `prune`. */
#define SPELLING_OPTIONS(Instance, default_prune)                                                  \
    {.name = "order",                                                                              \
     .help = "the longest n-gram of the character model",                                          \
     .type = LK_OPTION_INT,                                                                        \
     .offset = offsetof(Instance, order),                                                          \
     .default_value = "5",                                                                         \
     .min = 1,                                                                                     \
     .max = LONGEST_GRAM},                                                                         \
    {                                                                                              \
        .name = "prune",                                                                           \
        .help = "how much an n-gram must add to the likelihood to be kept; 0 keeps all",           \
        .type = LK_OPTION_REAL, .offset = offsetof(Instance, prune),                               \
        .default_value = (default_prune), .max = 1e6                                               \
    }

/* An array of GramWeight. */
GArray *spelling_fit(const Vocabulary *vocabulary, unsigned script, const Spelling *spelling);
