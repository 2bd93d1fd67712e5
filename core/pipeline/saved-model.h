/* A [model NAME] section: a saved model as one step of another pipeline. */
#pragma once

#include "model.h"

extern const LkPlugin lk_saved_model;

char *lk_saved_model_path(const LkNode *node);
/* Gives a step of this kind its one array: the model's file, whole. */
gboolean lk_saved_model_read(LkStep *step, GError **error);
