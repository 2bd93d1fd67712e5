/* Another system's answers, read from a file and lined up with the scored items. */
#pragma once

#include "core/pipeline/output.h"
#include "lib/training/labels.h"

#include <lidkit/lidkit.h>

typedef struct {
    size_t count;
    int32_t *decisions;
    float *confidences; /* 1 where the file has none */
    gboolean has_confidences;
    char *column; /* of the answers; NULL where the file has no header */
} LkPredictions;

/* Fails unless the file has a row for each item, with the item's text if it has texts. Labels that
 * the table lacks, in any language code, are added to it. */
LkPredictions *lk_predictions_read(const char *path, const LkReadOptions *options,
                                   const LkItems *gold, LkLabelTable *labels, GError **error);
/* Turns the answers that the request would not accept into abstentions. Its thresholds may be for
 * other labels, and any of their names that `labels` lack are added to `unknown`. */
void lk_predictions_drop_unsure(LkPredictions *predictions, const LkRequest *request,
                                const LkBatch *items, const LkLabels *labels, GPtrArray *unknown);
void lk_predictions_free(LkPredictions *predictions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LkPredictions, lk_predictions_free)

/* Fills a zeroed output with scores that give each answer all of its row's probability. */
void lk_predictions_to_scores(const LkPredictions *predictions, const LkLabels *labels,
                              gboolean with_rows, LkOutput *output);
