#pragma once

#include <lidkit/types.h>

/* Sets the flag of each label that `name` stands for, or fails. */
typedef gboolean (*LkSelectLabels)(void *data, const char *name, uint8_t *selected, GError **error);

/* Turns a list such as "en=3,de" into a weight per label. Without `select`, names are labels. */
float *lk_weigh_labels(const LkLabels *labels, const char *list, LkSelectLabels select, void *data,
                       GError **error);
