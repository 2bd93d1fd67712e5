#pragma once

#include "plan.h"

/* Fits and loads the jobs and all that they need, those that are independent in parallel. */
gboolean lk_jobs_fit(const GPtrArray *jobs, GError **error);
