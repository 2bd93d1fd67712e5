#pragma once

#include "lexicon.h"

gboolean lexicon_load(void *self, LkLoad *load, GError **error);
void lexicon_describe(const void *self, LkReport *out);
