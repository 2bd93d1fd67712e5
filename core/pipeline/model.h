/* A model: the steps that one output needs, loaded from the bytes of its file. */
#pragma once

#include "predictor.h"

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
    _Atomic(LkPredictor *) spare_predictors[LK_SPARE_PREDICTORS];
};

/* `saved_model` is as for lk_graph_new(). The message of an error reads on from the file's name. */
LkModel *lk_model_load(GBytes *bytes, const LkPlugin *saved_model, LkSession *session,
                       GError **error);

/* The file of a model made of `steps`, which are fitted steps of `graph` in a model's order. */
GBytes *lk_model_pack(const LkGraph *graph, const GPtrArray *steps, GError **error);

static inline const char *lk_unit_name(LkUnit unit)
{
    return unit == LK_UNIT_WORD ? "word" : "text";
}
