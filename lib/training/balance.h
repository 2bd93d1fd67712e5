/* Evens out labels by changing weights alone, so that every word keeps its sentence. */
#pragma once

#include "set.h"

typedef enum { LK_BALANCE_NONE, LK_OVERSAMPLE, LK_UNDERSAMPLE, LK_BALANCE_WEIGHTS } LkBalance;

void lk_set_balance(LkSet *set, LkBalance balance, uint32_t seed);

/* A copy with only the first `most` items of each label. In sentences, the others stay as context.
 */
LkSet *lk_set_cap_labels(const LkSet *set, size_t most);
