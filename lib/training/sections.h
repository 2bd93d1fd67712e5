/* A config's [data] and [data NAME] sections, checked but not yet read. */
#pragma once

#include "core/config/options.h"

typedef struct {
    const LkSection *section;
    LkOptionValues *values;

    LkList train, dev, test, pool;
    LkReadOptions reading;
    LkList labels, pool_labels;
    int max_per_label;
    int balance;
    int folds;
    double split;
    LkList names; /* each is LABEL=NAME */

    /* `base` is read into the first if it is a name, and otherwise into the second. */
    const char *installed_base;
    LkList base_paths;
} LkDataSection;

/* The sections, with [data] first even if the config lacks it. */
GPtrArray *lk_data_sections_new(const LkConfig *config, GPtrArray *problems);

/* The file that `base` names, or NULL. */
char *lk_data_section_base(const LkDataSection *section);

/* The files or the data in memory behind one of the keys train, dev, test and pool. */
typedef struct {
    const LkDataSection *section;
    const char *key;
    const LkList *paths;
    LkData *in_memory;
} LkDataKey;

LkDataKey lk_data_key(const LkDataSection *section, const char *key);

static inline gboolean lk_data_key_is_set(LkDataKey key)
{
    return key.in_memory || key.paths->count > 0;
}

/* Whether `path` is, or lies in, what `train`, `dev` or `test` names. */
gboolean lk_data_section_reads(const LkDataSection *section, const char *path);

/* Notes each of the section's paths that does not exist. */
void lk_note_missing_files(const LkSection *section, const char *key, const LkList *paths,
                           GPtrArray *problems);
