/* Draws headings, tables and reports as aligned text, with colour on a terminal. */
#pragma once

#include "table.h"

typedef struct {
    GString *text;
    size_t width;       /* in columns */
    gboolean colour;    /* whether escape sequences may be written */
    gboolean all;       /* nothing is shortened or left out */
    size_t heading_end; /* in `text` */
} Screen;

typedef void (*Drawer)(Screen *screen, const json_t *document);

/* Prints JSON that the library returned: as it is with --json, or else through `draw`. */
gboolean print_document(const Invocation *call, const char *json, Drawer draw, GError **error);

/* All of these escape what they are given. */
void draw_heading(Screen *screen, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Wraps at the screen's width. */
void draw_paragraph(Screen *screen, size_t indent, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* A term, with its meaning wrapped in a column beside it. */
void draw_definition(Screen *screen, const char *term, const char *meaning);
void draw_table(Screen *screen, const json_t *table);
/* The metrics and tables of a report. */
void draw_report(Screen *screen, const json_t *report);
/* The same, with another way to draw each table. */
void draw_report_with(Screen *screen, const json_t *report, Drawer draw_one_table);
/* Leaves one blank line, except at the top or under a heading. */
void draw_gap(Screen *screen);
