/* Makes a lexicon of its own from a base's tables, for fewer labels or in less room. */
#pragma once

#include "training.h"

/* Whether the options ask for something that a lexicon cannot be while it borrows the base's. */
gboolean needs_own_tables(const Training *training, const Lexicon *base);

/* Stores a whole lexicon in a file of at most `megabytes`, and fills in and prepares the model. It
 * leaves out taught lanes: a label that has no other gets a popularity of 0. */
gboolean shrink_base(Training *training, const Lexicon *base, GError **error);
