#pragma once

#include "plan.h"

/* Fits and loads the step of one job, whose inputs are fitted. */
LkStep *lk_fit_step(LkJob *job, GError **error);

/* The job behind what a plugin's `fit` is given. */
const LkJob *lk_fit_job(const LkFit *fit);
