#include "scoring.h"

#include "pieces.h"

/* Neighbouring threads' slots lie this far apart, and so in different cache lines. */
enum { SLOT_STRIDE = 9 };

/* Each thread starts at a slot of its own, and so gets back the buffers that are in its cache. */
static _Atomic(LkPredictor *) *own_slot(LkModel *model)
{
    static atomic_uint threads_seen;
    static _Thread_local unsigned number;
    if (!number)
        number = ++threads_seen;
    return &model->spare_predictors[number * SLOT_STRIDE % LK_SPARE_PREDICTORS];
}

typedef struct {
    LkModel *model;
    const LkBatch *batch;
    const LkQuery *query;
    LkTakeScores take;
    void *data;
    const size_t *starts;
    LkPredictor **predictors; /* per thread */
} Scoring;

static gboolean score_piece(const Scoring *scoring, LkPredictor *predictor, size_t first,
                            size_t end, GError **error)
{
    if (scoring->query->session && !lk_session_continues(scoring->query->session, error))
        return FALSE;
    LkBatch piece = lk_batch_slice(scoring->batch, first, end - first);
    _Atomic uint64_t *nanoseconds = scoring->query->core_nanoseconds;
    double started = nanoseconds ? lk_thread_seconds() : 0;
    const LkScores *scores = lk_predictor_run(predictor, &piece, scoring->query, error);
    if (nanoseconds)
        *nanoseconds += (uint64_t)(1e9 * (lk_thread_seconds() - started));
    if (scores)
        scoring->take(scoring->data, first, scores);
    return scores != NULL;
}

static gboolean score_numbered_piece(void *data, size_t index, unsigned thread, GError **error)
{
    const Scoring *scoring = data;
    if (!scoring->predictors[thread])
        scoring->predictors[thread] = lk_predictor_new(scoring->model->steps);
    return score_piece(scoring, scoring->predictors[thread], scoring->starts[index],
                       scoring->starts[index + 1], error);
}

static gboolean score_on_threads(Scoring *scoring, LkPredictor *own, unsigned threads,
                                 GError **error)
{
    g_autoptr(GArray) starts = lk_batch_pieces(scoring->batch);
    g_autoptr(LkWorkers) workers = lk_workers_new(threads);
    g_autofree LkPredictor **predictors = g_new0(LkPredictor *, lk_workers_count(workers));
    predictors[0] = own;
    scoring->starts = (const size_t *)starts->data;
    scoring->predictors = predictors;
    gboolean done = lk_workers_try(workers, starts->len - 1, score_numbered_piece, scoring, error);
    for (unsigned i = 1; i < lk_workers_count(workers); i++)
        g_clear_pointer(&predictors[i], lk_predictor_free);
    return done;
}

gboolean lk_model_score(LkModel *model, const LkBatch *batch, const LkQuery *query,
                        unsigned threads, LkTakeScores take, void *data, GError **error)
{
    _Atomic(LkPredictor *) *slot = own_slot(model);
    LkPredictor *predictor = atomic_exchange(slot, NULL);
    if (!predictor)
        predictor = lk_predictor_new(model->steps);

    Scoring scoring = {.model = model, .batch = batch, .query = query, .take = take, .data = data};
    gboolean done = TRUE;
    if (threads != 1 && batch->count > 1 && lk_batch_piece_end(batch, 0) < batch->count / 2 + 1) {
        done = score_on_threads(&scoring, predictor, threads, error);
    } else {
        for (size_t first = 0, end; done && first < batch->count; first = end) {
            end = lk_batch_piece_end(batch, first);
            done = score_piece(&scoring, predictor, first, end, error);
        }
    }

    LkPredictor *displaced = atomic_exchange(slot, predictor);
    if (displaced)
        lk_predictor_free(displaced);
    return done;
}
