#pragma once

#include "model.h"

/* Loads a model, which may hold others. The message of an error starts with `name`. */
LkModel *lk_model_load_named(GBytes *bytes, const char *name, LkSession *session, GError **error);
