/* The words of a text's prose, as spans of the text itself. */
#include "core/base/span.h"
#include "core/base/word-batch.h"
#include "markup.h"

#define ZERO_WIDTH_SPACE "\u200B"

/* The length of the zero-width space at `at`, if it follows a letter of a script with spaces. */
static size_t hidden_bytes(LkText span, const char *at)
{
    if (!lk_span_starts_with(lk_span_between(at, lk_span_end(span)), ZERO_WIDTH_SPACE))
        return 0;
    return lk_follows_spaced_letter(span.data, at) ? strlen(ZERO_WIDTH_SPACE) : 0;
}

/* Reads the reference or byte at `*at` into `bytes`, and returns how many it gave. */
static size_t decode(LkText span, const char **at, char bytes[6])
{
    uint32_t character;
    size_t length = lk_read_reference(lk_span_between(*at, lk_span_end(span)), &character);
    bytes[0] = **at;
    *at += MAX(length, 1);
    *at += hidden_bytes(span, *at);
    return length ? g_unichar_to_utf8(character, bytes) : 1;
}

/* Splits a decoded copy of the span, and then finds the bounds of its words in the span itself. */
static void split_decoded(LkText span, GArray *words)
{
    g_autoptr(GString) decoded = g_string_sized_new(span.length);
    char bytes[6];
    for (const char *at = span.data; at < lk_span_end(span);)
        g_string_append_len(decoded, bytes, (gssize)decode(span, &at, bytes));
    guint index = words->len;
    lk_split_words((LkText){decoded->str, decoded->len}, words);
    for (const char *at = span.data, *copy = decoded->str; index < words->len; index++) {
        LkText *word = &g_array_index(words, LkText, index);
        while (copy < word->data)
            copy += decode(span, &at, bytes);
        const char *start = at;
        while (copy < lk_span_end(*word))
            copy += decode(span, &at, bytes);
        *word = lk_span_between(start, at);
    }
}

static void split_prose(LkText text, GArray *words, void *spare_array)
{
    GArray *spans = g_array_set_size(spare_array, 0);
    lk_find_prose(text, spans);
    for (guint index = 0; index < spans->len; index++) {
        LkText span = g_array_index(spans, LkText, index);
        /* The last byte of a zero-width space is the rarest. */
        if (lk_span_has(span, '&') ||
            (lk_span_has(span, ZERO_WIDTH_SPACE[2]) &&
             memmem(span.data, span.length, ZERO_WIDTH_SPACE, strlen(ZERO_WIDTH_SPACE))))
            split_decoded(span, words);
        else
            lk_split_words(span, words);
    }
}

void lk_word_batch_split(LkWordBatch *words, const LkBatch *texts)
{
    g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(LkText));
    lk_word_batch_fill(words, texts, split_prose, spans);
}
