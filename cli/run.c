/* lidkit run: an experiment, from a config to a leaderboard. */
#include "render/results.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

static char *folder, *shard;

static const GOptionEntry flags[] = {
    {"out", 'o', 0, G_OPTION_ARG_FILENAME, &folder,
     "Keep the run and its report here, or resume it", "DIR"},
    {"shard", 0, 0, G_OPTION_ARG_FILENAME, &shard, "Run only part I of N of the sweep", "I/N"},
    {0},
};

static gboolean parse_shard(LkRunOptions *options, GError **error)
{
    g_auto(GStrv) numbers = g_strsplit(shard, "/", -1);
    guint64 number, count;
    if (g_strv_length(numbers) != 2 ||
        !g_ascii_string_to_unsigned(numbers[1], 10, 1, G_MAXINT, &count, NULL) ||
        !g_ascii_string_to_unsigned(numbers[0], 10, 1, count, &number, NULL))
        return usage_error(error, "--shard takes I/N with I from 1 to N, such as 2/4, not '%s'",
                           shard);
    options->shard = number;
    options->shards = count;
    return TRUE;
}

/* Shards may share a folder. Each draws the results that it finds there under the folder's lock, so
 * the last reports are of them all. */
static gboolean add_reports(const Invocation *call, GError **error)
{
    int lock = open(folder, O_RDONLY | O_CLOEXEC);
    if (lock < 0)
        return lk_fail(error, LK_ERROR_IO, "cannot open %s: %s", folder, g_strerror(errno));
    flock(lock, LOCK_EX);
    g_autofree char *path = g_build_filename(folder, "results.json", NULL);
    g_autofree char *json = NULL;
    g_autoptr(json_t) results =
        g_file_get_contents(path, &json, NULL, error) ? parse_document(json, error) : NULL;
    gboolean saved = results && save_reports(call, results, folder, error);
    close(lock);
    return saved;
}

static gboolean run_experiment(const Invocation *call, GError **error)
{
    LkRunOptions options = {.folder = folder};
    if (shard && !parse_shard(&options, error))
        return FALSE;
    g_autoptr(LkConfig) config = read_config(call, call->operands[0], error);
    if (!config)
        return FALSE;
    g_autofree char *json = lk_run(config, &options, &call->host, error);
    /* The files come first, since a closed pipe ends the process. */
    return json && (!folder || add_reports(call, error)) && print_results(call, json, error);
}

const Command run_command = {
    .name = "run",
    .summary = "train and score every classifier of a config, and rank them",
    .operands = "CONFIG",
    .min_operands = 1,
    .max_operands = 1,
    .examples = "  lidkit run experiment.ini\n"
                "  lidkit run experiment.ini --set data.folds=5 --set lr.c=10 --export latex\n"
                "  lidkit run sweep.ini --shard 2/4 --out runs/part-2\n",
    .shared_flags = FLAGS_CONFIG | FLAGS_TABLES | FLAGS_EXPORT,
    .flags = flags,
    .run = run_experiment,
};
