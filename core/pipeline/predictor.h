/* Runs a model's steps on batches. A predictor holds one thread's buffers. */
#pragma once

#include "model.h"

typedef struct {
    const float *label_weights;
    gboolean best_only;
    gboolean wants_familiarity;
    _Atomic uint64_t *core_nanoseconds; /* NULL, or gains the processor time used */
    LkSession *session;                 /* NULL, or may cancel between pieces */
} LkQuery;

/* One step in a predictor, with its last call and output. */
typedef struct {
    const LkStep *step;
    LkWork work;
    LkCall call;
    LkOutput output;
    const LkOutput *text;
    const LkOutput **sources;
    gboolean runs;
    gboolean takes_label_weights;
    gboolean may_repeat_columns;
} LkStage;

typedef struct LkPredictor {
    const LkModel *model;
    size_t stage_count;
    LkStage *stages; /* as the model's steps */
    gboolean cleans_text;
    LkOutput trimmed, clean;
    float *label_mask;
    GArray *familiarities;

    /* For a model of words that is asked about whole texts. */
    GArray *words, *word_hints, *word_starts;
    LkOutput means;
} LkPredictor;

LkPredictor *lk_predictor_new(const LkModel *model);
void lk_predictor_free(LkPredictor *predictor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LkPredictor, lk_predictor_free)

/* The scores of a batch that is not empty, which last until the predictor's next run. */
const LkScores *lk_predictor_run(LkPredictor *predictor, const LkBatch *batch, const LkQuery *query,
                                 GError **error);

/* Scores a batch of any size piece by piece. `take` gets each piece with the index of its first
 * item, on any thread and in any order. */
typedef void (*LkTakeScores)(void *data, size_t first, const LkScores *scores);
gboolean lk_model_score(LkModel *model, const LkBatch *batch, const LkQuery *query,
                        unsigned threads, LkTakeScores take, void *data, GError **error);

/* Fills in the `top` answers of each item of `scores`, as lk_model_label() does. */
void lk_scores_answer(const LkScores *scores, const LkText *texts, const LkRequest *request,
                      LkAnswer *answers);
