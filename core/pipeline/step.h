/* A step is a node with the arrays that it learned, ready to run on batches. */
#pragma once

#include "graph.h"
#include "output.h"

typedef struct {
    char *name;
    LkType type;
    GBytes *bytes;
} LkArray;

size_t lk_type_size(LkType type);
const char *lk_type_name(LkType type);

struct LkStep {
    const LkNode *node;
    const LkPlugin *plugin;
    void *instance;
    LkStep *text;      /* the steps of node->text */
    GPtrArray *inputs; /* and of node->inputs, all borrowed */
    GPtrArray *arrays;

    LkShape shape;
    const LkLabels *labels; /* of its scores */
    size_t columns;         /* of its rows */
    gboolean needs_clearing;
};

/* The caller links `text` and `inputs`. */
LkStep *lk_step_new(const LkNode *node, const LkLabels *labels, LkUnit unit);
void lk_step_free(LkStep *step);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LkStep, lk_step_free)

/* Takes over `bytes`. */
void lk_step_add_array(LkStep *step, const char *name, LkType type, GBytes *bytes);
const LkArray *lk_step_array(const LkStep *step, const char *name);

/* Completes the shape, once the inputs are loaded. */
gboolean lk_step_take_shape(LkStep *step, GError **error);
gboolean lk_step_load(LkStep *step, LkSession *session, GError **error);

/* One thread's buffers for one step. They start zeroed. */
typedef struct {
    const LkStep *step;
    void *scratch;
    LkScores *members;
    LkRows rows;
    LkOutput joined;
} LkWork;

void lk_work_clear(LkWork *work);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LkWork, lk_work_clear)

/* A call on `batch`, whose items are those from `first` on in the outputs of the step's
 * preprocessor (or NULL) and sources. It lasts until the next call with this `work`. */
LkCall lk_step_prepare(const LkStep *step, LkWork *work, const LkBatch *batch, size_t first,
                       const LkOutput *text, const LkOutput *const *sources);

/* Empties `output` and makes room in it for what the step gives for `count` items. */
void lk_step_reset_output(const LkStep *step, LkOutput *output, size_t count);
/* `output` must have been reset for the call's items. */
gboolean lk_step_run(const LkStep *step, const LkCall *call, LkOutput *output, GError **error);

/* Starts an error's message with the step's section, and returns FALSE. */
gboolean lk_step_blame(const LkStep *step, GError **error);
