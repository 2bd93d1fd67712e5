/* A [model NAME] section: a saved model as one step of another pipeline. */
#pragma once

#include "step.h"

extern const LkPlugin lk_saved_model;

/* What the core passes as an LkLoad, since a model within a model must find its plugins. */
typedef struct {
    LkLoad load;
    LkStep *step;
    LkSession *session;
} LkCoreLoad;

/* As a feature a saved model scores its own labels; otherwise, those of the pipeline. */
static inline gboolean lk_keeps_own_labels(const LkNode *node)
{
    return node->plugin == &lk_saved_model && node->is_a_feature;
}

char *lk_saved_model_path(const LkNode *node);
/* Gives a step of this kind its one array: the model's file, whole. */
gboolean lk_saved_model_read(LkStep *step, GError **error);
