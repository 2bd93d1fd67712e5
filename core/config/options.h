/* Reads and writes sections by their option tables. */
#pragma once

#include "config.h"

#include <lidkit/plugin.h>

/* A table and the struct that its offsets point into. Lists of these end with {0}. */
typedef struct {
    const LkOption *table;
    void *fields;
} LkOptionTarget;

typedef struct {
    GPtrArray *allocations;  /* behind the strings and lists */
    GPtrArray *paths;        /* every file that the section names */
    GPtrArray *path_entries; /* the LkEntries that name them */
    GString *text;           /* its keys with every default filled in */
    GString *pathless_text;  /* the same without the keys that name files */
} LkOptionValues;

/* Fills the targets' fields from the section and notes every fault, unknown keys included. */
LkOptionValues *lk_options_read(const LkConfig *config, const LkSection *section,
                                const LkOptionTarget *targets, GPtrArray *problems);
void lk_option_values_free(LkOptionValues *values);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LkOptionValues, lk_option_values_free)

/* Parses one value into the option's field. Its allocations are added to `allocations`. */
gboolean lk_option_parse(const LkOption *option, const char *value, const char *folder,
                         void *fields, GPtrArray *allocations, GError **error);

/* What the option takes, in words: "a whole number from 1 to 5". */
char *lk_option_accepts(const LkOption *option);
size_t lk_option_field_size(LkOptionType type);

/* Appends the paths as a value, in full, so that it works from any folder. */
void lk_append_paths(GString *text, const LkList *paths);
