/* The rows of a file of predictions: a label to a line, or any format of labelled data. */
#pragma once

#include "lib/training/labels.h"

#include <lidkit/lidkit.h>

typedef struct {
    size_t line;
    const char *label; /* empty for a blank line */
    const char *text;  /* NULL where the file has no texts */
    float confidence;  /* 1 where it has none */
} LkPredictionRow;

/* An array of rows, whose strings are kept in `strings`. `first_text` is that of the first item. */
GArray *lk_prediction_rows_read(const char *path, const LkReadOptions *options, LkText first_text,
                                const LkLabelTable *labels, GStringChunk *strings, GError **error);
