/* Bytes that are no part of a UTF-8 character, as text in another encoding has. */
#pragma once

#include <lidkit/types.h>

/* A quick check of the pattern of lead and continuation bytes, which lets overlong forms pass. */
gboolean lk_has_stray_bytes(LkText text);
/* The first of them, or the end of the text. */
const char *lk_find_stray_byte(LkText text);
/* Whether there are several, and at least as many as there are letters. */
gboolean lk_is_mostly_stray_bytes(LkText text);
