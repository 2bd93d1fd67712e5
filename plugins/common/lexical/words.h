/* Cuts any bytes into folded words, the same way in training and prediction.
 *
 * A word is a run of letters of one script. Han and kana have no spaces, so there each character
 * is a word, and so is each pair of neighbours. Links, addresses and handles hold no words, and
 * bytes that are not UTF-8 are passed over. */
#pragma once

#include "alphabet.h"

enum {
    PIECE_BYTES = 4096, /* a longer text is read in pieces */
    LONGEST_WORD = 48,  /* a longer run of letters is cut */
    HAN_LETTERS = 2,    /* in each Han character */
    WORDS_PADDING = 64, /* lets vector code run past the end of a buffer's contents */
};

enum {
    WORD_CAPITAL = 1, /* it begins with one */
    WORD_IN_CODE = 2, /* it touches punctuation that prose does not put there */
};

typedef struct {
    uint16_t start;  /* in Words.letters */
    uint16_t source; /* where it begins in its piece of text */
    uint8_t length;
    uint8_t script;
    uint16_t flags;
} Word;

/* The words of any number of pieces, of at most PIECE_BYTES together. */
typedef struct {
    size_t count, letter_count;
    Word list[2 * PIECE_BYTES];
    uint8_t letters[3 * PIECE_BYTES + WORDS_PADDING];
} Words;

static inline void words_reset(Words *words)
{
    words->count = words->letter_count = 0;
}

/* Appends the words of `piece`. */
void words_add(Words *words, const Alphabet *alphabet, LkText piece);

/* A word as it stands in its piece. */
LkText word_source(const Word *word, const Alphabet *alphabet, LkText piece);

/* Takes the next piece off the front of `rest`. */
LkText take_piece(LkText *rest);

/* Replaces `words` with those of the next piece. FALSE when nothing is left. */
gboolean words_next(Words *words, const Alphabet *alphabet, LkText *rest);

static inline uint64_t mix_hash(uint64_t left, uint64_t right)
{
    __uint128_t product = (__uint128_t)(left ^ 0x9E3779B97F4A7C15) * (right ^ 0xD1B54A32D192ED03);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* Reads up to 16 bytes past the word. Inline and without a branch for most words, which a general
 * hash is not. */
static inline uint64_t word_hash(const uint8_t *letters, size_t length, unsigned script)
{
    static const uint8_t window[32] = {255, 255, 255, 255, 255, 255, 255, 255,
                                       255, 255, 255, 255, 255, 255, 255, 255};
    uint64_t hash = script, halves[2], masks[2];
    for (; length > 16; letters += 16, length -= 16) {
        memcpy(halves, letters, sizeof halves);
        hash = mix_hash(halves[0], halves[1] ^ hash);
    }
    memcpy(halves, letters, sizeof halves);
    memcpy(masks, window + 16 - length, sizeof masks);
    return mix_hash(mix_hash(halves[0] & masks[0], halves[1] & masks[1]), hash);
}

static inline uint64_t words_hash(const Words *words, const Word *word)
{
    return word_hash(words->letters + word->start, word->length, word->script);
}
