#include "redact.h"

#include "plugins/common/utf8.h"

/* The shortest telephone numbers have this many. */
#define PRIVATE_DIGITS 6
#define NUMBER_PUNCTUATION "+-./()"

static gboolean is_digit(uint32_t character)
{
    return character < 0x660 ? character - '0' < 10 : g_unichar_isdigit(character);
}

typedef struct {
    size_t digits;
    const char *address; /* where the private part of an address starts, or NULL */
} Signs;

static Signs find_signs(LkText text)
{
    Signs signs = {0};
    for (const char *at = text.data; (size_t)(at - text.data) < text.length;) {
        if (!signs.address && (*at == '@' || *at == '.' || *at == ':')) {
            LkLinkMark mark = lk_link_mark(text, at);
            signs.address = mark == LK_LINK_NONE ? NULL : mark == LK_LINK_SCHEME ? at : text.data;
        }
        signs.digits += is_digit(utf8_next(&at));
    }
    return signs;
}

/* Whether the character at `at` ends a token. In Chinese no space need surround an address. */
static gboolean separates(const char *at)
{
    uint32_t character = utf8_next(&at);
    return utf8_is_space(character) || (lk_is_unspaced(character) && !is_digit(character));
}

static LkText next_token(const char *at, const char *end)
{
    while (at < end && separates(at))
        at = g_utf8_next_char(at);
    const char *start = at;
    while (at < end && !separates(at))
        at = g_utf8_next_char(at);
    return (LkText){start, (size_t)(at - start)};
}

static void blank(GString *sentence, const char *from, const char *to)
{
    while (from < to) {
        char *start = sentence->str + (from - sentence->str);
        uint32_t character = utf8_next(&from);
        if (g_unichar_isalnum(character) || g_unichar_ismark(character))
            memset(start, ' ', (size_t)(from - start));
    }
}

static void blank_private_tokens(GString *sentence)
{
    const char *end = sentence->str + sentence->len, *number = NULL;
    size_t digits = 0; /* in the tokens from `number` on */
    for (LkText previous = {sentence->str, 0}, token;
         (token = next_token(previous.data + previous.length, end)).length; previous = token) {
        const char *token_end = token.data + token.length;
        Signs signs = find_signs(token);
        if (!signs.digits && strspn(token.data, NUMBER_PUNCTUATION) < token.length)
            digits = 0;
        else if (!digits)
            number = token.data;
        digits += signs.digits;
        if (digits >= PRIVATE_DIGITS) {
            blank(sentence, number, token_end);
            number = token_end;
        }
        if (signs.address) /* a lone "@" has been cut from the name before it */
            blank(sentence, token.length == 1 ? previous.data : signs.address, token_end);
        if (previous.length == 1 && *previous.data == '@')
            blank(sentence, token.data, token_end);
    }
}

static gboolean may_be_private(const LkText *texts, size_t count)
{
    size_t digits = 0;
    for (size_t item = 0; item < count; item++) {
        Signs signs = find_signs(texts[item]);
        if (signs.address || (digits += signs.digits) >= PRIVATE_DIGITS)
            return TRUE;
    }
    return FALSE;
}

static void redact_sentence(LkText *texts, size_t count, GStringChunk *copies)
{
    g_autoptr(GString) sentence = g_string_new(NULL);
    for (size_t item = 0; item < count; item++)
        g_string_append_c(
            g_string_append_len(sentence, texts[item].data, (gssize)texts[item].length), ' ');
    blank_private_tokens(sentence);
    const char *at = sentence->str;
    for (LkText *text = texts; text < texts + count; at += text++->length + 1)
        if (text->length && memcmp(text->data, at, text->length) != 0)
            text->data = g_string_chunk_insert_len(copies, at, (gssize)text->length);
}

Redacted redact(const LkBatch *batch)
{
    Redacted redacted = {g_memdup2(batch->texts, batch->count * sizeof(LkText)),
                         g_string_chunk_new(4096)};
    for (size_t first = 0, end; first < batch->count; first = end) {
        end = lk_sentence_end(batch, first);
        if (may_be_private(redacted.texts + first, end - first))
            redact_sentence(redacted.texts + first, end - first, redacted.copies);
    }
    return redacted;
}

void redacted_clear(Redacted *redacted)
{
    g_free(redacted->texts);
    g_clear_pointer(&redacted->copies, g_string_chunk_free);
}
