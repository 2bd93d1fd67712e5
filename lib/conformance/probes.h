/* Tiny steps that surround the plugin under test, so that it needs no other module. */
#pragma once

#include <lidkit/plugin.h>

/* Featurizers of a text's bytes. */
extern const LkPlugin lk_probe_rows, lk_probe_sequence;

/* Classifiers that score a text by its hash and their option `salt`, and abstain on some.
 * The last two take a featurizer's output without reading it, since it may be malformed. */
extern const LkPlugin lk_probe_guess, lk_probe_after_rows, lk_probe_after_sequence;
