/* A step is a node with the arrays that it learned, ready to run on batches. */
#pragma once

#include "arrays.h"
#include "graph.h"

struct LkStep {
    const LkNode *node;
    const LkPlugin *plugin;
    void *instance;
    LkStep *text;      /* the steps of node->text */
    GPtrArray *inputs; /* and of node->inputs, all borrowed */
    GPtrArray *arrays;
    const LkStep *base; /* NULL, or the step of another model that the arrays add to */

    LkShape shape;
    const LkLabels *labels; /* of its scores */
    size_t columns;         /* of its rows */
    size_t window;          /* of its sequences */
    gboolean needs_clearing;
};

/* The caller links `text` and `inputs`. */
LkStep *lk_step_new(const LkNode *node, const LkLabels *labels, LkUnit unit);
void lk_step_free(LkStep *step);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LkStep, lk_step_free)

/* What the core passes as an LkLoad, since a model within a model must find its plugins. */
typedef struct {
    LkLoad load;
    LkStep *step;
    LkSession *session;
} LkCoreLoad;

/* Completes the shape, once the inputs are loaded. */
gboolean lk_step_take_shape(LkStep *step, GError **error);
gboolean lk_step_load(LkStep *step, LkSession *session, GError **error);

/* Starts an error's message with the step's section, and returns FALSE. */
gboolean lk_step_blame(const LkStep *step, GError **error);
