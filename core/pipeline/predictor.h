/* Runs a model's steps on batches. A predictor holds one thread's buffers. */
#pragma once

#include "call.h"
#include "input.h"

typedef struct {
    const float *label_weights;
    gboolean keeps_prior;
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

typedef struct {
    const GPtrArray *steps;
    size_t stage_count;
    LkStage *stages; /* one for each step */
    LkInputBuffers input;
    float *label_mask;
    GArray *familiarities;
    LkOutput means; /* of a model of words that is asked about whole texts */
} LkPredictor;

/* Borrows `steps`, in which each comes after its inputs and the last is the output. */
LkPredictor *lk_predictor_new(const GPtrArray *steps);
void lk_predictor_free(LkPredictor *predictor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LkPredictor, lk_predictor_free)

/* The scores of a batch that is not empty, which last until the predictor's next run. */
const LkScores *lk_predictor_run(LkPredictor *predictor, const LkBatch *batch, const LkQuery *query,
                                 GError **error);
