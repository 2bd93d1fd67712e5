#pragma once

#include <lidkit/plugin.h>

gboolean lexicon_fit(const void *self, LkFit *fit, GError **error);
