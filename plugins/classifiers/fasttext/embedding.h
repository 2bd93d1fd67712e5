/* From a text to its vector: the mean of the rows of its words and their n-grams. */
#pragma once

#include "file.h"
#include "plugins/common/key-index.h"

typedef struct {
    const ModelFile *file;
    Matrix matrix;
    float *expanded; /* NULL, or the values of a small quantized matrix */
    uint64_t seed;   /* of the words' keys */
    KeyIndex dictionary;
    size_t end_rows; /* 1 if the end of a line has a row, which every text then gets */
    uint64_t bucket_reciprocal;

    /* Of a pruned model: which buckets it kept, and their rows in the order of the buckets. */
    struct BucketGroup *groups;
    uint32_t *kept_rows;
} Embedding;

/* Borrows `file`. */
gboolean embedding_init(Embedding *embedding, const ModelFile *file, GError **error);
void embedding_clear(Embedding *embedding);

/* One thread's sums for common words. It starts zeroed. */
typedef struct {
    struct CachedWord *words;
    float *sums;
    size_t capacity;
} WordCache;

void word_cache_clear(WordCache *cache);

/* Moves the next word out of `rest`, or gives an empty one at the end. */
LkText take_word(LkText *rest);

/* Adds a text's rows to `sum`, and returns how many there are. */
size_t embedding_add_text(const Embedding *embedding, WordCache *cache, LkText text, float *sum);
/* The same for a word and its character n-grams, except that it replaces `sum`. */
size_t embedding_sum_word(const Embedding *embedding, LkText text, float *sum);
