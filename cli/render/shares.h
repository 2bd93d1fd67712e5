/* Writes a document's shares of languages. */
#pragma once

#include "answers.h"

/* Each label and its share, with `between` between them and `separator` before the next. */
void put_shares(GString *out, const LabelTexts *labels, const LkShares *shares, LkText text,
                char between, char separator);
/* "en=0.54 fr=0.46", as one cell of a table. */
void put_shares_cell(GString *out, const LabelTexts *labels, const LkShares *shares, LkText text,
                     const LkLayout *table);
/* The JSON members label, shares and, if wanted, spans; each key after `prefix`. */
void put_share_members(GString *out, const LabelTexts *labels, const LkShares *shares, LkText text,
                       const char *prefix, gboolean with_spans);
