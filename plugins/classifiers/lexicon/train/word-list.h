/* The words of a script's dense lanes, in order of their hashes, while the table is built. */
#pragma once

#include "compile.h"
#include "plugins/classifiers/lexicon/grams.h"

/* A word in one variety. Those of one word lie together. */
typedef struct {
    uint64_t hash;
    float frequency; /* times 1 - u */
    uint32_t start;  /* of its letters in the label's vocabulary */
    uint32_t row;    /* in a word's first use: its row, or 0 */
    uint8_t length, lane;
} Use;

/* What is known of each lane of a script. */
typedef struct {
    float lending[MOST_LANES];   /* its share of the words that others borrow */
    float mixing[MOST_LANES];    /* the share of its words that are code-mixed */
    float attention[MOST_LANES]; /* how much its words deserve room */
    /* That a list lacks a word says little if the word is rarer than the list is deep. It may then
     * be as frequent as in a relative, times their overlap. */
    float depths[MOST_LANES];
    /* Row a, column b: the mean of frequency in b over frequency in a, for the common words of a.
     */
    float *overlaps;
} Priors;

typedef struct {
    Compiler *compiler;
    Use *uses;
    size_t bin_starts[BIN_COUNT + 1];
    size_t word_count;
    Priors priors;
} WordList;

/* Also reserves up to `row_bytes` of rows for the words that many languages use. */
WordList *word_list_new(Compiler *compiler, size_t row_bytes);
void word_list_free(WordList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WordList, word_list_free)

/* Adjusts the n-grams' scores to tell the words apart. */
gboolean refine_grams(const WordList *list, GError **error);
/* The entry for the word with these uses. If it has a row, this fills it. */
Draft draft_word(const WordList *list, const Use *uses, const Use *end);
/* Makes the table of the worthiest words. `bucket_count` is a multiple of BIN_COUNT. */
void pack_words(const WordList *list, size_t bucket_count);

/* One past the last use of the word whose first is `word`. */
static inline const Use *word_end(const Use *word, const Use *end)
{
    const Use *next = word;
    while (next < end && next->hash == word->hash)
        next++;
    return next;
}

static inline const uint8_t *letters_of(const WordList *list, const Use *word)
{
    const Compiler *compiler = list->compiler;
    return lane_vocabulary(compiler->roster, &compiler->lanes->varieties[word->lane])->letters +
           word->start;
}

static inline const Use *commonest_use(const Use *uses, const Use *end)
{
    const Use *top = uses;
    for (const Use *use = uses; use < end; use++)
        top = use->frequency > top->frequency ? use : top;
    return top;
}

/* Asks for the longer n-grams of a word; the short ones stay in the cache. */
KERNEL void prefetch_use(const WordList *list, const Use *use, const Use *end)
{
    const Compiler *compiler = list->compiler;
    uint64_t history = 0;
    for (size_t place = 0; use < end && place <= use->length; place++) {
        history = gram_advance(history, letters_of(list, use), use->length, place);
        for (unsigned reach = 3; reach <= gram_reach(place, compiler->roster->options->order);
             reach++)
            __builtin_prefetch(table_bucket(&compiler->lanes->grams,
                                            gram_hash(gram_of(history, reach, compiler->script))));
    }
    if (end - use > 8)
        __builtin_prefetch(letters_of(list, use + 8));
}
