/* lidkit eval: saved models' scores on labelled data. */
#include "render/results.h"

static char *config_path, **predictions;

static const GOptionEntry flags[] = {
    {"config", 0, 0, G_OPTION_ARG_FILENAME, &config_path,
     "Score with this config's evaluators instead of the default ones", "FILE"},
    {"predictions", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &predictions,
     "Score another system's answers, and the model only with --model; may be repeated",
     "FILE[:COLUMN]"},
    {0},
};

static gboolean scores_files(void)
{
    return predictions != NULL;
}

static gboolean evaluate(const Invocation *call, GError **error)
{
    g_autoptr(LkConfig) evaluators = read_config(call, config_path, error);
    if (!evaluators)
        return FALSE;
    const char *const *paths = call->operand_count ? call->operands : (const char *[]){"-", NULL};
    g_autoptr(LkData) data = lk_data_read(paths, &call->reader, error);
    if (!data)
        return FALSE;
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
                "  lidkit eval -m mine.lidkit test.csv --set pipeline.metric=weighted_f1\n",
    .shared_flags =
        FLAGS_CONFIG | FLAGS_MODEL | FLAGS_MODELS | FLAGS_READER | FLAGS_TABLES | FLAGS_EXPORT,
    .flags = flags,
    .lacks_default_model = scores_files,
    .run = evaluate,
};
