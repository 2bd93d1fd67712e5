/* lidkit train: from a config to a model file. */
#include "render/terminal.h"
#include "render/text.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char *output;

static const GOptionEntry flags[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Save the model here (required)", "MODEL"},
    {0},
};

/* Training may take hours, so find out first. A model is written beside its path and renamed. */
static gboolean check_writable(const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return lk_fail(error, LK_ERROR_IO, "cannot write %s: %s", path, g_strerror(EISDIR));
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return TRUE;
    g_autofree char *trial = g_strconcat(path, ".XXXXXX", NULL);
    int descriptor = g_mkstemp(trial);
    if (descriptor < 0)
        return lk_fail(error, LK_ERROR_IO, "cannot write %s: %s", path, g_strerror(errno));
    close(descriptor);
    unlink(trial);
    return TRUE;
}

static void draw_unless_curves(Screen *screen, const json_t *table)
{
    if (!table_has_style(table, "curves"))
        draw_table(screen, table);
}

static gboolean has_more_than_curves(const json_t *report)
{
    const json_t *tables = json_object_get(report, "tables");
    for (size_t i = 0; i < json_array_size(tables); i++)
        if (!table_has_style(json_array_get(tables, i), "curves"))
            return TRUE;
    return json_object_size(json_object_get(report, "metrics")) > 0;
}

static void draw_training(Screen *screen, const json_t *model)
{
    const json_t *reports = json_object_get(model, "training");
    for (size_t i = 0; i < json_array_size(reports); i++) {
        const json_t *report = json_array_get(reports, i);
        if (!has_more_than_curves(report))
            continue;
        draw_heading(screen, "%s: %s", string_at(report, "name"), string_at(report, "plugin"));
        draw_report_with(screen, report, draw_unless_curves);
    }
}

static gboolean is_standard_output(const char *path)
{
    struct stat file, standard;
    return stat(path, &file) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
           file.st_dev == standard.st_dev && file.st_ino == standard.st_ino;
}

static gboolean announce(const Invocation *call, const LkModel *model, GError **error)
{
    if (call->quiet && !call->json)
        return TRUE;
    g_autofree char *description = lk_model_describe(model);
    if (call->json)
        return print_document(call, description, NULL, error);
    g_autoptr(json_t) described = parse_document(description, error);
    if (!described ||
        (!is_standard_output(output) && !print_document(call, description, draw_training, error)))
        return FALSE;
    g_autofree char *size = format_bytes(number_at(described, "bytes"));
    const char *base = string_at(described, "add_on_to");
    print_message("Saved %s: %zu labels, %s%s%s.", output, lk_model_labels(model)->count, size,
                  *base ? ", as an add-on to " : "", base);
    return TRUE;
}

static gboolean train(const Invocation *call, GError **error)
{
    if (!output || !*output)
        return usage_error(error, "train needs -o MODEL, the file to save");
    g_autoptr(LkConfig) config = read_config(call, call->operands[0], error);
    if (!config || !lk_config_check_output(config, output, &call->host, error) ||
        !check_writable(output, error))
        return FALSE;
    g_autoptr(LkModel) model = lk_train(config, &call->host, error);
    release_stdout();
    return model && lk_model_save(model, output, error) && announce(call, model, error);
}

const Command train_command = {
    .name = "train",
    .summary = "train a config's output and save it as a model",
    .operands = "CONFIG -o MODEL",
    .min_operands = 1,
    .max_operands = 1,
    .examples = "  lidkit train experiment.ini -o mine.lidkit\n"
                "  lidkit train experiment.ini --set pipeline.output=lr -o lr.lidkit\n",
    .shared_flags = FLAGS_CONFIG,
    .flags = flags,
    .run = train,
};
