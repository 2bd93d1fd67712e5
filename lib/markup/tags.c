#include "tags.h"

/* HTML's elements, old and new, and the attributes that stand without a value. */
static const char html_words[] =
    " a abbr acronym address applet area article aside audio b base basefont bdi bdo big blink"
    " blockquote body br button canvas caption center cite code col colgroup data datalist dd del"
    " details dfn dialog dir div dl dt em embed fieldset figcaption figure font footer form frame"
    " frameset head header hgroup hr html i iframe img input ins kbd label legend li link main map"
    " mark marquee math menu meta meter nav nobr noframes noscript object ol optgroup option output"
    " p param picture pre progress q rp rt ruby s samp script search section select slot small"
    " source span strike strong style sub summary sup svg table tbody td template textarea tfoot th"
    " thead time title tr track tt u ul var video wbr"
    " allowfullscreen async autofocus autoplay checked compact contenteditable controls default"
    " defer disabled download hidden inert itemscope loop multiple muted nomodule noshade"
    " novalidate nowrap open playsinline readonly required reversed scoped selected ";

gboolean lk_tag_has_unknown_word(LkText inside)
{
    while (inside.length) {
        LkText word = lk_span_take_first_word(&inside);
        g_autoptr(GString) spaced = g_string_new(" ");
        for (size_t i = 0; i < word.length && g_ascii_isalpha(word.data[i]); i++)
            g_string_append_c(spaced, g_ascii_tolower(word.data[i]));
        if (spaced->len > word.length && !strstr(html_words, g_string_append_c(spaced, ' ')->str))
            return TRUE;
    }
    return FALSE;
}

static const char *skip_spaces(const char *at, const char *end)
{
    while (at < end && lk_is_space_byte(*at))
        at++;
    return at;
}

/* A tag's own name has fewer marks than an attribute's, such as "@submit.prevent". */
static gboolean is_prose(LkText word, gboolean is_first)
{
    for (size_t i = 0; i < word.length; i++) {
        char byte = word.data[i];
        if (!g_ascii_isalnum(byte) &&
            !(is_first ? byte && strchr("-:_@", byte) : g_ascii_isgraph(byte)))
            return TRUE;
    }
    return strchr(",.;!?", word.data[word.length - 1]) != NULL;
}

typedef struct {
    const char *at, *end;
    char opener, closer;
    const char *last_quoted; /* the end of the last value in quotes */
} Cursor;

/* Before any value in quotes, another opener shows that this one was a sign in the text. After one
 * it cannot, or the same bytes could be read again and again. */
static gboolean is_at_stop(const Cursor *cursor)
{
    return cursor->at == cursor->end || *cursor->at == cursor->closer ||
           (*cursor->at == cursor->opener && !cursor->last_quoted);
}

static LkText take_name(Cursor *cursor)
{
    const char *start = cursor->at++;
    while (!is_at_stop(cursor) && !lk_is_space_byte(*cursor->at) && *cursor->at != '/' &&
           *cursor->at != '=')
        cursor->at++;
    return lk_span_between(start, cursor->at);
}

/* The end of the text may cut a quoted value short. */
static gboolean take_value(Cursor *cursor)
{
    cursor->at = skip_spaces(cursor->at, cursor->end);
    if (cursor->at == cursor->end || *cursor->at != '=')
        return FALSE;
    const char *value = cursor->at = skip_spaces(cursor->at + 1, cursor->end);
    if (value < cursor->end && (*value == '"' || *value == '\'')) {
        const char *quote = memchr(value + 1, *value, cursor->end - value - 1);
        cursor->at = cursor->last_quoted = quote ? quote + 1 : cursor->end;
        return TRUE;
    }
    while (!is_at_stop(cursor) && !lk_is_space_byte(*cursor->at))
        cursor->at++;
    return TRUE;
}

LkTag lk_read_tag(LkText inside, char closer, gboolean is_html)
{
    Cursor cursor = {inside.data, lk_span_end(inside), closer == '>' ? '<' : '[', closer, NULL};
    LkTag tag = {0};
    while (!is_at_stop(&cursor)) {
        if (lk_is_space_byte(*cursor.at) || *cursor.at == '/') {
            cursor.at++;
            continue;
        }
        LkText name = take_name(&cursor);
        if (!is_html && !tag.has_value && is_prose(name, name.data == inside.data))
            return tag;
        if (take_value(&cursor))
            tag.has_value = TRUE;
        else
            tag.words++;
    }
    if (cursor.at < cursor.end)
        tag.end = *cursor.at == closer ? cursor.at + 1 : NULL;
    else
        tag.end = is_html && tag.has_value ? cursor.end : cursor.last_quoted;
    return tag;
}
