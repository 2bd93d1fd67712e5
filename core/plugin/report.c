#include "report.h"

struct LkTable {
    size_t width;
    json_t *rows;
    json_t *row; /* the one being filled, which joins `rows` when it is whole */
};

static void free_table(void *data)
{
    LkTable *table = data;
    json_decref(table->row);
    g_free(table);
}

LkReport *lk_report_new(const char *name, const char *plugin)
{
    LkReport *report = g_new0(LkReport, 1);
    report->json =
        json_pack("{ss ss s{} s[]}", "name", name, "plugin", plugin, "metrics", "tables");
    report->tables = g_ptr_array_new_with_free_func(free_table);
    return report;
}

gboolean lk_report_is_empty(const LkReport *report)
{
    return report->tables->len == 0 &&
           json_object_size(json_object_get(report->json, "metrics")) == 0;
}

void lk_report_free(LkReport *report)
{
    json_decref(report->json);
    g_ptr_array_unref(report->tables);
    g_bytes_unref(report->averaged_labels);
    g_free(report);
}

void lk_report_metric(LkReport *report, const char *name, double value)
{
    json_object_set_new(json_object_get(report->json, "metrics"), name, lk_json_real(value));
}

void lk_report_averaged_labels(LkReport *report, const uint8_t *counted, size_t count)
{
    g_bytes_unref(report->averaged_labels);
    report->averaged_labels = g_bytes_new(counted, count);
}

LkTable *lk_report_table(LkReport *report, const char *title, LkTableStyle style,
                         const char *const *columns)
{
    static const char *const styles[] = {[LK_TABLE_PLAIN] = "plain",
                                         [LK_TABLE_HEAT_MAP] = "heat-map",
                                         [LK_TABLE_BARS] = "bars",
                                         [LK_TABLE_CURVES] = "curves"};
    LkTable *table = g_new(LkTable, 1);
    *table = (LkTable){
        .width = g_strv_length((GStrv)columns), .rows = json_array(), .row = json_array()};
    g_ptr_array_add(report->tables, table);
    json_array_append_new(json_object_get(report->json, "tables"),
                          json_pack("{so ss so so}", "title", lk_json_string(title), "style",
                                    styles[style < G_N_ELEMENTS(styles) ? style : LK_TABLE_PLAIN],
                                    "columns", lk_json_strings(columns, table->width), "rows",
                                    table->rows));
    return table;
}

static void add_cell(LkTable *table, json_t *cell)
{
    json_array_append_new(table->row, cell);
    if (json_array_size(table->row) == table->width) {
        json_array_append_new(table->rows, table->row);
        table->row = json_array();
    }
}

void lk_table_string(LkTable *table, const char *value)
{
    add_cell(table, lk_json_string(value));
}

void lk_table_text(LkTable *table, LkText value)
{
    add_cell(table, lk_json_text(value));
}

void lk_table_count(LkTable *table, int64_t value)
{
    add_cell(table, json_integer(value));
}

void lk_table_real(LkTable *table, double value)
{
    add_cell(table, lk_json_real(value));
}
