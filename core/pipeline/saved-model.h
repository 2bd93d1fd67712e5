/* A [model NAME] section: a saved model as one step of another pipeline. Its arrays are
 *     model    the model's file, whole
 *     weights  for each of the model's labels, the weight that `languages` gives it
 *     map      for each of them, the pipeline's label or LK_NO_LABEL
 * Without one of the last two, labels are found by their names. */
#pragma once

#include "model.h"

typedef struct {
    LkList path;
    const char *installed;
    const char *languages;
    int unit;

    LkModel *model;
    float *weights; /* over the model's labels, or NULL */
    int32_t *map;   /* NULL when it keeps its own labels */
} LkSavedModel;

extern const LkPlugin lk_saved_model;

/* Opens the step's `model` ahead of lk_step_load(), so that the other arrays can be made for it. */
gboolean lk_saved_model_open(LkStep *step, LkSession *session, GError **error);
