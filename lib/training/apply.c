#include "apply.h"

#include "core/base/memory.h"
#include "core/pipeline/pieces.h"

#include <stdatomic.h>

#define ROOM_MARGIN 1.1
/* The first items may be far longer than the rest. */
#define MAX_GROWTH 16

/* ---- A whole set, piece by piece ---- */

typedef struct {
    LkWork work;
    LkOutput piece;
} Stage;

typedef struct {
    Stage *stages; /* one for each of the pass's `input_feeds`, then the job's own */
    double seconds;
    GError *error;
} Thread;

typedef struct {
    const LkJob *job;
    const LkStep *step; /* the job's, which it lacks until it is fitted */
    const LkBatch *batch;
    const LkFeed *feed;
    /* If set, the pass gives the job's input, not its output. It runs the inputs that `feed` lacks
     * on these feeds. */
    const LkFeed *input_feeds;
    size_t input_count;
    LkFlow gives;
    LkOutput *whole;

    const size_t *starts;
    Thread *threads; /* per thread */
    pthread_mutex_t lock;
    pthread_cond_t turn_changed;
    atomic_bool has_failed;
    size_t turn; /* texts and rows vary in length, so they must join the whole in order */
} Pass;

static void append_piece(const Pass *pass, size_t index, const LkOutput *piece)
{
    LkOutput *whole = pass->whole;
    if (pass->gives == LK_FLOW_TEXT) {
        for (size_t i = 0; i < piece->texts.count; i++)
            lk_texts_add(&whole->texts, piece->texts.spans[i]);
    } else if (pass->gives == LK_FLOW_SCORES) {
        lk_scores_copy(&whole->scores, pass->starts[index], &piece->scores, 0, piece->scores.count);
    } else {
        for (size_t i = 1; i <= piece->rows.count; i++)
            whole->rows.starts[++whole->rows.count] = whole->rows.size + piece->rows.starts[i];
        lk_rows_append(&whole->rows, &piece->rows, 0, piece->rows.count, 0);
    }
}

static gboolean entries_fit(size_t count, GError **error)
{
    double bytes = (double)count * (sizeof(uint32_t) + sizeof(float));
    return bytes < LK_UNCHECKED_BYTES ||
           lk_check_memory(bytes, "its features do not fit; use fewer, or less data", error);
}

/* Full rows grow to what the items so far suggest for all of them, or else by half. Many small
 * steps would leave the allocator with twice their size in blocks that it does not give back. */
static gboolean make_room_for_rows(const Pass *pass, const LkOutput *piece, GError **error)
{
    LkRows *rows = &pass->whole->rows;
    size_t needed = rows->size + piece->rows.size;
    if (pass->gives == LK_FLOW_TEXT || needed <= rows->capacity)
        return TRUE;
    double growth = (double)pass->batch->count / (double)(rows->count + piece->rows.count);
    size_t extra = (size_t)((double)needed * MIN(ROOM_MARGIN * growth, MAX_GROWTH)) - rows->size;
    if (!entries_fit(extra, NULL))
        return entries_fit(rows->capacity / 2, error) || lk_step_blame(pass->step, error);
    lk_rows_reserve(rows, extra);
    return TRUE;
}

static void join_in_turn(Pass *pass, size_t index, const LkOutput *piece, GError **error)
{
    pthread_mutex_lock(&pass->lock);
    while (pass->turn != index)
        pthread_cond_wait(&pass->turn_changed, &pass->lock);
    if (piece && !pass->has_failed && make_room_for_rows(pass, piece, error))
        append_piece(pass, index, piece);
    else
        pass->has_failed = TRUE;
    pass->turn++;
    pthread_cond_broadcast(&pass->turn_changed);
    pthread_mutex_unlock(&pass->lock);
}

static const LkOutput *run_stage(const LkJob *job, const LkFeed *feed, const LkBatch *piece,
                                 size_t first, Stage *stage, GError **error)
{
    LkCall call = lk_step_prepare(job->step, &stage->work, piece, first, feed->text, feed->sources);
    return lk_step_run(job->step, &call, &stage->piece, error) ? &stage->piece : NULL;
}

static const LkOutput *join_inputs(const Pass *pass, const LkBatch *piece, size_t first,
                                   Stage *stages, GError **error)
{
    g_autofree LkOutput *slices = g_new(LkOutput, pass->input_count);
    g_autofree const LkOutput **sources = g_new(const LkOutput *, pass->input_count);
    for (size_t i = 0; i < pass->input_count; i++) {
        if (pass->feed->sources[i]) {
            slices[i] = *pass->feed->sources[i];
            slices[i].rows.starts += first;
            sources[i] = &slices[i];
        } else if (!(sources[i] = run_stage(pass->job->inputs->pdata[i], &pass->input_feeds[i],
                                            piece, first, &stages[i], error))) {
            return NULL;
        }
    }
    LkWork *work = &stages[pass->input_count].work;
    lk_step_prepare(pass->step, work, piece, 0, NULL, sources);
    return &work->joined;
}

static const LkOutput *run_piece(const Pass *pass, size_t index, Thread *own, GError **error)
{
    if (!lk_session_continues(pass->job->planner->session, error))
        return NULL;
    size_t first = pass->starts[index];
    LkBatch piece = lk_batch_slice(pass->batch, first, pass->starts[index + 1] - first);
    double started = lk_thread_seconds();
    const LkOutput *output =
        pass->input_feeds ? join_inputs(pass, &piece, first, own->stages, error)
                          : run_stage(pass->job, pass->feed, &piece, first, own->stages, error);
    own->seconds += lk_thread_seconds() - started;
    return output;
}

static void apply_piece(void *data, size_t index, unsigned thread)
{
    Pass *pass = data;
    Thread *own = &pass->threads[thread];
    if (!own->stages)
        own->stages = g_new0(Stage, pass->input_count + 1);
    const LkOutput *piece =
        own->error || pass->has_failed ? NULL : run_piece(pass, index, own, &own->error);
    if (pass->gives != LK_FLOW_SCORES)
        join_in_turn(pass, index, piece, &own->error);
    else if (piece)
        append_piece(pass, index, piece);
}

/* Fills the pass's `whole`, which has been reset. */
static LkTime run_pass(Pass pass, GError **error)
{
    LkWorkers *workers = pass.job->planner->session->workers;
    g_autoptr(GArray) starts = lk_batch_pieces(pass.batch);
    g_autofree Thread *threads = g_new0(Thread, lk_workers_count(workers));
    pass.starts = (const size_t *)starts->data;
    pass.threads = threads;
    pthread_mutex_init(&pass.lock, NULL);
    pthread_cond_init(&pass.turn_changed, NULL);
    double started = lk_seconds();
    lk_workers_run(workers, starts->len - 1, apply_piece, &pass);
    LkTime time = {.seconds = lk_seconds() - started};

    for (Thread *own = threads; own < threads + lk_workers_count(workers); own++) {
        time.core_seconds += own->seconds;
        if (!*error)
            *error = g_steal_pointer(&own->error);
        g_clear_error(&own->error);
        for (size_t i = 0; own->stages && i <= pass.input_count; i++) {
            lk_work_clear(&own->stages[i].work);
            lk_output_clear(&own->stages[i].piece);
        }
        g_free(own->stages);
    }
    return time;
}

gboolean lk_step_check_room(const LkStep *step, size_t count, GError **error)
{
    double bytes = (double)count * (double)step->labels->count * sizeof(float);
    return step->plugin->gives != LK_FLOW_SCORES || bytes < LK_UNCHECKED_BYTES ||
           lk_check_memory(bytes, "use fewer items or labels", error) || lk_step_blame(step, error);
}

static void apply_to_all(const LkJob *job, const LkBatch *batch, const LkFeed *feed,
                         LkCached *cached)
{
    const LkPlugin *plugin = job->step->plugin;
    Pass pass = {.job = job,
                 .step = job->step,
                 .batch = batch,
                 .feed = feed,
                 .gives = plugin->kind == LK_PREPROCESSOR ? LK_FLOW_TEXT : plugin->gives,
                 .whole = cached->outputs};
    lk_step_reset_output(job->step, pass.whole, batch->count);
    LkTime time = run_pass(pass, &cached->error);
    if (pass.gives == LK_FLOW_TEXT)
        lk_texts_settle(&pass.whole->texts);
    cached->seconds = cached->seconds + time.seconds;
    cached->core_seconds = cached->core_seconds + time.core_seconds;
}

static LkCached *cached_output(LkJob *job, const LkSet *set, LkPurpose purpose)
{
    gboolean is_held_out = purpose == LK_FOR_FITTING && job->node->stacking > 0;
    g_autofree char *key = g_strconcat(set->id, is_held_out ? " held out" : " ", NULL);
    return lk_job_cached(job, key, 1);
}

const LkCached *lk_job_apply(LkJob *job, const LkSet *set, LkPurpose purpose, GError **error)
{
    LkCached *cached = cached_output(job, set, purpose);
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

static gboolean feed_text(LkJob *job, const LkSet *set, LkPurpose purpose, LkFeed *feed,
                          GError **error)
{
    feed->sources = g_new0(const LkOutput *, lk_node_sources(job->node));
    feed->read = g_ptr_array_new();
    const LkCached *cached = job->text ? lk_job_apply(job->text, set, purpose, error) : NULL;
    feed->text = cached ? cached->outputs : NULL;
    return cached || !job->text;
}

static gboolean feed_source(LkJob *job, guint input, const LkSet *set, LkPurpose purpose,
                            LkFeed *feed, GError **error)
{
    LkCached *cached = cached_output(job->inputs->pdata[input], set, purpose);
    cached->readers++;
    g_ptr_array_add(feed->read, cached);
    feed->sources[input] = cached->outputs;
    return lk_job_apply(job->inputs->pdata[input], set, purpose, error) != NULL;
}

gboolean lk_job_feed(LkJob *job, const LkSet *set, LkPurpose purpose, LkFeed *feed, GError **error)
{
    if (!feed_text(job, set, purpose, feed, error))
        return FALSE;
    const LkCached *held_out = purpose == LK_FOR_FITTING ? lk_job_held_out_scores(job, set) : NULL;
    for (guint i = 0; i < lk_node_sources(job->node); i++)
        if (held_out)
            feed->sources[i] = &held_out->outputs[i];
        else if (!feed_source(job, i, set, purpose, feed, error))
            return FALSE;
    return TRUE;
}

void lk_feed_clear(LkFeed *feed)
{
    for (guint i = 0; feed->read && i < feed->read->len; i++)
        ((LkCached *)feed->read->pdata[i])->readers--;
    g_clear_pointer(&feed->read, g_ptr_array_unref);
    g_clear_pointer(&feed->sources, g_free);
}

/* ---- Several featurizers' rows, for one fit ---- */

/* The featurizers before a job that only it and the steps before it read. */
static GPtrArray *list_own_featurizers(const LkJob *job)
{
    g_autoptr(GPtrArray) closure = lk_jobs_closure(job->inputs);
    g_ptr_array_add(closure, (void *)job);
    g_autoptr(GHashTable) edges = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < closure->len; i++) {
        const GPtrArray *inputs = ((const LkJob *)closure->pdata[i])->inputs;
        for (guint j = 0; j < inputs->len; j++)
            g_hash_table_insert(
                edges, inputs->pdata[j],
                GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(edges, inputs->pdata[j])) +
                                 1));
    }
    GPtrArray *own = g_ptr_array_new();
    pthread_mutex_lock(&job->planner->lock);
    for (guint i = 0; i < closure->len; i++) {
        LkJob *earlier = closure->pdata[i];
        if (earlier->node->plugin->kind == LK_FEATURIZER &&
            earlier->references == GPOINTER_TO_UINT(g_hash_table_lookup(edges, earlier)))
            g_ptr_array_add(own, earlier);
    }
    pthread_mutex_unlock(&job->planner->lock);
    return own;
}

/* Should a job that is planned later want them after all, they are computed again. */
static void drop_rows(const GPtrArray *featurizers, const LkSet *set)
{
    for (guint i = 0; i < featurizers->len; i++) {
        LkCached *cached = cached_output(featurizers->pdata[i], set, LK_FOR_FITTING);
        pthread_mutex_lock(&cached->lock);
        if (cached->readers == 0 && !cached->error) {
            lk_output_clear(cached->outputs);
            cached->is_done = FALSE;
        }
        pthread_mutex_unlock(&cached->lock);
    }
}

gboolean lk_job_join(LkJob *job, const LkStep *step, LkFeed *feed, LkOutput *joined, GError **error)
{
    const LkSet *set = job->scope.train;
    g_autoptr(GPtrArray) own = list_own_featurizers(job);
    drop_rows(own, set);
    g_autofree LkFeed *input_feeds = g_new0(LkFeed, job->inputs->len);
    GError *failure = NULL;
    feed_text(job, set, LK_FOR_FITTING, feed, &failure);
    for (guint i = 0; !failure && i < job->inputs->len; i++)
        if (g_ptr_array_find(own, job->inputs->pdata[i], NULL))
            lk_job_feed(job->inputs->pdata[i], set, LK_FOR_FITTING, &input_feeds[i], &failure);
    /* An input that another input reads is held by now, and need not run again. */
    for (guint i = 0; !failure && i < job->inputs->len; i++)
        if (!g_ptr_array_find(own, job->inputs->pdata[i], NULL) ||
            cached_output(job->inputs->pdata[i], set, LK_FOR_FITTING)->readers > 0)
            feed_source(job, i, set, LK_FOR_FITTING, feed, &failure);

    Pass pass = {.job = job,
                 .step = step,
                 .batch = &set->items.batch,
                 .feed = feed,
                 .input_feeds = input_feeds,
                 .input_count = job->inputs->len,
                 .gives = LK_FLOW_ROWS,
                 .whole = joined};
    lk_output_reset_rows(joined, pass.batch->count, step->shape.columns);
    if (!failure)
        job->fit_seconds += run_pass(pass, &failure).seconds;
    for (guint i = 0; i < job->inputs->len; i++)
        lk_feed_clear(&input_feeds[i]);
    lk_feed_clear(feed);
    drop_rows(own, set);
    if (failure)
        g_propagate_error(error, failure);
    return !failure;
}
