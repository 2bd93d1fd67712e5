/* Shares a batch out over threads, each with a predictor of its own. */
#pragma once

#include "model.h"

/* Scores a batch of any size piece by piece. `take` gets each piece with the index of its first
 * item, on any thread and in any order. */
typedef void (*LkTakeScores)(void *data, size_t first, const LkScores *scores);
gboolean lk_model_score(LkModel *model, const LkBatch *batch, const LkQuery *query,
                        unsigned threads, LkTakeScores take, void *data, GError **error);
