#pragma once

#include <lidkit/lidkit.h>

/* The list that they were made from. */
const char *lk_thresholds_list(const LkThresholds *thresholds);
