#include "fit.h"

#include "apply.h"
#include "fit-step.h"
#include "split.h"

/* ---- Held-out scores ---- */

typedef struct {
    const LkJob *job;
    const LkSet *set;
    const uint8_t *parts;
    LkCached *cached;
} Stacking;

static gboolean score_inner_fold(void *data, size_t fold, G_GNUC_UNUSED unsigned thread,
                                 GError **error)
{
    const Stacking *stacking = data;
    g_autoptr(LkSet) train = lk_set_without_part(stacking->set, stacking->parts, fold);
    g_autoptr(LkSet) held = lk_set_part(stacking->set, stacking->parts, fold);
    g_autoptr(GPtrArray) jobs = lk_replan(stacking->job->inputs, stacking->set, train);
    gboolean done = lk_jobs_fit(jobs, error);
    for (guint i = 0; done && i < jobs->len; i++) {
        const LkCached *cached = lk_job_apply(jobs->pdata[i], held, LK_FOR_SCORING, error);
        if ((done = cached != NULL))
            lk_scores_scatter(&stacking->cached->outputs[i].scores, stacking->parts, fold,
                              &cached->outputs->scores);
    }
    lk_jobs_forget(jobs, train);
    lk_jobs_forget(jobs, held);
    return done;
}

static gboolean score_out_of_fold(const LkJob *job, const LkSet *set, LkCached *cached,
                                  GError **error)
{
    size_t folds = (size_t)job->node->links.inner_folds;
    g_autofree uint8_t *parts = lk_items_fold(&set->items, folds, job->scope.seed, error);
    if (!parts) {
        g_prefix_error(error, "[%s %s] inner_folds: ", job->node->section->kind, job->node->name);
        return FALSE;
    }
    for (guint i = 0; i < job->inputs->len; i++) {
        const LkStep *input = ((const LkJob *)job->inputs->pdata[i])->step;
        if (!lk_step_check_room(input, set->items.batch.count, error))
            return FALSE;
        lk_step_reset_output(input, &cached->outputs[i], set->items.batch.count);
    }
    double started = lk_seconds();
    Stacking stacking = {.job = job, .set = set, .parts = parts, .cached = cached};
    gboolean done =
        lk_workers_try(job->planner->session->workers, folds, score_inner_fold, &stacking, error);
    cached->seconds = lk_seconds() - started;
    return done;
}

/* Scores out of fold wherever scores enter the job, or the jobs that it reads. */
static gboolean hold_out_scores(const LkJob *job, const LkSet *set, GHashTable *seen,
                                GError **error)
{
    if (job->node->stacking == 0 || !g_hash_table_add(seen, (void *)job))
        return TRUE;
    LkCached *cached = lk_job_held_out_scores(job, set);
    if (cached) {
        pthread_mutex_lock(&cached->lock);
        if (!cached->is_done)
            score_out_of_fold(job, set, cached, &cached->error);
        return lk_cached_close(cached, error) != NULL;
    }
    for (guint i = 0; i < lk_node_sources(job->node); i++)
        if (!hold_out_scores(job->inputs->pdata[i], set, seen, error))
            return FALSE;
    return TRUE;
}

/* ---- Jobs ---- */

static gboolean fit_job(void *data, size_t index, G_GNUC_UNUSED unsigned thread, GError **error)
{
    LkJob *job = ((GPtrArray *)data)->pdata[index];
    pthread_mutex_lock(&job->lock);
    if (!job->step && !job->error)
        job->step = lk_fit_step(job, &job->error);
    pthread_mutex_unlock(&job->lock);
    if (job->error)
        g_propagate_error(error, g_error_copy(job->error));
    return !job->error;
}

/* Shared inputs are computed first, on all threads, so that no fit sits waiting for them. */
static gboolean fit_level(GPtrArray *level, GError **error)
{
    for (guint i = 0; i < level->len; i++) {
        LkJob *job = level->pdata[i];
        g_auto(LkFeed) feed = {0};
        g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
        const LkSet *train = job->scope.train;
        if (train &&
            !(hold_out_scores(job, train, seen, error) &&
              (lk_job_joins_rows(job) || lk_job_feed(job, train, LK_FOR_FITTING, &feed, error))))
            return FALSE;
    }
    const LkJob *first = level->pdata[0];
    return lk_workers_try(first->planner->session->workers, level->len, fit_job, level, error);
}

gboolean lk_jobs_fit(const GPtrArray *jobs, GError **error)
{
    g_autoptr(GPtrArray) closure = lk_jobs_closure(jobs);
    for (unsigned depth = 1; depth <= LK_MAX_DEPTH; depth++) {
        g_autoptr(GPtrArray) level = g_ptr_array_new();
        for (guint i = 0; i < closure->len; i++)
            if (((const LkJob *)closure->pdata[i])->node->depth == depth)
                g_ptr_array_add(level, closure->pdata[i]);
        if (level->len > 0 && !fit_level(level, error))
            return FALSE;
    }
    return TRUE;
}
