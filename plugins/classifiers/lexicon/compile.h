/* Building the lexicon's tables: character n-grams take what they need, and words the rest. */
#pragma once

#include "lexicon.h"

#include <math.h>

/* Words are sorted and packed in this many bins, each with its own buckets. */
enum { BIN_COUNT = 256 };

typedef struct {
    const Lexicon *options;
    LkFit *fit;
    Vocabularies vocabularies;
    GArray *varieties;
    Script scripts[SCRIPT_COUNT];
    float *popularities;  /* per label */
    float *unseen_shares; /* per variety: how much of its running text its word list lacks */
    GByteArray *rows;
} Compiler;

/* An entry on its way into a bucket. */
typedef struct {
    uint64_t hash;
    float worth; /* per byte */
    uint8_t band;
    uint8_t cell_count;
    Cell cells[MOST_CELLS]; /* the most informative first */
} Draft;

static inline int8_t to_steps(float nats)
{
    return (int8_t)lrintf(CLAMP(nats * STEPS_PER_NAT, -INT8_MAX, INT8_MAX));
}

static inline int8_t to_gram_steps(float nats)
{
    return to_steps(nats * GRAM_STEPS_PER_NAT / STEPS_PER_NAT);
}

static inline const Variety *compiler_variety(const Compiler *compiler, size_t index)
{
    return &g_array_index(compiler->varieties, Variety, index);
}

static inline unsigned lane_of(const Compiler *compiler, const Variety *variety)
{
    return variety - compiler->scripts[variety->script].varieties;
}

/* Appends a row of zeros and returns its offset. */
uint32_t add_row(Compiler *compiler, size_t width);
void draft_point_to_row(Draft *draft, uint32_t row);
/* The worthiest first. */
void sort_drafts(GArray *drafts);
/* Adds as much of the draft as there is room for. */
void bucket_add(Bucket *bucket, const Draft *draft);

/* Drafts for every n-gram of the character models, whose rows it adds. */
GArray *compile_grams(Compiler *compiler);
