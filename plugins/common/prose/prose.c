/* One scan says which kinds of thing a text may hold, and only those kinds get a pass. */
#include "prose.h"

#include "edit.h"
#include "suspects.h"

/* Hashtags count in a text that has fewer bytes of other letters. */
enum { LEAST_LETTER_BYTES = 5 };

typedef struct {
    Prose *prose;
    LkText text;
    unsigned kinds; /* that it may hold */
} Draft;

/* The buffer that does not hold the draft, emptied. */
static GString *spare_buffer(const Draft *draft)
{
    GString *const *buffers = draft->prose->buffers;
    return g_string_truncate(buffers[draft->text.data == buffers[0]->str], 0);
}

static void adopt(Draft *draft, const GString *written, gboolean reveals_other_kinds)
{
    draft->text = (LkText){written->str, written->len};
    if (reveals_other_kinds)
        draft->kinds = suspected_kinds(draft->text);
}

/* Returns whether the text changed. */
static gboolean apply(Draft *draft, unsigned kind, Rule *rule)
{
    if (!(draft->kinds & kind))
        return FALSE;
    const char *at = draft->text.data, *end = at + draft->text.length;
    Edit edit = {.start = at, .end = end, .settled = at, .copied = at, .out = spare_buffer(draft)};
    while ((at = find_suspect(at, end, kind)) < end)
        edit.settled = at = rule(&edit, at);
    if (edit.copied == edit.start)
        return FALSE;
    edit_replace(&edit, end, end, 0);
    adopt(draft, edit.out, kind & (ESCAPE | MOJIBAKE | INVISIBLE | STYLED));
    return TRUE;
}

/* ---- Markup and references ---- */

/* Returns whether a reference stood for something that markup or a reference starts with. */
static gboolean append_unescaped(GString *out, LkText span)
{
    gboolean may_hide_markup = FALSE;
    const char *copied = span.data, *end = span.data + span.length;
    for (const char *at = copied; (at = memchr(at, '&', end - at)); at = MAX(copied, at + 1)) {
        uint32_t character;
        size_t length = lk_read_reference((LkText){at, end - at}, &character);
        if (!length)
            continue;
        append_bytes(out, copied, at);
        utf8_append(out, character);
        may_hide_markup |= is_one_of(character, "<[`&");
        copied = at + length;
    }
    append_bytes(out, copied, end);
    return may_hide_markup;
}

/* Escaped markup is read within its span, so that a page which speaks of "&lt;style&gt;" loses no
 * more than that. */
static void append_spans(Prose *prose, GString *out, LkText text, size_t escapes)
{
    GArray *spans = g_array_set_size(prose->spans[escapes], 0);
    lk_find_prose(text, spans);
    const char *ampersand = escapes < MOST_ESCAPES ? text.data : NULL;
    for (guint i = 0; i < spans->len; i++) {
        LkText span = g_array_index(spans, LkText, i);
        const char *end = span.data + span.length;
        if (i)
            g_string_append_c(out, ' ');
        if (ampersand && ampersand <= span.data)
            ampersand = memchr(span.data, '&', text.data + text.length - span.data);
        size_t start = out->len;
        if (!ampersand || ampersand >= end) {
            append_bytes(out, span.data, end);
        } else if (append_unescaped(out, span)) {
            GString *inner = g_string_truncate(prose->unescaped[escapes], 0);
            append_bytes(inner, out->str + start, out->str + out->len);
            append_spans(prose, g_string_truncate(out, start), (LkText){inner->str, inner->len},
                         escapes + 1);
        }
    }
}

static void drop_markup(Draft *draft)
{
    if (!(draft->kinds & (MARKUP | REFERENCE)))
        return;
    GString *out = spare_buffer(draft);
    append_spans(draft->prose, out, draft->text, 0);
    if (out->len != draft->text.length || memcmp(out->str, draft->text.data, out->len) != 0)
        adopt(draft, out, TRUE);
}

/* ---- Hashtags ---- */

typedef struct {
    size_t words, bytes; /* of letters, outside links and handles */
} Amount;

/* It stops counting once `words` times `bytes` is past the `limit`. */
static Amount measure(LkText text, size_t limit)
{
    Edit edit = {.start = text.data, .end = text.data + text.length};
    Amount amount = {0};
    size_t bytes_in_word = 0;
    gboolean in_link = FALSE;
    for (const char *at = edit.start; amount.words * amount.bytes <= limit;) {
        Character character = character_at(&edit, at);
        if (utf8_is_space(character.code)) {
            amount.words += bytes_in_word && !in_link;
            amount.bytes += in_link ? 0 : bytes_in_word;
            bytes_in_word = in_link = 0;
        } else if (is_letter(character.code) || g_unichar_ismark(character.code)) {
            bytes_in_word += character.end - at;
        } else {
            in_link |= lk_link_mark(text, at) != LK_LINK_NONE;
        }
        if (at == edit.end)
            break;
        at = character.end;
    }
    return amount;
}

/* Hashtags beyond ASCII are not in English. They count where they outweigh a word or two, and the
 * more words there are, the more they must outweigh them. */
static void weigh_hashtags(Draft *draft)
{
    Draft without = *draft;
    if (!apply(&without, HASHTAG, drop_hashtag))
        return;
    size_t dropped = draft->text.length - without.text.length;
    Amount rest = measure(without.text, MAX(dropped, LEAST_LETTER_BYTES * LEAST_LETTER_BYTES));
    Draft native = *draft;
    if (rest.bytes >= LEAST_LETTER_BYTES) {
        apply(&native, HASHTAG, drop_ascii_hashtag);
        if (native.text.length - without.text.length <= rest.words * rest.bytes) {
            apply(draft, HASHTAG, drop_hashtag);
            return;
        }
    }
    apply(&native, HASHTAG, split_hashtag);
    *draft = native;
}

/* ---- All passes ---- */

static void allocate(Prose *prose)
{
    for (size_t i = 0; i < G_N_ELEMENTS(prose->buffers); i++)
        prose->buffers[i] = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(prose->unescaped); i++)
        prose->unescaped[i] = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(prose->spans); i++)
        prose->spans[i] = g_array_new(FALSE, FALSE, sizeof(LkText));
}

static LkText revise(Draft draft)
{
    if (!draft.prose->spans[0])
        allocate(draft.prose);
    /* Mail may break a line inside a tag, while a page has escapes in its links. */
    gboolean is_mail = draft.kinds & ESCAPE && is_quoted_printable(draft.text);
    if (!is_mail)
        drop_markup(&draft);
    if (apply(&draft, ESCAPE, read_escape) || is_mail)
        drop_markup(&draft);
    apply(&draft, MOJIBAKE, read_mojibake);
    apply(&draft, INVISIBLE, drop_invisible);
    apply(&draft, STYLED, read_styled_letters);
    apply(&draft, LAUGH, drop_laugh);
    apply(&draft, FACE, drop_face);
    apply(&draft, LOOK_ALIKE, read_look_alikes);
    apply(&draft, MACHINE, drop_machine_string);
    if (draft.kinds & HASHTAG)
        weigh_hashtags(&draft);
    return draft.text;
}

gboolean is_plain_prose(LkText text)
{
    return suspected_kinds(text) == 0;
}

LkText prose_of(Prose *prose, LkText text)
{
    /* A page holds nearly every kind until its markup has gone. */
    unsigned kinds = text.length && *text.data == '<' ? ALL_KINDS : suspected_kinds(text);
    return kinds ? revise((Draft){prose, text, kinds}) : text;
}

void prose_clear(Prose *prose)
{
    if (!prose->spans[0])
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(prose->buffers); i++)
        g_string_free(prose->buffers[i], TRUE);
    for (size_t i = 0; i < G_N_ELEMENTS(prose->unescaped); i++)
        g_string_free(prose->unescaped[i], TRUE);
    for (size_t i = 0; i < G_N_ELEMENTS(prose->spans); i++)
        g_clear_pointer(&prose->spans[i], g_array_unref);
}
