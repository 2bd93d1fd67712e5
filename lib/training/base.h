/* The model that `base` under [data] names, which a step may start from. */
#pragma once

#include "core/pipeline/model.h"

/* Fails unless the model is one step, of a plugin that can start from it. */
LkModel *lk_base_open(const char *path, LkSession *session, GError **error);
/* The step for one of `plugin` to start from, or NULL. `base` may be NULL. */
const LkStep *lk_base_step(const LkModel *base, const LkPlugin *plugin);

/* An object whose keys are the inherited options that the node's section sets itself. */
json_t *lk_own_options(const LkNode *node);
/* Gives the others the base's values, in each node that starts from it. `base` may be NULL. */
void lk_inherit_options(const LkModel *base, const LkGraph *graph);
/* Notes a problem unless one of the graph's steps starts from the base. */
void lk_note_unused_base(const LkModel *base, const LkGraph *graph, GPtrArray *problems);

/* A new label for one of the base's languages is most likely meant as that one. */
void lk_warn_of_respelled_labels(LkSession *session, const LkModel *base, const LkLabels *labels);
char *lk_say_base_lacks(const LkModel *base, const char *label);
