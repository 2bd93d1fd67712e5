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
Rule drop_laugh, drop_hashtag, split_hashtag, read_mojibake;

/* Edits come in the order of the text. A `character` of 0 deletes. */
static inline void edit_replace(Edit *edit, const char *from, const char *to, uint32_t character)
{
    g_string_append_len(edit->out, edit->copied, from - edit->copied);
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
    if ((uint8_t)*at < 0x80)
        return (Character){*at, at, at + 1};
    utf8proc_int32_t code;
    utf8proc_ssize_t length = utf8proc_iterate((const uint8_t *)at, edit->end - at, &code);
    return length < 0 ? (Character){UTF8_REPLACEMENT, at, at + 1}
                      : (Character){code, at, at + length};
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
    return code && code < 0x80 && strchr(ascii, (int)code);
}
