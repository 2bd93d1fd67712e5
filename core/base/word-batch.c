/* Makes a batch of words from a batch of texts. */
#include "word-batch.h"

#include "span.h"

enum { NEXT_LINE = 0x85 };

typedef struct {
    LkWordBatch view; /* first, so that either pointer is the other */
    GArray *words, *hints, *starts_sentence, *ends;
} Buffers;

LkWordBatch *lk_word_batch_new(void)
{
    Buffers buffers = {.words = g_array_new(FALSE, FALSE, sizeof(LkText)),
                       .hints = g_array_new(FALSE, FALSE, sizeof(LkText)),
                       .starts_sentence = g_array_new(FALSE, TRUE, sizeof(uint8_t)),
                       .ends = g_array_new(FALSE, FALSE, sizeof(size_t))};
    return g_memdup2(&buffers, sizeof buffers);
}

void lk_word_batch_free(LkWordBatch *words)
{
    Buffers *buffers = (Buffers *)words;
    g_array_unref(buffers->words);
    g_array_unref(buffers->hints);
    g_array_unref(buffers->starts_sentence);
    g_array_unref(buffers->ends);
    g_free(buffers);
}

static gboolean has_white_space(LkText text)
{
    for (const char *at = text.data; at < lk_span_end(text);) {
        uint32_t code = lk_next_character(&at, lk_span_end(text));
        if (code < 0x80 ? lk_is_space_byte((char)code)
                        : code == NEXT_LINE || g_unichar_isspace(code))
            return TRUE;
    }
    return FALSE;
}

void lk_split_unless_word(LkText text, GArray *words, G_GNUC_UNUSED void *data)
{
    guint before = words->len;
    if (has_white_space(text))
        lk_split_words(text, words);
    if (words->len == before)
        g_array_append_vals(words, &text, 1);
}

void lk_word_batch_fill(LkWordBatch *words, const LkBatch *texts, LkSplit *split, void *data)
{
    Buffers *buffers = (Buffers *)words;
    GArray *found = g_array_set_size(buffers->words, 0);
    size_t *ends = (size_t *)g_array_set_size(buffers->ends, texts->count)->data;
    for (size_t text = 0; text < texts->count; text++) {
        split(texts->texts[text], found, data);
        ends[text] = found->len;
    }

    g_array_set_size(buffers->starts_sentence, 0);
    uint8_t *starts = (uint8_t *)g_array_set_size(buffers->starts_sentence, found->len)->data;
    LkText *hints =
        texts->hints ? (LkText *)g_array_set_size(buffers->hints, found->len)->data : NULL;
    for (size_t text = 0, first = 0; text < texts->count; first = ends[text++]) {
        for (size_t word = first; word < ends[text]; word += LK_MAX_SENTENCE_WORDS)
            starts[word] = TRUE;
        for (size_t word = first; hints && word < ends[text]; word++)
            hints[word] = texts->hints[text];
    }
    *words = (LkWordBatch){{LK_UNIT_WORD, found->len, (LkText *)found->data, hints, starts}, ends};
}
