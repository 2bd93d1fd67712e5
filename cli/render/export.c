/* Writes tables of results for a README, a spreadsheet or a paper. */
#include "export.h"
#include "label-scores.h"
#include "text.h"

#include <string.h>

typedef struct {
    const char *start, *separator, *end; /* of a line */
    void (*append_cell)(GString *out, const json_t *cell);
} Syntax;

static void append_line(GString *out, const json_t *cells, const Syntax *syntax)
{
    for (size_t i = 0; i < json_array_size(cells); i++) {
        g_string_append(out, i ? syntax->separator : syntax->start);
        syntax->append_cell(out, json_array_get(cells, i));
    }
    g_string_append(out, syntax->end);
}

static void append_headings(GString *out, const json_t *table, const Syntax *syntax)
{
    append_line(out, json_object_get(table, "columns"), syntax);
}

static void append_rows(GString *out, const json_t *table, const Syntax *syntax)
{
    for (size_t row = 0; row < table_rows(table); row++)
        append_line(out, table_row(table, row), syntax);
}

/* ---- Markdown ---- */

static void append_markdown_cell(GString *out, const json_t *cell)
{
    g_autofree char *text = format_cell(cell);
    const char *emphasis = is_marked_as_best(cell) ? "**" : "";
    g_string_append(out, emphasis);
    append_markdown(out, text);
    g_string_append(out, emphasis);
}

void append_markdown_table(GString *out, const json_t *table)
{
    const Syntax syntax = {"| ", " | ", " |\n", append_markdown_cell};
    append_headings(out, table, &syntax);
    for (size_t column = 0; column < table_columns(table); column++)
        g_string_append(out, column_is_numeric(table, column) ? "|--:" : "|---");
    g_string_append(out, "|\n");
    append_rows(out, table, &syntax);
}

static void export_markdown(GString *out, const json_t *table, const char *caption)
{
    append_markdown_table(out, table);
    g_string_append_c(out, '\n');
    append_markdown(out, caption);
    g_string_append_c(out, '\n');
}

/* ---- CSV ---- */

static void append_spreadsheet_cell(GString *out, const json_t *cell)
{
    if (json_is_number(cell)) {
        g_string_append_printf(out, "%.12g", json_number_value(cell));
        return;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    append_printable(text, string_of(cell));
    append_csv_cell(out, (LkText){text->str, text->len}, FALSE);
}

static void export_csv(GString *out, const json_t *table, G_GNUC_UNUSED const char *caption)
{
    const Syntax syntax = {"", ",", "\n", append_spreadsheet_cell};
    append_headings(out, table, &syntax);
    append_rows(out, table, &syntax);
}

/* ---- LaTeX ---- */

static void append_latex_text(GString *out, const char *text)
{
    g_autoptr(GString) escaped = g_string_new(NULL);
    append_latex(escaped, text);
    g_string_replace(escaped, "±", "$\\pm$", 0);
    g_string_replace(escaped, "–", "--", 0);
    g_string_append(out, escaped->str);
}

static void append_latex_cell(GString *out, const json_t *cell)
{
    g_autofree char *text =
        json_is_real(cell) ? g_strdup_printf("%.2f", json_real_value(cell)) : format_cell(cell);
    g_string_append(out, is_marked_as_best(cell) ? "\\textbf{" : "");
    append_latex_text(out, text);
    g_string_append(out, is_marked_as_best(cell) ? "}" : "");
}

/* What this sets ends with the table. */
static const char latex_start[] =
    "% Needs \\usepackage{booktabs}. With graphicx, a table wider than the column shrinks to fit.\n"
    "\\begin{table}\n"
    "  \\centering\\small\\setlength{\\tabcolsep}{3pt}\\providecommand{\\resizebox}[3]{#3}\n"
    "  \\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%\n"
    "  \\begin{tabular}{@{}";

static void export_latex(GString *out, const json_t *table, const char *caption)
{
    const Syntax syntax = {"    ", " & ", " \\\\\n", append_latex_cell};
    g_string_append(out, latex_start);
    for (size_t column = 0; column < MAX(table_columns(table), 1); column++)
        g_string_append_c(out, column_is_numeric(table, column) ? 'r' : 'l');
    g_string_append(out, "@{}}\n    \\toprule\n");
    append_headings(out, table, &syntax);
    g_string_append(out, "    \\midrule\n");
    append_rows(out, table, &syntax);
    g_string_append(out, "    \\bottomrule\n  \\end{tabular}}\n  \\caption{");
    append_latex_text(out, caption);
    g_string_append(out, "}\n\\end{table}\n");
}

const Exporter exporters[] = {
    {.name = "markdown", .extension = ".md", .form = LEADERBOARD_WIDE, .append = export_markdown},
    {.name = "csv", .extension = ".csv", .form = LEADERBOARD_RAW, .append = export_csv},
    {.name = "latex", .extension = ".tex", .form = LEADERBOARD_PAPER, .append = export_latex},
    {0},
};

void export_leaderboard(GString *out, const json_t *results, const Exporter *exporter)
{
    g_autoptr(json_t) table = leaderboard_new(results, exporter->form);
    g_autofree char *caption = leaderboard_caption(results, exporter->form);
    exporter->append(out, table, caption);
}

gboolean export_label_scores(GString *out, const json_t *results, const Exporter *exporter)
{
    g_autoptr(json_t) table = label_scores_new(results, SIZE_MAX);
    g_autofree char *caption = g_strdup_printf("F1 by model and label, on %s.",
                                               name_data(string_at(results, "scored_on")));
    if (table)
        exporter->append(out, table, caption);
    return table != NULL;
}

const Exporter *find_exporter(const char *name)
{
    for (const Exporter *exporter = exporters; exporter->name; exporter++)
        if (g_str_equal(exporter->name, name))
            return exporter;
    return NULL;
}
