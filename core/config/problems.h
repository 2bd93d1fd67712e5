/* A config's faults are gathered, so that one error can list them all. */
#pragma once

#include <lidkit/types.h>

GPtrArray *lk_problems_new(void);

void lk_problem_at(GPtrArray *problems, const char *place, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void lk_problems_add_all(GPtrArray *problems, const GPtrArray *more);

/* Whether further problems would go unlisted, so that describing them is wasted work. */
gboolean lk_problems_are_full(const GPtrArray *problems);

/* Fails when there are problems. */
gboolean lk_problems_check(const GPtrArray *problems, GError **error);
