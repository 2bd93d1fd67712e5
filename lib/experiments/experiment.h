/* An experiment is a config made ready to run: every setting's graph checked, and its data read. */
#pragma once

#include "holdout.h"
#include "lib/training/plan.h"
#include "setting.h"

typedef struct {
    LkSession *session;
    GPtrArray *settings;
    LkCorpusCache *corpora;
    LkPlanner *planner;
    GHashTable *choosing_holdouts, *test_holdouts; /* by corpus */
} LkExperiment;

/* Fails with all of the config's faults before it reads any data. */
LkExperiment *lk_experiment_new(const LkConfig *config, LkSession *session, LkAim aim,
                                GError **error);
void lk_experiment_free(LkExperiment *experiment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LkExperiment, lk_experiment_free)

/* Sets `*holdout` to NULL when the setting has no data to choose on. */
gboolean lk_experiment_choosing_holdout(LkExperiment *experiment, const LkSetting *setting,
                                        const LkHoldout **holdout, GError **error);
/* NULL when the setting has no test data. */
const LkHoldout *lk_experiment_test_holdout(LkExperiment *experiment, const LkSetting *setting);

GPtrArray *lk_experiment_plan(LkExperiment *experiment, const LkSetting *setting,
                              const GPtrArray *nodes, const LkSet *train);

/* Fits a node on all of the training data and returns the file of its model. */
GBytes *lk_experiment_fit_model(LkExperiment *experiment, const LkSetting *setting,
                                const LkNode *node, GError **error);
