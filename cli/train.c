/* lidkit train: from a config to a model file. */
#include "render/terminal.h"
#include "render/text.h"

#include <errno.h>
#include <string.h>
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

static gboolean announce(const Invocation *call, const LkModel *model, GError **error)
{
    if (call->json) {
        g_autofree char *description = lk_model_describe(model);
        return print_document(call, description, NULL, error);
    }
    g_autofree char *size = format_bytes(g_bytes_get_size(lk_model_bytes(model)));
    if (!call->quiet)
        print_message("Saved %s: %zu labels, %s.", output, lk_model_labels(model)->count, size);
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
