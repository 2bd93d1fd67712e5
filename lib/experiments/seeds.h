/* Joins the rows of settings that differ only in the seed. */
#pragma once

#include "core/base/json.h"

/* The entries of an array of records, in order, as a new array. Those that differ only in a swept
 * seed become one, which has their mean scores and stands for the first of them. */
json_t *lk_entries_over_seeds(const json_t *records);
