#pragma once

#include <lidkit/types.h>

/* Plugins read valid UTF-8 in NFC. Returns FALSE when `text` is that already, as nearly all text
 * is; otherwise appends its clean form to `clean`, with U+FFFD for each stray byte or NUL. */
gboolean lk_clean_text(LkText text, GString *clean);
