/* From any bytes to the prose in them.
 *
 * Markup, code, machine strings, faces and hashtags go; character references, mojibake and
 * disguised letters become plain letters. Valid UTF-8 stays valid, and the time is linear in the
 * text's length. */
#pragma once

#include <lidkit/plugin.h>

/* One thread's buffers. Start with zeros. */
typedef struct {
    GString *buffers[2];
    GArray *spans;
} Prose;

/* Returns `text` itself if it is all prose, and otherwise bytes that last until the next call. */
LkText prose_of(Prose *prose, LkText text);

/* If TRUE, prose_of() leaves every part of the text as it is. */
gboolean is_plain_prose(LkText text);
void prose_clear(Prose *prose);
