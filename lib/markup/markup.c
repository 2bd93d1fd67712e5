/* Finds the stretches of a text between its HTML, BBCode and code in backticks.
 *
 * Each `end_of_` function gives the end of the thing that starts at `at`, or NULL if none does. */
#include "markup.h"

#include "core/base/span.h"

/* Elements whose contents are not prose either. */
static const char *const code_elements[] = {"script", "style", "code", "samp", "kbd"};

typedef struct {
    const char *start, *end;
    /* An end tag that is missing is looked for only once, or the time would be quadratic. */
    gboolean lacks_end_tag[2][G_N_ELEMENTS(code_elements)];
    enum { NOT_SOUGHT, NONE, SOME } end_tags[2];
} Scan;

static inline gboolean is_name_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '-' || byte == ':' || byte == '_';
}

static inline const char *skip_spaces(const char *at, const char *end)
{
    while (at < end && lk_is_space_byte(*at))
        at++;
    return at;
}

static inline const char *find_byte(const char *at, const char *end, char byte)
{
    const char *found = memchr(at, byte, end - at);
    return found ? found : end;
}

/* Just past the next `mark`, or NULL. */
static const char *past(const char *at, const char *end, const char *mark)
{
    const char *found = memmem(at, end - at, mark, strlen(mark));
    return found ? found + strlen(mark) : NULL;
}

static int find_code_element(LkText name)
{
    for (int i = 0; i < (int)G_N_ELEMENTS(code_elements); i++)
        if ((name.data[0] | 0x20) == code_elements[i][0] && lk_span_is(name, code_elements[i]))
            return i;
    return -1;
}

static gboolean has_end_tags(Scan *scan, char opener)
{
    gboolean is_html = opener == '<';
    if (scan->end_tags[is_html] == NOT_SOUGHT)
        scan->end_tags[is_html] = past(scan->start, scan->end, is_html ? "</" : "[/") ? SOME : NONE;
    return scan->end_tags[is_html] == SOME;
}

/* Without end tags to vouch for them, "[sic]" and "a<b and c>d" are prose. */
static gboolean is_bare_tag(Scan *scan, char opener, int attributes)
{
    if (opener == '<')
        return attributes <= 1 || has_end_tags(scan, opener);
    return attributes == 0 && has_end_tags(scan, opener);
}

/* The end of the text may cut a quoted value short. */
static const char *end_of_attributes(Scan *scan, const char *at, char opener)
{
    const char *end = scan->end;
    int bare_words = 0;
    gboolean has_value = FALSE;
    for (char closer = opener == '<' ? '>' : ']'; at < end; at++) {
        if (is_name_byte(*at) || *at == '/')
            continue;
        if (*at == closer)
            return has_value || is_bare_tag(scan, opener, bare_words) ? at + 1 : NULL;
        if (*at == opener)
            return NULL;
        if (*at == '=') {
            const char *value = skip_spaces(at + 1, end);
            has_value = TRUE;
            if (value < end && (*value == '"' || *value == '\'') &&
                (at = find_byte(value + 1, end, *value)) >= end - 1)
                return end;
        } else if (lk_is_space_byte(*at)) {
            bare_words += at + 1 < end && g_ascii_isalpha(at[1]);
        } else if (!has_value && *at != '@') {
            return NULL;
        }
    }
    return NULL;
}

static const char *end_of_element(Scan *scan, const char *at, char opener, int element)
{
    const char *name = code_elements[element];
    gboolean *is_missing = &scan->lacks_end_tag[opener == '<'][element];
    size_t length = strlen("</>") + strlen(name);
    for (const char *tag = at; !*is_missing; tag++) {
        tag = find_byte(tag, scan->end, opener);
        *is_missing = (size_t)(scan->end - tag) < length;
        if (!*is_missing && tag[1] == '/' && g_ascii_strncasecmp(tag + 2, name, strlen(name)) == 0)
            return tag + length;
    }
    /* Either the page was cut short, or a sentence speaks of the <script> tag. */
    if (scan->end - at < 2)
        return at;
    gboolean is_spaced = *at == ' ',
             goes_on = (guchar)at[is_spaced] >= 0x80 || *at == ',' || *at == '?';
    return goes_on || (is_spaced && g_ascii_isalpha(at[1])) ? at : scan->end;
}

static const char *end_of_tag(Scan *scan, const char *at)
{
    char opener = *at++;
    gboolean closes = at < scan->end && *at == '/';
    LkText name = {at + closes, 0};
    if (name.data == scan->end || !g_ascii_isalpha(*name.data))
        return NULL;
    for (at = name.data; at < scan->end && is_name_byte(*at); at++)
        name.length++;
    const char *after = end_of_attributes(scan, at, opener);
    if (!after || closes)
        return after;
    int element = find_code_element(name);
    return element < 0 || after[-2] == '/' ? after : end_of_element(scan, after, opener, element);
}

/* Comments, "<!DOCTYPE html>", "<?php ... ?>" and the opening of CDATA, whose contents are text. */
static const char *end_of_declaration(const char *at, const char *end)
{
    LkText rest = lk_span_between(at, end);
    if (lk_span_starts_with(rest, "<![CDATA["))
        return at + strlen("<![CDATA[");
    gboolean is_comment = lk_span_starts_with(rest, "<!--");
    if (!is_comment && (rest.length < 3 || !(g_ascii_isalpha(at[2]) || at[2] == '[')))
        return NULL;
    const char *after = past(at + 2, end, is_comment ? "-->" : at[1] == '?' ? "?>" : ">");
    return after ? after : end;
}

gboolean lk_follows_spaced_letter(const char *start, const char *at)
{
    const char *before = g_utf8_find_prev_char(start, at);
    gunichar code = before ? g_utf8_get_char_validated(before, at - before) : ' ';
    return g_unichar_isalnum(code) && !lk_is_unspaced(code);
}

/* A single backtick also serves as an apostrophe, an opening quote and part of a face. */
static const char *end_of_backticks(const Scan *scan, const char *at)
{
    LkText rest = lk_span_between(at, scan->end);
    if (lk_span_starts_with(rest, "``")) {
        const char *fence = lk_span_starts_with(rest, "```") ? "```" : "``";
        const char *after = past(at + strlen(fence), scan->end, fence);
        gboolean is_tex_quote = after && strlen(fence) == 2 && past(at, after, "''");
        return is_tex_quote ? NULL : after;
    }
    if (rest.length < 3 || !g_ascii_isprint(at[1]) || at[1] == ')' ||
        lk_follows_spaced_letter(scan->start, at))
        return NULL;
    const char *closer = find_byte(at + 1, scan->end, '`');
    if (closer == scan->end || closer[-1] == '(' || (closer[-1] == ' ') != (at[1] == ' ') ||
        lk_span_has(lk_span_between(at, closer), '\n'))
        return NULL;
    return closer + 1 < scan->end && g_ascii_isalpha(closer[1]) ? NULL : closer + 1;
}

static const char *end_of_markup(Scan *scan, const char *at)
{
    if (*at == '`')
        return end_of_backticks(scan, at);
    if (at > scan->start && at[-1] == *at) /* <<quoted>> or [[linked]] */
        return NULL;
    if (*at == '<' && at + 1 < scan->end && (at[1] == '!' || at[1] == '?'))
        return end_of_declaration(at, scan->end);
    return end_of_tag(scan, at);
}

static void add_span(GArray *spans, const char *start, const char *end)
{
    if (skip_spaces(start, end) < end)
        g_array_append_vals(spans, &(LkText){start, end - start}, 1);
}

void lk_find_prose(LkText text, GArray *spans)
{
    if (!text.length)
        return;
    Scan scan = {.start = text.data, .end = lk_span_end(text)};
    const char *kept = scan.start, *at = kept, *end = scan.end;
    const char *bracket = find_byte(at, end, '['), *backtick = find_byte(at, end, '`');
    for (;;) {
        bracket = bracket < at ? find_byte(at, end, '[') : bracket;
        backtick = backtick < at ? find_byte(at, end, '`') : backtick;
        if (at == end || *at != '<')
            at = find_byte(at, MIN(bracket, backtick), '<');
        if (at == end)
            break;
        const char *after = end_of_markup(&scan, at);
        if (after)
            add_span(spans, kept, at);
        kept = after ? after : kept;
        at = after ? after : at + 1;
    }
    add_span(spans, kept, end);
}
