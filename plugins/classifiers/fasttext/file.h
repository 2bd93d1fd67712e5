/* A fastText model file, checked and viewed in place. doc/fasttext.md gives its layout. */
#pragma once

#include "matrix.h"

#define LABEL_PREFIX "__label__"

enum { MAX_DIMENSIONS = 4096, MAX_NGRAM_LENGTH = 64, MAX_PRUNED_BUCKETS = 100000000 };

typedef enum { LOSS_HIERARCHICAL = 1, LOSS_NEGATIVE_SAMPLING, LOSS_SOFTMAX, LOSS_ONE_VS_ALL } Loss;

/* An n-gram that pruning kept. */
typedef struct __attribute__((packed, may_alias)) {
    uint32_t bucket;
    uint32_t row; /* counted from the end of the words' rows */
} KeptBucket;

typedef struct {
    Loss loss;
    uint32_t dimensions;
    uint32_t min_characters, max_characters; /* in a character n-gram */
    uint32_t max_words;                      /* in a word n-gram */
    uint32_t buckets;

    uint32_t word_count, label_count;
    const char *words, *labels; /* the first entry of each, for take_entry() */
    gboolean is_pruned;
    size_t kept_count;
    const KeptBucket *kept;

    Matrix input;  /* a row per word, then per bucket or kept bucket */
    Matrix output; /* a row per label */
} ModelFile;

typedef struct {
    LkText name; /* followed by a NUL */
    int64_t count;
} Entry;

/* Whether the bytes start as a fastText model does. */
gboolean model_file_is_fasttext(LkText bytes);
gboolean model_file_read(ModelFile *file, LkText bytes, GError **error);

/* The entry of a checked file's dictionary at `*cursor`, which moves on to the next. */
Entry take_entry(const char **cursor);

/* The labels in the file's order, without their prefix. One that is not UTF-8 is read as Latin-1.
 */
GStrv model_file_labels(const ModelFile *file);
