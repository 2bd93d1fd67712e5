/* The lexicon's hash table, which holds words and character n-grams but none of their text.
 *
 * Languages compete within a script, each in a numbered lane. An entry gives scores to lanes:
 * either to a few, as cells in its own bucket, or to all, as a row kept elsewhere. A look-up reads
 * one cache line. Whatever a damaged table holds, reads stay within it and its padding. */
#ifndef LIDKIT_LEXICON_TABLE_H
#define LIDKIT_LEXICON_TABLE_H

#include "../../common/lexical/bytes.h"
#include "../../common/lexical/spelling.h"

enum {
    STEPS_PER_NAT = 8,      /* the unit of words' scores */
    GRAM_STEPS_PER_NAT = 4, /* n-grams carry backoff weights, and so need a wider range */
    MOST_LANES = 256,
    ROW_MARKER = 255, /* the first "lane" of an entry that has a row */
    LANE_BLOCK = 16,  /* rows are as wide as a multiple of this, and start at one */
    BUCKET_SLOTS = 8,
    BUCKET_CELLS = 20,
    MOST_CELLS =
        12,        /* in one entry; this many can be read from any cell without leaving the line */
    ROW_CELLS = 2, /* the marker, then three bytes that count LANE_BLOCKs */
    SPARE_BUCKETS = 5,
    TOP_BAND = 15,
};

typedef struct {
    uint8_t lane;
    int8_t score;
} Cell;

typedef struct {
    Cell cells[BUCKET_CELLS]; /* the entries' cells, one entry after another */
    uint16_t fingerprints[BUCKET_SLOTS];
    uint8_t sizes[BUCKET_SLOTS]; /* the number of cells, and above it a word's frequency band */
} Bucket;

typedef struct {
    const Bucket *buckets; /* SPARE_BUCKETS more follow */
    size_t bucket_count;
    const int8_t *rows; /* the first is all zeros, and MOST_LANES bytes follow `last_row` */
    size_t last_row;
} Table;

typedef struct {
    const Cell *cells;
    uint32_t row; /* an offset in Table.rows; 0 for none */
    uint8_t cell_count;
    uint8_t band; /* 0 if it is no known word; then about two bands per factor of 10 */
} Entry;

/* Grows with the hash. */
static inline size_t bucket_index(uint64_t hash, size_t bucket_count)
{
    return (hash >> 32) * bucket_count >> 32;
}

static inline void table_prefetch(const Table *table, uint64_t hash)
{
    __builtin_prefetch(&table->buckets[bucket_index(hash, table->bucket_count)]);
}

static inline uint64_t bucket_sizes(const Bucket *bucket)
{
    uint64_t sizes;
    memcpy(&sizes, bucket->sizes, sizeof sizes);
    return GUINT64_FROM_LE(sizes);
}

/* Without a branch, since whether a word is known cannot be predicted. */
static inline Entry table_find(const Table *table, uint64_t hash)
{
    typedef uint16_t Fingerprints __attribute__((vector_size(16)));
    const Bucket *bucket = &table->buckets[bucket_index(hash, table->bucket_count)];
    unsigned matches =
        bytes_mask((Bytes)((Fingerprints)bytes_load(bucket->fingerprints) == (uint16_t)hash));
    unsigned shift = 4 * __builtin_ctz(matches | 1U << 14) & 56;
    uint64_t sizes = bucket_sizes(bucket);
    unsigned size = sizes >> shift & 0xFF & -(unsigned)(matches != 0);
    /* The product's bytes are the running totals of the sizes before each. */
    unsigned offset = (sizes & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010100 >> shift & 0xFF;

    const uint8_t *cells = (const uint8_t *)bucket + sizeof(Cell) * offset;
    uint32_t head;
    memcpy(&head, cells, sizeof head);
    head = GUINT32_FROM_LE(head);
    uint32_t has_row = -(uint32_t)(((head & 0xFF) == ROW_MARKER) & (size != 0));
    return (Entry){.cells = (const Cell *)cells,
                   .row = MIN((head >> 8) * LANE_BLOCK, table->last_row) & has_row,
                   .cell_count = MIN(size & 0x0F, MOST_CELLS) & ~has_row,
                   .band = size >> 4};
}

#endif
