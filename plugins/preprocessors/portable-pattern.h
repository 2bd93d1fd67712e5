#pragma once

/* A valid pattern, rewritten to mean the same to every version of PCRE2; for g_free(). */
char *portable_pattern(const char *pattern);
