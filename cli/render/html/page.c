/* The page: the best row, the leaderboard, sweep curves, each row's reports, and what was run. */
#include "cli/render/label-scores.h"
#include "cli/render/leaderboard.h"
#include "cli/render/text.h"
#include "html.h"

#include <math.h>

/* No row's reports start past this size, so that a large sweep's page still opens at once. */
enum { PAGE_BYTES = 6 << 20 };
enum { MOST_MODELS = 12 }; /* in the table of F1 by label */

static void append_statistic(GString *out, const char *name, char *value, const char *remark)
{
    html(out, "<div><dt dir=\"auto\">%s</dt><dd>%s <small>%s</small></dd></div>\n", name, value,
         remark);
    g_free(value);
}

/* ---- The header ---- */

static double interval_end(const json_t *row, const char *metric, size_t end)
{
    g_autofree char *key = g_strconcat(metric, "_interval", NULL);
    const json_t *bound = json_array_get(json_object_get(row, key), end);
    return bound ? json_number_value(bound) : number_at(row, metric);
}

static void append_score(GString *out, const json_t *row, const char *metric)
{
    g_autofree char *interval =
        g_strdup_printf("%.3f–%.3f", interval_end(row, metric, 0), interval_end(row, metric, 1));
    append_statistic(out, name_metric(metric), format_cell(json_object_get(row, metric)), interval);
}

/* The files that the scores come from, by their own names. */
static void append_scored_data(GString *out, const json_t *results)
{
    enum { MOST_NAMES = 4 };
    const char *source = string_at(results, "scored_on");
    gboolean is_training = g_str_equal(source, "folds") || g_str_equal(source, "split");
    g_autofree char *key = g_strconcat("data.", is_training ? "train" : source, NULL);
    g_autoptr(json_t) names = json_array();
    const json_t *sets = json_object_get(results, "data");
    for (size_t i = 0; i < json_array_size(sets); i++) {
        const json_t *set = json_array_get(sets, i), *files = json_object_get(set, "files");
        for (size_t j = 0; g_str_equal(string_at(set, "name"), key) && j < json_array_size(files);
             j++)
            row_add_string(names, g_path_get_basename(string_of(json_array_get(files, j))));
    }
    g_autofree char *list = join_strings(names, ", ");
    if (*list && json_array_size(names) <= MOST_NAMES)
        html(out, " <span>on %s%s<bdi>%s</bdi></span>", is_training ? name_data(source) : "",
             is_training ? " of " : "", list);
}

static void append_header(GString *out, const json_t *results, const json_t *ranked)
{
    const json_t *best = json_array_get(ranked, 0);
    g_autofree char *name = name_row(best);
    html(out, "<header><p class=\"brand\">lidkit report");
    append_scored_data(out, results);
    html(out, "</p>\n<h1><bdi>%s</bdi>", name);
    if (json_array_size(ranked) > 1)
        html(out, " <small>ranks first of %zu</small>", json_array_size(ranked));
    html(out, "</h1>\n<dl class=\"headline\">\n");
    const char *ranking = string_at(results, "metric");
    append_score(out, best, ranking);
    g_autofree const char **metrics = list_metrics(results);
    for (const char **metric = metrics; *metric; metric++)
        if (!g_str_equal(*metric, ranking))
            append_score(out, best, *metric);
    if (number_at(best, "model_bytes") > 0) {
        append_statistic(out, "speed on one core",
                         format_count(number_at(best, "items_per_second")), "items/s");
        append_statistic(out, "model size", format_bytes(number_at(best, "model_bytes")), "");
    }
    html(out, "</dl></header>\n");
}

static void append_warnings(GString *out, const json_t *results)
{
    const json_t *warnings = json_object_get(results, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        html(out, "<p class=\"warning\">%s</p>\n", string_of(json_array_get(warnings, i)));
}

/* ---- The leaderboard ---- */

typedef struct {
    const char *metric;
    double low, high;
} Scale;

static double percent_along(const Scale *scale, double value)
{
    return scale->high > scale->low ? 100 * (value - scale->low) / (scale->high - scale->low) : 50;
}

static void append_interval(GString *out, const json_t *row, const Scale *scale)
{
    html(out,
         "<td class=\"interval\"><svg><line x1=\"%.1f%%\" x2=\"%.1f%%\" y1=\"8\" y2=\"8\"/>"
         "<circle cx=\"%.1f%%\" cy=\"8\" r=\"4\"/></svg></td>",
         percent_along(scale, interval_end(row, scale->metric, 0)),
         percent_along(scale, interval_end(row, scale->metric, 1)),
         percent_along(scale, number_at(row, scale->metric)));
}

static void append_leaderboard(GString *out, const json_t *results, const json_t *ranked)
{
    Scale scale = {string_at(results, "metric"), INFINITY, -INFINITY};
    for (size_t i = 0; i < json_array_size(ranked); i++) {
        scale.low = fmin(scale.low, interval_end(json_array_get(ranked, i), scale.metric, 0));
        scale.high = fmax(scale.high, interval_end(json_array_get(ranked, i), scale.metric, 1));
    }
    g_autoptr(json_t) table = leaderboard_new(results, LEADERBOARD_WIDE);
    g_autofree char *caption = leaderboard_caption(results, LEADERBOARD_WIDE);
    html(out, "<h2>Leaderboard</h2>\n<figure id=\"leaderboard\"><div class=\"scroll\">"
              "<table>\n<thead><tr>");
    append_heading_cells(out, table);
    html(out, "<th class=\"interval\">%s</th></tr></thead>\n", name_metric(scale.metric));
    for (size_t row = 0; row < table_rows(table); row++) {
        html(out, "<tr>");
        append_row_cells(out, table, row);
        append_interval(out, json_array_get(ranked, row), &scale);
        html(out, "</tr>\n");
    }
    html(out, "</table></div>\n<p class=\"note\">%s</p></figure>\n", caption);
}

/* ---- Figures ---- */

enum { MANY_COLUMNS = 7 };

static gboolean needs_full_width(const json_t *table)
{
    if (table_has_style(table, "heat-map"))
        return heat_map_needs_full_width(table);
    if (table_has_style(table, "curves"))
        return count_charts(table) > 1;
    return table_columns(table) >= MANY_COLUMNS;
}

/* A titled card, drawn as the table's style asks. */
static void append_figure(GString *out, const json_t *table)
{
    html(out, "<figure class=\"%s\"><figcaption><bdi>%s</bdi></figcaption>\n",
         needs_full_width(table) ? "full" : "half", string_at(table, "title"));
    if (table_rows(table) == 0 || table_columns(table) == 0) {
        html(out, "<p class=\"note\">None.</p>\n");
    } else if (table_has_style(table, "heat-map")) {
        append_heat_map(out, table);
    } else if (table_has_style(table, "bars")) {
        append_bars(out, table);
    } else if (table_has_style(table, "curves") && count_charts(table)) {
        append_charts(out, table);
        html(out, "<details class=\"values\"><summary>Values</summary>\n");
        append_table(out, table);
        html(out, "</details>\n");
    } else {
        append_table(out, table);
    }
    html(out, "</figure>\n");
}

static void append_figures(GString *out, const json_t *tables)
{
    for (size_t i = 0; i < json_array_size(tables); i++)
        append_figure(out, json_array_get(tables, i));
}

static void append_sweep(GString *out, const json_t *results)
{
    g_autoptr(json_t) curves = sweep_curves(results);
    if (json_array_size(curves) == 0)
        return;
    html(out, "<h2>Sweep <small>scores on %s</small></h2>\n<div id=\"sweep\" class=\"cards\">\n",
         name_ranking_data(results));
    append_figures(out, curves);
    html(out, "</div>\n");
}

static void append_label_scores(GString *out, const json_t *results)
{
    g_autoptr(json_t) table = label_scores_new(results, MOST_MODELS);
    if (!table)
        return;
    html(out, "<h2>%s <small>of the first %d at most</small></h2>\n<figure id=\"labels\">",
         string_at(table, "title"), MOST_MODELS);
    append_bars(out, table);
    html(out, "</figure>\n");
}

static void append_metrics(GString *out, json_t *metrics)
{
    const char *key;
    const json_t *value;
    json_object_foreach (metrics, key, value) {
        g_autofree char *name = g_strdelimit(g_strdup(key), "_", ' ');
        append_statistic(out, name, format_metric(value), "");
    }
}

static void append_training(GString *out, const json_t *report)
{
    html(out, "<h3>Training of <bdi>%s</bdi></h3>\n<dl>\n", string_at(report, "name"));
    append_metrics(out, json_object_get(report, "metrics"));
    html(out, "</dl>\n<div class=\"cards\">\n");
    append_figures(out, json_object_get(report, "tables"));
    html(out, "</div>\n");
}

static void append_row_reports(GString *out, const json_t *row, const char *metric, gboolean open)
{
    g_autofree char *name = name_row(row);
    html(out,
         "<details class=\"model\"%s><summary><span class=\"rank\">%.0f</span> <bdi>%s</bdi> "
         "<small>%s%s</small> <span class=\"score\">%s %.4f</span></summary>\n<dl>\n",
         open ? " open" : "", number_at(row, "rank"), name, string_at(row, "plugin"),
         json_object_get(row, "seeds") ? ", with the first seed's tables" : "", name_metric(metric),
         number_at(row, metric));
    const json_t *evaluators = json_object_get(row, "evaluators");
    for (size_t i = 0; i < json_array_size(evaluators); i++)
        append_metrics(out, json_object_get(json_array_get(evaluators, i), "metrics"));
    html(out, "</dl>\n<div class=\"cards\">\n");
    for (size_t i = 0; i < json_array_size(evaluators); i++)
        append_figures(out, json_object_get(json_array_get(evaluators, i), "tables"));
    html(out, "</div>\n");
    if (json_array_size(evaluators) == 0)
        html(out, "<p class=\"note\">Add an [evaluator] section to the config for tables.</p>\n");

    const json_t *training = json_object_get(row, "training");
    for (size_t i = 0; i < json_array_size(training); i++)
        append_training(out, json_array_get(training, i));
    html(out, "</details>\n");
}

static void append_models(GString *out, const json_t *results, const json_t *ranked,
                          gboolean opens_first)
{
    size_t shown = 0, total = json_array_size(ranked);
    for (; shown < total && (shown == 0 || out->len < PAGE_BYTES); shown++)
        append_row_reports(out, json_array_get(ranked, shown), string_at(results, "metric"),
                           opens_first && shown == 0);
    if (shown < total)
        html(out, "<p class=\"note\">The tables of the other %zu are in the JSON results.</p>\n",
             total - shown);
}

/* ---- Several data sets ---- */

static void append_summary(GString *out, const json_t *results)
{
    g_autoptr(json_t) table = leaderboard_new(results, LEADERBOARD_WIDE);
    g_autofree char *caption = leaderboard_caption(results, LEADERBOARD_WIDE);
    html(out, "<figure class=\"full\">");
    append_table(out, table);
    html(out, "<p class=\"note\">%s</p></figure>\n", caption);
}

static void append_data_sets(GString *out, const json_t *results)
{
    html(out,
         "<header><p class=\"brand\">lidkit report</p>\n<h1>Systems by data sets</h1></header>\n");
    append_summary(out, results);
    append_warnings(out, results);
    for (size_t i = 0; i < json_array_size(data_sets_of(results)); i++) {
        g_autoptr(json_t) own = results_on(results, i);
        g_autoptr(json_t) ranked = rank_rows(own);
        g_autoptr(json_t) figures = sweep_curves(own);
        json_array_append_new(figures, label_scores_new(own, MOST_MODELS));
        html(out, "<h2>On <bdi>%s</bdi></h2>\n", string_at(own, "data_set"));
        append_summary(out, own);
        html(out, "<div class=\"cards under\">\n");
        append_figures(out, figures);
        html(out, "</div>\n");
        append_models(out, own, ranked, FALSE);
    }
}

/* ---- What was run ---- */

static void append_data(GString *out, const json_t *sets)
{
    if (json_array_size(sets) == 0)
        return;
    g_autoptr(json_t) table = table_of_objects(
        "", sets, COLUMNS("name", "files", "items", "sentences", "sentences_also_in_training"));
    json_array_set_new(json_object_get(table, "columns"), 4,
                       json_string("sentences also in training"));
    for (size_t row = 0; row < table_rows(table); row++) {
        g_autofree char *files = join_strings(table_cell(table, row, 1), ", ");
        json_array_set_new(table_row(table, row), 1, json_string(*files ? files : "(in memory)"));
    }
    html(out, "<h2>Data</h2>\n<figure id=\"data\">");
    append_table(out, table);
    html(out, "</figure>\n");
}

static void append_configs(GString *out, const json_t *configs)
{
    for (size_t i = 0; i < json_array_size(configs); i++) {
        const json_t *config = json_array_get(configs, i);
        html(out,
             "<h2>Config <small>with its defaults%s<bdi>%s</bdi></small></h2>\n"
             "<figure><pre class=\"scroll\">%s</pre></figure>\n",
             *string_at(config, "run") ? ", of " : "", string_at(config, "run"),
             string_at(config, "text"));
    }
}

void append_page(GString *out, const json_t *results)
{
    g_string_append(out, PAGE_START
                    "<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
                    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                    "<meta http-equiv=\"Content-Security-Policy\" "
                    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                    "<title>lidkit report</title>\n<style>\n");
    g_string_append(out, report_css);
    html(out, "</style></head><body>\n");
    g_autoptr(json_t) ranked = rank_rows(results);
    if (data_sets_of(results)) {
        append_data_sets(out, results);
        append_data(out, json_object_get(results, "data"));
    } else if (json_array_size(ranked)) {
        append_header(out, results, ranked);
        append_warnings(out, results);
        append_leaderboard(out, results, ranked);
        append_sweep(out, results);
        if (json_array_size(ranked) > 1)
            append_label_scores(out, results);
        append_data(out, json_object_get(results, "data"));
        html(out, "<h2>Models</h2>\n");
        append_models(out, results, ranked, TRUE);
    } else {
        html(out, "<h1>This run has no results</h1>\n");
    }
    append_configs(out, json_object_get(results, "configs"));
    html(out, "<footer>lidkit %s</footer>\n</body></html>\n", string_at(results, "lidkit"));
}
