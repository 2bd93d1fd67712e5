/* Each step takes over the bytes of the one before, and returns them where it has nothing to do. */
#include "web-page.h"
#include "fields.h"
#include "lib/markup/page-text.h"
#include "unpack.h"

#include <errno.h>

enum {
    DECLARATION_BYTES = 8192, /* the standard says 1,024, but browsers look further */
    MOST_EXPANSION = 1032,    /* gzip's own; it bounds the memory of a block of pages */
    UNPACK_BYTES = 64 << 10,
};

/* On the web these names stand for a larger charset, or are ones that iconv lacks. */
static const char *const charset_aliases[][2] = {
    {"iso-8859-1", "CP1252"},    {"latin1", "CP1252"},
    {"us-ascii", "CP1252"},      {"iso-8859-9", "CP1254"},
    {"tis-620", "CP874"},        {"windows-874", "CP874"},
    {"gb2312", "GB18030"},       {"gbk", "GB18030"},
    {"big5", "BIG5-HKSCS"},      {"euc-kr", "CP949"},
    {"ks_c_5601-1987", "CP949"}, {"shift_jis", "CP932"},
    {"shift-jis", "CP932"},      {"x-sjis", "CP932"},
    {"x-euc-jp", "EUC-JP"},      {"iso-8859-8-i", "ISO-8859-8"},
};

static LkText view(GBytes *bytes)
{
    gsize length;
    const char *data = g_bytes_get_data(bytes, &length);
    return length ? (LkText){data, length} : lk_span_of("");
}

static gboolean has_type(const LkWebPage *page, const char *type)
{
    LkText rest = page->content_type;
    return lk_span_is(lk_text_trim(lk_span_take_until(&rest, ';')), type);
}

static gboolean is_html(const LkWebPage *page)
{
    return has_type(page, "text/html") || has_type(page, "application/xhtml+xml");
}

gboolean lk_web_page_is_text(const LkWebPage *page)
{
    return is_html(page) || has_type(page, "text/plain");
}

/* ---- HTTP's codings. Some crawlers undo them, and leave the fields that name them. ---- */

static gboolean take_chunk(LkText *rest, LkText *chunk)
{
    LkText line = lk_span_take_until(rest, '\n');
    line = lk_text_trim(lk_span_take_until(&line, ';'));
    size_t size = 0;
    for (size_t i = 0; i < line.length; i++) {
        if (!g_ascii_isxdigit(line.data[i]))
            return FALSE;
        size = MIN(16 * size + g_ascii_xdigit_value(line.data[i]), rest->length);
    }
    *chunk = (LkText){rest->data, size};
    *rest = lk_span_between(lk_span_end(*chunk), lk_span_end(*rest));
    return line.length && (!size || !lk_text_trim(lk_span_take_until(rest, '\n')).length);
}

static GBytes *join_chunks(const LkWebPage *page)
{
    gboolean is_chunked =
        lk_span_is(lk_find_field(page->http_fields, "Transfer-Encoding"), "chunked");
    GString *joined = g_string_new(NULL);
    LkText rest = page->body, chunk;
    while (is_chunked && rest.length && (is_chunked = take_chunk(&rest, &chunk)) && chunk.length)
        g_string_append_len(joined, chunk.data, (gssize)chunk.length);
    if (is_chunked)
        return g_string_free_to_bytes(joined);
    g_string_free(joined, TRUE);
    return g_bytes_new_static(page->body.data, page->body.length);
}

static GBytes *decompress(const LkWebPage *page, GBytes *bytes, GError **error)
{
    g_autoptr(GBytes) body = bytes;
    LkText packed = view(body), coding = lk_find_field(page->http_fields, "Content-Encoding");
    gboolean is_short;
    const LkCompression *compression = lk_find_compression(packed, &is_short);
    if (!compression && (lk_span_is(coding, "br") || lk_span_is(coding, "deflate")) &&
        !g_utf8_validate_len(packed.data, packed.length, NULL)) {
        lk_fail(error, LK_ERROR_DATA, "the page is compressed with %.*s, not with gzip or zstd",
                (int)coding.length, coding.data);
        return NULL;
    }
    if (!compression)
        return g_steal_pointer(&body);

    size_t limit = MIN(LK_MAX_TEXT_BYTES, MOST_EXPANSION * packed.length);
    LkUnpacker *unpacker = lk_unpacker_new(compression, "the page");
    g_autoptr(GString) plain = g_string_new(NULL);
    gssize got;
    do {
        size_t length = plain->len;
        g_string_set_size(plain, length + UNPACK_BYTES);
        got = lk_unpacker_read(unpacker, &packed, plain->str + length, UNPACK_BYTES, error);
        g_string_truncate(plain, length + MAX(got, 0));
    } while (got > 0 && plain->len <= limit);
    if (got > 0)
        lk_fail(error, LK_ERROR_LIMIT, "the page unpacks to more than its limit of %zu bytes",
                limit);
    gboolean is_whole = got == 0 && (page->is_truncated || lk_unpacker_check_end(unpacker, error));
    lk_unpacker_free(unpacker);
    return is_whole ? g_string_free_to_bytes(g_steal_pointer(&plain)) : NULL;
}

/* ---- Charsets ---- */

/* The name after `key` and "=" in lower-case text, for g_free(); or NULL. */
static char *value_after(const char *text, const char *key)
{
    const char *at = strstr(text, key);
    if (!at)
        return NULL;
    at += strlen(key);
    size_t gap = strspn(at, " =\"'");
    size_t length = strspn(at + gap, "abcdefghijklmnopqrstuvwxyz0123456789-_");
    return length && memchr(at, '=', gap) ? g_strndup(at + gap, length) : NULL;
}

static char *find_charset_in_markup(LkText html)
{
    g_autofree char *start = g_ascii_strdown(html.data, MIN(html.length, DECLARATION_BYTES));
    g_auto(GStrv) tags = g_strsplit(start, "<", -1);
    char *name = NULL;
    for (char **tag = tags; *tag && !name; tag++) {
        (*tag)[strcspn(*tag, ">")] = '\0';
        name = g_str_has_prefix(*tag, "meta")   ? value_after(*tag, "charset")
               : g_str_has_prefix(*tag, "?xml") ? value_after(*tag, "encoding")
                                                : NULL;
    }
    if (name && g_str_has_prefix(name, "utf")) /* what could be read as ASCII is not UTF-16 */
        g_clear_pointer(&name, g_free);
    return name;
}

/* In the HTML standard's order. NULL is UTF-8. */
static char *find_charset(const LkWebPage *page, LkText body)
{
    if (lk_span_starts_with(body, "\xEF\xBB\xBF"))
        return NULL;
    if (lk_span_starts_with(body, "\xFF\xFE") || lk_span_starts_with(body, "\xFE\xFF"))
        return g_strdup("utf-16");
    g_autofree char *type =
        g_ascii_strdown(page->content_type.data, (gssize)page->content_type.length);
    char *name = value_after(type, "charset");
    return name || !is_html(page) ? name : find_charset_in_markup(body);
}

/* g_convert() gives up at the first bad byte, and many pages have one. */
static GBytes *convert_to_utf8(const LkWebPage *page, GBytes *bytes)
{
    g_autoptr(GBytes) body = bytes;
    LkText rest = view(body);
    g_autofree char *declared = find_charset(page, rest);
    const char *charset = declared;
    for (size_t i = 0; declared && i < G_N_ELEMENTS(charset_aliases); i++)
        charset = g_str_equal(declared, charset_aliases[i][0]) ? charset_aliases[i][1] : charset;
    GIConv converter =
        charset && !g_str_equal(charset, "utf-8") ? g_iconv_open("UTF-8", charset) : (GIConv)-1;
    if (converter == (GIConv)-1)
        return g_steal_pointer(&body);

    GString *text = g_string_new(NULL);
    char *from = (char *)rest.data, piece[4096];
    /* The last call, with no input, gets a letter that was held back in case a mark follows. */
    for (gboolean is_last = FALSE; !is_last;) {
        is_last = rest.length == 0;
        char *to = piece;
        size_t room = sizeof piece;
        gsize status = g_iconv(converter, is_last ? NULL : &from, &rest.length, &to, &room);
        gboolean is_stuck = status == (gsize)-1 && errno != E2BIG && rest.length;
        g_string_append_len(text, piece, to - piece);
        if (is_stuck) {
            g_string_append_c(text, '\xFF'); /* stays a stray byte */
            from++;
            rest.length--;
        }
    }
    g_iconv_close(converter);
    return g_string_free_to_bytes(text);
}

GBytes *lk_web_page_read(const LkWebPage *page, GError **error)
{
    GBytes *unpacked = decompress(page, join_chunks(page), error);
    if (!unpacked)
        return NULL;
    g_autoptr(GBytes) converted = convert_to_utf8(page, unpacked);
    LkText text = view(converted);
    size_t mark = lk_span_starts_with(text, "\xEF\xBB\xBF") ? 3 : 0;
    text = (LkText){text.data + mark, text.length - mark};
    return is_html(page) ? g_string_free_to_bytes(lk_page_text(text))
                         : g_bytes_new_from_bytes(converted, mark, text.length);
}
