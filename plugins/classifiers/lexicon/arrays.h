/* Checks the arrays that lexicons of every release have. They are then used where they lie. */
#pragma once

#include "lexicon.h"

gboolean lexicon_damaged(const char *part, GError **error);
gboolean load_table(Table *table, const char *name, const char *rows, LkLoad *load, GError **error);

/* Checks the lanes, lays them out, and loads the alphabet. Without `is_complete` there are no
 * spellers, and every popularity is 1. */
gboolean load_common_arrays(Lexicon *lexicon, LkLoad *load, gboolean is_complete, GError **error);
