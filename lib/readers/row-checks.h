/* Rows that parse, but that the rest of their file shows to be misread. */
#pragma once

#include <lidkit/data.h>

typedef struct {
    const char *name; /* of the file */
    const LkData *data;
    gboolean has_counts, is_conll, lacks_header;
    size_t first_item, known_labels;
    size_t first_line, last_line;
    gboolean last_label_is_new;
    GArray *untabbed; /* labels that only rows without a tab have had */

    size_t grouped_line; /* of the first count like 12.765; 0 for none */
    gboolean has_whole_counts, has_fractions;
} LkRowChecks;

/* For one file, whose items are about to be added to `data`. */
LkRowChecks lk_row_checks_new(const LkData *data, const LkLayout *layout);
void lk_row_checks_clear(LkRowChecks *checks);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LkRowChecks, lk_row_checks_clear)

/* Fails on a row whose label will be in doubt, for a caller that must settle each row at once. */
gboolean lk_row_checks_foresee(const LkRowChecks *checks, const LkRow *row, GError **error);
/* Notes the row whose item was just added. */
gboolean lk_row_checks_note(LkRowChecks *checks, const LkRow *row, GError **error);
/* Fails on any row that is still in doubt at the end of the file. */
gboolean lk_row_checks_finish(const LkRowChecks *checks, GError **error);
