/* Exact values per label for each of many hashes: the model of `corpus` and `char-model`. */
#pragma once

#include <lidkit/plugin.h>

typedef struct {
    uint64_t hash;
    uint32_t label;
    float value;
} Posting;

typedef struct {
    size_t hash_count, value_count, label_count;
    const uint64_t *hashes; /* ascending */
    const uint32_t *starts; /* of each hash's values; one with `label_count` has them in order */
    const uint16_t *labels;
    const float *values;
    uint32_t *range_starts; /* in `hashes`, for `hash_count` + 1 equal ranges of all hashes */
} Postings;

/* Sorts an array of Posting and adds it to the model. */
void postings_store(LkFit *fit, GArray *postings);
/* Refuses values outside `least` to `most`. */
gboolean postings_load(Postings *postings, LkLoad *load, float least, float most, GError **error);
void postings_clear(Postings *postings);

/* Adds the values for `hash` to `sums`, which has one per label. FALSE if it has none. */
gboolean postings_add(const Postings *postings, uint64_t hash, double *sums);
