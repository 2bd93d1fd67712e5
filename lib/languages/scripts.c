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

static int has_han(LkText table, const char *bytes)
{
    return bsearch(bytes, table.data, table.length / HAN_BYTES, HAN_BYTES, compare_han) != NULL;
}

/* Gives the character at `*at`, or the one that a reference there stands for, and moves past it. */
static gunichar take_character(const char **at, const char *end)
{
    uint32_t character = (guchar) * *at;
    size_t length = character == '&' ? lk_read_reference(lk_span_between(*at, end), &character) : 0;
    if (!length && character >= 0x80) {
        character = g_utf8_get_char_validated(*at, end - *at);
        length = character <= 0x10FFFF ? (size_t)g_utf8_skip[(guchar) * *at] : 0;
    }
    *at += MAX(length, 1);
    return character <= 0x10FFFF ? character : 0;
}

static gboolean is_traditional(const GArray *prose)
{
    LkText rest = lk_span_of(lk_han_table);
    LkText simplified = lk_span_take_until(&rest, '\n'), traditional = lk_text_trim(rest);
    ptrdiff_t lead = 0;
    for (guint i = 0; i < prose->len; i++) {
        LkText span = g_array_index(prose, LkText, i);
        for (const char *at = span.data; at < lk_span_end(span);) {
            char bytes[6];
            if (g_unichar_to_utf8(take_character(&at, lk_span_end(span)), bytes) == HAN_BYTES)
                lead += has_han(traditional, bytes) - has_han(simplified, bytes);
        }
    }
    return lead > 0;
}

static void count_letters(const GArray *prose, size_t counts[SCRIPT_LIMIT])
{
    size_t latin = 0;
    for (guint i = 0; i < prose->len; i++) {
        LkText span = g_array_index(prose, LkText, i);
        for (const char *at = span.data, *end = lk_span_end(span); at < end;) {
            if ((guchar)*at < 0x80 && *at != '&')
                latin += (guchar)((*at++ | 0x20) - 'a') < 26;
            else
                counts[(unsigned)g_unichar_get_script(take_character(&at, end)) % SCRIPT_LIMIT]++;
        }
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
    g_autoptr(GArray) prose = g_array_new(FALSE, FALSE, sizeof(LkText));
    lk_find_prose(text, prose);
    count_letters(prose, counts);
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
        memcpy(script, lists(usual, "Jpan") ? "Jpan" : is_traditional(prose) ? "Hant" : "Hans", 5);
    else if (best == G_UNICODE_SCRIPT_HANGUL)
        memcpy(script, "Kore", 5);
}
