/* Where rows end and how they divide into cells. */
#ifndef LIDKIT_DATA_CELLS_H
#define LIDKIT_DATA_CELLS_H

#include "span.h"

#include <csv.h>

typedef struct {
    char newline;
    char separator;   /* a space stands for any run of white space */
    gboolean quoting; /* CSV's */
} Dialect;

/* The state of a search for the ends of rows, which can go on when more lines arrive. */
typedef struct {
    gboolean in_quotes;
    gboolean stray_quote; /* text followed the quote that closed a cell */
    size_t line_breaks;   /* inside quotes */
} QuoteState;

size_t count_byte(LkText text, char byte);
/* The first newline outside quotes in `lines`, which starts and ends with a line; or NULL. */
const char *find_row_end(const Dialect *dialect, LkText lines, QuoteState *state);
/* Removes the first row and returns it without its line ending. */
LkText take_row(const Dialect *dialect, LkText *lines, QuoteState *state);

/* One thread's space for taking rows apart. */
typedef struct {
    LkText *cells;
    size_t count, capacity;
    GStringChunk *strings; /* text that had escapes, and so is not in the file as it stands */
    struct csv_parser parser;
} Cells;

void cells_init(Cells *cells);
void cells_clear(Cells *cells);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Cells, cells_clear)

/* Further cells share the last place, so that a line of separators costs no memory. */
#define MAX_CELLS 100000

/* Replaces the cells by those of `row`, unquoted and trimmed. */
void cells_split(Cells *cells, const Dialect *dialect, LkText row);
void cells_add(Cells *cells, LkText cell);
/* How many cells there are up to the last that is not empty. */
size_t cells_used(const Cells *cells);
/* A copy of `text` that lasts until `strings` is cleared. */
LkText cells_keep(Cells *cells, LkText text);

#endif
