/* libcsv unquotes cells, but it cannot say which bytes made a row, and a stream is cut into blocks
 * and written back by rows. So the ends of rows are found here. */
#include "cells.h"

#include <lidkit/vector.h>

LK_VECTORIZED static size_t count_equal(const char *bytes, size_t length, char wanted)
{
    enum { RUN = 192 }; /* so that a byte can hold the count, and a vector many of them */
    size_t total = 0, at = 0;
    for (; at + RUN <= length; at += RUN) {
        uint8_t count = 0;
        for (size_t step = 0; step < RUN; step++)
            count += bytes[at + step] == wanted;
        total += count;
    }
    for (; at < length; at++)
        total += bytes[at] == wanted;
    return total;
}

size_t count_byte(LkText text, char byte)
{
    return count_equal(text.data, text.length, byte);
}

static gboolean is_padding(const Dialect *dialect, char byte)
{
    return lk_is_space_byte(byte) && byte != dialect->separator && byte != dialect->newline;
}

static gboolean divides_cells(const Dialect *dialect, char byte)
{
    return byte == dialect->separator || byte == dialect->newline;
}

/* A quote elsewhere than at the start of a cell is an ordinary character. */
static gboolean opens_cell(const Dialect *dialect, const char *start, const char *quote)
{
    while (quote > start && is_padding(dialect, quote[-1]))
        quote--;
    return quote == start || divides_cells(dialect, quote[-1]);
}

static gboolean ends_cell(const Dialect *dialect, const char *at, const char *end)
{
    while (at < end && is_padding(dialect, *at))
        at++;
    return at == end || divides_cells(dialect, *at);
}

static void follow_quotes(const Dialect *dialect, LkText line, QuoteState *state)
{
    const char *end = span_end(line);
    for (const char *at = line.data; (at = memchr(at, '"', end - at)); at++) {
        if (!state->in_quotes) {
            state->in_quotes = opens_cell(dialect, line.data, at);
        } else if (at + 1 < end && at[1] == '"') {
            at++;
        } else {
            state->in_quotes = FALSE;
            state->stray_quote |= !ends_cell(dialect, at + 1, end);
        }
    }
}

const char *find_row_end(const Dialect *dialect, LkText lines, QuoteState *state)
{
    if (!dialect->quoting)
        return memchr(lines.data, dialect->newline, lines.length);
    while (lines.length) {
        LkText line = span_take_until(&lines, dialect->newline);
        follow_quotes(dialect, line, state);
        if (!state->in_quotes && span_end(line) < lines.data)
            return span_end(line);
        state->line_breaks++;
    }
    return NULL;
}

LkText take_row(const Dialect *dialect, LkText *lines, QuoteState *state)
{
    *state = (QuoteState){0};
    const char *end = span_end(*lines), *newline = find_row_end(dialect, *lines, state);
    LkText row = span_between(lines->data, newline ? newline : end);
    *lines = span_between(newline ? newline + 1 : end, end);
    if (row.length && row.data[row.length - 1] == '\r')
        row.length--;
    return row;
}

void cells_init(Cells *cells)
{
    *cells = (Cells){.strings = g_string_chunk_new(64 << 10)};
    csv_init(&cells->parser, 0);
    csv_set_realloc_func(&cells->parser, g_realloc);
    csv_set_free_func(&cells->parser, g_free);
    csv_set_blk_size(&cells->parser, 1 << 20);
}

void cells_clear(Cells *cells)
{
    csv_free(&cells->parser);
    g_string_chunk_free(cells->strings);
    g_free(cells->cells);
}

void cells_add(Cells *cells, LkText cell)
{
    if (cells->count == cells->capacity) {
        if (cells->count == MAX_CELLS) {
            if (cell.length)
                cells->cells[MAX_CELLS - 1] = cell;
            return;
        }
        cells->capacity = MIN(2 * cells->capacity + 16, MAX_CELLS);
        cells->cells = g_renew(LkText, cells->cells, cells->capacity);
    }
    cells->cells[cells->count++] = lk_text_trim(cell);
}

size_t cells_used(const Cells *cells)
{
    size_t used = cells->count;
    while (used && cells->cells[used - 1].length == 0)
        used--;
    return used;
}

LkText cells_keep(Cells *cells, LkText text)
{
    if (!text.length)
        return span_of("");
    return (LkText){g_string_chunk_insert_len(cells->strings, text.data, (gssize)text.length),
                    text.length};
}

static void add_unquoted_cell(void *bytes, size_t length, void *cells)
{
    cells_add(cells, cells_keep(cells, (LkText){bytes, length}));
}

static int never_ends_row(unsigned char byte G_GNUC_UNUSED)
{
    return FALSE;
}

static void split_quoted(Cells *cells, char separator, LkText row)
{
    csv_set_delim(&cells->parser, separator);
    csv_set_term_func(&cells->parser, never_ends_row);
    csv_parse(&cells->parser, row.data, row.length, add_unquoted_cell, NULL, cells);
    csv_fini(&cells->parser, add_unquoted_cell, NULL, cells);
}

void cells_split(Cells *cells, const Dialect *dialect, LkText row)
{
    cells->count = 0;
    if (dialect->separator == ' ') {
        for (LkText rest = lk_text_trim(row); rest.length;)
            cells_add(cells, span_take_first_word(&rest));
    } else if (dialect->quoting && span_has(row, '"')) {
        split_quoted(cells, dialect->separator, row);
    } else {
        LkText cell, rest = row;
        do {
            cell = span_take_until(&rest, dialect->separator);
            cells_add(cells, cell);
        } while (span_end(cell) < span_end(row));
    }
}
