/* Building the dense tables of one script. */
#pragma once

#include "training.h"

#include <math.h>

/* Words are sorted and packed in this many bins, each with its own buckets. */
enum { BIN_COUNT = 64, LEAST_BUCKETS = BIN_COUNT };

typedef struct {
    Training *training;
    unsigned script_id;
    Script *script; /* its tables are filled in as they are made */
    Bucket *gram_buckets;
    GByteArray *rows; /* until they are closed */
    int8_t *closed_rows;
    float least_sparse; /* a sparse lane keeps the words whose frequency times attention is this */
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

Compiler *compiler_new(Training *training, unsigned script);
void compiler_free(Compiler *compiler);
/* Adds the rows to the model, after which there can be no more. */
void compiler_close_rows(Compiler *compiler);
/* Adds empty buckets to the model, as `table`'s. */
Bucket *add_buckets(const Compiler *compiler, const char *kind, size_t count, Table *table);

/* Appends a row of zeros and returns its offset. */
uint32_t add_row(Compiler *compiler);

static inline size_t row_count(const Compiler *compiler)
{
    return compiler->rows->len / compiler->script->width;
}

void draft_point_to_row(Draft *draft, uint32_t row);
/* The worthiest first. */
void sort_drafts(GArray *drafts);
/* Adds as much of the draft as there is room for. */
void bucket_add(Bucket *bucket, const Draft *draft);

/* Makes the table of n-grams, and returns the bytes that it takes with its rows. */
size_t compile_grams(Compiler *compiler);

/* Adds the lists of sparse cells to the model. `lists` has NULL or an array of Cell for each row.
 */
void store_lists(const Compiler *compiler, GArray *const *lists);

/* Appends a speller for one script of a vocabulary to `buckets`. */
Speller add_speller(GArray *buckets, const Vocabulary *vocabulary, unsigned script, double prune);
/* Gives each sparse lane its speller, and returns the bytes that they take. */
size_t compile_spellers(Training *training);
/* Adds an array of SpellerBucket to the model. */
const SpellerBucket *store_spellers(LkFit *fit, const char *name, const GArray *buckets);
