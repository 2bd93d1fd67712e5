/* Calls a step's plugin on a batch: gathers its input, and checks its output. */
#pragma once

#include "output.h"
#include "step.h"

/* One thread's buffers for one step. They start zeroed. */
typedef struct {
    const LkStep *step;
    void *scratch;
    LkScores *members;
    LkRows rows;
    LkOutput joined;
} LkWork;

void lk_work_clear(LkWork *work);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LkWork, lk_work_clear)

/* A call on `batch`, whose items are those from `first` on in the outputs of the step's
 * preprocessor (or NULL) and sources. It lasts until the next call with this `work`. */
LkCall lk_step_prepare(const LkStep *step, LkWork *work, const LkBatch *batch, size_t first,
                       const LkOutput *text, const LkOutput *const *sources);

/* Empties `output` and makes room in it for what the step gives for `count` items. */
void lk_step_reset_output(const LkStep *step, LkOutput *output, size_t count);
/* Replaces the contents of `output`. */
gboolean lk_step_run(const LkStep *step, const LkCall *call, LkOutput *output, GError **error);
