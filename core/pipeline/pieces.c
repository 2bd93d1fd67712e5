#include "pieces.h"

#define PIECE_ITEMS 512
#define PIECE_BYTES (32u << 10)

LkBatch lk_batch_slice(const LkBatch *batch, size_t first, size_t count)
{
    return (LkBatch){
        .unit = batch->unit,
        .count = count,
        .texts = batch->texts + first,
        .hints = batch->hints ? batch->hints + first : NULL,
        .starts_sentence = batch->starts_sentence ? batch->starts_sentence + first : NULL,
    };
}

size_t lk_batch_piece_end(const LkBatch *batch, size_t first)
{
    size_t last = first;
    size_t limit = MIN(batch->count, first + PIECE_ITEMS) - 1;
    for (size_t bytes = 0; last < limit && (bytes += batch->texts[last].length) < PIECE_BYTES;)
        last++;
    return lk_sentence_end(batch, last);
}

GArray *lk_batch_pieces(const LkBatch *batch)
{
    GArray *starts = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t first = 0; first < batch->count; first = lk_batch_piece_end(batch, first))
        g_array_append_val(starts, first);
    return g_array_append_vals(starts, &batch->count, 1);
}
