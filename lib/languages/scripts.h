#pragma once

#include "tags.h"

/* The ISO 15924 code of the script that a text in `language` is written in. */
void lk_find_script(LkText text, LkLanguage language, char script[5]);
/* Whether text in `script` is of the `wanted` one, as `Hans` is of `Hani`. */
gboolean lk_script_covers(const char *wanted, const char *script);
