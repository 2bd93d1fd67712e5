/* The two ways to fit `logistic`. Each stores a linear model with an output per label. */
#pragma once

#include "plugins/common/samples.h"

typedef struct {
    double c;
    double tolerance;
    int max_iterations;
} LogisticSettings;

gboolean multinomial_fit(LkFit *fit, const Samples *samples, const LogisticSettings *settings,
                         GError **error);
gboolean one_vs_rest_fit(LkFit *fit, const Samples *samples, const LogisticSettings *settings,
                         GError **error);
