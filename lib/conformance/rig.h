/* The smallest pipeline around the plugin under test, which is its section LK_SUBJECT. */
#pragma once

#include "core/base/session.h"

#define LK_SUBJECT "checked"

typedef struct LkRig LkRig;

/* `settings` is NULL or lists "KEY=VALUE". A required option that they lack is made up. */
LkRig *lk_rig_new(const LkPlugin *plugin, const char *const *settings, const LkHost *host,
                  GError **error);
void lk_rig_free(LkRig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LkRig, lk_rig_free)

typedef struct {
    LkData *train;
    LkData *own;  /* NULL, or what the subject trains on in the place of `train` */
    LkData *test; /* for an evaluator */
    unsigned threads;
} LkRigRun;

/* Fails when the subject refuses its options. */
gboolean lk_rig_check(const LkRig *rig, GError **error);
LkModel *lk_rig_train(const LkRig *rig, const LkRigRun *run, GError **error);
/* An evaluator's report. */
json_t *lk_rig_evaluate(const LkRig *rig, const LkRigRun *run, GError **error);
/* Saves the model in a file and opens that. */
LkModel *lk_rig_reload(const LkRig *rig, const LkModel *model, GError **error);
