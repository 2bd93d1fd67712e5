/* lidkit eval: saved models' scores on labelled data. */
#include "precision.h"
#include "render/results.h"

#include <math.h>

static char *config_path, **predictions;
static double precision = NAN;

static const GOptionEntry flags[] = {
    {"config", 0, 0, G_OPTION_ARG_FILENAME, &config_path,
     "Score with this config's evaluators instead of the default ones", "FILE"},
    {"predictions", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &predictions,
     "Score another system's answers, and the model only with --model; may be repeated",
     "FILE[:COLUMN]"},
    {"precision", 0, 0, G_OPTION_ARG_DOUBLE, &precision,
     "Print the thresholds for --min-confidence that reach this precision", "P"},
    {0},
};

static gboolean scores_files(void)
{
    return predictions != NULL;
}

static gboolean check_precision(const Invocation *call, GError **error)
{
    if (!(precision > 0 && precision <= 1))
        return usage_error(error, "--precision takes a number above 0 and up to 1, such as 0.95");
    return (!predictions && !config_path && !call->export_format &&
            !call->request.least_confidences && call->named_models->len <= 1) ||
           usage_error(error, "--precision takes one model, and none of --predictions, --config, "
                              "--export and --min-confidence");
}

static gboolean evaluate(const Invocation *call, GError **error)
{
    if (!isnan(precision) && !check_precision(call, error))
        return FALSE;
    g_autoptr(LkConfig) evaluators = read_config(call, config_path, error);
    if (!evaluators)
        return FALSE;
    const char *const *paths = call->operand_count ? call->operands : (const char *[]){"-", NULL};
    g_autoptr(LkData) data = lk_data_read(paths, &call->reader, error);
    if (!data)
        return FALSE;
    if (!isnan(precision))
        return print_thresholds(call, data, precision, error);
    const GArray *named = call->named_models;
    LkComparedModel unnamed = {.model = call->model, .request = call->request};
    g_autofree char *results = lk_compare_models(
        named->len ? (const LkComparedModel *)named->data : &unnamed, MAX(named->len, 1),
        sizeof unnamed, (const char *const *)predictions, data, evaluators, &call->host, error);
    return results && print_results(call, results, error);
}

const Command eval_command = {
    .name = "eval",
    .summary = "score models, or files of predictions, on labelled data",
    .operands = "[DATA...]",
    .max_operands = ANY_NUMBER,
    .examples = "  lidkit eval -m mine.lidkit test.csv\n"
                "  lidkit eval -m ready -m mine.lidkit test.csv    # compares the two\n"
                "  lidkit eval --languages en,de,fr queries.tsv --json\n"
                "  lidkit eval -m mine.lidkit --predictions theirs.txt test.csv\n"
                "  lidkit eval --precision 0.95 sample.tsv > thresholds.txt\n"
                "  lidkit eval -m mine.lidkit test.csv --set pipeline.metric=weighted_f1\n",
    .shared_flags =
        FLAGS_CONFIG | FLAGS_MODEL | FLAGS_MODELS | FLAGS_READER | FLAGS_TABLES | FLAGS_EXPORT,
    .flags = flags,
    .lacks_default_model = scores_files,
    .run = evaluate,
};
