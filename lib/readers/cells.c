/* CSV is read here, since a stream is cut into blocks and written back by rows, and a library
 * cannot say which bytes made a row. */
#include "cells.h"

#include <lidkit/vector.h>
#include <math.h>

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

size_t lk_count_byte(LkText text, char byte)
{
    return count_equal(text.data, text.length, byte);
}

double lk_cell_number(LkText cell)
{
    cell = lk_span_unquote(cell);
    char copy[128] = "";
    memcpy(copy, cell.data, MIN(cell.length, sizeof copy - 1));
    char *comma = strchr(copy, ','), *end;
    if (comma && (strlen(comma) != strlen(",000") || g_str_has_prefix(copy, "0,")))
        *comma = '.';
    double number = g_ascii_strtod(copy, &end);
    return cell.length && (size_t)(end - copy) == cell.length && isfinite(number) ? number : NAN;
}

static const char *skip_padding(const LkDialect *dialect, const char *at, const char *end)
{
    while (at < end && lk_is_space_byte(*at) && *at != dialect->separator)
        at++;
    return at;
}

/* Removes the first cell of `rest`, up to its separator, and returns what is inside its quotes or
 * else all of it. A quote elsewhere than at the start of a cell is an ordinary character. */
static LkText take_cell(const LkDialect *dialect, LkText *rest, LkQuoteState *state)
{
    const char *end = lk_span_end(*rest), *at = skip_padding(dialect, rest->data, end), *start = at;
    if (!state->in_quotes && at < end && *at == '"') {
        state->in_quotes = TRUE;
        start = ++at;
    }
    const char *closing = NULL;
    for (const char *quote; state->in_quotes && (quote = memchr(at, '"', end - at));) {
        state->in_quotes = quote + 1 < end && quote[1] == '"';
        closing = quote;
        at = quote + 1 + state->in_quotes;
    }
    const char *separator =
        state->in_quotes || at >= end ? NULL : memchr(at, dialect->separator, end - at);
    *rest = lk_span_between(separator ? separator : end, end);
    if (!closing || state->in_quotes)
        return lk_span_between(start, rest->data);
    gboolean is_stray = skip_padding(dialect, at, end) < rest->data;
    state->stray_quote |= is_stray;
    return lk_span_between(start, is_stray ? rest->data : closing);
}

static void follow_quotes(const LkDialect *dialect, LkText line, LkQuoteState *state)
{
    const char *last_quote = lk_span_find_last(line, '"');
    while (last_quote && line.data <= last_quote) {
        take_cell(dialect, &line, state);
        lk_span_take_until(&line, dialect->separator);
    }
}

const char *lk_find_row_end(const LkDialect *dialect, LkText lines, LkQuoteState *state)
{
    if (!dialect->quoting)
        return memchr(lines.data, dialect->newline, lines.length);
    while (lines.length) {
        LkText line = lk_span_take_until(&lines, dialect->newline);
        follow_quotes(dialect, line, state);
        if (lk_span_end(line) == lines.data)
            break;
        if (!state->in_quotes)
            return lk_span_end(line);
        state->line_breaks++;
    }
    return NULL;
}

LkText lk_take_row(const LkDialect *dialect, LkText *lines, LkQuoteState *state)
{
    *state = (LkQuoteState){0};
    const char *end = lk_span_end(*lines), *newline = lk_find_row_end(dialect, *lines, state);
    LkText row = lk_span_between(lines->data, newline ? newline : end);
    *lines = lk_span_between(newline ? newline + 1 : end, end);
    if (row.length && row.data[row.length - 1] == '\r')
        row.length--;
    return row;
}

void lk_cells_init(LkCells *cells)
{
    *cells = (LkCells){.strings = g_string_chunk_new(64 << 10)};
}

void lk_cells_clear(LkCells *cells)
{
    g_string_chunk_free(cells->strings);
    g_free(cells->cells);
}

void lk_cells_add(LkCells *cells, LkText cell)
{
    if (cells->count == cells->capacity) {
        if (cells->count == LK_MAX_CELLS) {
            if (cell.length)
                cells->cells[LK_MAX_CELLS - 1] = cell;
            return;
        }
        cells->capacity = MIN(2 * cells->capacity + 16, LK_MAX_CELLS);
        cells->cells = g_renew(LkText, cells->cells, cells->capacity);
    }
    cells->cells[cells->count++] = lk_text_trim(cell);
}

size_t lk_cells_used(const LkCells *cells)
{
    size_t used = cells->count;
    while (used && cells->cells[used - 1].length == 0)
        used--;
    return used;
}

static LkText undouble_quotes(LkCells *cells, LkText cell)
{
    char *copy = (char *)lk_span_keep(cells->strings, cell).data;
    size_t length = 0;
    for (size_t at = 0; at < cell.length; at++) {
        copy[length++] = cell.data[at];
        at += lk_span_starts_with(lk_span_between(cell.data + at, lk_span_end(cell)), "\"\"");
    }
    return (LkText){copy, length};
}

static void split_quoted(LkCells *cells, const LkDialect *dialect, LkText rest)
{
    for (;; lk_span_take_until(&rest, dialect->separator)) {
        const char *start = rest.data;
        LkText cell = take_cell(dialect, &rest, &(LkQuoteState){0});
        gboolean is_quoted = cell.data > start && cell.data[-1] == '"';
        lk_cells_add(cells,
                     is_quoted && lk_span_has(cell, '"') ? undouble_quotes(cells, cell) : cell);
        if (!rest.length)
            return;
    }
}

void lk_cells_split(LkCells *cells, const LkDialect *dialect, LkText row)
{
    cells->count = 0;
    if (dialect->separator == ' ') {
        for (LkText rest = lk_text_trim(row); rest.length;)
            lk_cells_add(cells, lk_span_take_first_word(&rest));
    } else if (dialect->quoting && lk_span_has(row, '"')) {
        split_quoted(cells, dialect, row);
    } else {
        LkText cell, rest = row;
        do {
            cell = lk_span_take_until(&rest, dialect->separator);
            lk_cells_add(cells, cell);
        } while (lk_span_end(cell) < lk_span_end(row));
    }
}
