/* Scores words by their spelling, under the character model of every dense lane at once.
 *
 * Each place in a word, a letter or its end, adds the cells of its n-grams from the longest down,
 * until one has a row, which includes all the shorter ones. A batch of words goes through one
 * length at a time, so that its look-ups wait for memory together and no branch depends on what
 * they find.
 */
#pragma once

#include "plugins/common/lexical/spelling.h"
#include "table.h"

enum { BATCH_WORDS = 24, BATCH_PLACES = 320 };

typedef int16_t LaneSums[MOST_LANES];

/* What the look-ups have found so far. */
typedef struct {
    uint16_t open[BATCH_PLACES + LONGEST_WORD]; /* the places that have no row yet */
    uint32_t rows[BATCH_PLACES];
    size_t cell_count;
    Cell cells[(BATCH_PLACES * LONGEST_GRAM + 1) * MOST_CELLS];
    uint8_t owners[(BATCH_PLACES * LONGEST_GRAM + 2) * MOST_CELLS];
} GramFinds;

typedef struct {
    GramFinds finds;
    size_t count;
    uint16_t starts[BATCH_WORDS + 1]; /* of each word's places */
    uint64_t histories[BATCH_PLACES];
    uint8_t owners[BATCH_PLACES + LONGEST_WORD + 1];
    /* Each word's log probability per lane, plus a term for its length. */
    LaneSums sums[BATCH_WORDS];
} GramBatch;

KERNEL void gram_batch_reset(GramBatch *batch)
{
    batch->count = batch->starts[0] = 0;
}

/* FALSE if the batch is full. */
KERNEL gboolean gram_batch_add(GramBatch *batch, const uint8_t *letters, size_t length)
{
    size_t start = batch->starts[batch->count];
    if (batch->count == BATCH_WORDS || start + length >= BATCH_PLACES)
        return FALSE;
    uint64_t history = 0;
    for (size_t place = 0; place < length; place++)
        batch->histories[start + place] = history = history << 8 | letters[place];
    batch->histories[start + length] = history << 8;
    memset(batch->owners + start, (int)batch->count, LONGEST_WORD + 1);
    batch->starts[++batch->count] = start + length + 1;
    return TRUE;
}

/* Adds the places at which this is the longest n-gram: the first ones are too near the word's
 * start for a longer one. */
KERNEL size_t open_places(const GramBatch *batch, unsigned reach, unsigned order, uint16_t *open,
                          size_t count)
{
    for (size_t word = 0; word < batch->count; word++) {
        size_t first = batch->starts[word] + MAX(reach, 2) - 2, end = batch->starts[word + 1];
        if (reach == order) {
            for (size_t i = 0; i < LONGEST_WORD + 1; i++)
                open[count + i] = first + i;
            count += end - MIN(first, end);
        } else {
            open[count] = first;
            count += (first < end) & (reach > 1);
        }
    }
    return count;
}

KERNEL void sum_rows(const int8_t *rows, const uint32_t *offsets, size_t count, size_t width,
                     LaneSums sums)
{
    for (size_t lane = 0; lane < whole_blocks(width); lane += 2 * LANE_BLOCK) {
        Block totals[2] = {{0}};
        for (size_t i = 0; i < count; i++) {
            // NOLINTNEXTLINE(*.UndefinedBinaryOperatorResult): the caller wrote `count` offsets
            const int8_t *row = rows + offsets[i] + lane;
            totals[0] += WIDEN(row);
            totals[1] += WIDEN(row + LANE_BLOCK);
        }
        memcpy(sums + lane, totals, sizeof totals);
    }
}

/* Looks up the open places' n-grams of one length, and returns how many places stay open. */
KERNEL size_t find_grams(GramBatch *batch, const Table *grams, unsigned script, unsigned reach,
                         size_t count)
{
    GramFinds *restrict finds = &batch->finds;
    const Bucket *buckets[BATCH_PLACES];
    uint16_t keys[BATCH_PLACES], places[BATCH_PLACES];
    for (size_t i = 0; i < count; i++) {
        // NOLINTNEXTLINE(*.ArraySubscript): the caller opened `count` places
        uint64_t hash = gram_hash(gram_of(batch->histories[finds->open[i]], reach, script));
        __builtin_prefetch(buckets[i] = table_bucket(grams, hash));
        keys[i] = (uint16_t)hash;
    }
    /* Few look-ups leave memory idle, and most will need the next length too. */
    for (size_t i = 0; reach > 3 && count < BATCH_PLACES / 4 && i < count; i++)
        __builtin_prefetch(table_bucket(
            grams, gram_hash(gram_of(batch->histories[finds->open[i]], reach - 1, script))));
    size_t found = 0, rowless = 0, cell_count = finds->cell_count;
    for (size_t i = 0; i < count; i++) {
        unsigned slots = match_slots(buckets[i], keys[i]);
        places[found] = finds->open[rowless] = finds->open[i];
        buckets[found] = buckets[i];
        keys[found] = slots;
        found += slots != 0;
        rowless += slots == 0;
    }
    for (size_t i = 0; i < found; i++) {
        size_t place = finds->open[rowless] = places[i];
        Entry entry = bucket_entry(grams, buckets[i], keys[i]);
        prefetch_row(grams, finds->rows[place] = entry.row);
        rowless += entry.row == 0;
        memcpy(finds->cells + cell_count, entry.cells, MOST_CELLS * sizeof(Cell));
        memset(finds->owners + cell_count, batch->owners[place], sizeof(Bytes));
        cell_count += entry.cell_count;
    }
    finds->cell_count = cell_count;
    return rowless;
}

KERNEL void gram_batch_score(GramBatch *batch, const Table *table, unsigned script, unsigned order,
                             size_t width)
{
    const Table grams = *table;
    GramFinds *finds = &batch->finds;
    size_t count = finds->cell_count = 0;
    memset(finds->rows, 0, batch->starts[batch->count] * sizeof *finds->rows);
    for (unsigned reach = order; reach > 0; reach--)
        count = find_grams(batch, &grams, script, reach,
                           open_places(batch, reach, order, finds->open, count));
    for (size_t word = 0; word < batch->count; word++)
        sum_rows(grams.rows, finds->rows + batch->starts[word],
                 batch->starts[word + 1] - batch->starts[word], width, batch->sums[word]);
    /* A letter that no lane uses has no row, so its offset of 0 has added what lies there. */
    for (size_t i = 0; G_UNLIKELY(i < count); i++)
        for (size_t lane = 0; lane < width; lane++)
            batch->sums[batch->owners[finds->open[i]]][lane] -= grams.rows[lane];
    for (size_t i = 0; i < finds->cell_count; i++) {
        int16_t *sum = &batch->sums[finds->owners[i]][finds->cells[i].lane];
        *sum = (int16_t)(*sum + finds->cells[i].score);
    }
}

/* Asks for the longer n-grams of a word; the short ones stay in the cache. */
KERNEL void prefetch_grams(const Table *table, const uint8_t *letters, size_t length,
                           unsigned script, unsigned order)
{
    uint64_t history = 0;
    for (size_t place = 0; place <= length; place++) {
        history = gram_advance(history, letters, length, place);
        for (unsigned reach = 4; reach <= gram_reach(place, order); reach++)
            __builtin_prefetch(table_bucket(table, gram_hash(gram_of(history, reach, script))));
    }
}

/* For one word. The result lasts until the batch is used again. */
KERNEL const int16_t *sum_spelling(GramBatch *batch, const Table *table, const uint8_t *letters,
                                   size_t length, unsigned script, unsigned order, size_t width)
{
    gram_batch_reset(batch);
    gram_batch_add(batch, letters, length);
    gram_batch_score(batch, table, script, order, width);
    return batch->sums[0];
}
