#include "scripts.h"

#include "lib/markup/markup.h"

#include <stdlib.h>

enum {
    MAX_SCRIPTS = 32, /* in one text; any others are not counted */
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

static gboolean is_traditional(const GArray *prose, LkText usual)
{
    LkText rest = lk_span_of(lk_han_table);
    LkText simplified = lk_span_take_until(&rest, '\n'), traditional = lk_text_trim(rest);
    ptrdiff_t lead = 0;
    for (guint i = 0; i < prose->len; i++) {
        LkText span = g_array_index(prose, LkText, i);
        for (const char *at = span.data; at < lk_span_end(span);) {
            char bytes[6];
            if (g_unichar_to_utf8(lk_next_unescaped(&at, lk_span_end(span)), bytes) == HAN_BYTES)
                lead += has_han(traditional, bytes) - has_han(simplified, bytes);
        }
    }
    return lead ? lead > 0 : lk_span_starts_with(usual, "Hant");
}

/* A text has few scripts, so a list is quicker than a table of them all. */
typedef struct {
    size_t count;
    GUnicodeScript scripts[MAX_SCRIPTS];
    size_t letters[MAX_SCRIPTS];
} Census;

static gboolean is_letters_script(GUnicodeScript script)
{
    return script != G_UNICODE_SCRIPT_COMMON && script != G_UNICODE_SCRIPT_INHERITED &&
           script != G_UNICODE_SCRIPT_UNKNOWN;
}

/* Moves to the next ASCII byte, and returns how many characters it passed. */
static size_t skip_run(const char **at, const char *end)
{
    size_t characters = 0;
    const char *next = *at;
    for (; next < end && (guchar)*next >= 0x80; next++)
        characters += (guchar)*next >= 0xC0;
    *at = next;
    return characters;
}

static void add_letters(Census *census, GUnicodeScript script, size_t letters)
{
    if (script == G_UNICODE_SCRIPT_HIRAGANA || script == G_UNICODE_SCRIPT_KATAKANA)
        script = G_UNICODE_SCRIPT_HAN;
    size_t place = 0;
    while (place < census->count && census->scripts[place] != script)
        place++;
    if (place == census->count && place < MAX_SCRIPTS) {
        census->scripts[census->count++] = script;
        census->letters[place] = 0;
    }
    if (place < MAX_SCRIPTS)
        census->letters[place] += letters;
}

/* Those of ASCII are counted in bulk. A run of others has the script of its first letter,
 * unless that is Latin, as in "café很好". */
static void count_letters(LkText span, Census *census)
{
    size_t latin = 0;
    uint8_t has_others = 0;
    for (size_t i = 0; i < span.length; i++) {
        latin += (guchar)((span.data[i] | 0x20) - 'a') < 26;
        has_others |= ((guchar)span.data[i] >= 0x80) | (span.data[i] == '&');
    }
    for (const char *at = span.data, *end = lk_span_end(span); has_others && at < end;) {
        const char *start = at;
        if ((guchar)*at < 0x80 && *at != '&') {
            at++;
            continue;
        }
        GUnicodeScript script = g_unichar_get_script(lk_next_unescaped(&at, end));
        for (const char *name = start; *start == '&' && name < at; name++)
            latin -= g_ascii_isalpha(*name);
        if (is_letters_script(script))
            add_letters(census, script,
                        script == G_UNICODE_SCRIPT_LATIN ? 1 : 1 + skip_run(&at, end));
    }
    add_letters(census, G_UNICODE_SCRIPT_LATIN, latin);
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
    if (script == G_UNICODE_SCRIPT_LATIN)
        return FALSE;
    char code[5];
    name_script(script, code);
    if (script == G_UNICODE_SCRIPT_HAN)
        return lists(scripts, "Han") || lists(scripts, "Jpan");
    return lists(scripts, script == G_UNICODE_SCRIPT_HANGUL ? "Kore" : code);
}

void lk_find_script(LkText text, LkLanguage language, char script[5])
{
    LkText usual = lk_language_fact(language, LK_LANGUAGE_SCRIPTS);
    g_autoptr(GArray) prose = g_array_new(FALSE, FALSE, sizeof(LkText));
    lk_find_prose(text, prose);
    Census census;
    census.count = 0;
    for (guint i = 0; i < prose->len; i++)
        count_letters(g_array_index(prose, LkText, i), &census);

    GUnicodeScript best = G_UNICODE_SCRIPT_COMMON;
    size_t most = 0;
    for (size_t i = 0; i < census.count; i++) {
        GUnicodeScript each = census.scripts[i];
        size_t weight = census.letters[i] * (is_own(each, usual) ? OWN_SCRIPT_WEIGHT : 1);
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
        memcpy(script,
               lists(usual, "Jpan")           ? "Jpan"
               : is_traditional(prose, usual) ? "Hant"
                                              : "Hans",
               5);
    else if (best == G_UNICODE_SCRIPT_HANGUL)
        memcpy(script, "Kore", 5);
}

gboolean lk_script_covers(const char *wanted, const char *script)
{
    static const char *const pairs[][2] = {
        {"Hani", "Hans"}, {"Hani", "Hant"}, {"Hani", "Jpan"}, {"Hira", "Jpan"}, {"Kana", "Jpan"},
        {"Hrkt", "Jpan"}, {"Hang", "Kore"}, {"Kore", "Hang"}, {"Aran", "Arab"}, {"Latf", "Latn"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        if (g_str_equal(wanted, pairs[i][0]) && g_str_equal(script, pairs[i][1]))
            return TRUE;
    return g_str_equal(wanted, script);
}
