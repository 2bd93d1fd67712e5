/* An experiment is a config made ready to run: every setting's graph checked, and its data read. */
#pragma once

#include "lib/training/plan.h"
#include "setting.h"

typedef struct {
    LkSession *session;
    const LkConfig *config;
    GPtrArray *settings;
    LkCorpusCache *corpora;
    LkPlanner *planner;
    GHashTable *choosing_holdouts, *test_holdouts, *data_summaries; /* by corpus */
    GHashTable *predictions; /* by their section's text and holdout */
} LkExperiment;

/* Fails with all of the config's faults before it reads any data. */
LkExperiment *lk_experiment_new(const LkConfig *config, LkSession *session, LkAim aim,
                                GError **error);
void lk_experiment_free(LkExperiment *experiment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LkExperiment, lk_experiment_free)

GPtrArray *lk_experiment_plan(LkExperiment *experiment, const LkSetting *setting,
                              const GPtrArray *nodes, const LkSet *train);

/* Fits a node on all of the training data and returns its model. */
LkModel *lk_experiment_fit_model(LkExperiment *experiment, const LkSetting *setting,
                                 const LkNode *node, gboolean as_add_on, GError **error);
