/* `eval --precision`: the least confidences at which a model's answers are right often enough. */
#pragma once

#include "cli.h"

/* Prints them as --min-confidence reads them from a file, or as JSON. */
gboolean print_thresholds(const Invocation *call, const LkData *data, double precision,
                          GError **error);
