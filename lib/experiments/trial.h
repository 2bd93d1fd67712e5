/* Fits and scores settings: every fold of every setting is one task for the threads. */
#pragma once

#include "experiment.h"
#include "folder.h"

/* Returns an array with the record of each LkSetting of `settings`, and keeps each in `folder`, if
 * given, as soon as it is done. With `output_only`, other nodes are not scored. */
json_t *lk_run_trials(LkExperiment *experiment, const GPtrArray *settings, const LkFolder *folder,
                      gboolean output_only, GError **error);
