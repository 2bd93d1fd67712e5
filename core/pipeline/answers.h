#pragma once

#include "scoring.h"

/* Fills in the `top` answers of each item of `scores`, as lk_model_label() does. */
void lk_scores_answer(const LkScores *scores, const LkText *texts, const LkRequest *request,
                      LkAnswer *answers);

static inline gboolean lk_request_accepts(const LkRequest *request, int32_t label, float confidence)
{
    return confidence >= request->min_confidence &&
           (!request->thresholds || confidence >= request->thresholds[label]);
}
