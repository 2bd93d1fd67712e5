#include "apply.h"

#include "../sets/split.h"
#include "fit.h"

/* Asking how much memory there is costs more than a small table of scores. */
#define UNCHECKED_BYTES 1e7

/* The outcome of a memo whose lock the caller holds, and releases by this. */
static const LkMemo *close_memo(LkMemo *memo, GError **error)
{
    memo->is_done = TRUE;
    pthread_mutex_unlock(&memo->lock);
    if (!memo->error)
        return memo;
    g_propagate_error(error, g_error_copy(memo->error));
    return NULL;
}

/* ---- A whole set, piece by piece ---- */

typedef struct {
    LkWork work;
    LkOutput piece;
    double seconds;
    GError *error;
} Lane;

typedef struct {
    const LkJob *job;
    const LkBatch *batch;
    const LkFeed *feed;
    const size_t *starts;
    Lane *lanes; /* per thread */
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

static gboolean run_piece(const Pass *pass, size_t index, Lane *lane, GError **error)
{
    const LkStep *step = pass->job->step;
    size_t first = pass->starts[index];
    LkBatch batch = lk_batch_slice(pass->batch, first, pass->starts[index + 1] - first);
    double started = lk_thread_seconds();
    LkCall call =
        lk_step_prepare(step, &lane->work, &batch, first, pass->feed->text, pass->feed->sources);
    lk_step_reset_output(step, &lane->piece, batch.count);
    gboolean done = lk_session_continues(pass->job->planner->session, error) &&
                    lk_step_run(step, &call, &lane->piece, error);
    lane->seconds += lk_thread_seconds() - started;
    return done;
}

static void apply_piece(void *data, size_t index, unsigned thread)
{
    Pass *pass = data;
    Lane *lane = &pass->lanes[thread];
    gboolean done = !lane->error && run_piece(pass, index, lane, &lane->error);
    if (pass->job->step->plugin->gives != LK_FLOW_SCORES)
        join_in_turn(pass, index, done ? &lane->piece : NULL);
    else if (done)
        append_piece(pass->job->step, pass->whole, pass->starts[index], &lane->piece);
}

static gboolean check_room(const LkStep *step, size_t count, GError **error)
{
    double bytes = (double)count * (double)step->labels->count * sizeof(float);
    return step->plugin->gives != LK_FLOW_SCORES || bytes < UNCHECKED_BYTES ||
           lk_check_memory(bytes, "use fewer items or labels", error) || lk_step_blame(step, error);
}

static void apply_to_all(const LkJob *job, const LkBatch *batch, const LkFeed *feed, LkMemo *memo)
{
    LkWorkers *workers = job->planner->session->workers;
    g_autoptr(GArray) starts = lk_batch_pieces(batch);
    g_autofree Lane *lanes = g_new0(Lane, lk_workers_count(workers));
    Pass pass = {.job = job,
                 .batch = batch,
                 .feed = feed,
                 .starts = (const size_t *)starts->data,
                 .lanes = lanes,
                 .whole = memo->outputs,
                 .lock = PTHREAD_MUTEX_INITIALIZER,
                 .turn_changed = PTHREAD_COND_INITIALIZER};
    double started = lk_seconds();
    lk_step_reset_output(job->step, pass.whole, batch->count);
    lk_workers_run(workers, starts->len - 1, apply_piece, &pass);
    if (job->step->plugin->kind == LK_PREPROCESSOR)
        lk_texts_settle(&pass.whole->texts);
    memo->seconds = lk_seconds() - started;

    for (Lane *lane = lanes; lane < lanes + lk_workers_count(workers); lane++) {
        memo->core_seconds = memo->core_seconds + lane->seconds;
        if (!memo->error)
            memo->error = g_steal_pointer(&lane->error);
        g_clear_error(&lane->error);
        lk_work_clear(&lane->work);
        lk_output_clear(&lane->piece);
    }
}

const LkMemo *lk_job_apply(LkJob *job, const LkSet *set, LkPurpose purpose, GError **error)
{
    gboolean is_held_out = purpose == LK_FOR_FITTING && job->node->stacking > 0;
    g_autofree char *key = g_strconcat(set->id, is_held_out ? " held out" : " ", NULL);
    LkMemo *memo = lk_job_memo(job, key, 1);
    pthread_mutex_lock(&memo->lock);
    g_auto(LkFeed) feed = {0};
    if (!memo->is_done && check_room(job->step, set->items.batch.count, &memo->error) &&
        lk_job_feed(job, set, purpose, &feed, &memo->error))
        apply_to_all(job, &set->items.batch, &feed, memo);
    return close_memo(memo, error);
}

/* ---- Held-out scores ---- */

typedef struct {
    const LkJob *job;
    const LkSet *set;
    const uint8_t *parts;
    LkMemo *memo;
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
        const LkMemo *memo = lk_job_apply(jobs->pdata[i], held, LK_FOR_SCORING, error);
        if ((done = memo != NULL))
            lk_scores_scatter(&stacking->memo->outputs[i].scores, stacking->parts, fold,
                              &memo->outputs->scores);
    }
    lk_jobs_forget(jobs, train);
    lk_jobs_forget(jobs, held);
    return done;
}

static gboolean score_out_of_fold(const LkJob *job, const LkSet *set, LkMemo *memo, GError **error)
{
    size_t folds = (size_t)job->node->links.inner_folds;
    g_autofree uint8_t *parts = lk_items_fold(&set->items, folds, job->scope.seed, error);
    if (!parts) {
        g_prefix_error(error, "[%s %s] inner_folds: ", job->node->section->kind, job->node->name);
        return FALSE;
    }
    for (guint i = 0; i < job->inputs->len; i++) {
        const LkStep *input = ((const LkJob *)job->inputs->pdata[i])->step;
        if (!check_room(input, set->items.batch.count, error))
            return FALSE;
        lk_step_reset_output(input, &memo->outputs[i], set->items.batch.count);
    }
    double started = lk_seconds();
    Stacking stacking = {.job = job, .set = set, .parts = parts, .memo = memo};
    gboolean done =
        lk_workers_try(job->planner->session->workers, folds, score_inner_fold, &stacking, error);
    memo->seconds = lk_seconds() - started;
    return done;
}

/* The memo stays with the first input, where jobs that differ only in their own options find it. */
static const LkMemo *hold_out(const LkJob *job, const LkSet *set, GError **error)
{
    g_autoptr(GString) key = g_string_new(NULL);
    g_string_printf(key, "%s in %d folds", set->id, job->node->links.inner_folds);
    for (guint i = 0; i < job->inputs->len; i++)
        g_string_append(key, ((const LkJob *)job->inputs->pdata[i])->key);
    LkMemo *memo = lk_job_memo(job->inputs->pdata[0], key->str, job->inputs->len);
    pthread_mutex_lock(&memo->lock);
    if (!memo->is_done)
        score_out_of_fold(job, set, memo, &memo->error);
    return close_memo(memo, error);
}

static gboolean inputs_train_on(const LkJob *job, const LkSet *set)
{
    g_autoptr(GPtrArray) closure = lk_jobs_closure(job->inputs);
    for (guint i = 0; i < closure->len; i++)
        if (((const LkJob *)closure->pdata[i])->scope.train == set)
            return TRUE;
    return FALSE;
}

gboolean lk_job_feed(LkJob *job, const LkSet *set, LkPurpose purpose, LkFeed *feed, GError **error)
{
    const LkPlugin *plugin = job->node->plugin;
    const LkMemo *memo;
    if (job->text) {
        if (!(memo = lk_job_apply(job->text, set, purpose, error)))
            return FALSE;
        feed->text = memo->outputs;
    }

    guint count = lk_node_sources(job->node);
    feed->sources = g_new(const LkOutput *, count);
    if (purpose == LK_FOR_FITTING && (plugin->takes & LK_FLOW_SCORES) &&
        inputs_train_on(job, set)) {
        if (!(memo = hold_out(job, set, error)))
            return FALSE;
        for (guint i = 0; i < count; i++)
            feed->sources[i] = &memo->outputs[i];
        return TRUE;
    }
    for (guint i = 0; i < count; i++) {
        if (!(memo = lk_job_apply(job->inputs->pdata[i], set, purpose, error)))
            return FALSE;
        feed->sources[i] = memo->outputs;
    }
    return TRUE;
}
