/* The rows of a file of predictions: a label to a line, or any format of labelled data. */
#pragma once

#include "lib/training/labels.h"
#include "prediction-columns.h"

typedef struct {
    size_t line;
    const char *label; /* empty for a blank line */
    const char *text;  /* NULL where the file has no texts */
    float confidence;  /* 1 where it has none */
    gboolean has_confidence;
} LkPredictionRow;

/* An array of rows, whose strings are kept in `strings`. `items` and `labels` are those of the
 * scored data. Sets a zeroed `columns` to those that it read. */
GArray *lk_prediction_rows_read(const char *path, const LkReadOptions *options,
                                const LkBatch *items, const LkLabelTable *labels,
                                LkPredictionColumns *columns, GStringChunk *strings,
                                GError **error);
