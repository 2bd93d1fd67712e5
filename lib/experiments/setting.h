/* A setting is one config of a sweep, checked; a config without a sweep has one. */
#pragma once

#include "core/pipeline/graph.h"
#include "lib/training/corpus.h"
#include "sweep.h"

typedef struct {
    size_t number; /* in the sweep, from 1 */
    LkConfig *config;
    json_t *values; /* the swept keys and what each is here */
    LkGraph *graph;
    GPtrArray *data_sections;
    LkCorpus *corpus; /* NULL until its data is read */
} LkSetting;

static inline gboolean lk_setting_is_swept(const LkSetting *setting)
{
    return json_object_size(setting->values) > 0;
}

typedef enum { LK_AIM_TO_TRAIN, LK_AIM_TO_SCORE, LK_AIM_TO_CHECK } LkAim;

/* The settings are usable only if this adds no problem. No data is read. */
GPtrArray *lk_settings_new(const LkConfig *config, const LkSession *session, LkAim aim,
                           GPtrArray *problems);

/* Whether the setting chooses on folds or a split of its training data. */
gboolean lk_setting_splits_training_data(const LkSetting *setting);
/* The setting's config with every default filled in. */
char *lk_setting_text(const LkSetting *setting, gboolean with_paths);
