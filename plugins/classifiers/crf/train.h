/* Fits a linear chain by stochastic gradient descent. */
#pragma once

#include "plugins/common/linear-model.h"

typedef struct {
    double l2;
    double dropout;
    double rare_dropout;
    double margin;
    int epochs;
    double rate;
} CrfSettings;

typedef struct {
    LinearWeights states;
    float *transitions; /* a row per earlier label */
} CrfWeights;

/* The most that crf_train() allocates for the model's sake. */
double crf_training_bytes(const LkShape *shape);
gboolean crf_train(const CrfSettings *settings, LkFit *fit, const CrfWeights *out, GError **error);
