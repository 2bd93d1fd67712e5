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

/* The length of an escape such as "%40", or 0. That of a space is not read, as it ends no link. */
static size_t read_escape(const char *at, const char *end, uint32_t *code)
{
    if (end - at < 3 || !g_ascii_isxdigit(at[1]) || !g_ascii_isxdigit(at[2]))
        return 0;
    *code = (uint32_t)(g_ascii_xdigit_value(at[1]) << 4 | g_ascii_xdigit_value(at[2]));
    return g_ascii_isgraph(*code) && *code != '<' && *code != '>' ? 3 : 0;
}

/* As it reads: a reference, an escape or a wide form, such as "＠", is the character that it stands
 * for. Every wide dot is "。". */
static inline uint32_t take_character(const char **at, const char *end)
{
    uint32_t code;
    size_t length = **at == '&'   ? lk_read_reference((LkText){*at, end - *at}, &code)
                    : **at == '%' ? read_escape(*at, end, &code)
                                  : 0;
    *at += length ? length : lk_read_character((LkText){*at, end - *at}, &code);
    if (code < U'﹒')
        return code;
    if (code == U'．' || code == U'｡' || code == U'﹒')
        return U'。';
    if (code >= U'！' && code <= U'～')
        return code - U'！' + '!';
    return code == U'﹫' ? '@' : code;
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

/* Such as a soft hyphen or a space of no width. */
static inline gboolean is_invisible(uint32_t code)
{
    return code == 0xAD || (code >= 0x200B && g_unichar_type(code) == G_UNICODE_FORMAT);
}

static gboolean starts_with_usual_ending(const char *at, const char *end)
{
    char host[sizeof "x.info/"] = "x.";
    memcpy(host + 2, at, MIN((size_t)(end - at), sizeof host - 3));
    return lk_link_mark((LkText){host, strlen(host)}, host + 1) == LK_LINK_DOMAIN;
}

/* Whether the `code` that ends at `at` may be a host's dot. In a script without spaces, "。" ends a
 * sentence, unless "com" or the like follows. */
static inline gboolean is_dot(uint32_t before, uint32_t code, const char *at, const char *end)
{
    if (code != U'。')
        return code == '.';
    return !lk_is_unspaced(before) ||
           (at < end && g_ascii_islower(*at) && starts_with_usual_ending(at, end));
}

/* As in "例子.中国", but not after the number of an item in a list. */
static gboolean opens_unspaced_ending(uint32_t before, uint32_t code, const char *at,
                                      const char *end)
{
    return code == '.' && is_letter(before) && at < end && lk_is_unspaced(take_character(&at, end));
}

/* Passes comments, and the tags that a page shows no gap for. A NUL ends the text. */
static const char *skip_inline_tags(const char *at)
{
    static const char *const names[] = {
        "a",    "abbr",  "b",    "bdi",    "bdo", "big", "code", "em", "font", "i",   "mark",
        "nobr", "small", "span", "strong", "sub", "sup", "tt",   "u",  "s",    "wbr", NULL};
    while (*at == '<') {
        const char *name = at + 1 + (at[1] == '/'), *closer = name + strcspn(name, "<>");
        gboolean is_inline = g_str_has_prefix(name, "!--");
        size_t length = strcspn(name, " \t\r\n/<>");
        for (const char *const *known = names; *known && !is_inline; known++)
            is_inline = g_ascii_strncasecmp(name, *known, length) == 0 && !(*known)[length];
        if (!is_inline || *closer != '>')
            break;
        at = closer + 1;
    }
    return at;
}

typedef struct {
    const char *start, *end;
    size_t digits;
    gboolean has_letters, is_lone_at;
    const char *address; /* where the private part of an address starts, or NULL */
    const char *name;    /* where the name that is still open at `end` starts, or NULL */
} Token;

/* Any word may end a host's name, so "end.start" counts too. Where no spaces show how far back a
 * name goes, as in "太郎@example.jp", it goes to the last punctuation. Empty at the end of the
 * text.
 */
static Token take_token(const Token *previous, const char *end, gboolean joins_at_tags)
{
    Token token = {.start = previous->end, .end = previous->end, .name = previous->name};
    size_t ending = 0;           /* after a word and a dot, 1 more than its letters so far */
    const char *owner = NULL;    /* the name before an "@", or an unspaced one before a dot */
    gboolean in_address = FALSE; /* in a handle, a host or a path, which may be unspaced */
    uint32_t before = ' ';
    for (const char *at = token.end; at < end; token.end = at) {
        const char *here = at = joins_at_tags ? skip_inline_tags(at) : at;
        if (token.start == token.end)
            token.start = token.end = here;
        uint32_t code = take_character(&at, end);
        if (is_invisible(code))
            continue;
        gboolean letter = is_letter(code), digit = !letter && is_digit(code);
        gboolean parts = separates(code) && !(in_address && letter);
        if (parts && token.start < token.end)
            break;
        gboolean dot = is_dot(before, code, at, end) || (in_address && code == U'。');
        if (!owner && (code == '@' || (dot && lk_is_unspaced(before))))
            owner = token.name;
        gboolean in_name = letter || digit || code == '_' || code == '-' || code == '.';
        token.name = !in_name && code != '+' ? NULL : token.name ? token.name : here;
        if (parts) {
            token.start = at;
            before = code;
            continue;
        }
        token.digits += digit;
        token.has_letters |= letter;
        token.is_lone_at = code == '@' && token.start == token.end;
        if (dot)
            ending = is_letter(before) || is_digit(before);
        else
            ending = ending && letter ? ending + 1 : 0;
        if (!token.address && code == ':' && g_str_has_prefix(at, "//"))
            token.address = at;
        if (!token.address && (code == '@' || ending > SHORTEST_ENDING))
            token.address = token.start;
        if (ending > SHORTEST_ENDING && owner && token.address == token.start)
            token.address = MIN(owner, token.start);
        in_address = code == '@' || (in_address && in_name) ||
                     (token.address && (code == '/' || code == '=' || code == '#')) ||
                     opens_unspaced_ending(before, code, at, end);
        before = code;
    }
    token.name = token.address ? NULL : token.name;
    return token;
}

static gboolean mark(Sentence *sentence, const char *from, const char *to)
{
    memset(sentence->is_private->str + (from - sentence->text->str), TRUE, to - from);
    return TRUE;
}

/* Returns whether it found any. Whatever has no letter may part the digits of a number. */
static gboolean mark_private_tokens(Sentence *sentence, gboolean joins_at_tags)
{
    const char *start = sentence->text->str, *end = start + sentence->text->len, *number = NULL;
    gboolean found = FALSE;
    size_t digits = 0; /* in the tokens from `number` on */
    for (Token previous = {.start = start, .end = start}, token;
         (token = take_token(&previous, end, joins_at_tags)).start < end; previous = token) {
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
    uint32_t code = ' ';
    for (const LkText *text = texts; text < texts + count; text++)
        for (const char *at = text->data, *end = at + text->length; at < end;) {
            uint32_t before = code;
            code = take_character(&at, end);
            if (code == '@' || (digits += is_digit(code)) >= PRIVATE_DIGITS ||
                ((code == ':' || is_dot(before, code, at, end)) && at < end && *at != ' '))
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
    size_t length = sentence->text->len;
    memset(g_string_set_size(sentence->is_private, length)->str, FALSE, length);
    /* A tag may hold an address, or break one. */
    gboolean found = mark_private_tokens(sentence, FALSE);
    return (memchr(sentence->text->str, '<', length) && mark_private_tokens(sentence, TRUE)) ||
           found;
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
 * on such sentences as they came, with nothing private in them. One batch has them all, since a
 * preprocessor may be slow to start. */
static gboolean preprocess_hidden(LkFit *fit, Sentence *sentence, Redacted *redacted,
                                  GError **error)
{
    const LkBatch *raw = &fit->train->raw;
    g_autofree size_t *items = g_new(size_t, raw->count);
    g_autofree LkText *texts = g_new(LkText, raw->count);
    g_autofree LkText *hints = raw->hints ? g_new(LkText, raw->count) : NULL;
    g_autofree uint8_t *starts = raw->starts_sentence ? g_new(uint8_t, raw->count) : NULL;
    LkBatch batch = {raw->unit, 0, texts, hints, starts};
    for (size_t first = 0, count; first < raw->count; first += count) {
        count = lk_sentence_end(raw, first) - first;
        if (!find_private(sentence, raw->texts + first, count))
            continue;
        for (size_t item = first; item < first + count; item++, batch.count++) {
            items[batch.count] = item;
            texts[batch.count] = raw->texts[item];
            if (hints)
                hints[batch.count] = raw->hints[item];
            if (starts)
                starts[batch.count] = item == first;
        }
        hide(sentence, TRUE, texts + batch.count - count, count, redacted->copies);
    }
    if (batch.count > 0 && !lk_fit_preprocess(fit, &batch, texts, redacted->copies, error))
        return FALSE;
    for (size_t i = 0; i < batch.count; i++) {
        LkText *kept = &redacted->texts[items[i]];
        if (texts[i].length != kept->length ||
            (kept->length && memcmp(texts[i].data, kept->data, kept->length) != 0))
            *kept = texts[i];
    }
    return TRUE;
}

gboolean redact(LkFit *fit, Redacted *redacted, GError **error)
{
    const LkBatch *batch = &fit->train->items.batch;
    *redacted = (Redacted){g_memdup2(batch->texts, batch->count * sizeof(LkText)),
                           g_string_chunk_new(4096)};
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) is_private = g_string_new(NULL);
    Sentence sentence = {text, is_private};
    if (fit->train->raw.texts != batch->texts &&
        !preprocess_hidden(fit, &sentence, redacted, error))
        return FALSE;
    for (size_t first = 0, count; first < batch->count; first += count) {
        count = lk_sentence_end(batch, first) - first;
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
