/* Carries the entries of one script over from a base, for the lanes that remain. */
#pragma once

#include "compile.h"

/* Worths lie within this many nats of 1, but for those of entries that no model can do without. */
#define LOG_WORTH_RANGE 40.0F
#define ESSENTIAL 1e35F

typedef struct {
    Draft draft;
    int8_t *row;  /* or NULL; it goes into the model only if the entry does */
    GArray *list; /* or NULL: the row's sparse cells */
} Heir;

typedef struct {
    const Table *old;
    GArray *heirs; /* the worthiest first */
} Heirs;

/* `moves` has the new index in its script of each of the old script's lanes, or NO_LANE.
 * With `is_tight`, entries lose the cells that say least. */
void inherit_entries(const Compiler *compiler, const Lexicon *base, const uint16_t *moves,
                     gboolean is_tight, Heirs *words, Heirs *grams);

/* What it takes outside the buckets. */
static inline size_t row_bytes(const Script *script, const Heir *heir)
{
    return (heir->row ? script->width + (script->codes ? sizeof(uint32_t) : 0) : 0) +
           (heir->list ? heir->list->len * sizeof(Cell) : 0);
}

/* An entry's hash is gone, but for its fingerprint and its bucket, whose least hash this is. */
static inline uint64_t first_hash(size_t bucket, size_t bucket_count)
{
    return (((uint64_t)bucket << 32) + bucket_count - 1) / bucket_count << 32;
}
