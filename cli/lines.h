/* A text's lines with their labels, for `detect --by-line`. */
#pragma once

#include "labelling.h"
#include "render/answers.h"

/* The lines of one language. */
typedef struct {
    LkAnswer answer;
    size_t bytes;
    gboolean is_chosen;
} Part;

typedef struct {
    GArray *texts;     /* LkText: at least one */
    LkAnswer *answers; /* one for each */
    GArray *parts;     /* Part: the largest first */
} Lines;

/* Labels the lines of an item of the block. Clear `lines` even after a failure. */
gboolean lines_label(Lines *lines, const Labeller *labeller, const LkBlock *block, size_t item,
                     GError **error);
void lines_clear(Lines *lines);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lines, lines_clear)

/* The lines of the parts that are chosen, as one text in `room`. */
LkText lines_join_chosen(const Lines *lines, GString *room);

/* A JSON list with an object for each line that is not blank. */
void put_line_objects(GString *out, const LabelTexts *labels, const Lines *lines);
/* A table's cell with each line's label, between spaces. */
void put_lines_cell(GString *out, const LabelTexts *labels, const Lines *lines,
                    const LkLayout *table);
