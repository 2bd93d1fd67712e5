/* The words of a script's lanes, in order of their hashes, while the table is built. */
#pragma once

#include "compile.h"
#include "plugins/classifiers/lexicon/grams.h"

/* A word in one lane. Those of one word lie together, in order of lanes. */
typedef struct {
    uint64_t hash;
    float frequency; /* times 1 - u */
    uint32_t start;  /* of its letters in the label's vocabulary */
    uint32_t row;    /* in a word's first use: its row, or 0 */
    uint16_t lane;
    uint8_t length;
} Use;

/* What is known of each dense lane of a script. */
typedef struct {
    float lending[MOST_LANES]; /* its share of the words that others borrow */
    float attention[MOST_LANES];
    float mixing[MOST_LANES]; /* the share of its words that are code-mixed */
    /* That a list lacks a word says little if the word is rarer than the list is deep. It may then
     * be as frequent as in a relative, times their overlap. */
    float depths[MOST_LANES];
    /* Row a, column b: the mean of frequency in b over frequency in a, for the common words of a.
     */
    float *overlaps;
} LaneTraits;

typedef struct {
    Compiler *compiler;
    Use *uses;
    size_t bin_starts[BIN_COUNT + 1];
    size_t word_count;
    LaneTraits traits;
    float *attention; /* per lane, sparse ones too: how much its words deserve room */
    GArray **lists;   /* per row: NULL, or its sparse cells */
} WordList;

/* How many words of the sparse lanes of a script are worth `least` or more. */
size_t count_sparse_uses(const Training *training, const Script *script, float least);

/* Also reserves up to `row_bytes` of rows for the words that many languages use. */
WordList *word_list_new(Compiler *compiler, size_t row_bytes);
/* The most that the rows' lists will take. */
size_t list_bytes(const WordList *list);
void word_list_free(WordList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WordList, word_list_free)

/* Adjusts the n-grams' scores to tell the words apart. */
gboolean refine_grams(const WordList *list, GError **error);
/* The entry for the word with these uses. If it has a row, this fills that and its list. */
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

/* One past its last use in a dense lane. */
static inline const Use *dense_end(const WordList *list, const Use *word, const Use *end)
{
    while (word < end && word->lane < list->compiler->script->dense)
        word++;
    return word;
}

static inline const uint8_t *letters_of(const WordList *list, const Use *word)
{
    const Compiler *compiler = list->compiler;
    return lane_vocabulary(compiler->training, &compiler->script->lanes[word->lane])->letters +
           word->start;
}

static inline const Use *commonest_use(const Use *uses, const Use *end)
{
    const Use *top = uses;
    for (const Use *use = uses; use < end; use++)
        top = use->frequency > top->frequency ? use : top;
    return top;
}

KERNEL void prefetch_use(const WordList *list, const Use *use, const Use *end)
{
    const Compiler *compiler = list->compiler;
    if (use < end)
        prefetch_grams(&compiler->script->grams, letters_of(list, use), use->length,
                       compiler->script_id, compiler->training->model.order);
    if (end - use > 8)
        __builtin_prefetch(letters_of(list, use + 8));
}
