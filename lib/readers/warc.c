#include "warc.h"
#include "fields.h"
#include "web-page.h"

enum { MAX_HEADER_BYTES = 1 << 20, MAX_VERSION_BYTES = sizeof "WARC/0.18\r\n" - 1 };

static LkText skip_spaces(LkText text)
{
    for (; text.length && lk_is_space_byte(*text.data); text.length--)
        text.data++;
    return text;
}

gboolean lk_starts_warc_record(LkText text)
{
    text.length = MIN(text.length, MAX_VERSION_BYTES);
    if (!lk_span_starts_with(text, "WARC/") || !lk_span_has(text, '\n'))
        return FALSE;
    LkText line = lk_text_trim(lk_span_take_until(&text, '\n'));
    return line.length >= strlen("WARC/1.0") && g_ascii_isdigit(line.data[5]) &&
           line.data[6] == '.' && g_ascii_isdigit(lk_span_end(line)[-1]);
}

/* ---- Finding records ---- */

/* A number above the limit may read as any other. */
static gboolean read_length(LkText fields, size_t *length)
{
    LkText digits = lk_find_field(fields, "Content-Length");
    *length = 0;
    for (size_t i = 0; i < digits.length; i++) {
        if (!g_ascii_isdigit(digits.data[i]))
            return FALSE;
        *length = MIN(10 * *length + (digits.data[i] - '0'), LK_MAX_TEXT_BYTES + 1);
    }
    return digits.length > 0;
}

/* Whether another record starts inside the header that `text` starts with. */
static gboolean is_header_interrupted(LkText text)
{
    lk_span_take_until(&text, '\n');
    for (LkText line; lk_text_trim(line = lk_span_take_until(&text, '\n')).length;) {
        const char *mark = memmem(line.data, line.length, "WARC/", strlen("WARC/"));
        if (mark && lk_starts_warc_record(lk_span_between(mark, text.data)))
            return TRUE;
    }
    return FALSE;
}

/* The length of the record that `text` starts with, up to the end of its content. It is 0 for a
 * damaged one, with an error, and for one that more bytes may complete. */
static size_t measure_record(LkText text, gboolean at_end, GError **error)
{
    if (text.length < MAX_VERSION_BYTES && !at_end)
        return 0;
    if (!lk_starts_warc_record(text))
        return lk_fail(error, LK_ERROR_DATA, "expected a record, which starts with WARC/1.x");
    LkText rest = {text.data, MIN(text.length, MAX_HEADER_BYTES)};
    gboolean is_interrupted = is_header_interrupted(rest);
    LkText fields = is_interrupted ? (LkText){0} : lk_take_fields(&rest);
    if (!fields.data)
        return (is_interrupted || at_end || text.length >= MAX_HEADER_BYTES) &&
               lk_fail(error, LK_ERROR_DATA, "the record's header has no end");
    size_t length;
    if (!read_length(fields, &length))
        return lk_fail(error, LK_ERROR_DATA, "the record has no number for its Content-Length");
    if (length > LK_MAX_TEXT_BYTES)
        return lk_fail(error, LK_ERROR_LIMIT, "the record is longer than the limit of %u MiB",
                       LK_MAX_TEXT_BYTES >> 20);

    length += rest.data - text.data;
    if (length > text.length)
        return at_end && lk_fail(error, LK_ERROR_DATA, "the record is cut short");
    LkText after = {text.data + length, MIN(text.length - length, 2 * MAX_VERSION_BYTES)};
    if (lk_span_starts_with(after, "\r\n\r\n") || lk_starts_warc_record(skip_spaces(after)))
        return length;
    if (after.length < 2 * MAX_VERSION_BYTES && (!at_end || !skip_spaces(after).length))
        return at_end ? length : 0;
    return lk_fail(error, LK_ERROR_DATA, "the record does not end where its Content-Length says");
}

/* Blanks all but the line breaks, up to the next record or what may become one. */
static size_t pass_damage(LkWarcCursor *cursor, char *start, const char *end, gboolean at_end)
{
    char *at = start;
    for (; at < end && (at_end || end - at >= MAX_VERSION_BYTES); at++) {
        if (*at == 'W' && lk_starts_warc_record(lk_span_between(at, end))) {
            cursor->is_lost = FALSE;
            break;
        }
        *at = *at == '\n' ? '\n' : ' ';
    }
    return at - start;
}

gboolean lk_find_warc_records(const LkSchema *schema, LkWarcCursor *cursor, GString *bytes,
                              gboolean at_end, size_t *length, GError **error)
{
    for (size_t step = 1; step && *length < bytes->len; *length += step) {
        char *start = bytes->str + *length;
        LkText rest = {start, bytes->len - *length};
        GError *fault = NULL;
        step = cursor->is_lost ? pass_damage(cursor, start, lk_span_end(rest), at_end)
                               : rest.length - skip_spaces(rest).length;
        if (!step && !cursor->is_lost)
            step = measure_record(rest, at_end, &fault);
        if (fault && !lk_reject_row(schema, cursor->line, fault, error))
            return FALSE;
        if (fault) {
            *start = ' ';
            step = 1;
            cursor->is_lost = TRUE;
        }
        cursor->line += lk_count_byte((LkText){start, step}, '\n');
    }
    return TRUE;
}

LkText lk_take_warc_record(LkText *records)
{
    LkText rest = skip_spaces(*records), record = {rest.data, 0};
    size_t length;
    if (rest.length && read_length(lk_take_fields(&rest), &length))
        record = lk_span_between(record.data, rest.data + length);
    *records = lk_span_between(lk_span_end(record), lk_span_end(rest));
    return record;
}

/* ---- Reading one ---- */

void lk_split_warc_record(LkCells *cells, LkText record)
{
    LkText fields = lk_take_fields(&record), url = lk_find_field(fields, "WARC-Target-URI");
    if (url.length > 1 && *url.data == '<' && lk_span_end(url)[-1] == '>') /* as wget writes it */
        url = (LkText){url.data + 1, url.length - 2};
    cells->count = 0;
    lk_cells_add(cells, url);
    lk_cells_add(cells, lk_find_field(fields, "WARC-Record-ID"));
    lk_cells_add(cells, lk_find_field(fields, "WARC-Date"));
}

/* A record that is no page has no type. */
static LkWebPage find_page(LkText record)
{
    LkText fields = lk_take_fields(&record), kind = lk_find_field(fields, "WARC-Type");
    LkWebPage page = {.body = record,
                      .content_type = lk_span_of(""),
                      .is_truncated = lk_find_field(fields, "WARC-Truncated").length > 0};
    LkText usual_type = page.content_type;
    if (lk_span_is(kind, "conversion")) {
        page.content_type = lk_find_field(fields, "Content-Type");
        usual_type = lk_span_of("text/plain");
    } else if (lk_span_is(kind, "response") && lk_span_starts_with(record, "HTTP/")) {
        page.http_fields = lk_take_fields(&page.body);
        page.content_type = lk_find_field(page.http_fields, "Content-Type");
        usual_type = lk_find_field(fields, "WARC-Identified-Payload-Type");
    }
    page.content_type = page.content_type.length ? page.content_type : usual_type;
    return page;
}

static gboolean parse_record(G_GNUC_UNUSED const LkSchema *schema, LkCells *cells,
                             LkParsedRow *record, GError **error)
{
    LkWebPage page = find_page(record->row->bytes);
    record->row->is_item = lk_web_page_is_text(&page);
    if (!record->row->is_item)
        return TRUE;
    g_autoptr(GBytes) text = lk_web_page_read(&page, error);
    if (text)
        record->text = lk_span_keep(
            cells->strings,
            lk_text_trim((LkText){g_bytes_get_data(text, NULL), g_bytes_get_size(text)}));
    return text != NULL;
}

gboolean lk_start_warc(LkSchema *schema, GError **error)
{
    const LkReadOptions *options = &schema->options;
    const char *fault = lk_schema_is_labelled(schema) ? "has no labels"
                        : options->encoding ? "takes no encoding, since each page declares its own"
                        : options->label_column || options->hint_column ||
                                (options->text_column && !g_str_equal(options->text_column, "text"))
                            ? "has no columns to choose"
                        : lk_schema_unit(schema) == LK_UNIT_WORD ? "holds texts, not words"
                                                                 : NULL;
    LkText names[] = {lk_span_of("url"), lk_span_of("id"), lk_span_of("date")};
    lk_schema_name_columns(schema, names, G_N_ELEMENTS(names));
    schema->layout.column_count = G_N_ELEMENTS(names);
    schema->layout.format = lk_warc_format.name;
    schema->dialect.newline = '\n';
    return !fault ||
           lk_fail(error, LK_ERROR_DATA, "%s is a WARC file, which %s", schema->layout.name, fault);
}

const LkFormat lk_warc_format = {"warc", .parse = parse_record};
