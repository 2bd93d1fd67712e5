/* From any bytes to the prose in them.
 *
 * Markup, code, machine strings, faces and hashtags go; character references, escapes, mojibake and
 * disguised letters become plain letters. Valid UTF-8 stays valid, and the time is linear in the
 * text's length. */
#pragma once

#include <lidkit/plugin.h>

/* A feed escapes the markup of its pages, and with it their own references. */
enum { MOST_ESCAPES = 2 };

/* One thread's buffers. Start with zeros. */
typedef struct {
    GString *buffers[2];
    GString *unescaped[MOST_ESCAPES];
    GArray *spans[MOST_ESCAPES + 1];
} Prose;

/* Returns `text` itself if it is all prose, and otherwise bytes that last until the next call. */
LkText prose_of(Prose *prose, LkText text);

/* If TRUE, prose_of() leaves every part of the text as it is. */
gboolean is_plain_prose(LkText text);
void prose_clear(Prose *prose);
