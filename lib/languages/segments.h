#pragma once

#include <lidkit/types.h>

/* Appends to `segments`, an array of LkText, spans that cover a document but for the white space
 * between them: its sentences, with long ones cut and very short ones joined to the next. */
void lk_cut_segments(LkText document, GArray *segments);
/* The same in runs of a few words, for finding where in a segment the language changes. */
void lk_cut_phrases(LkText text, GArray *phrases);
gboolean lk_ends_sentence(LkText text);
/* Whether it ends a sentence in the script that it starts in. */
gboolean lk_is_plain_sentence(LkText text);

/* How much text there is: characters other than spaces, where a wide one, as in Chinese, is two. */
size_t lk_measure_text(LkText text);
