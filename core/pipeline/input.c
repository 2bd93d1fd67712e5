#include "input.h"

#include "core/base/nfc.h"
#include "core/base/word-batch.h"

/* Training data is trimmed too. */
static gboolean trim(LkOutput *output, LkBatch *batch, GError **error)
{
    lk_output_reset_texts(output, batch->count);
    LkText *texts = output->texts.spans;
    for (size_t i = 0; i < batch->count; i++) {
        texts[i] = lk_text_trim(batch->texts[i]);
        if (texts[i].length > LK_MAX_TEXT_BYTES)
            return lk_fail(error, LK_ERROR_LIMIT, "a text has %zu bytes; the limit is %u",
                           texts[i].length, LK_MAX_TEXT_BYTES);
    }
    batch->texts = texts;
    return TRUE;
}

/* Texts that are clean already are borrowed. */
static void clean(LkOutput *output, LkBatch *batch)
{
    LkTexts *texts = &output->texts;
    lk_output_reset_texts(output, batch->count);
    for (size_t i = 0; i < batch->count; i++) {
        size_t before = texts->bytes->len;
        gboolean changed = lk_clean_text(batch->texts[i], texts->bytes);
        texts->spans[i] =
            changed ? (LkText){.length = texts->bytes->len - before} : batch->texts[i];
    }
    texts->count = batch->count;
    lk_texts_settle(texts);
    batch->texts = texts->spans;
}

gboolean lk_input_prepare(LkInputBuffers *buffers, LkBatch *batch, GError **error)
{
    if (!trim(&buffers->trimmed, batch, error))
        return FALSE;
    if (buffers->splits_texts && batch->unit == LK_UNIT_TEXT) {
        lk_word_batch_fill(buffers->words, batch, lk_split_unless_word, NULL);
        *batch = buffers->words->batch;
    }
    if (buffers->cleans_text)
        clean(&buffers->clean, batch);
    return TRUE;
}

void lk_input_clear(LkInputBuffers *buffers)
{
    lk_output_clear(&buffers->trimmed);
    lk_output_clear(&buffers->clean);
    lk_word_batch_free(buffers->words);
}
