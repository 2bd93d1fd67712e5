/* HTML's character references. */
#include "core/base/span.h"

#include <stdlib.h>

enum { NAME_SIZE = 10, FIRST_WINDOWS = 0x80, LAST_CHARACTER = 0x10FFFF };

typedef struct {
    char name[NAME_SIZE]; /* padded with NULs */
    uint16_t character;
} Entity;

#include "references.inc"

static int compare_names(const void *name, const void *entity)
{
    return memcmp(name, ((const Entity *)entity)->name, NAME_SIZE);
}

static uint32_t named_character(LkText name)
{
    char padded[NAME_SIZE] = {0};
    memcpy(padded, name.data, name.length);
    const Entity *entity =
        bsearch(padded, entities, G_N_ELEMENTS(entities), sizeof *entities, compare_names);
    return entity ? entity->character : 0;
}

static uint32_t numbered_character(LkText digits)
{
    gboolean is_hex = digits.length && g_ascii_tolower(digits.data[0]) == 'x';
    int base = is_hex ? 16 : 10;
    uint32_t code = 0;
    for (size_t i = is_hex; i < digits.length; i++) {
        int digit = g_ascii_xdigit_value(digits.data[i]);
        if (digit < 0 || digit >= base || code > LAST_CHARACTER)
            return 0;
        code = code * base + digit;
    }
    /* Browsers read the numbers of C1 controls as Windows-1252. */
    if (code - FIRST_WINDOWS < G_N_ELEMENTS(windows_characters))
        return windows_characters[code - FIRST_WINDOWS];
    return g_unichar_validate(code) ? code : 0;
}

size_t lk_read_reference(LkText text, uint32_t *character)
{
    if (text.length < strlen("&lt;") || text.data[0] != '&')
        return 0;
    const char *semicolon = memchr(text.data + 2, ';', MIN(text.length - 2, NAME_SIZE));
    if (!semicolon)
        return 0;
    *character = text.data[1] == '#' ? numbered_character(lk_span_between(text.data + 2, semicolon))
                                     : named_character(lk_span_between(text.data + 1, semicolon));
    return *character ? semicolon + 1 - text.data : 0;
}
