/* Runs fitted jobs over whole sets, on all threads, and remembers what they gave. */
#pragma once

#include "plan.h"

/* Who will read a job's output. A fit must never see scores from a model that trained on the same
 * items, so for it, scores further up are held out. */
typedef enum { LK_FOR_SCORING, LK_FOR_FITTING } LkPurpose;

/* The job's output is the memo's first. */
const LkMemo *lk_job_apply(LkJob *job, const LkSet *set, LkPurpose purpose, GError **error);

/* What a job reads for a whole set. */
typedef struct {
    const LkOutput *text;
    const LkOutput **sources;
} LkFeed;

gboolean lk_job_feed(LkJob *job, const LkSet *set, LkPurpose purpose, LkFeed *feed, GError **error);

static inline void lk_feed_clear(LkFeed *feed)
{
    g_free(feed->sources);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LkFeed, lk_feed_clear)
