#pragma once

#include "scoring.h"

/* Fills in the `top` answers of each item of `scores`, as lk_model_label() does. */
void lk_scores_answer(const LkScores *scores, const LkText *texts, const LkRequest *request,
                      LkAnswer *answers);

/* They go by languages and scripts, which the core does not know. */
struct LkThresholds {
    gboolean (*accept)(const LkThresholds *self, int32_t label, float confidence, LkText text);
};

static inline gboolean lk_request_accepts(const LkRequest *request, int32_t label, float confidence,
                                          LkText text)
{
    const LkThresholds *least = request->least_confidences;
    return confidence >= request->min_confidence &&
           (!request->thresholds || confidence >= request->thresholds[label]) &&
           (!least || least->accept(least, label, confidence, text));
}
