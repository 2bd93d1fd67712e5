/* report.html: one file with no script and no link to another. */
#pragma once

#include "cli/render/table.h"

/* What every page starts with, and so marks a file as one of ours. */
#define PAGE_START "<!DOCTYPE html>\n<!-- A lidkit report. -->\n"

/* Made from report.css. */
extern const char report_css[];

/* ---- page.c ---- */

void append_page(GString *out, const json_t *results);

/* ---- tables.c ---- */

/* Like printf, but every argument is escaped. All users' text goes through here. */
void html(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The cells of one row, without <tr>. */
void append_heading_cells(GString *out, const json_t *table);
void append_row_cells(GString *out, const json_t *table, size_t row);
/* The bare table, whatever its style. */
void append_table(GString *out, const json_t *table);
void append_bars(GString *out, const json_t *table);

/* ---- heat-map.c ---- */

gboolean heat_map_needs_full_width(const json_t *table);
void append_heat_map(GString *out, const json_t *table);

/* ---- chart.c ---- */

/* Charts of the columns of real numbers against the first column. Those whose names end in the
 * same word, such as "loss" and "dev loss", share one, as do those of a table with a "y" title that
 * lie close together. */
void append_charts(GString *out, const json_t *table);
size_t count_charts(const json_t *table);

/* ---- sweep-curves.c ---- */

/* A table of curves for each swept key, as a new array. */
json_t *sweep_curves(const json_t *results);
