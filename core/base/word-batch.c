/* Makes a batch of words from a batch of texts. */
#include "word-batch.h"

#include "markup.h"
#include "span.h"

enum { NEXT_LINE = 0x85 };

#define ZERO_WIDTH_SPACE "\u200B"

typedef struct {
    LkWordBatch view; /* first, so that either pointer is the other */
    GArray *words, *hints, *starts_sentence, *ends;
    GArray *spans;    /* of the current text's prose */
    GString *decoded; /* the current span */
} Buffers;

LkWordBatch *lk_word_batch_new(void)
{
    Buffers buffers = {.words = g_array_new(FALSE, FALSE, sizeof(LkText)),
                       .hints = g_array_new(FALSE, FALSE, sizeof(LkText)),
                       .starts_sentence = g_array_new(FALSE, TRUE, sizeof(uint8_t)),
                       .ends = g_array_new(FALSE, FALSE, sizeof(size_t)),
                       .spans = g_array_new(FALSE, FALSE, sizeof(LkText)),
                       .decoded = g_string_new(NULL)};
    return g_memdup2(&buffers, sizeof buffers);
}

void lk_word_batch_free(LkWordBatch *words)
{
    Buffers *buffers = (Buffers *)words;
    g_array_unref(buffers->words);
    g_array_unref(buffers->hints);
    g_array_unref(buffers->starts_sentence);
    g_array_unref(buffers->ends);
    g_array_unref(buffers->spans);
    g_string_free(buffers->decoded, TRUE);
    g_free(buffers);
}

static gboolean has_white_space(LkText text)
{
    for (size_t i = 0; i < text.length; i++) {
        gboolean may_lead = (guchar)text.data[i] >= 0xC2 && (guchar)text.data[i] <= 0xE3;
        gunichar character =
            may_lead ? g_utf8_get_char_validated(text.data + i, text.length - i) : 0;
        if (lk_is_space_byte(text.data[i]) ||
            (may_lead && (character == NEXT_LINE || g_unichar_isspace(character))))
            return TRUE;
    }
    return FALSE;
}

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
static void split_decoded(Buffers *buffers, LkText span)
{
    GString *decoded = g_string_truncate(buffers->decoded, 0);
    char bytes[6];
    for (const char *at = span.data; at < lk_span_end(span);)
        g_string_append_len(decoded, bytes, (gssize)decode(span, &at, bytes));
    guint index = buffers->words->len;
    lk_split_words((LkText){decoded->str, decoded->len}, buffers->words);
    for (const char *at = span.data, *copy = decoded->str; index < buffers->words->len; index++) {
        LkText *word = &g_array_index(buffers->words, LkText, index);
        while (copy < word->data)
            copy += decode(span, &at, bytes);
        const char *start = at;
        while (copy < lk_span_end(*word))
            copy += decode(span, &at, bytes);
        *word = lk_span_between(start, at);
    }
}

static void split_prose(Buffers *buffers, LkText text)
{
    lk_find_prose(text, g_array_set_size(buffers->spans, 0));
    for (guint index = 0; index < buffers->spans->len; index++) {
        LkText span = g_array_index(buffers->spans, LkText, index);
        /* The last byte of a zero-width space is the rarest. */
        if (lk_span_has(span, '&') ||
            (lk_span_has(span, ZERO_WIDTH_SPACE[2]) &&
             memmem(span.data, span.length, ZERO_WIDTH_SPACE, strlen(ZERO_WIDTH_SPACE))))
            split_decoded(buffers, span);
        else
            lk_split_words(span, buffers->words);
    }
}

void lk_word_batch_fill(LkWordBatch *words, const LkBatch *texts, gboolean keeps_lone_words)
{
    Buffers *buffers = (Buffers *)words;
    GArray *found = g_array_set_size(buffers->words, 0);
    size_t *ends = (size_t *)g_array_set_size(buffers->ends, texts->count)->data;
    for (size_t text = 0; text < texts->count; text++) {
        size_t first = found->len;
        if (!keeps_lone_words)
            split_prose(buffers, texts->texts[text]);
        else if (has_white_space(texts->texts[text]))
            lk_split_words(texts->texts[text], found);
        if (keeps_lone_words && found->len == first)
            g_array_append_vals(found, &texts->texts[text], 1);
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

void lk_word_batch_split(LkWordBatch *words, const LkBatch *texts)
{
    lk_word_batch_fill(words, texts, FALSE);
}
