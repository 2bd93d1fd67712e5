#include "apply.h"

#include "core/pipeline/pieces.h"

/* Asking how much memory there is costs more than a small table of scores. */
#define UNCHECKED_BYTES 1e7

/* ---- A whole set, piece by piece ---- */

typedef struct {
    LkWork work;
    LkOutput piece;
    double seconds;
    GError *error;
} Thread;

typedef struct {
    const LkJob *job;
    const LkBatch *batch;
    const LkFeed *feed;
    const size_t *starts;
    Thread *threads; /* per thread */
    LkOutput *whole;

    pthread_mutex_t lock;
    pthread_cond_t turn_changed;
    size_t turn; /* texts and rows vary in length, so they must join the whole in order */
} Pass;

static void append_piece(const LkStep *step, LkOutput *whole, size_t first, const LkOutput *piece)
{
    if (step->plugin->kind == LK_PREPROCESSOR) {
        for (size_t i = 0; i < piece->texts.count; i++)
            lk_texts_add(&whole->texts, piece->texts.spans[i]);
    } else if (step->plugin->kind == LK_FEATURIZER) {
        for (size_t i = 1; i <= piece->rows.count; i++)
            whole->rows.starts[++whole->rows.count] = whole->rows.size + piece->rows.starts[i];
        lk_rows_append(&whole->rows, &piece->rows, 0, piece->rows.count, 0);
    } else {
        lk_scores_copy(&whole->scores, first, &piece->scores, 0, piece->scores.count);
    }
}

static void join_in_turn(Pass *pass, size_t index, const LkOutput *piece)
{
    pthread_mutex_lock(&pass->lock);
    while (pass->turn != index)
        pthread_cond_wait(&pass->turn_changed, &pass->lock);
    if (piece)
        append_piece(pass->job->step, pass->whole, pass->starts[index], piece);
    pass->turn++;
    pthread_cond_broadcast(&pass->turn_changed);
    pthread_mutex_unlock(&pass->lock);
}

static gboolean run_piece(const Pass *pass, size_t index, Thread *own, GError **error)
{
    const LkStep *step = pass->job->step;
    size_t first = pass->starts[index];
    LkBatch batch = lk_batch_slice(pass->batch, first, pass->starts[index + 1] - first);
    double started = lk_thread_seconds();
    LkCall call =
        lk_step_prepare(step, &own->work, &batch, first, pass->feed->text, pass->feed->sources);
    gboolean done = lk_session_continues(pass->job->planner->session, error) &&
                    lk_step_run(step, &call, &own->piece, error);
    own->seconds += lk_thread_seconds() - started;
    return done;
}

static void apply_piece(void *data, size_t index, unsigned thread)
{
    Pass *pass = data;
    Thread *own = &pass->threads[thread];
    gboolean done = !own->error && run_piece(pass, index, own, &own->error);
    if (pass->job->step->plugin->gives != LK_FLOW_SCORES)
        join_in_turn(pass, index, done ? &own->piece : NULL);
    else if (done)
        append_piece(pass->job->step, pass->whole, pass->starts[index], &own->piece);
}

gboolean lk_step_check_room(const LkStep *step, size_t count, GError **error)
{
    double bytes = (double)count * (double)step->labels->count * sizeof(float);
    return step->plugin->gives != LK_FLOW_SCORES || bytes < UNCHECKED_BYTES ||
           lk_check_memory(bytes, "use fewer items or labels", error) || lk_step_blame(step, error);
}

static void apply_to_all(const LkJob *job, const LkBatch *batch, const LkFeed *feed,
                         LkCached *cached)
{
    LkWorkers *workers = job->planner->session->workers;
    g_autoptr(GArray) starts = lk_batch_pieces(batch);
    g_autofree Thread *threads = g_new0(Thread, lk_workers_count(workers));
    Pass pass = {.job = job,
                 .batch = batch,
                 .feed = feed,
                 .starts = (const size_t *)starts->data,
                 .threads = threads,
                 .whole = cached->outputs,
                 .lock = PTHREAD_MUTEX_INITIALIZER,
                 .turn_changed = PTHREAD_COND_INITIALIZER};
    double started = lk_seconds();
    lk_step_reset_output(job->step, pass.whole, batch->count);
    lk_workers_run(workers, starts->len - 1, apply_piece, &pass);
    if (job->step->plugin->kind == LK_PREPROCESSOR)
        lk_texts_settle(&pass.whole->texts);
    cached->seconds = lk_seconds() - started;

    for (Thread *own = threads; own < threads + lk_workers_count(workers); own++) {
        cached->core_seconds = cached->core_seconds + own->seconds;
        if (!cached->error)
            cached->error = g_steal_pointer(&own->error);
        g_clear_error(&own->error);
        lk_work_clear(&own->work);
        lk_output_clear(&own->piece);
    }
}

const LkCached *lk_job_apply(LkJob *job, const LkSet *set, LkPurpose purpose, GError **error)
{
    gboolean is_held_out = purpose == LK_FOR_FITTING && job->node->stacking > 0;
    g_autofree char *key = g_strconcat(set->id, is_held_out ? " held out" : " ", NULL);
    LkCached *cached = lk_job_cached(job, key, 1);
    pthread_mutex_lock(&cached->lock);
    g_auto(LkFeed) feed = {0};
    if (!cached->is_done && lk_step_check_room(job->step, set->items.batch.count, &cached->error) &&
        lk_job_feed(job, set, purpose, &feed, &cached->error))
        apply_to_all(job, &set->items.batch, &feed, cached);
    return lk_cached_close(cached, error);
}

/* ---- A job's inputs ---- */

/* They are cached with the first input, where jobs that differ only in their own options find it.
 */
LkCached *lk_job_held_out_scores(const LkJob *job, const LkSet *set)
{
    if (!(job->node->plugin->takes & LK_FLOW_SCORES))
        return NULL;
    g_autoptr(GPtrArray) closure = lk_jobs_closure(job->inputs);
    gboolean inputs_train_on_set = FALSE;
    for (guint i = 0; i < closure->len; i++)
        inputs_train_on_set |= ((const LkJob *)closure->pdata[i])->scope.train == set;
    if (!inputs_train_on_set)
        return NULL;

    g_autoptr(GString) key = g_string_new(NULL);
    g_string_printf(key, "%s in %d folds", set->id, job->node->links.inner_folds);
    for (guint i = 0; i < job->inputs->len; i++)
        g_string_append(key, ((const LkJob *)job->inputs->pdata[i])->key);
    return lk_job_cached(job->inputs->pdata[0], key->str, job->inputs->len);
}

gboolean lk_job_feed(LkJob *job, const LkSet *set, LkPurpose purpose, LkFeed *feed, GError **error)
{
    const LkCached *cached;
    if (job->text) {
        if (!(cached = lk_job_apply(job->text, set, purpose, error)))
            return FALSE;
        feed->text = cached->outputs;
    }

    guint count = lk_node_sources(job->node);
    feed->sources = g_new(const LkOutput *, count);
    if (purpose == LK_FOR_FITTING && (cached = lk_job_held_out_scores(job, set))) {
        for (guint i = 0; i < count; i++)
            feed->sources[i] = &cached->outputs[i];
        return TRUE;
    }
    for (guint i = 0; i < count; i++) {
        if (!(cached = lk_job_apply(job->inputs->pdata[i], set, purpose, error)))
            return FALSE;
        feed->sources[i] = cached->outputs;
    }
    return TRUE;
}
