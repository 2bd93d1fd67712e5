/* Teaching a base the training data's languages. */
#pragma once

#include "training.h"

/* Stores a taught lane for each label and script of the data. If `training` has no tables of its
 * own yet, it keeps the base's. */
gboolean teach(Training *training, const Lexicon *base, GError **error);
