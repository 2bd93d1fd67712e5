/* Merged runs that were scored on different data. */
#pragma once

#include "rows.h"

/* The results' data sets; none where all rows were scored on one. */
static inline const json_t *data_sets_of(const json_t *results)
{
    return json_object_get(results, "data_sets");
}

/* The results as if they had no other data set than that of this index. */
json_t *results_on(const json_t *results, size_t data_set);

/* An array with an object for each system, the best mean first. It has the system's `name`,
 * `setting` and `run`, its "mean" score, and its row on each data set under data_set_key(). The
 * best of the means, and the best row on each data set, have "is_best". */
json_t *list_systems(const json_t *results);
const char *data_set_key(size_t data_set);
