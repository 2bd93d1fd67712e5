/* Building what sparse.h reads. */
#pragma once

#include "roster.h"

/* Fits a character model for each lane that has none, appends its buckets to `spellings`
 * and stores them. Returns their bytes. */
size_t store_spellers(Roster *roster, GArray *spellings);

/* A posting on its way into an index. */
typedef struct {
    uint32_t hash; /* the top half of its word's */
    LanePosting posting;
    float worth;
} IndexDraft;

/* Appends an IndexDraft for each word of a sparse lane, taken to be `share` of its text. */
void draft_postings(const Roster *roster, const Script *lanes, unsigned lane, float share,
                    GArray *drafts);
/* Sorts the drafts and stores those that are worth at least `least`. */
void store_index(LkFit *fit, unsigned script, GArray *drafts, float least, size_t bucket_count);
/* The worth that a draft needs for the indexes of all scripts to fit in `bytes`. */
float least_worth(GArray *const *drafts, double bytes);
size_t index_buckets(const GArray *drafts, float least);
size_t index_bytes(const GArray *drafts, float least);

/* Finds the dense lane in whose table most of a sparse lane's words are. */
void find_kin(Roster *roster, const Script *lanes, unsigned lane);
