#pragma once

#include <glib.h>

/* Whether a letter or digit ends at `at`, of a script that parts its words with spaces. */
gboolean lk_follows_spaced_letter(const char *start, const char *at);
