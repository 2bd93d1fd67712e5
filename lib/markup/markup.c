/* Finds the stretches of a text between its HTML, BBCode and code in backticks.
 *
 * Each `end_of_` function gives the end of the thing that starts at `at`, or NULL if none does. */
#include "markup.h"

#include "tags.h"

/* Elements whose contents are not prose either. */
static const char *const code_elements[] = {"script", "style", "code", "samp", "kbd"};
enum { SCRIPT, STYLE };

typedef struct {
    const char *start, *end;
    gboolean keeps_doubtful, has_doubtful; /* what could be prose too: `this` or <no subject> */
    /* What is missing or far off is looked for only once, or the time would be quadratic. */
    gboolean lacks_end_tag[2][G_N_ELEMENTS(code_elements)], nests_badly;
    enum { NOT_SOUGHT, NONE, SOME } end_tags[2];
    const char *script_comment_end;
} Scan;

static inline const char *find_byte(const char *at, const char *end, char byte)
{
    const char *found = memchr(at, byte, end - at);
    return found ? found : end;
}

/* Just past the next `mark`, or NULL. For so few bytes, memmem() is slower. */
static const char *past(const char *at, const char *end, const char *mark)
{
    for (; (at = find_byte(at, end, *mark)) < end; at++)
        if (lk_span_starts_with(lk_span_between(at, end), mark))
            return at + strlen(mark);
    return NULL;
}

/* ---- Tags ---- */

static inline gboolean is_name_at(const Scan *scan, const char *at, const char *name, char opener)
{
    for (; *name; name++, at++)
        if (at == scan->end || (*at | 0x20) != *name)
            return FALSE;
    return at == scan->end || lk_is_space_byte(*at) ||
           (opener == '<' ? *at == '>' || *at == '/' : *at == ']' || *at == '=');
}

static inline gboolean has_end_tags(Scan *scan, char opener)
{
    gboolean is_html = opener == '<';
    if (scan->end_tags[is_html] == NOT_SOUGHT) {
        const char *name = scan->start;
        do
            name = past(name, scan->end, is_html ? "</" : "[/");
        while (name && name < scan->end && !g_ascii_isalpha(*name));
        scan->end_tags[is_html] = name && name < scan->end ? SOME : NONE;
    }
    return scan->end_tags[is_html] == SOME;
}

/* The end tag of an element, or the end of the text. Code may hold code, and within a comment a
 * script may write a whole script of its own. */
static const char *find_end_tag(Scan *scan, const char *at, char opener, size_t element)
{
    const char *first = scan->end;
    gboolean in_comment = FALSE;
    for (size_t inner = 0; (at = find_byte(at, scan->end, opener)) < scan->end; at++) {
        LkText rest = lk_span_between(at + 1, scan->end);
        if (in_comment && at >= scan->script_comment_end)
            in_comment = inner = 0;
        if (lk_span_starts_with(rest, "/")) {
            if (!is_name_at(scan, at + 2, code_elements[element], opener))
                continue;
            if (inner-- == 0 || scan->nests_badly)
                return at;
            first = MIN(first, at);
        } else if (element == SCRIPT && lk_span_starts_with(rest, "!--")) {
            in_comment = TRUE;
            if (at >= scan->script_comment_end &&
                !(scan->script_comment_end = past(at, scan->end, "-->")))
                scan->script_comment_end = scan->end;
        } else if (is_name_at(scan, at + 1, code_elements[element], opener)) {
            inner = element > STYLE ? inner + 1 : (size_t)in_comment;
        }
    }
    scan->nests_badly |= first < scan->end;
    return first;
}

static const char *end_of_element(Scan *scan, const char *at, char opener, size_t element)
{
    gboolean *is_missing = &scan->lacks_end_tag[opener == '<'][element];
    const char *tag = *is_missing ? scan->end : find_end_tag(scan, at, opener, element);
    if (tag < scan->end) {
        LkText inside = lk_span_between(tag + 2, scan->end);
        const char *after = lk_read_tag(inside, opener == '<' ? '>' : ']', TRUE).end;
        return after ? after : inside.data + strlen(code_elements[element]);
    }
    *is_missing = TRUE;
    /* Either the page was cut short, or a sentence speaks of the <script> tag. */
    if (scan->end - at < 2)
        return at;
    gboolean is_spaced = *at == ' ',
             goes_on = (guchar)at[is_spaced] >= 0x80 || *at == ',' || *at == '?';
    return goes_on || (is_spaced && g_ascii_isalpha(at[1])) ? at : scan->end;
}

static const char *unless_kept(Scan *scan, const char *end_of_doubtful)
{
    scan->has_doubtful |= end_of_doubtful != NULL;
    return scan->keeps_doubtful ? NULL : end_of_doubtful;
}

/* Without end tags to vouch for them, "[sic]" and "a<b and c>d" are prose. */
static const char *end_of_lone_tag(Scan *scan, LkText inside, char opener)
{
    LkTag tag = lk_read_tag(inside, opener == '<' ? '>' : ']', FALSE);
    if (!tag.end || tag.has_value)
        return tag.end;
    if (opener == '[')
        return tag.words == 1 && has_end_tags(scan, opener) ? tag.end : NULL;
    if (tag.words > 2)
        return NULL;
    return tag.end[-2] != '/' && lk_tag_has_unknown_word(lk_span_between(inside.data, tag.end - 1))
               ? unless_kept(scan, tag.end)
               : tag.end;
}

static inline const char *end_of_tag(Scan *scan, const char *at, const char *end)
{
    const char *name = at + 1 + (at[1] == '/'), *after;
    if (name == end || !g_ascii_isalpha(*name))
        return NULL;
    if (*at != '<' || !has_end_tags(scan, '<'))
        after = end_of_lone_tag(scan, lk_span_between(name, end), *at);
    else if (!(after = lk_skip_simple_tag(name, end)))
        after = lk_read_tag(lk_span_between(name, end), '>', TRUE).end;
    if (!after || (at > scan->start && at[-1] == *at && after < scan->end && *after == after[-1]))
        return NULL; /* <<quoted>> or [[linked]] */
#pragma GCC unroll 5
    for (size_t element = 0; element < G_N_ELEMENTS(code_elements); element++)
        if (is_name_at(scan, at + 1, code_elements[element], *at) && after[-2] != '/')
            return end_of_element(scan, after, *at, element);
    return after;
}

/* ---- Other markup ---- */

static const char *end_of_comment(const char *at, const char *end)
{
    for (const char *closer = at + strlen("<!--"); (closer = find_byte(closer, end, '>')) < end;
         closer++)
        if (memcmp(closer - 2, "--", 2) == 0 ||
            (closer >= at + strlen("<!----!") && memcmp(closer - 3, "--!", 3) == 0))
            return closer + 1;
    return end;
}

/* Comments, "<!DOCTYPE html>", "<?php ... ?>" and the opening of CDATA, whose contents are text. */
static const char *end_of_declaration(Scan *scan, const char *at)
{
    LkText rest = lk_span_between(at, scan->end);
    if (lk_span_starts_with(rest, "<![CDATA["))
        return at + strlen("<![CDATA[");
    if (lk_span_starts_with(rest, "<!--"))
        return end_of_comment(at, scan->end);
    if (rest.length < 3 || !(g_ascii_isalpha(at[2]) || at[2] == '[' || has_end_tags(scan, '<')))
        return NULL;
    gboolean is_php = lk_span_starts_with(rest, "<?php") || lk_span_starts_with(rest, "<?=");
    const char *after = past(at + 2, scan->end, is_php ? "?>" : ">");
    return after ? after : scan->end;
}

gboolean lk_follows_spaced_letter(const char *start, const char *at)
{
    uint32_t code = lk_last_character(lk_span_between(start, at));
    return g_unichar_isalnum(code) && !lk_is_unspaced(code);
}

/* Whether a fenced block opens with the name of its language. */
static gboolean names_language(const char *at, const char *end)
{
    const char *after = at;
    while (after < end && (g_ascii_islower(*after) || *after == '+'))
        after++;
    return after > at && (*after == '\n' || *after == '\r');
}

/* A single backtick also serves as an apostrophe, an opening quote and part of a face. */
static const char *end_of_backticks(Scan *scan, const char *at, const char *end)
{
    LkText rest = lk_span_between(at, end);
    if (lk_span_starts_with(rest, "```")) {
        const char *after = past(at + 3, end, "```");
        return after && names_language(at + 3, after) ? after : unless_kept(scan, after);
    }
    if (lk_span_starts_with(rest, "``")) {
        const char *after = past(at + 2, end, "``");
        return after && !past(at, after, "''") ? unless_kept(scan, after) : NULL; /* ``TeX'' */
    }
    if (rest.length < 3 || !g_ascii_isprint(at[1]) || at[1] == ')' ||
        lk_follows_spaced_letter(scan->start, at))
        return NULL;
    const char *closer = find_byte(at + 1, end, '`');
    if (closer == end || closer[-1] == '(' || (closer[-1] == ' ') != (at[1] == ' ') ||
        lk_span_has(lk_span_between(at, closer), '\n'))
        return NULL;
    return closer + 1 < end && g_ascii_isalpha(closer[1]) ? NULL : unless_kept(scan, closer + 1);
}

/* In a page, backticks and brackets end before the next tag. */
static inline const char *end_of_markup(Scan *scan, const char *at, const char *next_tag)
{
    const char *end = scan->end;
    if (*at != '<' && *scan->start == '<' && has_end_tags(scan, '<'))
        end = next_tag;
    if (at + 1 == end)
        return NULL;
    if (*at == '<' && (at[1] == '!' || at[1] == '?'))
        return end_of_declaration(scan, at);
    return *at == '`' ? end_of_backticks(scan, at, end) : end_of_tag(scan, at, end);
}

/* ---- A whole text ---- */

static void find_spans(Scan *scan, GArray *spans)
{
    LkText found[64]; /* appended together, which is cheaper */
    guint count = 0;
    const char *kept = scan->start, *at = kept, *end = scan->end, *angle = find_byte(at, end, '<');
    const char *bracket = find_byte(at, end, '['), *backtick = find_byte(at, end, '`');
    do {
        if (angle < at)
            angle = at < end && *at == '<' ? at : find_byte(at, end, '<');
        bracket = bracket < at ? find_byte(at, end, '[') : bracket;
        backtick = backtick < at ? find_byte(at, end, '`') : backtick;
        at = MIN(angle, MIN(bracket, backtick));
        const char *after = at < end ? end_of_markup(scan, at, angle) : end;
        if (!after) {
            at++;
            continue;
        }
        found[count] = lk_span_between(kept, at);
        while (kept < at && lk_is_space_byte(*kept))
            kept++;
        count += kept < at;
        if (count == G_N_ELEMENTS(found) || after == end) {
            g_array_append_vals(spans, found, count);
            count = 0;
        }
        kept = at = after;
    } while (kept < end);
}

/* Links, handles and the names of references do not count, nor does a lone letter, as in ":D". */
static gboolean has_word(LkText span)
{
    for (LkText rest = lk_text_trim(span); rest.length;) {
        LkText token = lk_span_take_first_word(&rest);
        size_t letter_bytes = 0;
        const char *at = token.data, *end = lk_span_end(token);
        while (at < end && lk_link_mark(token, at) == LK_LINK_NONE) {
            const char *start = at;
            if (g_unichar_isalpha(lk_next_unescaped(&at, end)))
                letter_bytes += at - start;
        }
        if (at == end && letter_bytes > 1)
            return TRUE;
    }
    return FALSE;
}

void lk_find_prose(LkText text, GArray *spans)
{
    if (!text.length)
        return;
    guint first = spans->len;
    Scan scan = {.start = text.data, .end = lk_span_end(text), .script_comment_end = text.data};
    Scan again = scan;
    find_spans(&scan, spans);
    if (!scan.has_doubtful)
        return;
    for (guint i = first; i < spans->len; i++)
        if (has_word(g_array_index(spans, LkText, i)))
            return;
    again.keeps_doubtful = TRUE;
    find_spans(&again, g_array_set_size(spans, first));
}
