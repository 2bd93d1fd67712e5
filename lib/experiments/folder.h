/* The folder that keeps a run. Every file in it is written in one step, so an interrupted run
 * leaves only whole ones. doc/model-format.md lists them. */
#pragma once

#include "experiment.h"

typedef struct {
    char *path;
    int descriptor;
    size_t settings;
    char *fingerprint;
    json_t *modules; /* NULL in a folder of release 0.1.0 */
} LkFolder;

/* Creates the folder for an experiment, or reopens it if it holds the same run; never another's. */
LkFolder *lk_folder_claim(const char *path, const LkExperiment *experiment, GError **error);
LkFolder *lk_folder_open(const char *path, GError **error);
void lk_folder_free(LkFolder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LkFolder, lk_folder_free)

/* Waits for other processes, since shards may share a folder. It lasts until the folder is freed.
 */
void lk_folder_lock(const LkFolder *folder);

/* The text of its config, or NULL. */
char *lk_folder_read_config(const LkFolder *folder);

gboolean lk_folder_has_record(const LkFolder *folder, size_t setting);
/* An array of the records that are there, in order. */
json_t *lk_folder_read_records(const LkFolder *folder, GError **error);

gboolean lk_folder_keep_record(const LkFolder *folder, const json_t *record, GError **error);
gboolean lk_folder_keep_predictions(const LkFolder *folder, const LkSetting *setting,
                                    const char *node, const LkHoldout *holdout,
                                    const LkScores *scores, GError **error);
gboolean lk_folder_keep_results(const LkFolder *folder, const json_t *results, GError **error);

/* Whether the folder's model is already that of this setting and node. */
gboolean lk_folder_has_model(const LkFolder *folder, const LkSetting *setting, const char *node);
gboolean lk_folder_keep_model(const LkFolder *folder, const LkSetting *setting, const char *node,
                              GBytes *model, GError **error);
