/* Runs fitted jobs over whole sets, on all threads, and remembers what they gave. */
#pragma once

#include "plan.h"

/* Who will read a job's output. A fit must never see scores from a model that trained on the same
 * items, so for it, scores further up are held out. */
typedef enum { LK_FOR_SCORING, LK_FOR_FITTING } LkPurpose;

/* Fails when the scores that a step gives for `count` items would not fit in memory. */
gboolean lk_step_check_room(const LkStep *step, size_t count, GError **error);

/* The job's output is the first of those cached. */
const LkCached *lk_job_apply(LkJob *job, const LkSet *set, LkPurpose purpose, GError **error);

/* What a job reads for a whole set. */
typedef struct {
    const LkOutput *text;
    const LkOutput **sources;
} LkFeed;

/* Where the held-out scores that a job reads for `set` are kept, or NULL if it needs none.
 * lk_jobs_fit() fills them in, before anything is applied or fed for fitting. */
LkCached *lk_job_held_out_scores(const LkJob *job, const LkSet *set);
gboolean lk_job_feed(LkJob *job, const LkSet *set, LkPurpose purpose, LkFeed *feed, GError **error);

static inline void lk_feed_clear(LkFeed *feed)
{
    g_free(feed->sources);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LkFeed, lk_feed_clear)
