/* Cuts a batch into the pieces that plugins are called on. */
#pragma once

#include <lidkit/types.h>

LkBatch lk_batch_slice(const LkBatch *batch, size_t first, size_t count);
/* Where the piece of a batch that starts at `first` ends: whole sentences, few enough to stay in
 * the cache. It does not depend on the threads, and so neither do results. */
size_t lk_batch_piece_end(const LkBatch *batch, size_t first);
/* The start of every piece, and then the batch's end. */
GArray *lk_batch_pieces(const LkBatch *batch);
