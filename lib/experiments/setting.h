/* A setting is one config of a sweep, checked; a config without a sweep has one. */
#pragma once

#include "core/pipeline/graph.h"
#include "holdout.h"
#include "judge.h"
#include "predictions.h"
#include "sweep.h"

/* A [predictions NAME] section. */
typedef struct {
    const LkSection *section;
    LkOptionValues *values;
    LkList path;
    LkReadOptions reading;
    const LkPredictions *predictions; /* NULL until they are read */
} LkPredictionsSection;

typedef struct {
    size_t number; /* in the sweep, from 1 */
    size_t seeds;  /* as in LkVariant */
    LkConfig *config;
    json_t *values; /* the swept keys and what each is here */
    LkGraph *graph;
    GPtrArray *data_sections, *predictions_sections;
    LkCorpus *corpus; /* NULL until its data is read */

    /* Only where the setting is scored; one of the holdouts may be NULL even then. */
    LkHoldout *choosing, *test;
    LkJudge *judge;
    json_t *data_summary;
} LkSetting;

static inline gboolean lk_setting_is_swept(const LkSetting *setting)
{
    return json_object_size(setting->values) > 0;
}

/* The holdout whose scores a row shows. */
static inline const LkHoldout *lk_setting_reported(const LkSetting *setting)
{
    return setting->test ? setting->test : setting->choosing;
}

static inline LkGold lk_setting_gold(const LkSetting *setting, const LkHoldout *holdout)
{
    return (LkGold){.labels = setting->corpus->labels,
                    .items = &holdout->scored->items,
                    .unseen = holdout->unseen,
                    .averaged_if_predicted = setting->corpus->own_label_count};
}

typedef enum { LK_AIM_TO_TRAIN, LK_AIM_TO_SCORE, LK_AIM_TO_CHECK } LkAim;

/* The settings are usable only if this adds no problem. No data is read. */
GPtrArray *lk_settings_new(const LkConfig *config, const LkSession *session, LkAim aim,
                           GPtrArray *problems);

/* The swept keys that cannot change the scores of a section. */
json_t *lk_setting_keys_not_affecting(const LkSetting *setting, const LkSection *section);
/* Whether "NAME.KEY" names files. */
gboolean lk_setting_key_names_files(const LkSetting *setting, const char *path);

/* Whether the setting chooses on folds or a split of its training data. */
gboolean lk_setting_splits_training_data(const LkSetting *setting);
/* The setting's config with every default filled in. */
char *lk_setting_text(const LkSetting *setting, gboolean with_paths);
