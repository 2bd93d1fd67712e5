/* What the subcommands share. Each is one file that defines a Command, listed in main.c.
 *
 * The command never calls setlocale(), so no locale changes its output. For the same reason flags
 * take text as G_OPTION_ARG_FILENAME, which passes the bytes through unconverted. */
#pragma once

#include <jansson.h>
#include <lidkit/lidkit.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Groups of flags that a command may take, beside --json, --threads, --plugin-path and --quiet. */
typedef enum {
    FLAGS_CONFIG = 1 << 0, /* --set */
    FLAGS_MODEL = 1 << 1,  /* --model, --languages, --min-confidence */
    FLAGS_READER = 1 << 2, /* --format, --text-column and the rest of LkReadOptions */
    FLAGS_TABLES = 1 << 3, /* --all */
    FLAGS_EXPORT = 1 << 4, /* --export */
    FLAGS_MODELS = 1 << 5, /* with FLAGS_MODEL: --model may be repeated */
} SharedFlags;

/* A parsed command line. */
typedef struct {
    const char *const *operands; /* ends in NULL */
    unsigned operand_count;
    gboolean json;
    gboolean quiet;
    LkHost host;
    const char *const *assignments; /* FLAGS_CONFIG; NULL when there are none */
    LkModel *model;                 /* FLAGS_MODEL: already open */
    LkLanguages *languages;         /* FLAGS_MODEL: of the model's labels */
    GArray *named_models;           /* FLAGS_MODEL: an LkComparedModel for each --model */
    LkRequest request;              /* FLAGS_MODEL */
    LkReadOptions reader;           /* FLAGS_READER */
    gboolean all;                   /* FLAGS_TABLES */
    const char *export_format;      /* FLAGS_EXPORT; NULL without the flag */
    gboolean by_label;              /* FLAGS_EXPORT */
} Invocation;

#define ANY_NUMBER G_MAXUINT

typedef struct {
    const char *name;
    const char *summary;  /* a phrase, with no capital and no full stop */
    const char *operands; /* as --help shows them */
    unsigned min_operands, max_operands;
    const char *examples;                   /* indented lines */
    unsigned shared_flags;                  /* SharedFlags */
    const GOptionEntry *flags, *more_flags; /* its own; either may be NULL */
    /* NULL, or whether its flags leave it with no model unless --model names one. */
    gboolean (*lacks_default_model)(void);
    /* Failing gives the exit status 1, or 2 after usage_error(). */
    gboolean (*run)(const Invocation *call, GError **error);
} Command;

extern const Command run_command, train_command, detect_command, tag_command, eval_command,
    explain_command, check_command, report_command, plugins_command, inspect_command,
    languages_command;

/* ---- invocation.c ---- */

/* Parses the flags and operands that follow the command's name, and runs it. */
gboolean invoke(const Command *command, char **arguments, GError **error);
/* Sets an error that gives the exit status 2, and returns FALSE. */
gboolean usage_error(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* By their names: the values of the command's own flags, and of those for its model and reader. */
json_t *given_flags(const Command *command);
/* Warns of a --hint that names none of the model's labels. It may be NULL. */
void check_hint(const Invocation *call, const char *hint);
/* Reads a config and applies --set. With a NULL `path`, the default evaluators. */
LkConfig *read_config(const Invocation *call, const char *path, GError **error);

/* ---- console.c ---- */

/* Keeps stdout for the results: what a plugin or its child process prints goes to stderr. */
void reserve_stdout(void);
/* For when no more plugins will run, and a file to write may be /dev/stdout. */
void release_stdout(void);
int results_descriptor(void);
/* Writes to stdout at once, unbuffered. A closed pipe ends the process quietly, by SIGPIPE. */
gboolean print_bytes(const void *bytes, size_t length, GError **error);
/* Writes a line to stderr, in place of any progress bar and with control characters escaped. */
void print_message(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Gives the host a progress bar, where stderr is a terminal, and warnings. */
void show_progress_and_warnings(LkHost *host);
void clear_progress(void);
/* In columns; 0 when the file is not a terminal that takes escape sequences. */
size_t terminal_width(int descriptor);
