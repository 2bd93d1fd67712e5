/* Lexicons that releases 0.1.0 and 0.2.0 saved. Their tables are read where they lie, and each
 * entry is put into today's form as it is found. */
#pragma once

#include "plugins/classifiers/lexicon/workspace.h"

/* The most that a spelled word said for a lane, whatever its popularity. */
#define OLD_SPELLED_LEAD 9.0F

/* Fills in what today's lexicons store, with the default weights. */
gboolean load_old_lexicon(Lexicon *lexicon, LkLoad *load, GError **error);

void convert_old_row(const Script *script, const int8_t *old, int8_t *row);
/* Converts all the entries of the workspace, apart from the sparse cells of those with a row. */
void convert_old_entries(const Lexicon *lexicon, Workspace *space);
/* Those cells, which last until the next call. */
const Cell *convert_old_list(Workspace *space, const Script *script, size_t word, size_t *count);
