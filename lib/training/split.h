#pragma once

#include <lidkit/plugin.h>

/* lk_items_split() into equal parts. */
uint8_t *lk_items_fold(const LkItems *items, size_t folds, uint32_t seed, GError **error);

/* A hash of the text of the items from `first` up to `end`. */
uint64_t lk_hash_sentence(const LkBatch *batch, size_t first, size_t end);

/* A hash of all that the items hold, with their labels by name. */
uint64_t lk_hash_items(const LkItems *items, const LkLabels *labels);

/* Puts `count` values in a seeded random order. */
void lk_shuffle(size_t *values, size_t count, GRand *random);
