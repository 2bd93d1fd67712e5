/* The lexicon's hash tables, one of words and one of character n-grams. They hold no text.
 *
 * Languages compete within a script, each in a numbered lane. An entry gives scores to lanes:
 * either to a few, as cells in its own bucket, or to all, as a row kept elsewhere. A look-up reads
 * one cache line. Whatever a damaged table holds, reads stay within it and its padding. */
#pragma once

#include "kernels.h"
#include "plugins/common/lexical/bytes.h"

enum {
    STEPS_PER_NAT = 8,      /* the unit of words' scores */
    GRAM_STEPS_PER_NAT = 4, /* n-grams carry backoff weights, and so need a wider range */
    MOST_LANES = 256,
    ROW_MARKER = 255, /* the first "lane" of an entry that has a row */
    BUCKET_SLOTS = 10,
    BUCKET_CELLS = 17,
    MOST_CELLS = 12, /* in one entry */
    ROW_CELLS = 2,   /* the marker, then three bytes that count LANE_BLOCKs */
    END_BITS = 5,
    TOP_BAND = 7,
    RAREST_DECADE = 8,
};

/* A word's cell for a sparse lane has a negative score, and is read by sparse_code() and
 * cell_steps(). */
typedef struct {
    uint8_t lane;
    int8_t score;
} Cell;

/* A bucket is one cache line. This one holds an entry with two cells, and then one with a row:
 *
 *   0                                   34                  54            64
 *   | lane score lane score 255 r r r .. | f0 f1 ..          | e0 e1 0 ..  |
 *     `---- entry 0 ----'   `entry 1'      a fingerprint       a byte for each slot: bbbeeeee
 *                                          for each slot
 *
 * `eeeee` is where the slot's cells end, here at 2 and 4; they start where the last slot's end.
 * `bbb` is a word's frequency band. A free slot's byte is 0. `r r r` is the offset of the row, in
 * LANE_BLOCKs and low byte first. */
typedef struct {
    Cell cells[BUCKET_CELLS]; /* the entries' cells, one entry after another */
    uint16_t fingerprints[BUCKET_SLOTS];
    uint8_t ends[BUCKET_SLOTS];
} Bucket;

typedef struct {
    const Bucket *buckets; /* a spare one follows */
    size_t bucket_count;
    const int8_t *rows; /* MOST_LANES bytes follow `last_row` */
    uint32_t last_row;
} Table;

typedef struct {
    const Cell *cells;
    uint32_t row; /* an offset in Table.rows; 0 for none */
    uint8_t cell_count;
    uint8_t band;    /* 0 if it is no known word; else RAREST_DECADE + log10 of its frequency */
    uint8_t spelled; /* 0, or 1 more than the place of its sums among those spelled ahead */
} Entry;

/* Grows with the hash, so that neighbouring buckets can be merged. */
static inline size_t bucket_index(uint64_t hash, size_t bucket_count)
{
    return (hash >> 32) * bucket_count >> 32;
}

static inline const Bucket *table_bucket(const Table *table, uint64_t hash)
{
    return &table->buckets[bucket_index(hash, table->bucket_count)];
}

/* A bit for each slot that has the fingerprint. */
static inline unsigned match_slots(const Bucket *bucket, uint16_t fingerprint)
{
    typedef uint16_t Pairs __attribute__((vector_size(16)));
    enum { BEFORE = 16 - BUCKET_SLOTS }; /* pairs of bytes that are no fingerprints */
    const uint8_t *first = (const uint8_t *)bucket + offsetof(Bucket, fingerprints) - 2 * BEFORE;
    return pairs_mask((Bytes)((Pairs)bytes_load(first) == fingerprint),
                      (Bytes)((Pairs)bytes_load(first + sizeof(Bytes)) == fingerprint)) >>
           BEFORE;
}

static inline unsigned cells_end(unsigned slot_end)
{
    return slot_end & ((1 << END_BITS) - 1);
}

/* The entry in the first of the `slots`, if any. Whether a word is known cannot be predicted, so
 * this has masks in place of branches: -(condition) is all ones or none. */
static inline Entry bucket_entry(const Table *table, const Bucket *bucket, unsigned slots)
{
    /* Of the byte before the slot's and the slot's own: the first has none before it, and a miss
     * counts as one more slot, which has neither. */
    static const uint16_t kept[BUCKET_SLOTS + 1] = {0xFF00, [1 ... BUCKET_SLOTS - 1] = 0xFFFF};
    static const uint8_t places[BUCKET_SLOTS + 1] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0};
    size_t slot = (unsigned)__builtin_ctz(slots | 1U << BUCKET_SLOTS);
    uint16_t pair;
    memcpy(&pair, (const uint8_t *)bucket + offsetof(Bucket, ends) - 1 + places[slot], sizeof pair);
    unsigned ends = GUINT16_FROM_LE(pair) & kept[slot];
    unsigned count = cells_end(ends >> 8) - cells_end(ends);
    count &= -(unsigned)(count <= MOST_CELLS); /* as a free slot's is not */

    const Cell *cells = (const Cell *)bucket + cells_end(ends);
    uint32_t head;
    memcpy(&head, cells, sizeof head);
    head = GUINT32_FROM_LE(head);
    uint32_t has_row =
        -(uint32_t)((head << 24 | count) == ((uint32_t)ROW_MARKER << 24 | ROW_CELLS));
    return (Entry){.cells = cells,
                   .row = MIN((head >> 8) * LANE_BLOCK, table->last_row) & has_row,
                   .cell_count = count & ~has_row,
                   .band = ends >> (8 + END_BITS)};
}

static inline Entry table_find(const Table *table, uint64_t hash)
{
    const Bucket *bucket = table_bucket(table, hash);
    return bucket_entry(table, bucket, match_slots(bucket, (uint16_t)hash));
}

static inline void prefetch_row(const Table *table, uint32_t row)
{
    for (size_t line = 0; line < 2; line++)
        __builtin_prefetch(table->rows + row + 64 * line);
}

/* The log of a band's frequency, in steps. */
static inline int band_steps(unsigned band)
{
    return ((int)band - RAREST_DECADE) * (int)(16 * STEPS_PER_NAT * G_LN10) / 16;
}

static inline uint8_t band_near(float log_frequency)
{
    int band = (int)(RAREST_DECADE + 0.5F + log_frequency / (float)G_LN10);
    return CLAMP(band, 1, TOP_BAND);
}

/* A sparse lane's code fills a cell's lane and as many low bits of its score as `code_mask` has.
 * No code's low byte is ROW_MARKER. */
static inline unsigned code_of_sparse_lane(unsigned index)
{
    return index + index / ROW_MARKER;
}

static inline unsigned sparse_code(Cell cell, unsigned code_mask)
{
    return ((uint8_t)cell.score & code_mask) << 8 | cell.lane;
}

/* Of a dense or a sparse cell. */
static inline int cell_steps(Cell cell, unsigned code_mask)
{
    return (uint8_t)cell.score & INT8_MAX & ~(code_mask & -(unsigned)(cell.score < 0));
}

static inline Cell sparse_cell(unsigned code, int steps, unsigned code_mask)
{
    unsigned rounded = (unsigned)CLAMP(steps + (int)(code_mask + 1) / 2, 0, INT8_MAX) & ~code_mask;
    return (Cell){(uint8_t)code, (int8_t)(0x80 | rounded | code >> 8)};
}

/* A word's first cell is its owner's, and its dense cells come before the other sparse ones. */
static inline gboolean has_dense_evidence(Entry entry)
{
    return entry.row || (entry.cell_count > 0 && entry.cells[0].score >= 0) ||
           (entry.cell_count > 1 && entry.cells[1].score >= 0);
}
