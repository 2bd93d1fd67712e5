/* lidkit check: a config's faults and its data's label counts, without training. */
#include "render/terminal.h"

#include <string.h>

static int compare_labels(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

/* The labels of any data set, sorted. */
static GPtrArray *list_labels(const json_t *sets)
{
    g_autoptr(json_t) all = json_object();
    for (size_t i = 0; i < json_array_size(sets); i++)
        json_object_update(all, json_object_get(json_array_get(sets, i), "labels"));
    GPtrArray *labels = g_ptr_array_new_with_free_func(g_free);
    const char *label;
    const json_t *count;
    json_object_foreach (all, label, count)
        g_ptr_array_add(labels, g_strdup(label));
    g_ptr_array_sort(labels, compare_labels);
    return labels;
}

static void draw_label_counts(Screen *screen, const json_t *sets)
{
    g_autoptr(json_t) table = table_new("", COLUMNS("label"));
    for (size_t i = 0; i < json_array_size(sets); i++)
        row_add(json_object_get(table, "columns"),
                json_object_get(json_array_get(sets, i), "name"));
    g_autoptr(GPtrArray) labels = list_labels(sets);
    for (size_t label = 0; label < labels->len; label++) {
        json_t *row = table_add_row(table);
        row_add_string(row, g_strdup(labels->pdata[label]));
        for (size_t i = 0; i < json_array_size(sets); i++) {
            const json_t *counts = json_object_get(json_array_get(sets, i), "labels");
            json_array_append_new(row, json_integer(number_at(counts, labels->pdata[label])));
        }
    }
    draw_heading(screen, "Items per label");
    draw_table(screen, table);
}

static void draw_data(Screen *screen, const json_t *sets, const char *unit)
{
    draw_label_counts(screen, sets);
    g_autoptr(json_t) sizes = table_of_objects(
        "", sets, COLUMNS("name", "items", "sentences", "sentences_also_in_training"));
    json_array_set_new(json_object_get(sizes, "columns"), 3,
                       json_string("overlap: sentences also in training"));
    draw_heading(screen, "Data, with a %s as the item", unit);
    draw_table(screen, sizes);
}

static void draw_check(Screen *screen, const json_t *check)
{
    g_autoptr(json_t) steps =
        table_of_objects("", json_object_get(check, "steps"), COLUMNS("name", "kind", "plugin"));
    draw_heading(screen, "Steps");
    draw_table(screen, steps);

    const json_t *sets = json_object_get(check, "data");
    if (json_array_size(sets) > 0)
        draw_data(screen, sets, string_at(check, "unit"));

    draw_gap(screen);
    if (number_at(check, "settings") > 1)
        draw_paragraph(screen, 0, "The sweep has %.0f settings.", number_at(check, "settings"));
    draw_paragraph(screen, 0, "The config and its data are valid.");
}

static gboolean check_config(const Invocation *call, GError **error)
{
    g_autoptr(LkConfig) config = read_config(call, call->operands[0], error);
    g_autofree char *outcome = config ? lk_check(config, &call->host, error) : NULL;
    return outcome && print_document(call, outcome, draw_check, error);
}

const Command check_command = {
    .name = "check",
    .summary = "validate a config and its data, without training",
    .operands = "CONFIG",
    .min_operands = 1,
    .max_operands = 1,
    .examples = "  lidkit check experiment.ini\n"
                "  lidkit check experiment.ini --set data.train=mine.csv --json\n",
    .shared_flags = FLAGS_CONFIG,
    .run = check_config,
};
