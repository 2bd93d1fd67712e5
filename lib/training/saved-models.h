/* Reads the files of [model] sections, and matches their labels to the pipeline's. */
#pragma once

#include "plan.h"

char *lk_saved_model_path(const LkNode *node);

/* Gives the step of a [model] section its arrays, ready for lk_step_load(). */
gboolean lk_saved_model_read(LkPlanner *planner, LkStep *step, GError **error);
