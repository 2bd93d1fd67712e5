/* A model: the steps that one output needs, loaded from the bytes of its file. */
#pragma once

#include "step.h"

#include <stdatomic.h>

enum { LK_SPARE_PREDICTORS = 64 };

struct LkModel {
    atomic_uint references;
    GBytes *bytes;
    char *config_text;
    LkConfig *config;
    LkGraph *graph;
    LkUnit unit;
    LkLabels labels;
    GPtrArray *steps; /* each after its inputs; the last is the output */

    /* Threads take and return these without a lock, so a fork can never find one held. */
    _Atomic(struct LkPredictor *) spare_predictors[LK_SPARE_PREDICTORS];
};

#define LK_READY_MODEL "ready"
char *lk_installed_model_path(const char *name);

/* The message of an error reads on from the file's name. */
LkModel *lk_model_load(GBytes *bytes, LkSession *session, GError **error);

/* The file of a model that answers with `output`, a fitted step of `graph`. */
GBytes *lk_model_pack(const LkGraph *graph, const LkStep *output);
/* What the plugins' arrays take in that file, which stores equal ones once. */
size_t lk_model_array_bytes(const LkStep *output);

static inline const char *lk_unit_name(LkUnit unit)
{
    return unit == LK_UNIT_WORD ? "word" : "text";
}
