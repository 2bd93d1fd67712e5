#pragma once

#include "plan.h"

/* Fits and loads the step of one job, whose inputs are fitted. */
LkStep *lk_fit_step(LkJob *job, GError **error);
