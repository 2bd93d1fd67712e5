/* Hashtags, which are often in English whatever the language of their post. */
#include "edit.h"

static gboolean is_hash(uint32_t code)
{
    return code == '#' || code == 0xFF03;
}

static gboolean is_in_hashtag(uint32_t code)
{
    return code == '_' || g_unichar_isalnum(code) || g_unichar_ismark(code);
}

/* `at` itself if no hashtag starts there, as in "C#", "#1" and "example.org/#top". */
static const char *end_of_hashtag(const Edit *edit, const char *at)
{
    Character sign = character_at(edit, at), next = character_at(edit, sign.end);
    uint32_t before = character_before(edit, at).code;
    gboolean is_chained = edit->memory && at == edit->settled;
    /* In Chinese a second sign closes the topic. */
    if (!is_hash(sign.code) ||
        (is_chained ? lk_is_unspaced(next.code) : before == '/' || before - 'A' < 26))
        return at;
    gboolean has_letter = FALSE;
    for (; is_in_hashtag(next.code); next = character_at(edit, next.end))
        has_letter |= is_letter(next.code);
    return has_letter ? next.start : at;
}

static const char *pass_hashtag(Edit *edit, const char *at, gboolean only_ascii)
{
    const char *end = end_of_hashtag(edit, at), *kept = character_at(edit, at).end;
    edit->memory = end > at;
    while (kept < end && (!only_ascii || (uint8_t)*kept < 0x80))
        kept++;
    if (kept == end)
        edit_replace(edit, at, end, ' ');
    return MAX(end, at + 1);
}

const char *drop_hashtag(Edit *edit, const char *at)
{
    return pass_hashtag(edit, at, FALSE);
}

const char *drop_ascii_hashtag(Edit *edit, const char *at)
{
    return pass_hashtag(edit, at, TRUE);
}

/* "#GutenMorgen" is two words. */
const char *split_hashtag(Edit *edit, const char *at)
{
    Character before = character_at(edit, at);
    if (!is_hash(before.code))
        return before.end;
    for (Character next; is_in_hashtag((next = character_at(edit, before.end)).code); before = next)
        if (g_unichar_islower(before.code) && g_unichar_isupper(next.code))
            edit_replace(edit, next.start, next.start, ' ');
    return before.end;
}
