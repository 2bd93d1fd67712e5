/* A study is a config made ready to run: every setting's graph checked, and its data read. */
#pragma once

#include "../config/sweep.h"
#include "../pipeline/plan.h"
#include "../sets/corpus.h"

typedef struct {
    size_t number; /* in the sweep, from 1 */
    const LkVariant *variant;
    LkGraph *graph;
    GPtrArray *data_sections;
    LkCorpus *corpus;
} LkSetting;

static inline gboolean lk_setting_is_swept(const LkSetting *setting)
{
    return json_object_size(setting->variant->values) > 0;
}

/* One way to fit and score a corpus: on its test data, or on data kept for choosing. */
typedef struct {
    const char *name;    /* test, dev, split or folds */
    const LkSet *scored; /* all the items that get scores */
    size_t fold_count;
    uint8_t *folds;       /* each scored item's fold; NULL when there is one */
    const LkSet **trains; /* per fold */
    const LkSet **helds;
    GPtrArray *own_sets;
} LkDesign;

void lk_design_free(LkDesign *design);

typedef enum { LK_STUDY_TO_TRAIN, LK_STUDY_TO_SCORE, LK_STUDY_TO_CHECK } LkStudyAim;

typedef struct {
    LkSession *session;
    GPtrArray *variants;
    GPtrArray *settings;
    LkLibrary *library;
    LkPlanner *planner;
    GHashTable *choosing_designs, *test_designs; /* by corpus */
} LkStudy;

/* Fails with all of the config's faults before it reads any data. */
LkStudy *lk_study_new(const LkConfig *config, LkSession *session, LkStudyAim aim, GError **error);
void lk_study_free(LkStudy *study);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LkStudy, lk_study_free)

/* Whether the setting chooses on folds or a split of its training data. */
gboolean lk_setting_splits_training_data(const LkSetting *setting);
/* Sets `*design` to NULL when the setting has no data to choose on. */
gboolean lk_study_choosing_design(LkStudy *study, const LkSetting *setting, const LkDesign **design,
                                  GError **error);
/* NULL when the setting has no test data. */
const LkDesign *lk_study_test_design(LkStudy *study, const LkSetting *setting);

GPtrArray *lk_study_plan(LkStudy *study, const LkSetting *setting, const GPtrArray *nodes,
                         const LkSet *train);

/* Fits a node on all of the training data and returns the file of its model. */
GBytes *lk_study_fit_model(LkStudy *study, const LkSetting *setting, const LkNode *node,
                           GError **error);

/* The setting's config with every default filled in. */
char *lk_setting_text(const LkSetting *setting, gboolean with_paths);
