/* Makes a caller's batch into what a model's steps expect: trimmed, in their unit, and clean. */
#pragma once

#include "output.h"

#include <lidkit/lidkit.h>

typedef struct {
    gboolean splits_texts; /* the model is one of words */
    gboolean cleans_text;
    LkOutput trimmed, clean;
    LkWordBatch *words;
} LkInputBuffers;

/* Changes `batch` to point into the buffers. Texts that are split give a batch of more items, with
 * `buffers->words` saying where the words of each end. */
gboolean lk_input_prepare(LkInputBuffers *buffers, LkBatch *batch, GError **error);
void lk_input_clear(LkInputBuffers *buffers);
