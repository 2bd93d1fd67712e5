/* Files that are not text, by their first bytes. */
#pragma once

#include <lidkit/types.h>

/* Fails, saying what the file `name` is, if it starts as a known binary format does. */
gboolean lk_check_signature(const char *name, LkText start, GError **error);
/* Fails if its control characters show it to be binary. UTF-16 may fail too. */
gboolean lk_check_control_bytes(const char *name, LkText start, GError **error);
