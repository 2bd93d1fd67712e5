/* Made-up data for the conformance checks. Equal arguments give equal data. */
#pragma once

#include <lidkit/data.h>

#define LK_SAMPLE_LABELS 3

/* Sentences of nonsense words in the first `label_count` labels. Some have a hint. */
LkData *lk_samples_new(LkUnit unit, size_t label_count, size_t sentence_count, uint32_t seed);

/* Appends empty, broken and very long texts, some with equally odd hints. */
void lk_samples_add_odd(LkData *data);
