/* The library's JSON, and tables in the shape that its reports give them (doc/results.md).
 * A run folder may have been edited, so these take a missing or mistyped value for an empty one. */
#pragma once

#include "cli/cli.h"

json_t *parse_document(const char *json, GError **error);

const char *string_of(const json_t *value);
const char *string_at(const json_t *object, const char *key);
double number_at(const json_t *object, const char *key);
/* The strings of an array with `separator` between them, for g_free(). */
char *join_strings(const json_t *array, const char *separator);
typedef double (*SortKey)(const json_t *value, const void *data);
/* A stable sort into a new array, the lowest key first. */
json_t *sorted_by(const json_t *array, SortKey key, const void *data);

/* A plain table with no rows. `columns` ends in NULL. */
json_t *table_new(const char *title, const char *const *columns);
#define COLUMNS(...) ((const char *const[]){__VA_ARGS__, NULL})
/* A table of the members `keys` of each object in an array. */
json_t *table_of_objects(const char *title, const json_t *objects, const char *const *keys);
/* Returns the new row, an empty array that the table owns. */
json_t *table_add_row(json_t *table);
void row_add(json_t *row, const json_t *value);
/* Takes over `text`. */
void row_add_string(json_t *row, char *text);
void table_keep_rows(json_t *table, size_t count);

size_t table_columns(const json_t *table);
size_t table_rows(const json_t *table);
const char *table_heading(const json_t *table, size_t column);
json_t *table_row(const json_t *table, size_t row);
const json_t *table_cell(const json_t *table, size_t row, size_t column);
gboolean table_has_style(const json_t *table, const char *style);
/* Whether the table's "figures" say that a column's strings are numbers, already formatted. */
gboolean column_holds_figures(const json_t *table, size_t column);
gboolean column_is_numeric(const json_t *table, size_t column);

/* A new cell that shows `text`, a string, as the best of its column. */
json_t *mark_as_best(json_t *text);
gboolean is_marked_as_best(const json_t *cell);

/* A value as people read it, not yet escaped, for g_free(). */
char *format_cell(const json_t *cell);
/* The same, but a count, which a metric holds as a real number, has no decimals. */
char *format_metric(const json_t *value);

/* A table of bars past this many rows is shown from its lowest rows, which need attention. */
#define LONG_TABLE_ROWS 30
/* Whether a cell is a real number from 0 to 1. */
gboolean is_share(const json_t *cell);
/* A long table of bars, sorted by its last bar, whose heading it gives; NULL for any other. */
json_t *lowest_bars_first(const json_t *table, const char **heading);

/* Whether a cell of a heat map has the same name on both axes. */
gboolean on_diagonal(const json_t *heat_map, size_t row, size_t column);
/* A table of the largest counts off the diagonal, for a heat map too large to read. */
json_t *largest_off_diagonal(const json_t *heat_map, size_t limit);
