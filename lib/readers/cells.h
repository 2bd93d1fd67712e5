/* Where rows end and how they divide into cells. */
#pragma once

#include "core/base/span.h"

typedef struct {
    char newline;
    char separator;   /* a space stands for any run of white space */
    gboolean quoting; /* CSV's */
} LkDialect;

/* The state of a search for the ends of rows, which can go on when more lines arrive. */
typedef struct {
    gboolean in_quotes;
    gboolean stray_quote; /* text followed the quote that closed a cell */
    size_t line_breaks;   /* inside quotes */
} LkQuoteState;

size_t lk_count_byte(LkText text, char byte);
/* The finite number that is all of a cell, or NAN. Its decimal mark may be a comma, except where
 * that could mark thousands, as in "12,765". */
double lk_cell_number(LkText cell);

/* The first newline outside quotes in `lines`, which starts and ends with a line; or NULL. */
const char *lk_find_row_end(const LkDialect *dialect, LkText lines, LkQuoteState *state);
/* Removes the first row and returns it without its line ending. */
LkText lk_take_row(const LkDialect *dialect, LkText *lines, LkQuoteState *state);

/* One thread's space for taking rows apart. */
typedef struct {
    LkText *cells;
    size_t count, capacity;
    GStringChunk *strings; /* text that had escapes, and so is not in the file as it stands */
} LkCells;

void lk_cells_init(LkCells *cells);
void lk_cells_clear(LkCells *cells);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LkCells, lk_cells_clear)

/* Further cells share the last place, so that a line of separators costs no memory. */
#define LK_MAX_CELLS 100000

/* Replaces the cells by those of `row`, unquoted and trimmed. */
void lk_cells_split(LkCells *cells, const LkDialect *dialect, LkText row);
void lk_cells_add(LkCells *cells, LkText cell);
/* How many cells there are up to the last that is not empty. */
size_t lk_cells_used(const LkCells *cells);
