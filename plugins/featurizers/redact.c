#include "redact.h"

#include "plugins/common/utf8.h"

/* The shortest telephone numbers have this many. */
enum { PRIVATE_DIGITS = 6, SHORTEST_ENDING = 2 };

/* ---- Finding what is private ---- */

/* The items of a sentence, each followed by a space. */
typedef struct {
    GString *text;
    GString *is_private; /* a flag for each byte */
} Sentence;

/* As it reads: a reference or a wide form, such as "＠", is the character that it stands for. */
static inline uint32_t take_character(const char **at, const char *end)
{
    uint32_t code;
    size_t length = **at == '&' ? lk_read_reference((LkText){*at, end - *at}, &code) : 0;
    *at += length ? length : lk_read_character((LkText){*at, end - *at}, &code);
    if (code >= U'！' && code <= U'～')
        return code - U'！' + '!';
    return code == U'﹫' ? '@' : code == U'﹒' ? '.' : code;
}

static inline gboolean is_digit(uint32_t code)
{
    return code < 0x660 ? code - '0' < 10 : g_unichar_isdigit(code);
}

static inline gboolean is_letter(uint32_t code)
{
    return code < 0x80 ? g_ascii_isalpha(code) : g_unichar_isalpha(code) || g_unichar_ismark(code);
}

/* Neither in Chinese nor in a page need a space surround an address. */
static inline gboolean separates(uint32_t code)
{
    return utf8_is_space(code) || code == '<' || code == '>' ||
           (code >= 0x80 && lk_is_unspaced(code) && !is_digit(code));
}

typedef struct {
    const char *start, *end;
    size_t digits;
    gboolean has_letters, is_lone_at;
    const char *address; /* where the private part of an address starts, or NULL */
} Token;

/* Any word may end a host's name, so "end.start" counts too. Empty at the end of the text. */
static Token take_token(const char *at, const char *end)
{
    Token token = {.start = at, .end = at};
    size_t ending = 0;          /* after a word and a dot, 1 more than its letters so far */
    gboolean in_handle = FALSE; /* which may be in any script */
    for (uint32_t code, before = ' '; at < end; before = code, token.end = at) {
        code = take_character(&at, end);
        gboolean letter = is_letter(code);
        if (separates(code) && !(in_handle && letter)) {
            if (token.start < token.end)
                break;
            token.start = at;
            continue;
        }
        token.digits += !letter && is_digit(code);
        token.has_letters |= letter;
        token.is_lone_at = code == '@' && token.start == token.end;
        in_handle = token.is_lone_at ||
                    (in_handle && (letter || is_digit(code) || code == '_' || code == '-'));
        if (code == '.')
            ending = is_letter(before) || is_digit(before);
        else
            ending = ending && letter ? ending + 1 : 0;
        if (!token.address && code == ':' && g_str_has_prefix(at, "//"))
            token.address = at;
        if (!token.address && (code == '@' || ending > SHORTEST_ENDING))
            token.address = token.start;
    }
    return token;
}

static gboolean mark(Sentence *sentence, const char *from, const char *to)
{
    memset(sentence->is_private->str + (from - sentence->text->str), TRUE, to - from);
    return TRUE;
}

/* Returns whether it found any. Whatever has no letter may part the digits of a number. */
static gboolean mark_private_tokens(Sentence *sentence)
{
    const char *start = sentence->text->str, *end = start + sentence->text->len, *number = NULL;
    memset(g_string_set_size(sentence->is_private, end - start)->str, FALSE, end - start);
    gboolean found = FALSE;
    size_t digits = 0; /* in the tokens from `number` on */
    for (Token previous = {.start = start, .end = start}, token;
         (token = take_token(previous.end, end)).start < end; previous = token) {
        if (token.has_letters && !token.digits)
            digits = 0;
        else if (!digits)
            number = token.start;
        if ((digits += token.digits) >= PRIVATE_DIGITS) {
            found = mark(sentence, number, token.end);
            number = token.end;
        }
        if (token.address) /* a lone "@" has been cut from the names around it */
            found = mark(sentence, token.is_lone_at ? previous.start : token.address, token.end);
        if (previous.is_lone_at)
            found = mark(sentence, token.start, token.end);
    }
    return found;
}

/* A quick test, which most sentences fail. */
static gboolean may_be_private(const LkText *texts, size_t count)
{
    size_t digits = 0;
    for (const LkText *text = texts; text < texts + count; text++)
        for (const char *at = text->data, *end = at + text->length; at < end;) {
            uint32_t code = take_character(&at, end);
            if (code == '@' || (digits += is_digit(code)) >= PRIVATE_DIGITS ||
                ((code == '.' || code == ':') && at < end && *at != ' '))
                return TRUE;
        }
    return FALSE;
}

static gboolean find_private(Sentence *sentence, const LkText *texts, size_t count)
{
    if (!may_be_private(texts, count))
        return FALSE;
    g_string_truncate(sentence->text, 0);
    for (size_t item = 0; item < count; item++)
        g_string_append_c(
            g_string_append_len(sentence->text, texts[item].data, (gssize)texts[item].length), ' ');
    return mark_private_tokens(sentence);
}

/* ---- Hiding it ---- */

/* The length of the "www." or ".com" at `at`, by which a preprocessor knows a link; or 0. */
static size_t link_sign_length(LkText text, const char *at)
{
    if (g_ascii_strncasecmp(at, "www.", strlen("www.")) == 0)
        return strlen("www");
    size_t length = *at == '.' && lk_link_mark(text, at) == LK_LINK_DOMAIN;
    while (length && g_ascii_isalpha(at[length]))
        length++;
    return length;
}

/* Private letters and digits become spaces or, to keep an address's or a number's form, "x" and
 * "0". Only the texts that change are copied. */
static void hide(const Sentence *sentence, gboolean keeps_form, LkText *texts, size_t count,
                 GStringChunk *copies)
{
    LkText whole = {sentence->text->str, sentence->text->len};
    g_autoptr(GString) hidden = g_string_new(NULL);
    const char *at = whole.data;
    for (LkText *text = texts; text < texts + count; text++, at++) {
        g_string_truncate(hidden, 0);
        gboolean changes = FALSE;
        for (const char *end = at + text->length, *start; (start = at) < end;) {
            at += keeps_form ? link_sign_length(whole, at) : 0;
            uint32_t code = at == start ? take_character(&at, end) : '.';
            if (sentence->is_private->str[start - whole.data] &&
                (is_letter(code) || is_digit(code))) {
                g_string_append_c(hidden, !keeps_form ? ' ' : is_digit(code) ? '0' : 'x');
                changes = TRUE;
            } else {
                g_string_append_len(hidden, start, at - start);
            }
        }
        if (changes)
            *text = (LkText){g_string_chunk_insert_len(copies, hidden->str, (gssize)hidden->len),
                             hidden->len};
    }
}

/* A preprocessor may take away the signs of an address, or spell a number out. So it is run again
 * on the sentence as it came, with nothing private in it. */
static gboolean preprocess_hidden(LkFit *fit, const Sentence *sentence, size_t first, size_t count,
                                  Redacted *redacted, GError **error)
{
    const LkBatch *raw = &fit->train->raw;
    g_autofree LkText *texts = g_memdup2(raw->texts + first, count * sizeof *texts);
    hide(sentence, TRUE, texts, count, redacted->copies);
    LkBatch batch = {raw->unit, count, texts, raw->hints ? raw->hints + first : NULL,
                     raw->starts_sentence ? raw->starts_sentence + first : NULL};
    if (!lk_fit_preprocess(fit, &batch, texts, redacted->copies, error))
        return FALSE;
    for (LkText *text = texts, *kept = redacted->texts + first; text < texts + count;
         text++, kept++)
        if (text->length != kept->length ||
            (text->length && memcmp(text->data, kept->data, text->length) != 0))
            *kept = *text;
    return TRUE;
}

gboolean redact(LkFit *fit, Redacted *redacted, GError **error)
{
    const LkBatch *batch = &fit->train->items.batch, *raw = &fit->train->raw;
    *redacted = (Redacted){g_memdup2(batch->texts, batch->count * sizeof(LkText)),
                           g_string_chunk_new(4096)};
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) is_private = g_string_new(NULL);
    Sentence sentence = {text, is_private};
    for (size_t first = 0, count; first < batch->count; first += count) {
        count = lk_sentence_end(batch, first) - first;
        if (raw->texts != batch->texts && find_private(&sentence, raw->texts + first, count) &&
            !preprocess_hidden(fit, &sentence, first, count, redacted, error))
            return FALSE;
        if (find_private(&sentence, redacted->texts + first, count))
            hide(&sentence, FALSE, redacted->texts + first, count, redacted->copies);
    }
    return TRUE;
}

void redacted_clear(Redacted *redacted)
{
    g_free(redacted->texts);
    g_clear_pointer(&redacted->copies, g_string_chunk_free);
}
