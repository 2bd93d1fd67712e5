/* Building the lexicon's table: character n-grams go in first, and words fill what is left. */
#ifndef LIDKIT_LEXICON_COMPILE_H
#define LIDKIT_LEXICON_COMPILE_H

#include "lexicon.h"

#include <math.h>

/* Words are sorted and packed in this many parts, each with its own buckets. */
enum { PART_COUNT = 256 };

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
    Cell cells[MOST_CELLS]; /* the most telling first */
} Draft;

static inline int8_t to_steps(float nats)
{
    return (int8_t)lrintf(CLAMP(nats * STEPS_PER_NAT, -INT8_MAX, INT8_MAX));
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
/* Adds as much of the draft as there is room for. */
void bucket_add(Bucket *bucket, const Draft *draft);

/* Drafts for every n-gram of the character models, whose rows it adds. */
GArray *compile_grams(Compiler *compiler);

typedef struct WordList WordList;

/* Gathers the words of all varieties, and reserves up to `row_bytes` of rows for those that many
 * languages use. */
WordList *word_list_new(Compiler *compiler, size_t row_bytes);
size_t word_list_count(const WordList *list);
/* Fills the free room in `buckets`, a copy of those of `grams`, with the words that are worth most.
 */
void word_list_pack(WordList *list, const Table *grams, Bucket *buckets);
void word_list_free(WordList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WordList, word_list_free)

#endif
