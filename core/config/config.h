/* A config as it was typed: sections of raw keys and values, each with its place for errors. */
#pragma once

#include "problems.h"

#include <lidkit/lidkit.h>

#define LK_MAX_CONFIG_BYTES (1u << 20)
#define LK_MAX_SECTIONS 1000
#define LK_MAX_KEYS 200

typedef struct {
    char *key;
    char *value;       /* still in its quotes, if it has any */
    char *place;       /* "file:line", or "--set" */
    char *folder;      /* what its paths are relative to */
    GBytes *in_memory; /* NULL, or holds what stands for the files that the key would name */
} LkEntry;

typedef struct {
    char *kind;
    char *name; /* the kind again, in [data], [pipeline] and [sweep] */
    char *place;
    GPtrArray *entries;
} LkSection;

struct LkConfig {
    char *origin; /* names the config in errors */
    gboolean is_file;
    gboolean is_saved; /* it comes from a model, which holds no paths */
    GPtrArray *sections;
    GPtrArray *problems; /* faults of syntax, reported together with all the others */
};

LkConfig *lk_config_parse_from(LkText text, const char *origin, const char *folder, GError **error);
LkConfig *lk_config_copy(const LkConfig *config);

LkSection *lk_config_section(const LkConfig *config, const char *name);
/* The names of the sections, ending in NULL; free the list alone. */
const char **lk_config_section_names(const LkConfig *config);
/* `section` may be NULL. */
LkEntry *lk_section_entry(const LkSection *section, const char *key);

/* "[kind name]" */
char *lk_section_header(const LkSection *section);
/* Notes "file:line: [kind name] key: message". `key` may be NULL. */
void lk_problem(GPtrArray *problems, const LkSection *section, const char *key, const char *format,
                ...) G_GNUC_PRINTF(4, 5);

/* Sets "NAME.KEY" to a copy of what `like` holds, with `value` for its value. */
gboolean lk_config_put(LkConfig *config, const char *path, const char *value, const LkEntry *like,
                       GError **error);

/* Cuts a value at each `separator` outside quotes and trims the pieces, which keep their quotes. */
GStrv lk_value_split(const char *value, char separator);
char *lk_value_unquote(const char *value);
