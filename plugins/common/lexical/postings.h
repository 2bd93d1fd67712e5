/* Exact values per label for each of many hashes: the model of `corpus` and `char-model`. */
#ifndef LIDKIT_POSTINGS_H
#define LIDKIT_POSTINGS_H

#include <lidkit/plugin.h>

typedef struct {
    uint64_t hash;
    uint32_t label;
    float value;
} Posting;

typedef struct {
    size_t count;
    const Posting *list; /* by hash, then by label */
    size_t range_count;
    size_t *range_starts; /* in `list`, for equal ranges of the hashes */
} Postings;

/* Sorts an array of Posting and adds it to the model. */
void postings_store(LkFit *fit, GArray *postings);
/* Refuses values outside `least` to `most`. */
gboolean postings_load(Postings *postings, LkLoad *load, float least, float most, GError **error);
void postings_clear(Postings *postings);

/* Adds the values for `hash` to `sums`, which has one per label. FALSE if it has none. */
gboolean postings_add(const Postings *postings, uint64_t hash, double *sums);

#endif
