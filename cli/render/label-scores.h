/* F1 by model and label, from the evaluators' tables. */
#pragma once

#include "table.h"

/* With more labels than this, each label is a row and each model a column. */
#define MOST_LABEL_COLUMNS 15

/* A table of the best `most_models` rows of `results`, or NULL if no evaluator gives F1 per label.
 */
json_t *label_scores_new(const json_t *results, size_t most_models);
