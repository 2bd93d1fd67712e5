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
    GPtrArray *read; /* the LkCached that it counts as a reader of */
} LkFeed;

/* Where the held-out scores that a job reads for `set` are kept, or NULL if it needs none.
 * lk_jobs_fit() fills them in, before anything is applied or fed for fitting. */
LkCached *lk_job_held_out_scores(const LkJob *job, const LkSet *set);
gboolean lk_job_feed(LkJob *job, const LkSet *set, LkPurpose purpose, LkFeed *feed, GError **error);

void lk_feed_clear(LkFeed *feed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LkFeed, lk_feed_clear)

static inline gboolean lk_job_joins_rows(const LkJob *job)
{
    return job->node->plugin->takes & LK_FLOW_ROWS && job->inputs->len > 1;
}

/* For such a job, whose `step` is about to be fitted: puts its inputs' rows for its training set
 * side by side, and sets `feed->text`. Rows that no other job wants are never held on their own. */
gboolean lk_job_join(LkJob *job, const LkStep *step, LkFeed *feed, LkOutput *joined,
                     GError **error);
