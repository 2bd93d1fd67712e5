/* A model: the steps that one output needs, loaded from the bytes of its file. */
#pragma once

#include "predictor.h"

#include <stdatomic.h>

enum { LK_SPARE_PREDICTORS = 64 };

struct LkModel {
    atomic_uint references;
    GBytes *bytes;
    GPtrArray *arrays;
    json_t *about;        /* NULL, or the array of that name; see doc/model-format.md */
    json_t *training;     /* NULL, or the reports of the fits that have just made it */
    LkModel *base;        /* NULL unless a step keeps it */
    GString *config_text; /* with the options that are in force */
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

/* The same for a model that another one needs. */
LkModel *lk_model_load_nested(GBytes *bytes, const LkPlugin *saved_model, LkSession *session,
                              GError **error);

/* The arrays of a model made of `steps`, which are fitted steps of `graph` in a model's order. */
GPtrArray *lk_model_arrays(const LkGraph *graph, const GPtrArray *steps);
void lk_arrays_add_labels(GPtrArray *arrays, const char *name, const LkLabels *labels);

static inline const LkStep *lk_model_output(const LkModel *model)
{
    return model->steps->pdata[model->steps->len - 1];
}

/* What the model's file says of its base, or NULL. */
static inline const json_t *lk_model_base_fact(const LkModel *model, const char *key)
{
    return json_object_get(json_object_get(model->about, "base"), key);
}

/* The model, or else the first of its bases, whose file leaves out its base; NULL for a whole one.
 */
const LkModel *lk_model_find_add_on(const LkModel *model);

static inline const char *lk_unit_name(LkUnit unit)
{
    return unit == LK_UNIT_WORD ? "word" : "text";
}
