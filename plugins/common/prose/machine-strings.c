/* Hex, base64 and other keys, which change between digits and cases more often than words do. */
#include "edit.h"

enum { SHORTEST_HEX = 6, SHORTEST_BASE64 = 10, SHORTEST_KEY = 16, SHORTEST_DUMP = 5 };

typedef struct {
    size_t lower, upper, digits, beyond_hex;
    size_t changes; /* from a small letter to a capital, or between a letter and a digit */
} Census;

static Census take_census(const char *start, const char *end)
{
    Census census = {0};
    for (char before = ' '; start < end; before = *start++) {
        census.lower += g_ascii_islower(*start);
        census.upper += g_ascii_isupper(*start);
        census.digits += g_ascii_isdigit(*start);
        gboolean is_hex_prefix = before == '0' && *start == 'x';
        census.beyond_hex += g_ascii_isalpha(*start) && !g_ascii_isxdigit(*start) && !is_hex_prefix;
        census.changes += (g_ascii_islower(before) && g_ascii_isupper(*start)) ||
                          (g_ascii_isalpha(before) && g_ascii_isdigit(*start)) ||
                          (g_ascii_isdigit(before) && g_ascii_isalpha(*start));
    }
    return census;
}

/* Arabic in Latin letters has digits too, as in "3a2ed" and "ma3a7abibi", but fewer. */
static gboolean is_machine_made(const char *start, const char *end)
{
    Census census = take_census(start, end);
    size_t length = census.lower + census.upper + census.digits;
    gboolean is_hex = !census.beyond_hex && ((length >= SHORTEST_HEX && census.digits >= 2) ||
                                             (end - start > 2 && memcmp(start, "0x", 2) == 0));
    gboolean is_base64 = length >= SHORTEST_BASE64 && census.lower && census.upper &&
                         census.changes >= MAX(3, length / 8) &&
                         3 * (census.upper + census.digits) > length;
    gboolean is_key = length >= SHORTEST_KEY && census.digits && 4 * census.changes >= length;
    return is_hex || is_base64 || is_key;
}

static gboolean is_in_key(char byte)
{
    return g_ascii_isalnum(byte) || is_one_of(byte, "+/_-:");
}

static gboolean is_in_link(char byte)
{
    return is_in_key(byte) || is_one_of(byte, ".?=&%#~@;");
}

static const char *start_of_run(const Edit *edit, const char *at, gboolean (*belongs)(char))
{
    while (at > edit->settled && belongs(at[-1]))
        at--;
    return at;
}

static const char *end_of_run(const Edit *edit, const char *at, gboolean (*belongs)(char))
{
    while (at < edit->end && belongs(*at))
        at++;
    return at;
}

/* Two hex digits that stand alone. */
static gboolean is_byte(const Edit *edit, const char *at)
{
    return edit->end - at >= 2 && g_ascii_isxdigit(at[0]) && g_ascii_isxdigit(at[1]) &&
           !g_unichar_isalnum(character_before(edit, at).code) &&
           !g_unichar_isalnum(character_at(edit, at + 2).code);
}

/* Drops the dump of bytes, such as "4f 13 7e ca", that `at` is in, and returns its end. */
static const char *drop_dump(Edit *edit, const char *at)
{
    const char *start = at, *end = at + 2;
    while (start - edit->settled >= 3 && start[-1] == ' ' && is_byte(edit, start - 3))
        start -= 3;
    while (end < edit->end && *end == ' ' && is_byte(edit, end + 1))
        end += 3;
    if (end - start > 3 * (SHORTEST_DUMP - 1))
        edit_replace(edit, start, end, ' ');
    return end;
}

/* A link goes whole with its key, or what was left of it would pass for words. */
const char *drop_machine_string(Edit *edit, const char *at)
{
    const char *start = start_of_run(edit, at, is_in_link), *end = end_of_run(edit, at, is_in_link);
    if (end - start == 2 && is_byte(edit, start))
        return drop_dump(edit, start);
    for (const char *key = start, *after; key < end; key = after + (after < end)) {
        after = end_of_run(edit, key, is_in_key);
        if (is_machine_made(key, after)) {
            edit_replace(edit, start, end, ' ');
            break;
        }
    }
    return MAX(end, at + 1);
}
