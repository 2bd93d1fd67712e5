/* Turns a subcommand's flags and operands into an Invocation. */
#include "cli.h"
#include "guards.h"
#include "render/export.h"
#include "repeated-flags.h"

enum { MAX_THREADS = 1024 };

/* The shared flags. A process runs one command, so they last as long as it does. */
static Invocation parsed;
static gboolean wants_help, keeps_prior;
static int threads;
static char **model_paths, *languages, *min_confidence;

static const GOptionEntry config_flags[] = {
    {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &parsed.assignments,
     "Set a key of the config; KIND.NAME.KEY adds the section; may be repeated", "NAME.KEY=VALUE"},
    {0},
};

static const GOptionEntry model_flags[] = {
    {"model", 'm', 0, G_OPTION_ARG_FILENAME_ARRAY, &model_paths,
     "Use this model instead of the ready one", "FILE|NAME"},
    {"languages", 'l', 0, G_OPTION_ARG_FILENAME, &languages,
     "Choose among these labels, with optional weights", "en=3,de"},
    {"keep-prior", 0, 0, G_OPTION_ARG_NONE, &keeps_prior,
     "With --languages, still favour the more widely used ones", NULL},
    {"min-confidence", 0, 0, G_OPTION_ARG_FILENAME, &min_confidence,
     "Answer 'und' below this confidence, which may differ by label", "0.5,en=0.8,@FILE"},
    {0},
};

static const GOptionEntry reader_flags[] = {
    {"format", 0, 0, G_OPTION_ARG_FILENAME, &parsed.reader.format,
     "The input's format (default: from its extension)", "NAME"},
    {"unit", 0, 0, G_OPTION_ARG_FILENAME, &parsed.reader.unit, "What one row holds", "word|text"},
    {"encoding", 0, 0, G_OPTION_ARG_FILENAME, &parsed.reader.encoding,
     "The input's encoding (default: UTF-8)", "NAME"},
    {"text-column", 0, 0, G_OPTION_ARG_FILENAME, &parsed.reader.text_column,
     "The column that holds the text", "COLUMN"},
    {"label-column", 0, 0, G_OPTION_ARG_FILENAME, &parsed.reader.label_column,
     "The column that holds the label", "COLUMN"},
    {"hint-column", 0, 0, G_OPTION_ARG_FILENAME, &parsed.reader.hint_column,
     "The column that holds a likely language", "COLUMN"},
    {"sentence-end", 0, 0, G_OPTION_ARG_FILENAME, &parsed.reader.sentence_end,
     "The word that ends a sentence", "WORD"},
    {"label-from", 0, 0, G_OPTION_ARG_FILENAME, &parsed.reader.label_from,
     "In a folder, what is named after the labels", "file|folder|path"},
    {"skip-bad-rows", 0, 0, G_OPTION_ARG_NONE, &parsed.reader.skip_bad_rows,
     "Go on past malformed rows, and count them", NULL},
    {0},
};

static const GOptionEntry table_flags[] = {
    {"all", 0, 0, G_OPTION_ARG_NONE, &parsed.all, "Shorten nothing and leave no table out", NULL},
    {0},
};

static const GOptionEntry export_flags[] = {
    {"export", 0, 0, G_OPTION_ARG_FILENAME, &parsed.export_format,
     "Print only the leaderboard, as markdown, csv or latex", "FORMAT"},
    {"by-label", 0, 0, G_OPTION_ARG_NONE, &parsed.by_label,
     "With --export, print F1 by model and label instead", NULL},
    {0},
};

static const GOptionEntry common_flags[] = {
    {"json", 0, 0, G_OPTION_ARG_NONE, &parsed.json, "Print JSON", NULL},
    {"threads", 0, 0, G_OPTION_ARG_INT, &threads, "Use this many threads (default: every core)",
     "N"},
    {"plugin-path", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &parsed.host.plugin_path,
     "Look for plugins here first; may be repeated", "DIR"},
    {"quiet", 'q', 0, G_OPTION_ARG_NONE, &parsed.quiet, "Show no progress and no warnings", NULL},
    {"help", 'h', 0, G_OPTION_ARG_NONE, &wants_help, "Show this help", NULL},
    {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &parsed.operands, NULL, NULL},
    {0},
};

gboolean usage_error(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error,
                      g_error_new_valist(G_OPTION_ERROR, G_OPTION_ERROR_FAILED, format, arguments));
    va_end(arguments);
    return FALSE;
}

static void note_flag(json_t *given, const GOptionEntry *flag)
{
    g_autofree char *name = g_strconcat("--", flag->long_name, NULL);
    if (flag->arg == G_OPTION_ARG_FILENAME && *(char **)flag->arg_data) {
        g_autofree char *value = g_utf8_make_valid(*(char **)flag->arg_data, -1);
        json_object_set_new(given, name, json_string(value));
    } else if ((flag->arg == G_OPTION_ARG_NONE || flag->arg == G_OPTION_ARG_INT) &&
               *(int *)flag->arg_data > 0) {
        json_object_set_new(given, name, json_integer(*(int *)flag->arg_data));
    }
}

json_t *given_flags(const Command *command)
{
    const GOptionEntry *tables[] = {command->flags, command->more_flags, model_flags, reader_flags};
    json_t *given = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const GOptionEntry *flag = tables[i]; flag && flag->long_name; flag++)
            note_flag(given, flag);
    return given;
}

void check_hint(const Invocation *call, const char *hint)
{
    if (hint && *hint && !call->quiet &&
        lk_languages_find(call->languages, (LkText){hint, strlen(hint)}) == LK_NO_LABEL)
        print_message("lidkit: warning: --hint %s names none of the model's labels; `lidkit "
                      "languages` lists them",
                      hint);
}

LkConfig *read_config(const Invocation *call, const char *path, GError **error)
{
    g_autoptr(LkConfig) config =
        path ? lk_config_read(path, error) : lk_config_read_default_evaluators(error);
    if (!config)
        return NULL;
    for (size_t i = 0; call->assignments && call->assignments[i]; i++)
        if (!lk_config_set(config, call->assignments[i], error))
            return NULL;
    return g_steal_pointer(&config);
}

static GOptionContext *new_parser(const Command *command, GPtrArray *repeated)
{
    GOptionContext *parser = g_option_context_new(command->operands);
    g_option_context_set_help_enabled(parser, FALSE);
    add_flags(parser, command->flags, repeated);
    add_flags(parser, command->more_flags, repeated);
    if (command->shared_flags & FLAGS_CONFIG)
        add_flags(parser, config_flags, repeated);
    if (command->shared_flags & FLAGS_MODEL)
        add_flags(parser, model_flags, repeated);
    if (command->shared_flags & FLAGS_READER)
        add_flags(parser, reader_flags, repeated);
    if (command->shared_flags & FLAGS_TABLES)
        add_flags(parser, table_flags, repeated);
    if (command->shared_flags & FLAGS_EXPORT)
        add_flags(parser, export_flags, repeated);
    add_flags(parser, common_flags, repeated);
    return parser;
}

static gboolean print_command_help(const Command *command, GOptionContext *parser, GError **error)
{
    g_autofree char *summary =
        g_strdup_printf("%c%s.", g_ascii_toupper(command->summary[0]), command->summary + 1);
    g_option_context_set_summary(parser, summary);
    g_autofree char *flags = g_option_context_get_help(parser, TRUE, NULL);
    g_autoptr(GString) out = g_string_new(flags);
    g_string_replace(out, "\xe2\x80\xa6", "...", 1);
    g_string_append_printf(out, "Examples:\n%s", command->examples);
    return print_bytes(out->str, out->len, error);
}

static gboolean check_usage(const Command *command, GError **error)
{
    if (parsed.operand_count < command->min_operands)
        return usage_error(error, "%s needs %s", command->name, command->operands);
    if (parsed.operand_count > command->max_operands)
        return usage_error(error, "unexpected argument '%s'",
                           parsed.operands[command->max_operands]);
    if (model_paths && model_paths[1] && !(command->shared_flags & FLAGS_MODELS))
        return usage_error(error, "--model can be given only once; `lidkit eval` compares several");
    if (threads < 0 || threads > MAX_THREADS)
        return usage_error(error, "--threads takes 1 to %d, or 0 for every core", MAX_THREADS);
    if (parsed.reader.format && !g_strv_contains(lk_data_formats(), parsed.reader.format)) {
        g_autofree char *formats = g_strjoinv(", ", (char **)lk_data_formats());
        return usage_error(error, "unknown format '%s'; --format takes %s", parsed.reader.format,
                           formats);
    }
    if (parsed.reader.unit &&
        !g_strv_contains((const char *[]){"word", "text", NULL}, parsed.reader.unit))
        return usage_error(error, "--unit takes word or text, not '%s'", parsed.reader.unit);
    if (parsed.export_format && !find_exporter(parsed.export_format))
        return usage_error(error, "--export takes markdown, csv or latex, not '%s'",
                           parsed.export_format);
    if (parsed.by_label && !parsed.export_format)
        return usage_error(error, "--by-label needs --export");
    if (parsed.export_format && parsed.json)
        return usage_error(error, "--export and --json exclude each other");
    for (size_t i = 0; parsed.assignments && parsed.assignments[i]; i++)
        if (!g_pattern_match_simple("?*.?*=*", parsed.assignments[i]))
            return usage_error(error, "--set takes NAME.KEY=VALUE, not '%s'",
                               parsed.assignments[i]);
    return TRUE;
}

/* The thresholds are for labels that the command has yet to read. */
static gboolean run_without_model(const Command *command, GError **error)
{
    if (languages)
        return usage_error(error,
                           "--languages needs --model, since it cannot change a file's answers");
    g_autoptr(GError) cause = NULL;
    g_autoptr(LkThresholds) thresholds = NULL;
    if (min_confidence && !(thresholds = lk_thresholds_new(NULL, min_confidence, NULL, &cause)))
        return usage_error(error, "--min-confidence: %s", cause->message);
    Invocation call = parsed;
    call.request.least_confidences = thresholds;
    return command->run(&call, error);
}

/* Opens the first of `paths`, or the ready model for NULL, then any others, and runs the command.
 */
static gboolean run_with_models(const Command *command, char **paths, GError **error)
{
    g_autoptr(LkModel) model = lk_model_open(paths ? *paths : NULL, &parsed.host, error);
    if (!model)
        return FALSE;
    g_autofree float *weights = NULL;
    if (languages && !(weights = lk_model_weigh_labels(model, languages, error)))
        return FALSE;
    g_autoptr(GError) cause = NULL;
    g_autoptr(LkThresholds) thresholds = NULL;
    g_autofree char *warning = NULL;
    if (min_confidence &&
        !(thresholds = lk_thresholds_new(model, min_confidence, &warning, &cause)))
        return usage_error(error, "--min-confidence: %s", cause->message);
    if (warning && parsed.host.warn)
        parsed.host.warn(parsed.host.data, warning);
    g_autoptr(LkLanguages) model_languages = lk_languages_of_model(model);
    Invocation call = parsed;
    call.model = model;
    call.languages = model_languages;
    call.request = (LkRequest){.label_weights = weights,
                               .keeps_prior = keeps_prior,
                               .least_confidences = thresholds,
                               .threads = threads};
    if (!paths)
        return command->run(&call, error);
    LkComparedModel named = {model_paths[1] ? *paths : NULL, model, call.request};
    g_array_append_val(call.named_models, named);
    return paths[1] ? run_with_models(command, paths + 1, error) : command->run(&call, error);
}

gboolean invoke(const Command *command, char **arguments, GError **error)
{
    g_autofree char *program = g_strconcat("lidkit ", command->name, NULL);
    g_set_prgname(program);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, program);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) command_line = g_strv_builder_end(builder);

    g_autoptr(GPtrArray) repeated = repeated_flags_new();
    g_autoptr(GOptionContext) parser = new_parser(command, repeated);
    if (!g_option_context_parse_strv(parser, &command_line, error) ||
        !settle_repeated_flags(repeated, error))
        return FALSE;
    if (wants_help)
        return print_command_help(command, parser, error);

    static const char *const no_operands[] = {NULL};
    if (!parsed.operands)
        parsed.operands = no_operands;
    parsed.operand_count = g_strv_length((char **)parsed.operands);
    if (!check_usage(command, error))
        return FALSE;
    parsed.host.threads = threads;
    guard_model(&parsed.host);
    if (!parsed.quiet)
        show_progress_and_warnings(&parsed.host);
    parsed.reader.warn = parsed.host.warn;
    parsed.named_models = g_array_new(FALSE, FALSE, sizeof(LkComparedModel));
    if (!model_paths && command->lacks_default_model && command->lacks_default_model())
        return run_without_model(command, error);
    return command->shared_flags & FLAGS_MODEL ? run_with_models(command, model_paths, error)
                                               : command->run(&parsed, error);
}
