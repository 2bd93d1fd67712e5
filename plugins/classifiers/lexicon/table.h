/* The lexicon's hash tables, one of words and one of character n-grams. They hold no text.
 *
 * Languages compete within a script, each in a numbered lane. An entry gives scores to lanes:
 * either to a few, as cells in its own bucket, or to all, as a row kept elsewhere. A look-up reads
 * one cache line. Whatever a damaged table holds, reads stay within it and its padding. */
#pragma once

#include "plugins/common/lexical/bytes.h"
#include "sparse.h"

enum {
    STEPS_PER_NAT = 8,      /* the unit of words' scores */
    GRAM_STEPS_PER_NAT = 4, /* n-grams carry backoff weights, and so need a wider range */
    MOST_LANES = 256,
    ROW_MARKER = 255, /* the first "lane" of an entry that has a row */
    LANE_BLOCK = 16,  /* rows are as wide as a multiple of this, and start at one */
    BUCKET_SLOTS = 10,
    BUCKET_CELLS = 17,
    MOST_CELLS =
        12,        /* in one entry; this many can be read from any cell without leaving the line */
    ROW_CELLS = 2, /* the marker, then three bytes that count LANE_BLOCKs */
    END_BITS = 5,
    TOP_BAND = 7,
    RAREST_DECADE = 8,
    ROW_ZERO = 108, /* in a word's row, the score of a lane in which its band is exact */
};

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
    uint8_t band; /* 0 if it is no known word; else RAREST_DECADE + log10 of its frequency */
} Entry;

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

/* A word's score in one lane, and by how much that is above its band. */
typedef struct {
    int32_t score, excess;
} Standing;

/* Without a branch. A word's band is that of its first cell. */
static inline Standing entry_standing(const Table *table, Entry entry, unsigned lane)
{
    Bytes wanted = (Bytes){0} + (uint8_t)lane;
    unsigned places = bytes_mask((Bytes)(bytes_load(entry.cells) == wanted)) |
                      bytes_mask((Bytes)(bytes_load(entry.cells + 4) == wanted)) << 8;
    places &= 0x555555 & ((1U << 2 * entry.cell_count) - 1);
    int32_t cell = entry.cells[__builtin_ctz(places | 1U << 2 * (MOST_CELLS - 1)) / 2].score;
    int32_t has_row = -(entry.row != 0);
    int32_t score = (cell & -(places != 0)) | (table->rows[entry.row + lane] & has_row);
    return (Standing){score, score - ((ROW_ZERO & has_row) | (entry.cells[0].score & ~has_row))};
}

/* Of a word that the table has. */
static inline float log_frequency(Entry entry, Standing standing)
{
    return (float)(entry.band - RAREST_DECADE) * (float)G_LN10 +
           (float)standing.excess / STEPS_PER_NAT;
}
