/* Line charts, as inline SVG. */
#include "axis.h"
#include "cli/render/text.h"
#include "html.h"

#include <math.h>
#include <string.h>

/* The edges of the plot within the picture, in pixels. */
enum { WIDTH = 460, HEIGHT = 260, LEFT = 62, RIGHT = 442, TOP = 12, BOTTOM = 214 };
enum { MAX_CURVES = 8 }; /* report.css has this many colours */
enum { MAX_MARKED_POINTS = 40, PIXELS_PER_CHARACTER = 7, SHORTEST_TICK_NAME = 6 };

/* Curves of a sweep share a chart unless that makes each this many times flatter. */
#define MOST_FLATTENING 6

typedef struct {
    const json_t *table;
    size_t columns[MAX_CURVES];
    size_t curve_count;
    gboolean by_category; /* x is the row's number, since the first column holds names */
    Axis x, y;
} Chart;

/* ---- Axes ---- */

static double x_of(const Chart *chart, size_t row)
{
    return chart->by_category ? (double)row : json_number_value(table_cell(chart->table, row, 0));
}

static void widen_to_column(const json_t *table, size_t column, double *low, double *high)
{
    for (size_t row = 0; row < table_rows(table); row++) {
        const json_t *cell = table_cell(table, row, column);
        if (json_is_number(cell)) {
            *low = fmin(*low, json_number_value(cell));
            *high = fmax(*high, json_number_value(cell));
        }
    }
}

/* Against confidence, a curve belongs on the diagonal of the unit square. */
static gboolean is_reliability(const Chart *chart)
{
    return !chart->by_category && g_str_equal(table_heading(chart->table, 0), "confidence");
}

static Axis fit_y(const Chart *chart)
{
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(double));
    double low = 0, high = 1;
    for (size_t i = 0; i < chart->curve_count; i++) {
        widen_to_column(chart->table, chart->columns[i], &low, &high);
        for (size_t row = 0; row < table_rows(chart->table); row++) {
            const json_t *cell = table_cell(chart->table, row, chart->columns[i]);
            if (json_is_number(cell))
                g_array_append_vals(values, (double[]){json_number_value(cell)}, 1);
        }
    }
    return is_reliability(chart) ? round_axis(low, high, 0, BOTTOM, TOP)
                                 : fit_axis(values, BOTTOM, TOP);
}

static Axis fit_x(const Chart *chart)
{
    const json_t *table = chart->table;
    if (chart->by_category)
        return (Axis){.low = -0.5, .high = table_rows(table) - 0.5, .from = LEFT, .to = RIGHT};
    double low = is_reliability(chart) ? 0 : INFINITY, high = is_reliability(chart) ? 1 : -INFINITY;
    widen_to_column(table, 0, &low, &high);
    return round_axis(low, high, json_is_integer(table_cell(table, 0, 0)), LEFT, RIGHT);
}

static void append_x_tick(GString *out, const Chart *chart, double value, const char *name)
{
    html(out, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%s</text>",
         to_pixel(&chart->x, value), BOTTOM + 18, name);
}

static void append_category_ticks(GString *out, const Chart *chart)
{
    size_t rows = table_rows(chart->table), room = (RIGHT - LEFT) / PIXELS_PER_CHARACTER;
    size_t stride = 1 + (rows - 1) * SHORTEST_TICK_NAME / room;
    for (size_t row = 0; row < rows; row += stride) {
        g_autofree char *text = format_cell(table_cell(chart->table, row, 0));
        g_autoptr(GString) name = g_string_new(text);
        clip_to_width(name, room * stride / rows);
        append_x_tick(out, chart, row, name->str);
    }
}

static void append_axes(GString *out, const Chart *chart, const char *y_title)
{
    for (int tick = 0; tick < chart->y.tick_count; tick++) {
        double value = chart->y.ticks[tick];
        double pixel = to_pixel(&chart->y, value);
        html(out,
             "<path class=\"rule\" d=\"M%d %.1fH%d\"/>"
             "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%g</text>",
             LEFT, pixel, RIGHT, LEFT - 7, pixel + 4, value);
    }
    if (chart->by_category)
        append_category_ticks(out, chart);
    for (int tick = 0; tick < chart->x.tick_count; tick++) {
        double value = chart->x.ticks[tick];
        g_autofree char *name = g_strdup_printf("%g", value);
        append_x_tick(out, chart, value, name);
    }
    html(out,
         "<text class=\"title\" x=\"%d\" y=\"%d\">%s</text>"
         "<text class=\"title\" transform=\"rotate(-90)\" x=\"-%d\" y=\"11\">%s%s</text>\n",
         (LEFT + RIGHT) / 2, HEIGHT - 6, table_heading(chart->table, 0), (TOP + BOTTOM) / 2,
         y_title, chart->y.linear_range > 0 ? " (stretched scale)" : "");
    if (is_reliability(chart))
        html(out, "<path class=\"ideal\" d=\"M%.1f %.1fL%.1f %.1f\"/>", to_pixel(&chart->x, 0),
             to_pixel(&chart->y, 0), to_pixel(&chart->x, 1), to_pixel(&chart->y, 1));
}

/* ---- Curves ---- */

static void append_curve(GString *out, const Chart *chart, size_t curve)
{
    const json_t *table = chart->table;
    size_t column = chart->columns[curve];
    g_autoptr(GString) points = g_string_new(NULL);
    html(out, "<g class=\"colour%zu\">", curve);
    for (size_t row = 0; row < table_rows(table); row++) {
        const json_t *cell = table_cell(table, row, column);
        if (!json_is_number(cell))
            continue;
        double x = to_pixel(&chart->x, x_of(chart, row));
        double y = to_pixel(&chart->y, json_number_value(cell));
        g_string_append_printf(points, "%.1f,%.1f ", x, y);
        g_autofree char *place = format_cell(table_cell(table, row, 0));
        if (table_rows(table) <= MAX_MARKED_POINTS)
            html(out,
                 "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3.5\"><title>%s at %s: %.4g</title></circle>",
                 x, y, table_heading(table, column), place, json_number_value(cell));
    }
    html(out, "<polyline points=\"%s\"/></g>\n", points->str);
}

static void append_chart(GString *out, Chart *chart, const char *y_title)
{
    chart->x = fit_x(chart);
    chart->y = fit_y(chart);
    html(out, "<div class=\"chart\"><svg role=\"img\" viewBox=\"0 0 %d %d\">", WIDTH, HEIGHT);
    append_axes(out, chart, y_title);
    for (size_t curve = 0; curve < chart->curve_count; curve++)
        append_curve(out, chart, curve);
    html(out, "</svg><p class=\"legend\">");
    for (size_t curve = 0; curve < chart->curve_count; curve++) {
        const char *name = table_heading(chart->table, chart->columns[curve]);
        if (chart->curve_count > 1 || !g_str_equal(name, y_title))
            html(out, "<span class=\"colour%zu\"><bdi>%s</bdi></span> ", curve, name);
    }
    html(out, "</p></div>\n");
}

/* ---- Which columns share a chart ---- */

static const char *quantity_of(const json_t *table, size_t column)
{
    if (json_object_get(table, "y"))
        return string_at(table, "y");
    const char *name = table_heading(table, column), *word = name + strlen(name);
    while (word > name && !strchr(" _", word[-1]))
        word--;
    return word;
}

static gboolean is_curve(const json_t *table, size_t column)
{
    for (size_t row = 0; row < table_rows(table); row++)
        if (json_is_real(table_cell(table, row, column)))
            return TRUE;
    return FALSE;
}

static gboolean would_flatten(const Chart *chart, size_t column)
{
    double low = INFINITY, high = -INFINITY, widest = 0;
    for (size_t i = 0; i <= chart->curve_count; i++) {
        double own_low = INFINITY, own_high = -INFINITY;
        widen_to_column(chart->table, i < chart->curve_count ? chart->columns[i] : column, &own_low,
                        &own_high);
        low = fmin(low, own_low);
        high = fmax(high, own_high);
        widest = fmax(widest, own_high - own_low);
    }
    return widest > 0 && high - low > MOST_FLATTENING * widest;
}

static GArray *plan_charts(const json_t *table)
{
    GArray *charts = g_array_new(FALSE, FALSE, sizeof(Chart));
    for (size_t column = 1; column < table_columns(table); column++) {
        if (!is_curve(table, column))
            continue;
        size_t index = 0;
        for (; index < charts->len; index++) {
            const Chart *chart = &g_array_index(charts, Chart, index);
            if (chart->curve_count < MAX_CURVES &&
                g_str_equal(quantity_of(table, chart->columns[0]), quantity_of(table, column)) &&
                !(json_object_get(table, "y") && would_flatten(chart, column)))
                break;
        }
        if (index == charts->len)
            g_array_append_val(
                charts, ((Chart){.table = table, .by_category = !column_is_numeric(table, 0)}));
        Chart *chart = &g_array_index(charts, Chart, index);
        chart->columns[chart->curve_count++] = column;
    }
    return charts;
}

size_t count_charts(const json_t *table)
{
    g_autoptr(GArray) charts = plan_charts(table);
    return charts->len;
}

void append_charts(GString *out, const json_t *table)
{
    g_autoptr(GArray) charts = plan_charts(table);
    html(out, "<div class=\"charts\">");
    for (size_t i = 0; i < charts->len; i++) {
        Chart *chart = &g_array_index(charts, Chart, i);
        gboolean alone = chart->curve_count == 1 && !json_object_get(table, "y");
        append_chart(out, chart, (alone ? table_heading : quantity_of)(table, chart->columns[0]));
    }
    html(out, "</div>\n");
}
