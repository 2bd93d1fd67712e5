/* One scan says which kinds of thing a text may hold, and only those kinds get a pass. */
#include "prose.h"

#include "edit.h"
#include "suspects.h"

/* A feed escapes the markup of its pages, and with it their own references. */
enum { MOST_ESCAPES = 2 };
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

/* The passes that reveal letters may reveal other kinds of thing too. */
static void adopt(Draft *draft, unsigned kind, const GString *written)
{
    draft->text = (LkText){written->str, written->len};
    if (kind & (MARKUP | REFERENCE | MOJIBAKE | INVISIBLE | STYLED))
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
    adopt(draft, kind, edit.out);
    return TRUE;
}

static void drop_markup(Draft *draft)
{
    if (!(draft->kinds & MARKUP))
        return;
    GArray *found = g_array_set_size(draft->prose->spans, 0);
    lk_find_prose(draft->text, found);
    const LkText *spans = (const LkText *)found->data;
    if (found->len == 1 && spans[0].length == draft->text.length)
        return;
    GString *out = spare_buffer(draft);
    for (guint i = 0; i < found->len; i++) {
        if (i)
            g_string_append_c(out, ' ');
        g_string_append_len(out, spans[i].data, (gssize)spans[i].length);
    }
    adopt(draft, MARKUP, out);
}

static const char *read_reference(Edit *edit, const char *at)
{
    uint32_t character;
    size_t length = lk_read_reference((LkText){at, edit->end - at}, &character);
    if (length)
        edit_replace(edit, at, at + length, character);
    return at + MAX(length, 1);
}

/* Links and handles do not count. */
static gboolean has_words(LkText text)
{
    Edit edit = {.start = text.data, .end = text.data + text.length};
    size_t bytes = 0, bytes_in_word = 0;
    gboolean in_link = FALSE;
    for (const char *at = edit.start; bytes < LEAST_LETTER_BYTES;) {
        Character character = character_at(&edit, at);
        if (utf8_is_space(character.code)) {
            bytes += in_link ? 0 : bytes_in_word;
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
    return bytes >= LEAST_LETTER_BYTES;
}

static void weigh_hashtags(Draft *draft)
{
    Draft without = *draft;
    if (!apply(&without, HASHTAG, drop_hashtag))
        return;
    if (has_words(without.text))
        *draft = without;
    else
        apply(draft, HASHTAG, split_hashtag);
}

static LkText revise(Draft draft)
{
    if (!draft.prose->spans)
        *draft.prose = (Prose){{g_string_new(NULL), g_string_new(NULL)},
                               g_array_new(FALSE, FALSE, sizeof(LkText))};
    int escapes = 0;
    do
        drop_markup(&draft);
    while (escapes++ < MOST_ESCAPES && apply(&draft, REFERENCE, read_reference));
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
    unsigned kinds = suspected_kinds(text);
    return kinds ? revise((Draft){prose, text, kinds}) : text;
}

void prose_clear(Prose *prose)
{
    if (!prose->spans)
        return;
    g_string_free(prose->buffers[0], TRUE);
    g_string_free(prose->buffers[1], TRUE);
    g_clear_pointer(&prose->spans, g_array_unref);
}
