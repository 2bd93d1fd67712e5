/* One pass over a text, which is copied only once something in it changes. */
#pragma once

#include "plugins/common/utf8.h"

typedef struct {
    const char *start, *end;
    const char *settled; /* a rule looks no further back than this, which keeps the time linear */
    const char *copied;  /* what comes before is in `out` */
    GString *out;
    uint32_t memory; /* for the rule's own use; it starts at 0 */
} Edit;

/* A rule examines the suspicious byte at `at`, and returns the later place to go on from. */
typedef const char *Rule(Edit *edit, const char *at);

Rule drop_invisible, read_styled_letters, read_look_alikes, drop_machine_string, drop_face;
Rule drop_laugh, drop_hashtag, drop_ascii_hashtag, split_hashtag, read_mojibake, read_escape;

gboolean is_quoted_printable(LkText text);

/* As g_string_append_len(), which is slow for the many short spans of a page. */
static inline void append_bytes(GString *out, const char *from, const char *to)
{
    size_t length = out->len;
    if (length + (to - from) >= out->allocated_len)
        g_string_set_size(out, length + (to - from));
    memcpy(out->str + length, from, to - from);
    out->str[out->len = length + (to - from)] = '\0';
}

/* Edits come in the order of the text. A `character` of 0 deletes. */
static inline void edit_replace(Edit *edit, const char *from, const char *to, uint32_t character)
{
    append_bytes(edit->out, edit->copied, from);
    if (character)
        utf8_append(edit->out, character);
    edit->copied = to;
}

/* Beyond the text are spaces, and a stray byte is UTF8_REPLACEMENT. */
typedef struct {
    uint32_t code;
    const char *start, *end;
} Character;

static inline Character character_at(const Edit *edit, const char *at)
{
    if (at == edit->end)
        return (Character){' ', at, at};
    uint32_t code;
    size_t length = lk_read_character((LkText){at, edit->end - at}, &code);
    return (Character){code, at, at + length};
}

static inline Character character_before(const Edit *edit, const char *at)
{
    if (at == edit->start)
        return (Character){' ', at, at};
    const char *start = at - 1;
    while (start > edit->start && at - start < 4 && utf8_continues(*start))
        start--;
    Character character = character_at(edit, start);
    return character.end == at ? character : (Character){UTF8_REPLACEMENT, at - 1, at};
}

static inline gboolean is_letter(uint32_t code)
{
    return code < 0x80 ? g_ascii_isalpha(code) : g_unichar_isalpha(code);
}

static inline gboolean is_one_of(uint32_t code, const char *ascii)
{
    gboolean is_found = FALSE;
#pragma GCC unroll 16
    for (size_t i = 0; i < strlen(ascii); i++)
        is_found |= code == (uint32_t)ascii[i];
    return is_found;
}
