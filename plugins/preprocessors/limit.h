/* A preprocessor may lengthen a text, but not past the limit on any text. */
#pragma once

#include <lidkit/plugin.h>

static inline gboolean check_text_length(const GString *text, GError **error)
{
    return text->len <= LK_MAX_TEXT_BYTES ||
           lk_fail(error, LK_ERROR_LIMIT, "a text grows past the limit of %u MiB",
                   LK_MAX_TEXT_BYTES >> 20);
}
