/* lidkit inspect: what a model file holds. */
#include "render/terminal.h"
#include "render/text.h"

static char *model_path;

static const GOptionEntry flags[] = {
    {"model", 'm', 0, G_OPTION_ARG_FILENAME, &model_path, "The same as MODEL", "FILE|NAME"},
    {0},
};

static void draw_config(Screen *screen, const char *config)
{
    draw_heading(screen, "Config");
    g_auto(GStrv) lines = g_strsplit(config, "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line)
            draw_paragraph(screen, 2, "%s", *line);
        else if (line[1])
            draw_gap(screen);
}

static void draw_origins(Screen *screen, const json_t *model)
{
    if (*string_at(model, "licence"))
        draw_paragraph(screen, 2, "Its licence is %s.", string_at(model, "licence"));
    const char *whose = "Its";
    for (const json_t *base = model; (base = json_object_get(base, "base")); whose = "That one's") {
        const char *licence = string_at(base, "licence");
        draw_paragraph(screen, 2, "%s base is '%s' (checksum %s), %s%s.", whose,
                       string_at(base, "name"), string_at(base, "checksum"),
                       *licence ? "whose licence is " : "which states no licence", licence);
    }
}

static void draw_learning(Screen *screen, const json_t *table)
{
    if (screen->all || !g_str_equal(string_at(table, "title"), "Labels") ||
        table_rows(table) <= LONG_TABLE_ROWS) {
        draw_table(screen, table);
        return;
    }
    draw_gap(screen);
    draw_paragraph(screen, 2, "(--all or `lidkit languages` shows the data behind its %zu labels)",
                   table_rows(table));
}

static void draw_step(Screen *screen, const json_t *step)
{
    draw_heading(screen, "%s: %s %s", string_at(step, "name"), string_at(step, "plugin"),
                 string_at(step, "kind"));
    draw_origins(screen, step);
    draw_report_with(screen, step, draw_learning);
    g_autoptr(json_t) arrays = table_of_objects("Arrays", json_object_get(step, "arrays"),
                                                COLUMNS("name", "type", "count", "bytes"));
    if (table_rows(arrays))
        draw_table(screen, arrays);
}

static void draw_model(Screen *screen, const json_t *model)
{
    const json_t *labels = json_object_get(model, "labels");
    g_autofree char *size = format_bytes(number_at(model, "bytes"));
    g_autofree char *names = join_strings(labels, " ");
    draw_heading(screen, "Model");
    draw_paragraph(screen, 2, "%s in format %.0f. It labels each %s, and answers with '%s'.", size,
                   number_at(model, "format"), string_at(model, "unit"),
                   string_at(model, "output"));
    if (*string_at(model, "add_on_to"))
        draw_paragraph(screen, 2, "It is an add-on, and needs the installed model '%s'.",
                       string_at(model, "add_on_to"));
    draw_origins(screen, model);
    draw_heading(screen, "Labels (%zu)", json_array_size(labels));
    draw_paragraph(screen, 2, "%s", names);
    draw_config(screen, string_at(model, "config"));

    const json_t *steps = json_object_get(model, "steps");
    for (size_t i = 0; i < json_array_size(steps); i++)
        draw_step(screen, json_array_get(steps, i));
}

static gboolean inspect(const Invocation *call, GError **error)
{
    if (model_path && call->operand_count)
        return usage_error(error, "inspect takes one model");
    g_autoptr(LkModel) model =
        lk_model_open(model_path ? model_path : call->operands[0], &call->host, error);
    if (!model)
        return FALSE;
    g_autofree char *description = lk_model_describe(model);
    return print_document(call, description, draw_model, error);
}

const Command inspect_command = {
    .name = "inspect",
    .summary = "show a model's labels, config and contents",
    .operands = "[MODEL]",
    .max_operands = 1,
    .examples = "  lidkit inspect mine.lidkit\n"
                "  lidkit inspect --json    # the ready model\n",
    .shared_flags = FLAGS_TABLES,
    .flags = flags,
    .run = inspect,
};
