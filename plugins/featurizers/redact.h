/* Blanks what could identify a person in the training texts, for the featurizers that store pieces
 * of them: e-mail and web addresses, handles, and numbers of six or more digits, however they are
 * spaced or cut into words, and whatever a preprocessor makes of them. Their punctuation stays, as
 * does the scheme of a link. */
#pragma once

#include <lidkit/plugin.h>

typedef struct {
    LkText *texts; /* by item: its own text, or a copy with spaces for the blanks */
    GStringChunk *copies;
} Redacted;

gboolean redact(LkFit *fit, Redacted *redacted, GError **error);
void redacted_clear(Redacted *redacted);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Redacted, redacted_clear)
