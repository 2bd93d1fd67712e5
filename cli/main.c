/* The lidkit command: picks a subcommand and turns its outcome into an exit status. */
#include "cli.h"
#include "guards.h"

#include <signal.h>
#include <string.h>

enum { STATUS_OK, STATUS_FAILED, STATUS_BAD_USAGE };

static const Command *const commands[] = {
    &detect_command,  &tag_command,     &explain_command,   &eval_command,
    &run_command,     &train_command,   &check_command,     &report_command,
    &plugins_command, &inspect_command, &languages_command,
};

static const Command *find_command(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (g_str_equal(commands[i]->name, name))
            return commands[i];
    return NULL;
}

static gboolean print_overview(GError **error)
{
    g_autoptr(GString) out = g_string_new(
        "Usage:\n  lidkit COMMAND [OPTION...]\n\n"
        "Identify the language of sentences, queries and each word of code-mixed text.\n\n"
        "Commands:\n");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        g_string_append_printf(out, "  %-10s %s\n", commands[i]->name, commands[i]->summary);
    g_string_append(out, "\nExamples:\n"
                         "  echo 'Habari za asubuhi' | lidkit detect\n"
                         "  lidkit run experiment.ini --out runs/first\n\n"
                         "'lidkit COMMAND --help' lists a command's options.\n");
    return print_bytes(out->str, out->len, error);
}

static gboolean print_version(GError **error)
{
    g_autofree char *line = g_strdup_printf("lidkit %s\n", lk_version());
    return print_bytes(line, strlen(line), error);
}

static gboolean refuse_command(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(commands) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        names[i] = commands[i]->name;
    if (name[0] == '-')
        return usage_error(error, "the command comes first, before options such as '%s'", name);
    g_autofree char *suggestion = lk_suggest(name, names);
    return usage_error(error, "unknown command '%s'%s", name, suggestion);
}

/* `lidkit help COMMAND` is `lidkit COMMAND --help`. */
static gboolean print_help(const char *topic, GError **error)
{
    if (!topic)
        return print_overview(error);
    const Command *command = find_command(topic);
    return command ? invoke(command, (char *[]){"--help", NULL}, error)
                   : refuse_command(topic, error);
}

static gboolean dispatch(char **arguments, GError **error)
{
    const char *name = arguments[0];
    if (!name)
        return print_overview(error) && usage_error(error, "a command is missing");
    if (g_str_equal(name, "--version"))
        return print_version(error);
    if (g_strv_contains((const char *[]){"help", "--help", "-h", NULL}, name))
        return print_help(arguments[1], error);
    const Command *command = find_command(name);
    return command ? invoke(command, arguments + 1, error) : refuse_command(name, error);
}

int main(int argc, char **argv)
{
    /* Whatever the parent set: a closed pipe ends us, and a file size limit is a write error. */
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_IGN);
    reserve_stdout();
    install_guards();
    /* A plugin's library may bring in OpenBLAS, whose idle threads would spin. */
    g_setenv("OPENBLAS_NUM_THREADS", "1", FALSE);

    g_autoptr(GError) error = NULL;
    gboolean succeeded = dispatch(argv + MIN(argc, 1), &error);
    clear_progress();
    if (succeeded)
        return STATUS_OK;

    /* A model that changed under us may have caused any error. */
    g_autoptr(GError) cause = NULL;
    check_model_unchanged(&cause);
    g_auto(GStrv) faults = g_strsplit((cause ? cause : error)->message, "\n", -1);
    for (char **fault = faults; *fault; fault++)
        print_message("lidkit: %s", *fault);
    if (error->domain != G_OPTION_ERROR)
        return STATUS_FAILED;
    if (argc > 1 && find_command(argv[1]))
        print_message("Try 'lidkit %s --help'.", argv[1]);
    else
        print_message("Try 'lidkit --help'.");
    return STATUS_BAD_USAGE;
}
