#pragma once

#include <lidkit/lidkit.h>

/* Reads the same list again for other labels. Adds the names that those lack to `unknown`. */
LkThresholds *lk_thresholds_for_labels(const LkThresholds *thresholds, const LkLabels *labels,
                                       GPtrArray *unknown);
