/* The signs of a web or e-mail address. */
#include "span.h"

/* A country's code counts only before a path, since "etc.so" is as likely to be prose. */
static gboolean starts_with_domain_ending(LkText text)
{
    enum { LONGEST_ENDING = 4 };
    LkText ending = {text.data, 0};
    while (ending.length < MIN(text.length, LONGEST_ENDING + 1) &&
           g_ascii_isalpha(text.data[ending.length]))
        ending.length++;
    if (ending.length < text.length && *lk_span_end(ending) == '/' &&
        (ending.length == 2 || ending.length == 3))
        return TRUE;
    static const char *const usual[] = {"com", "org", "net", "edu", "gov", "info", "html", NULL};
    return lk_span_is_one_of(ending, usual);
}

/* Within a Latin word, as in "amig@s", an "@" stands for a letter unless a host's name follows. */
static gboolean is_written_as_letter(LkText before, LkText after)
{
    uint32_t last = lk_last_character(before);
    if (g_unichar_get_script(last) != G_UNICODE_SCRIPT_LATIN)
        return FALSE;
    const char *at = after.data, *end = lk_span_end(after);
    while (at < end && (g_ascii_isalnum(*at) || *at == '-' || (guchar)*at >= 0x80))
        at++;
    return at == end || (*at != '_' && (*at != '.' || at + 1 == end || !g_ascii_isalnum(at[1])));
}

LkLinkMark lk_link_mark(LkText text, const char *at)
{
    LkText after = lk_span_between(at + 1, lk_span_end(text));
    if (*at == '@')
        return is_written_as_letter(lk_span_between(text.data, at), after) ? LK_LINK_NONE
                                                                           : LK_LINK_AT;
    if (*at == ':' && lk_span_starts_with(after, "//"))
        return LK_LINK_SCHEME;
    if (*at != '.' || at == text.data || !g_ascii_isalnum(at[-1]))
        return LK_LINK_NONE;
    if (lk_span_is(lk_span_between(at - MIN(at - text.data, 3), at), "www"))
        return LK_LINK_WWW;
    return starts_with_domain_ending(after) ? LK_LINK_DOMAIN : LK_LINK_NONE;
}
