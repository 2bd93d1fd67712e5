#include "page-text.h"

#include "core/base/span.h"

#define NO_BREAK_SPACE "\xC2\xA0"

/* The elements that a browser sets on lines of their own, and those that it sets apart in one. */
static const char blocks[] =
    " address article aside blockquote body br caption center dd details dialog div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main menu nav noscript ol "
    "option p pre section select summary table textarea title tr ul ";
static const char boxes[] = " button img input label td th ";

typedef enum { NO_GAP, SPACE, LINE_BREAK } Gap;

typedef struct {
    GString *text;
    Gap gap; /* is written once more text follows */
    gboolean in_pre;
} Writer;

static void widen_gap(Writer *writer, Gap gap)
{
    writer->gap = MAX(writer->gap, gap);
}

static void read_tag(Writer *writer, LkText tag)
{
    gboolean closes = lk_span_starts_with(tag, "/");
    char name[sizeof " blockquote? "] = " ";
    size_t length = 1;
    for (size_t i = closes; i < tag.length && g_ascii_isalnum(tag.data[i]); i++)
        if (length < sizeof name - 2)
            name[length++] = g_ascii_tolower(tag.data[i]);
    name[length] = ' ';
    if (g_str_equal(name, " pre "))
        writer->in_pre = !closes;
    if (writer->gap != LINE_BREAK)
        widen_gap(writer, strstr(blocks, name) ? LINE_BREAK : strstr(boxes, name) ? SPACE : NO_GAP);
}

static Gap gap_for(const Writer *writer, char space)
{
    return writer->in_pre && space == '\n' ? LINE_BREAK : SPACE;
}

/* What lies between two stretches of prose: tags, and perhaps white space after one. */
static void read_markup(Writer *writer, LkText markup)
{
    for (lk_span_take_until(&markup, '<'); markup.length;) {
        LkText tag = lk_span_take_until(&markup, '<');
        read_tag(writer, tag);
        if (tag.length && lk_is_space_byte(lk_span_end(tag)[-1]))
            widen_gap(writer, gap_for(writer, lk_span_end(tag)[-1]));
    }
}

static void write_characters(Writer *writer, LkText characters)
{
    if (lk_is_space_byte(*characters.data) || lk_span_is(characters, NO_BREAK_SPACE)) {
        widen_gap(writer, gap_for(writer, *characters.data));
        return;
    }
    if (writer->gap != NO_GAP && writer->text->len)
        g_string_append_c(writer->text, writer->gap == SPACE ? ' ' : '\n');
    writer->gap = NO_GAP;
    g_string_append_len(writer->text, characters.data, (gssize)characters.length);
}

static void write_prose(Writer *writer, LkText prose)
{
    for (const char *at = prose.data, *end = lk_span_end(prose), *next; at < end; at = next) {
        uint32_t character;
        char bytes[6];
        next = at + (*at == '&' ? lk_read_reference(lk_span_between(at, end), &character) : 0);
        if (next > at) {
            write_characters(writer, (LkText){bytes, g_unichar_to_utf8(character, bytes)});
            continue;
        }
        for (next++; !lk_is_space_byte(*at) && next < end && *next != '&'; next++)
            if (lk_is_space_byte(*next))
                break;
        write_characters(writer, lk_span_between(at, next));
    }
}

GString *lk_page_text(LkText html)
{
    g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(LkText));
    lk_find_prose(html, spans);
    Writer writer = {.text = g_string_new(NULL)};
    const char *read = html.data;
    for (guint i = 0; i < spans->len; i++) {
        LkText prose = g_array_index(spans, LkText, i);
        read_markup(&writer, lk_span_between(read, prose.data));
        write_prose(&writer, prose);
        read = lk_span_end(prose);
    }
    return writer.text;
}
