#include "scripts.h"

#include <stdlib.h>

enum {
    SCRIPT_LIMIT = 256,
    /* Latin names and terms stand in text of every script, so a language's own script counts more.
     */
    OWN_SCRIPT_WEIGHT = 4,
    HAN_BYTES = 3,
};

/* Made from han.txt, whose lines are sorted. */
extern const char lk_han_table[];

static int compare_han(const void *left, const void *right)
{
    return memcmp(left, right, HAN_BYTES);
}

static gboolean is_traditional(LkText text)
{
    LkText rest = lk_span_of(lk_han_table);
    LkText simplified = lk_span_take_until(&rest, '\n'), traditional = lk_text_trim(rest);
    ptrdiff_t lead = 0;
    for (const char *at = text.data; at + HAN_BYTES <= lk_span_end(text); at++) {
        if (((guchar)*at & 0xF0) != 0xE0)
            continue;
        lead +=
            !!bsearch(at, traditional.data, traditional.length / HAN_BYTES, HAN_BYTES, compare_han);
        lead -=
            !!bsearch(at, simplified.data, simplified.length / HAN_BYTES, HAN_BYTES, compare_han);
    }
    return lead > 0;
}

static void count_letters(LkText text, size_t counts[SCRIPT_LIMIT])
{
    size_t latin = 0;
    for (const char *at = text.data, *end = lk_span_end(text); at < end; at++) {
        latin += (guchar)((*at | 0x20) - 'a') < 26;
        gunichar character = (guchar)*at >= 0xC2 ? g_utf8_get_char_validated(at, end - at) : 0;
        if (character && character <= 0x10FFFF)
            counts[(unsigned)g_unichar_get_script(character) % SCRIPT_LIMIT]++;
    }
    counts[G_UNICODE_SCRIPT_LATIN] += latin;
    counts[G_UNICODE_SCRIPT_COMMON] = counts[G_UNICODE_SCRIPT_INHERITED] =
        counts[G_UNICODE_SCRIPT_UNKNOWN] = 0;
    counts[G_UNICODE_SCRIPT_HAN] +=
        counts[G_UNICODE_SCRIPT_HIRAGANA] + counts[G_UNICODE_SCRIPT_KATAKANA];
    counts[G_UNICODE_SCRIPT_HIRAGANA] = counts[G_UNICODE_SCRIPT_KATAKANA] = 0;
}

static void name_script(GUnicodeScript script, char code[5])
{
    guint32 letters = GUINT32_TO_BE(g_unicode_script_to_iso15924(script));
    memcpy(code, &letters, 4);
    code[4] = '\0';
}

static gboolean lists(LkText scripts, const char *code)
{
    return memmem(scripts.data, scripts.length, code, strlen(code)) != NULL;
}

static gboolean is_own(GUnicodeScript script, LkText scripts)
{
    char code[5];
    name_script(script, code);
    if (script == G_UNICODE_SCRIPT_HAN)
        return lists(scripts, "Han") || lists(scripts, "Jpan");
    return script == G_UNICODE_SCRIPT_HANGUL
               ? lists(scripts, "Kore")
               : script != G_UNICODE_SCRIPT_LATIN && lists(scripts, code);
}

void lk_find_script(LkText text, LkLanguage language, char script[5])
{
    LkText usual = lk_language_fact(language, LK_LANGUAGE_SCRIPTS);
    size_t counts[SCRIPT_LIMIT] = {0}, most = 0;
    count_letters(text, counts);
    GUnicodeScript best = G_UNICODE_SCRIPT_COMMON;
    for (GUnicodeScript each = 0; each < (GUnicodeScript)SCRIPT_LIMIT; each++) {
        size_t weight =
            counts[each] && is_own(each, usual) ? counts[each] * OWN_SCRIPT_WEIGHT : counts[each];
        weight *= each == G_UNICODE_SCRIPT_HAN ? HAN_BYTES : 1;
        if (weight > most) {
            most = weight;
            best = each;
        }
    }
    name_script(best, script);
    if (most == 0 && usual.length)
        memcpy(script, usual.data, 4);
    else if (best == G_UNICODE_SCRIPT_HAN)
        memcpy(script, lists(usual, "Jpan") ? "Jpan" : is_traditional(text) ? "Hant" : "Hans", 5);
    else if (best == G_UNICODE_SCRIPT_HANGUL)
        memcpy(script, "Kore", 5);
}
