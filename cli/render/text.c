/* Escapes for terminals, Markdown, LaTeX and CSV; widths; short numbers. */
#include "text.h"

#include <string.h>

/* Controls, and the line separators and direction overrides that would rearrange a row. */
static gboolean drives_terminal(gunichar character)
{
    return g_unichar_iscntrl(character) || (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

static void append_without_controls(GString *out, const char *text, gboolean keep_lines)
{
    g_autofree char *repaired =
        g_utf8_validate(text, -1, NULL) ? NULL : g_utf8_make_valid(text, -1);
    const char *plain = repaired ? repaired : text;
    const char *at = plain;
    for (; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (!drives_terminal(character) || (keep_lines && character == '\n'))
            continue;
        g_string_append_len(out, plain, at - plain);
        plain = g_utf8_next_char(at);
        if (character == '\n')
            g_string_append(out, "\\n");
        else if (character == '\t')
            g_string_append(out, "\\t");
        else
            g_string_append_printf(out, "\\u%04x", character);
    }
    g_string_append_len(out, plain, at - plain);
}

void append_printable(GString *out, const char *text)
{
    append_without_controls(out, text, FALSE);
}

void append_printable_lines(GString *out, const char *text)
{
    append_without_controls(out, text, TRUE);
}

static size_t character_width(const char *at)
{
    gunichar character = g_utf8_get_char(at);
    return g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
}

size_t display_width(const char *text)
{
    size_t width = 0;
    for (const char *at = text; *at; at = g_utf8_next_char(at))
        width += character_width(at);
    return width;
}

void clip_to_width(GString *text, size_t width)
{
    if (display_width(text->str) <= width)
        return;
    const char *at = text->str;
    for (size_t used = 0; (used += character_width(at)) < width;)
        at = g_utf8_next_char(at);
    g_string_truncate(text, at - text->str);
    g_string_append(text, "…");
}

typedef const char *const Replacements[128];

static void append_replacing(GString *out, const char *text, Replacements replacements)
{
    g_autoptr(GString) printable = g_string_new(NULL);
    append_printable(printable, text);
    for (size_t i = 0; i < printable->len; i++) {
        guchar byte = printable->str[i];
        if (byte < 128 && replacements[byte])
            g_string_append(out, replacements[byte]);
        else
            g_string_append_c(out, byte);
    }
}

void append_markdown(GString *out, const char *text)
{
    static Replacements escapes = {['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['\\'] = "\\\\",
                                   ['|'] = "\\|",   ['*'] = "\\*",  ['_'] = "\\_",  ['`'] = "\\`",
                                   ['['] = "\\[",   [']'] = "\\]",  ['~'] = "\\~",  ['$'] = "\\$"};
    append_replacing(out, text, escapes);
}

void append_latex(GString *out, const char *text)
{
    static Replacements macros = {
        ['&'] = "\\&",
        ['%'] = "\\%",
        ['$'] = "\\$",
        ['#'] = "\\#",
        ['_'] = "\\_",
        ['{'] = "\\{",
        ['}'] = "\\}",
        ['['] = "{[}",
        [']'] = "{]}",
        ['*'] = "{*}",
        ['<'] = "\\textless{}",
        ['>'] = "\\textgreater{}",
        ['|'] = "\\textbar{}",
        ['~'] = "\\textasciitilde{}",
        ['^'] = "\\textasciicircum{}",
        ['\\'] = "\\textbackslash{}",
    };
    append_replacing(out, text, macros);
}

static gboolean is_one_of(char byte, const char *set)
{
    return byte && strchr(set, byte);
}

/* Such as -5, +0.25, -1,5 or -2e-3. */
static gboolean is_plain_number(LkText text)
{
    size_t at = is_one_of(text.data[0], "+-"), digits = 0;
    for (; at < text.length && (g_ascii_isdigit(text.data[at]) || is_one_of(text.data[at], ".,"));
         at++)
        digits += g_ascii_isdigit(text.data[at]);
    if (at + 1 < text.length && is_one_of(text.data[at], "eE")) {
        at += 1 + (at + 2 < text.length && is_one_of(text.data[at + 1], "+-"));
        while (at < text.length && g_ascii_isdigit(text.data[at]))
            at++;
    }
    return digits > 0 && at == text.length;
}

gboolean looks_like_formula(LkText text)
{
    for (; text.length && *text.data == ' '; text.length--)
        text.data++;
    return text.length && (is_formula_sign(*text.data) || is_one_of(*text.data, "\t\r\n")) &&
           !is_plain_number(text);
}

void append_csv_cell(GString *out, LkText text, gboolean verbatim)
{
    append_csv_cell_between(out, text, ',', verbatim);
}

void append_csv_cell_between(GString *out, LkText text, char separator, gboolean verbatim)
{
    /* Some spreadsheets also end a cell at a semicolon or a tab. */
    gboolean quoted = FALSE;
    for (size_t i = 0; i < text.length && !quoted; i++)
        quoted = text.data[i] == separator ||
                 is_one_of(text.data[i], verbatim ? "\"\r\n" : ",\"\r\n;\t");
    if (quoted)
        g_string_append_c(out, '"');
    if (!verbatim && looks_like_formula(text))
        g_string_append_c(out, '\'');
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, text.data[i]);
    }
    if (quoted)
        g_string_append_c(out, '"');
}

/* Three significant digits in the largest of four units, each 1000 times the last, that fits. */
static char *format_in_units(double value, const char *const units[4])
{
    size_t unit = 0;
    for (; value >= 999.5 && unit < 3; unit++)
        value /= 1000;
    int decimals = unit == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    return g_strdup_printf("%.*f%s", decimals, value, units[unit]);
}

char *format_count(double count)
{
    return format_in_units(count, (const char *[]){"", " k", " M", " G"});
}

char *format_bytes(double bytes)
{
    return format_in_units(bytes, (const char *[]){" B", " kB", " MB", " GB"});
}

char *format_seconds(double seconds)
{
    if (seconds < 0.9995)
        return g_strdup_printf("%.*f ms", seconds < 0.01, seconds * 1000);
    return seconds < 120 ? g_strdup_printf("%.1f s", seconds)
                         : g_strdup_printf("%.1f min", seconds / 60);
}
