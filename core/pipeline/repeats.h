/* Finds the texts that repeat in a batch. Most words of running text do. */
#pragma once

#include <lidkit/types.h>

/* Puts the distinct texts in `distinct`, in order of first appearance, and each item's index among
 * them in `places`. Both have room for the batch. Returns how many are distinct. */
size_t lk_find_repeats(const LkBatch *batch, LkText *distinct, uint32_t *places);
