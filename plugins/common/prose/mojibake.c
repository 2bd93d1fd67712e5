/* UTF-8 that was read as a Windows code page and saved again, as in "cafÃ©" and "РјРёСЂ". */
#include "edit.h"

enum { CONTINUATIONS = 64, FIRST_CONTINUATION = 0x80, FIRST_LEAD = 0xC0 };
/* Real text may hold a sequence by chance, but then most of its other letters are in none. */
enum { LEAST_MAJORITY = 2 };

typedef struct {
    uint32_t first_lead; /* the character of FIRST_LEAD; the others follow it */
    const gunichar2 continuations[CONTINUATIONS + 1];
} CodePage;

static const CodePage western = {u'À', u"€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8DŽ\x8F\x90‘’“”•–—˜™š›œ\x9DžŸ"};
static const CodePage cyrillic = {
    u'А', u"ЂЃ‚ѓ„…†‡€‰Љ‹ЊЌЋЏђ‘’“”•–—\x98™љ›њќћџ\xA0ЎўЈ¤Ґ¦§Ё©Є«¬\xAD®Ї°±Ііґµ¶·ё№є»јЅѕї"};

/* The byte that a character stands for in the middle of a sequence, or 0. */
static uint8_t continuation_of(const CodePage *page, uint32_t code)
{
    if (code - FIRST_CONTINUATION < CONTINUATIONS)
        return code;
    /* The page lacked the byte. Any guess keeps the script, and this is the commonest. */
    if (code == UTF8_REPLACEMENT)
        return 0x81;
    for (size_t i = 0; code >= FIRST_CONTINUATION && page->continuations[i]; i++)
        if (page->continuations[i] == code)
            return FIRST_CONTINUATION + i;
    return 0;
}

/* The character that the sequence from `lead` on stands for; its code is 0 if none starts there. */
static Character read_sequence(const Edit *edit, const CodePage *page, Character lead)
{
    Character none = {0, lead.start, lead.end}, next = lead;
    if (lead.code - page->first_lead >= 0x100 - FIRST_LEAD)
        return none;
    uint8_t bytes[4] = {lead.code - page->first_lead + FIRST_LEAD};
    size_t length = bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
    for (size_t i = 1; i < length; i++) {
        next = character_at(edit, next.end);
        bytes[i] = continuation_of(page, next.code);
    }
    uint32_t code;
    if (lk_read_character((LkText){(char *)bytes, length}, &code) < length)
        return none;
    /* The end of "café »" and of "Gruß«" would be a letter of another script. */
    GUnicodeScript script = g_unichar_get_script(code);
    uint32_t before = character_before(edit, lead.start).code;
    if (script > G_UNICODE_SCRIPT_INHERITED && script != G_UNICODE_SCRIPT_LATIN && before < 0x80 &&
        is_letter(before))
        return none;
    return (Character){code, lead.start, next.end};
}

static gboolean is_garbled(const Edit *edit, const CodePage *page)
{
    size_t garbled = 0, others = 0;
    for (const char *at = edit->start; at < edit->end;) {
        Character first = character_at(edit, at), meant = read_sequence(edit, page, first);
        garbled += meant.code != 0;
        others += !meant.code && first.code >= 0x80;
        at = meant.end;
    }
    /* A lone pair of Cyrillic capitals may be a word. */
    return garbled > (page == &cyrillic) && LEAST_MAJORITY * others < garbled;
}

const char *read_mojibake(Edit *edit, const char *at)
{
    Character suspect =
        utf8_continues(*at) ? character_before(edit, at + 1) : character_at(edit, at);
    const CodePage *page = suspect.code < cyrillic.first_lead ? &western : &cyrillic;
    if (!read_sequence(edit, page, suspect).code)
        return at + 1;
    for (at = is_garbled(edit, page) ? edit->start : edit->end; at < edit->end;) {
        Character meant = read_sequence(edit, page, character_at(edit, at));
        if (meant.code)
            edit_replace(edit, meant.start, meant.end, meant.code);
        at = meant.end;
    }
    return edit->end;
}
