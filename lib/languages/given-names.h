/* The names that `names` under [data] gives to labels. */
#pragma once

#include <lidkit/lidkit.h>

/* The two parts of "LABEL=NAME", for g_strfreev(); NULL if either will not do. */
GStrv lk_split_given_name(const char *item);
/* The name that a model, or else its base, gives a label; or NULL. `model` may be NULL. */
const char *lk_given_name(const LkModel *model, const char *label);
