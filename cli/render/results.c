/* Results on the terminal and in files. */
#include "results.h"
#include "export.h"
#include "html/html.h"
#include "label-scores.h"
#include "leaderboard.h"
#include "terminal.h"

#include <string.h>

/* Without --all, the leaderboard stops here, and no model's tables start past this many lines. */
enum { LEADERBOARD_ROWS = 25, DETAIL_LINES = 500 };

static size_t count_lines(const GString *text)
{
    size_t lines = 0;
    for (size_t i = 0; i < text->len; i++)
        lines += text->str[i] == '\n';
    return lines;
}

static void draw_evaluators(Screen *screen, const json_t *row)
{
    g_autofree char *name = name_row(row);
    const json_t *reports = json_object_get(row, "evaluators");
    for (size_t i = 0; i < json_array_size(reports); i++) {
        const json_t *report = json_array_get(reports, i);
        draw_heading(screen, "%s: %s%s", name, string_at(report, "name"),
                     json_object_get(row, "seeds") ? ", with the first seed" : "");
        draw_report(screen, report);
    }
}

/* Of a sweep, only each step's best setting is drawn. Returns how many rows were left out. */
static size_t draw_details(Screen *screen, const json_t *rows)
{
    g_autoptr(GHashTable) drawn = g_hash_table_new(g_str_hash, g_str_equal);
    size_t left_out = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        gboolean is_new = g_hash_table_add(drawn, (char *)string_at(row, "name"));
        if (screen->all || (is_new && count_lines(screen->text) < DETAIL_LINES))
            draw_evaluators(screen, row);
        else if (json_array_size(json_object_get(row, "evaluators")))
            left_out++;
    }
    return left_out;
}

static void draw_leaderboard(Screen *screen, const json_t *results)
{
    g_autoptr(json_t) table =
        leaderboard_new(results, screen->all ? LEADERBOARD_WIDE : LEADERBOARD_NARROW);
    size_t total = table_rows(table);
    table_keep_rows(table, screen->all ? total : LEADERBOARD_ROWS);
    const char *data_set = string_at(results, "data_set");
    draw_heading(screen, "%s%s%s", data_sets_of(results) ? "Systems by data sets" : "Leaderboard",
                 *data_set ? " on " : "", data_set);
    draw_table(screen, table);
    if (table_rows(table) < total)
        draw_paragraph(screen, 2, "(--all shows all %zu rows)", total);

    g_autofree char *caption = leaderboard_caption(results, LEADERBOARD_WIDE);
    draw_gap(screen);
    draw_paragraph(screen, 2, "%s", caption);
    const char *folder = string_at(find_winner(results), "run");
    if (*folder)
        draw_paragraph(screen, 2, "The winner is from %s.", folder);
}

static void draw_label_scores(Screen *screen, const json_t *results)
{
    g_autoptr(json_t) table = label_scores_new(results, screen->all ? SIZE_MAX : LEADERBOARD_ROWS);
    if (!table || (!screen->all && !g_str_equal(table_heading(table, 0), "model")))
        return;
    draw_heading(screen, "%s", string_at(table, "title"));
    json_object_del(table, "title");
    draw_table(screen, table);
}

static void draw_changes(Screen *screen, const json_t *rows)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i), *changes = json_object_get(row, "changes");
        if (!changes)
            continue;
        draw_heading(screen, "From %s to %s", string_at(changes, "name"), string_at(row, "name"));
        draw_report(screen, changes);
    }
}

/* The leaderboard comes last, where a terminal leaves it in view. */
static void draw_results(Screen *screen, const json_t *results)
{
    g_autoptr(json_t) rows = rank_rows(results);
    size_t left_out = draw_details(screen, rows);
    if (left_out) {
        draw_gap(screen);
        draw_paragraph(screen, 0, "(--all shows the tables of all %zu rows)",
                       json_array_size(rows));
    }
    if (json_array_size(rows) > 1)
        draw_label_scores(screen, results);
    draw_changes(screen, rows);
    draw_leaderboard(screen, results);
}

static void draw_document(Screen *screen, const json_t *results)
{
    if (!data_sets_of(results)) {
        draw_results(screen, results);
        return;
    }
    for (size_t i = 0; i < json_array_size(data_sets_of(results)); i++) {
        g_autoptr(json_t) own = results_on(results, i);
        if (screen->all)
            draw_results(screen, own);
        else
            draw_leaderboard(screen, own);
    }
    draw_leaderboard(screen, results);
}

static void say_which_columns(const json_t *rows)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (json_object_get(row, "column"))
            print_message("lidkit: the answers of %s are from its column \"%s\"",
                          string_at(row, "name"), string_at(row, "column"));
    }
}

gboolean print_results(const Invocation *call, const char *json, GError **error)
{
    g_autoptr(json_t) results = parse_document(json, error);
    if (!results)
        return FALSE;
    if (!call->quiet)
        say_which_columns(json_object_get(results, "results"));
    if (!call->export_format)
        return print_document(call, json, draw_document, error);
    g_autoptr(GString) text = g_string_new(NULL);
    const Exporter *exporter = find_exporter(call->export_format);
    if (!call->by_label)
        export_leaderboard(text, results, exporter);
    else if (!export_label_scores(text, results, exporter))
        return lk_fail(
            error, LK_ERROR_CONFIG,
            "--by-label needs F1 per label; run with --set evaluator.scores.plugin=report");
    clear_progress();
    return print_bytes(text->str, text->len, error);
}

/* A page can always be drawn again, so one is replaced; any other file is somebody's work. */
static gboolean check_replaceable(const char *path, GError **error)
{
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    size_t length = file ? g_mapped_file_get_length(file) : 0;
    if (length &&
        memcmp(g_mapped_file_get_contents(file), PAGE_START, MIN(length, strlen(PAGE_START))) != 0)
        return lk_fail(error, LK_ERROR_IO, "%s exists and is not a lidkit report", path);
    return TRUE;
}

gboolean save_page(const Invocation *call, const json_t *results, const char *path, GError **error)
{
    g_autoptr(GString) page = g_string_new(NULL);
    append_page(page, results);
    release_stdout();
    if (!check_replaceable(path, error) || !lk_write_file(path, page->str, page->len, error))
        return FALSE;
    if (!call->quiet)
        print_message("Wrote %s.", path);
    return TRUE;
}

static gboolean save_export(const char *folder, const char *name, const Exporter *exporter,
                            const GString *text, GError **error)
{
    g_autofree char *path = g_strconcat(folder, G_DIR_SEPARATOR_S, name, exporter->extension, NULL);
    return lk_write_file(path, text->str, text->len, error);
}

gboolean save_reports(const Invocation *call, const json_t *results, const char *folder,
                      GError **error)
{
    g_autofree char *page = g_build_filename(folder, PAGE_NAME, NULL);
    if (!save_page(call, results, page, error))
        return FALSE;
    for (const Exporter *exporter = exporters; exporter->name; exporter++) {
        g_autoptr(GString) text = g_string_new(NULL);
        export_leaderboard(text, results, exporter);
        if (!save_export(folder, "leaderboard", exporter, text, error))
            return FALSE;
        if (export_label_scores(g_string_truncate(text, 0), results, exporter) &&
            !save_export(folder, "f1-by-label", exporter, text, error))
            return FALSE;
    }
    return TRUE;
}
