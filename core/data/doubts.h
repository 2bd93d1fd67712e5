/* Rows that parse, but that the rest of their file shows to be misread. */
#ifndef LIDKIT_DATA_DOUBTS_H
#define LIDKIT_DATA_DOUBTS_H

#include <lidkit/data.h>

typedef struct {
    const char *name; /* of the file */
    const LkData *data;
    gboolean has_counts;
    size_t first_item, known_labels;
    size_t last_line;
    gboolean last_label_is_new;
    GArray *untabbed; /* labels that only rows without a tab have had */

    size_t grouped_line; /* of the first count like 12.765; 0 for none */
    gboolean has_whole_counts, has_fractions;
} Doubts;

/* For one file, whose items are about to be added to `data`. */
Doubts doubts_new(const LkData *data, const char *name, gboolean has_counts);
void doubts_clear(Doubts *doubts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Doubts, doubts_clear)

/* Notes the row whose item was just added. */
gboolean doubts_note(Doubts *doubts, const LkRow *row, GError **error);
/* Fails on any doubt that is left at the end of the file. */
gboolean doubts_settle(const Doubts *doubts, GError **error);

#endif
