/* `detect --split`: a file for each language. Rows wait in memory, and one file is open at a time.
 */
#pragma once

#include "cli.h"

typedef struct Split Split;

/* Makes the folder, or takes an empty one. */
Split *split_new(const char *folder, GError **error);
void split_free(Split *split);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Split, split_free)

/* Says what the files are to look like, if not like plain lines. */
void split_set_layout(Split *split, const LkLayout *layout);
/* Appends to a block's output, after the name of a language, a row for that language. */
void put_split_row(GString *out, LkText row);
/* A Sink for such output. */
gboolean split_take_rows(void *split, const GString *rows, GError **error);
/* Writes the rows that still wait. */
gboolean split_flush(Split *split, GError **error);
gboolean split_print_counts(const Split *split, gboolean as_json, GError **error);
