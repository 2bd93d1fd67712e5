/* HTML's character references. */
#include "core/base/span.h"

enum { NAME_SIZE = 33, FIRST_WINDOWS = 0x80, LAST_CHARACTER = 0x10FFFF };
/* Of the names that need no semicolon. */
enum { SHORTEST_OLD_NAME = 2, LONGEST_OLD_NAME = 6 };

typedef struct {
    char name[NAME_SIZE]; /* with its semicolon, and padded with NULs */
    uint32_t character;
} Entity;

#include "references.inc"

/* Names are in the order of this number, which is far quicker to compare. */
static inline uint64_t first_eight(const char *name)
{
    uint64_t bytes;
    memcpy(&bytes, name, sizeof bytes);
    return GUINT64_FROM_BE(bytes);
}

/* 0 for an unknown name. */
static uint32_t named_character(LkText name)
{
    uint64_t key = 0;
    for (size_t i = 0; i < MIN(name.length, sizeof key); i++)
        key |= (uint64_t)name.data[i] << (56 - 8 * i);
    const Entity *entity = entities, *end = entities + G_N_ELEMENTS(entities);
    for (size_t count = end - entity; count > 1; count -= count / 2)
        entity += first_eight(entity[count / 2 - 1].name) < key ? count / 2 : 0;
    for (; entity < end && first_eight(entity->name) == key; entity++)
        if (!entity->name[name.length] && memcmp(entity->name, name.data, name.length) == 0)
            return entity->character;
    return 0;
}

static const char *read_name(const char *start, const char *end, uint32_t *character)
{
    const char *at = start;
    while (at < end && at - start < NAME_SIZE - 2 && g_ascii_isalnum(*at))
        at++;
    if (at < end && *at == ';' && (*character = named_character(lk_span_between(start, at + 1))))
        return at + 1;
    if (at < end && *at == '=') /* "?page=1&region=2" */
        return NULL;
    for (size_t length = MIN(at - start, LONGEST_OLD_NAME); length >= SHORTEST_OLD_NAME; length--)
        if ((*character = named_character((LkText){start, length})))
            return start + length;
    return NULL;
}

static const char *read_number(const char *start, const char *end, uint32_t *character)
{
    gboolean is_hex = g_ascii_tolower(*start) == 'x';
    const char *at = start + is_hex;
    uint32_t code = 0;
    for (; at < end && (is_hex ? g_ascii_isxdigit(*at) : g_ascii_isdigit(*at)); at++) {
        uint32_t digit = *at <= '9' ? *at - '0' : (*at | 0x20) - 'a' + 10;
        code = MIN(code, LAST_CHARACTER) * (is_hex ? 16 : 10) + digit;
    }
    if (at == start + is_hex)
        return NULL;
    /* Browsers read the numbers of C1 controls as Windows-1252. */
    if (code - FIRST_WINDOWS < G_N_ELEMENTS(windows_characters))
        code = windows_characters[code - FIRST_WINDOWS];
    *character = code && g_unichar_validate(code) ? code : LK_REPLACEMENT_CHARACTER;
    return at + (at < end && *at == ';');
}

size_t lk_read_reference(LkText text, uint32_t *character)
{
    if (text.length < strlen("&lt") || text.data[0] != '&')
        return 0;
    const char *after = text.data[1] == '#'
                            ? read_number(text.data + 2, lk_span_end(text), character)
                            : read_name(text.data + 1, lk_span_end(text), character);
    return after ? after - text.data : 0;
}
