/* Bytes written in hex: percent-encoding and quoted-printable, as in "caf%C3%A9" and "caf=C3=A9".
 * Once one escape is beyond doubt, so are the later ones with its sign, which the memory holds. */
#include "edit.h"

enum { ESCAPE_BYTES = 3, NO_BYTE = -1 };
/* Of bytes in UTF-8 to others. A line may be cut inside a character. */
enum { LEAST_MAJORITY = 2 };

/* Mail has no small letters in its escapes, and no encoder mixes cases as "100%Baumwolle" does. */
static int escaped_byte(const Edit *edit, const char *at, char sign)
{
    if (edit->end - at < ESCAPE_BYTES || *at != sign || !g_ascii_isxdigit(at[1]) ||
        !g_ascii_isxdigit(at[2]))
        return NO_BYTE;
    if (MAX(at[1], at[2]) >= 'a' && (sign == '=' || g_ascii_isupper(MIN(at[1], at[2]))))
        return NO_BYTE;
    return g_ascii_xdigit_value(at[1]) << 4 | g_ascii_xdigit_value(at[2]);
}

/* Mail breaks a long line anywhere, after an "=". */
static const char *skip_soft_break(const Edit *edit, const char *at)
{
    if (edit->end - at < 2 || *at != '=')
        return at;
    const char *newline = at + 1 + (at[1] == '\r');
    return newline < edit->end && *newline == '\n' ? newline + 1 : at;
}

static gboolean is_small_letter(Character character)
{
    return character.code - 'a' < 26;
}

/* "x=20" and "50%DE" are not. */
static gboolean is_beyond_doubt(const Edit *edit, const char *at)
{
    const char *after = skip_soft_break(edit, at);
    gboolean follows_letter = is_small_letter(character_before(edit, at));
    if (after > at)
        return follows_letter && is_small_letter(character_at(edit, after));
    int byte = escaped_byte(edit, at, *at);
    if (byte == NO_BYTE)
        return FALSE;
    after = at + ESCAPE_BYTES;
    const char *next = skip_soft_break(edit, after);
    while (*at == '%' && next < edit->end && (g_ascii_isalnum(*next) || *next == '+'))
        next++;
    if ((*at == '%' && byte == ' ') || escaped_byte(edit, next, *at) != NO_BYTE)
        return TRUE;
    return (g_ascii_isupper(at[1]) || g_ascii_isupper(at[2])) && !g_ascii_isalnum(byte) &&
           (follows_letter || is_small_letter(character_at(edit, after)));
}

static gboolean is_in_link(const Edit *edit, const char *at)
{
    LkText text = {edit->start, edit->end - edit->start};
    while (at > edit->settled && g_ascii_isgraph(*--at))
        if ((*at == ':' || *at == '.') && lk_link_mark(text, at) != LK_LINK_NONE)
            return TRUE;
    return FALSE;
}

/* Reads the escapes of bytes beyond ASCII from `at` on. Another encoding than UTF-8 could only be
 * guessed, so its word goes. */
static const char *read_high_bytes(Edit *edit, const char *start)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    const char *end = start;
    for (int byte; (byte = escaped_byte(edit, end, *start)) >= 0x80;) {
        g_string_append_c(bytes, (char)byte);
        end = skip_soft_break(edit, end + ESCAPE_BYTES);
    }
    size_t valid = 0;
    for (size_t read = 0, length; read < bytes->len; read += length) {
        uint32_t code;
        length = lk_read_character((LkText){bytes->str + read, bytes->len - read}, &code);
        memmove(bytes->str + valid, bytes->str + read, length);
        valid += length > 1 ? length : 0;
    }
    if (valid >= LEAST_MAJORITY * (bytes->len - valid)) {
        edit_replace(edit, start, end, 0);
        g_string_append_len(edit->out, bytes->str, (gssize)valid);
        return end;
    }
    while (start > edit->settled && g_ascii_isalpha(start[-1]))
        start--;
    while (end < edit->end && g_ascii_isalpha(*end))
        end++;
    edit_replace(edit, start, end, ' ');
    return end;
}

/* The "=?UTF-8?Q?" that opens an encoded word of a mail's header, or `at`. */
static const char *skip_header_opening(const Edit *edit, const char *at)
{
    const char *end = at + strlen("=?");
    while (end < edit->end && (g_ascii_isalnum(*end) || *end == '-'))
        end++;
    return edit->end - end >= 3 && end[0] == '?' && is_one_of(end[1], "QqBb") && end[2] == '?'
               ? end + 3
               : at;
}

/* A link keeps its escapes, so that it stays in one piece. */
const char *read_escape(Edit *edit, const char *at)
{
    if (is_in_link(edit, at)) {
        while (at < edit->end && g_ascii_isgraph(*at))
            at = MAX(skip_soft_break(edit, at), at + 1);
        return at;
    }
    const char *after =
        at + 1 < edit->end && *at == '=' && at[1] == '?' ? skip_header_opening(edit, at) : at;
    if (after == at && edit->memory != (uint8_t)*at && !is_beyond_doubt(edit, at))
        return at + 1;
    edit->memory = (uint8_t)*at;
    after = MAX(after, skip_soft_break(edit, at));
    int byte = escaped_byte(edit, at, *at);
    if (byte >= 0x80)
        return read_high_bytes(edit, at);
    if (byte != NO_BYTE)
        after = at + ESCAPE_BYTES;
    if (after > at)
        edit_replace(edit, at, after, MAX(byte, 0));
    return MAX(after, at + 1);
}

/* There, the first "=" is an escape too. */
gboolean is_quoted_printable(LkText text)
{
    Edit edit = {.start = text.data, .end = text.data + text.length};
    const char *first = memchr(text.data, '=', text.length);
    return first && (escaped_byte(&edit, first, '=') == '=' || is_beyond_doubt(&edit, first));
}
