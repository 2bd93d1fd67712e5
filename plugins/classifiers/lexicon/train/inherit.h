/* Building a lexicon from a saved one, its base, which holds no text: its entries are carried over
 * by their places and fingerprints, for the lanes that remain. */
#pragma once

#include "compile.h"

/* Where the lanes of one script of the base have gone. */
typedef struct {
    const Script *old;
    const Script *lanes;
    const int32_t *moves; /* per old lane: its new one, or -1 */
} Legacy;

static inline Legacy legacy_of(const Roster *roster, unsigned script)
{
    const Script *old = &roster->base->scripts[script];
    return (Legacy){old, &roster->scripts[script], roster->moves + old->first};
}

/* The most that the training data may supply of the words of one of the base's lanes. */
#define OWN_SHARE 0.05F

/* The least top half of a hash that leads to a bucket. */
static inline uint64_t first_hash(size_t bucket, size_t bucket_count)
{
    return (((uint64_t)bucket << 32) + bucket_count - 1) / bucket_count;
}

/* Entries of the base, as drafts. Each one's hash is the least that its bucket holds, with its
 * fingerprint. */
typedef struct {
    Compiler *compiler;
    GArray *words, *grams;
    GArray *own_words; /* of the training data, with their whole hashes */
} Inheritance;

/* Also moves the words of the training data towards their frequencies there. */
Inheritance inherit_entries(Roster *roster, unsigned script);
void inheritance_clear(Inheritance *inheritance);

gboolean derive_lexicon(Roster *roster, GError **error);
