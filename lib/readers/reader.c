/* Cuts a stream into blocks of whole rows, in memory bounded by the longest row. */
#include "reader.h"
#include "binary.h"
#include "block.h"
#include "core/base/sized.h"
#include "core/base/stray-bytes.h"
#include "input.h"
#include "warc.h"

/* Small first blocks spread a short input over threads; later ones still fit in a core's cache. */
#define FIRST_READ_BYTES (16 << 10)
#define MAX_READ_BYTES (128 << 10)
#define NEWLINE_SEARCH_BYTES (1 << 20)
#define MAX_MEAN_LINE_BYTES 4096
#define UTF16_SAMPLE_BYTES 16

struct LkReader {
    LkSchema schema;
    char *name;
    GString *header; /* layout.header */
    LkByteInput *input;
    gboolean at_end;
    size_t read_bytes;
    GString *pending; /* read, but in no block yet */
    size_t line;      /* of the first pending byte */
    size_t new_line;  /* the first that has been in no block */
    gboolean warns_of_encoding;
    LkRowNotes notes;
    LkWarcCursor warc;
};

static LkText pending_from(const LkReader *reader, size_t offset)
{
    return (LkText){reader->pending->str + offset, reader->pending->len - offset};
}

static gboolean read_more(LkReader *reader, GError **error)
{
    GString *pending = reader->pending;
    size_t length = pending->len;
    /* GString would double, and so ask for twice the memory of a long line. */
    if (length + reader->read_bytes >= pending->allocated_len) {
        pending->allocated_len = length + length / 8 + 2 * reader->read_bytes;
        pending->str = g_realloc(pending->str, pending->allocated_len);
    }
    pending->len += reader->read_bytes;
    gssize got =
        lk_byte_input_read(reader->input, pending->str + length, reader->read_bytes, error);
    g_string_truncate(pending, length + MAX(got, 0));
    reader->at_end = got == 0;
    reader->read_bytes = MIN(reader->read_bytes + reader->read_bytes / 4, MAX_READ_BYTES);
    return got >= 0;
}

static gboolean check_length(const LkReader *reader, size_t length, const char *what,
                             GError **error)
{
    return length <= LK_MAX_TEXT_BYTES ||
           lk_fail(error, LK_ERROR_LIMIT, "%s:%zu: the %s is longer than the limit of %u MiB",
                   reader->name, reader->line, what, LK_MAX_TEXT_BYTES >> 20);
}

/* ---- Cutting ---- */

/* How far the pending bytes have been searched. */
typedef struct {
    size_t searched;  /* for newlines */
    size_t lines_end; /* after the last newline */
    size_t rows_end;  /* after the last newline outside quotes */
    LkQuoteState quotes;
} Search;

static void search_new_bytes(const LkReader *reader, Search *search)
{
    const LkDialect *dialect = &reader->schema.dialect;
    const char *start = reader->pending->str;
    LkText fresh = pending_from(reader, search->searched);
    const char *last = lk_span_find_last(fresh, dialect->newline);
    search->searched = reader->pending->len;
    if (!last)
        return;
    LkText lines = lk_span_between(start + search->lines_end, last + 1);
    search->lines_end = last + 1 - start;
    if (!dialect->quoting || (!search->quotes.in_quotes && !lk_span_has(lines, '"'))) {
        search->rows_end = search->lines_end;
        return;
    }
    for (const char *end; (end = lk_find_row_end(dialect, lines, &search->quotes));) {
        search->rows_end = end + 1 - start;
        lines = lk_span_between(end + 1, last + 1);
    }
}

static gboolean check_first_row(const LkReader *reader, GError **error)
{
    LkText rows = pending_from(reader, 0);
    LkQuoteState quotes;
    return check_length(reader, lk_take_row(&reader->schema.dialect, &rows, &quotes).length, "line",
                        error);
}

/* Reads until at least one more row is complete, or to the end. */
static gboolean find_more_rows(LkReader *reader, Search *search, GError **error)
{
    size_t known = search->rows_end;
    for (;;) {
        search_new_bytes(reader, search);
        if (reader->at_end)
            search->rows_end = reader->pending->len;
        if (reader->at_end || search->rows_end > known)
            return search->rows_end <= LK_MAX_TEXT_BYTES || check_first_row(reader, error);
        const char *what = search->quotes.in_quotes ? "quoted cell" : known ? "sentence" : "line";
        if (!check_length(reader, reader->pending->len, what, error) || !read_more(reader, error))
            return FALSE;
    }
}

/* Text to label may hold any bytes, but they may also mean that all of it is misread. */
static void warn_of_encoding(LkReader *reader, LkText lines)
{
    if (!reader->warns_of_encoding || !lk_has_stray_bytes(lines))
        return;
    const LkSchema *schema = &reader->schema;
    const char *bad = lk_find_stray_byte(lines);
    size_t above = lk_count_byte(lk_span_between(lines.data, bad), schema->dialect.newline);
    g_autoptr(GError) fault = NULL;
    lk_fail_on_encoding(schema, bad, &fault);
    lk_reader_warn(&schema->options, "%s:%zu: %s", reader->name, reader->line + above,
                   fault->message);
    reader->warns_of_encoding = FALSE;
}

/* Swaps buffers, so that only the bytes after `length` are copied. */
static void move_to_block(LkReader *reader, LkFilledBlock *block, size_t length)
{
    GString *bytes = reader->pending;
    warn_of_encoding(reader, (LkText){bytes->str, length});
    reader->pending = g_string_truncate(block->bytes, 0);
    g_string_append_len(reader->pending, bytes->str + length, (gssize)(bytes->len - length));
    block->bytes = g_string_truncate(bytes, length);
    block->schema = &reader->schema;
    block->first_line = reader->line;
    block->line_count = lk_count_byte((LkText){bytes->str, length}, reader->schema.dialect.newline);
    block->is_parsed = FALSE;
    block->first_new_line = reader->new_line;
    reader->new_line = reader->line += block->line_count;
}

/* Only parsing shows where sentences end. Gives back the rows of one that may go on. */
static gboolean keep_whole_sentences(LkReader *reader, LkFilledBlock *block, GError **error)
{
    LkBlock *view = &block->view;
    if (!lk_block_parse(view, error))
        return FALSE;
    if (reader->at_end || block->complete_rows == view->row_count)
        return TRUE;
    const LkRow *first = &block->rows[block->complete_rows];
    const char *start = block->complete_rows ? first->bytes.data : block->bytes->str;
    LkText unfinished = lk_span_between(start, block->bytes->str + block->bytes->len);
    g_string_prepend_len(reader->pending, unfinished.data, (gssize)unfinished.length);
    reader->line = block->complete_rows ? first->line : block->first_line;
    view->row_count = block->complete_rows;
    view->batch.count = block->complete_items;
    return TRUE;
}

/* Where bad rows are skipped, damage to a file's compression makes the rest of it one. */
static gboolean read_more_records(LkReader *reader, size_t whole_length, GError **error)
{
    GError *fault = NULL;
    if (read_more(reader, &fault))
        return TRUE;
    if (fault->code != LK_ERROR_DATA || !reader->schema.options.skip_bad_rows) {
        g_propagate_error(error, fault);
        return FALSE;
    }
    g_string_truncate(reader->pending, whole_length);
    reader->at_end = TRUE;
    g_prefix_error(&fault, "the rest of the file cannot be read: ");
    return lk_reject_row(&reader->schema, reader->warc.line, fault, error);
}

static gboolean next_records(LkReader *reader, LkFilledBlock *block, GError **error)
{
    size_t length = 0;
    reader->warc.line = reader->line;
    /* The records above a damaged one make a block, and the next call meets it again. */
    while (lk_find_warc_records(&reader->schema, &reader->warc, reader->pending, reader->at_end,
                                &length, error)) {
        /* A wrong length may have had much read ahead, which must not be copied for each block. */
        if (reader->at_end || (length && reader->pending->len <= 2 * length + MAX_READ_BYTES))
            break;
        if (!read_more_records(reader, length, error))
            return FALSE;
    }
    if (length) {
        g_clear_error(error);
        move_to_block(reader, block, length);
    }
    return length > 0;
}

gboolean lk_reader_next(LkReader *reader, LkBlock *view, GError **error)
{
    LkFilledBlock *block = (LkFilledBlock *)view;
    if (reader->schema.format == &lk_warc_format)
        return next_records(reader, block, error);
    Search search = {0};
    for (;;) {
        if (!find_more_rows(reader, &search, error) || search.rows_end == 0)
            return FALSE;
        move_to_block(reader, block, search.rows_end);
        if (reader->schema.layout.unit == LK_UNIT_TEXT ||
            lk_schema_has_plain_lines(&reader->schema))
            return TRUE;
        if (!keep_whole_sentences(reader, block, error))
            return FALSE;
        if (view->row_count)
            return TRUE;
        if (reader->pending->len < search.searched) /* all its rows were skipped */
            search = (Search){0};
    }
}

gboolean lk_reader_rest(LkReader *reader, LkBlock *view, GError **error)
{
    while (!reader->at_end)
        if (!read_more(reader, error) || !check_length(reader, reader->pending->len, "text", error))
            return FALSE;
    move_to_block(reader, (LkFilledBlock *)view, reader->pending->len);
    lk_block_take_as_one_item((LkFilledBlock *)view);
    return TRUE;
}

/* ---- Opening ---- */

/* Old Mac software ends lines with CR alone. A stray CR must shift no line, so it counts only where
 * there are many and no LF, which holds however the bytes arrive. */
static gboolean choose_newline(LkReader *reader, GError **error)
{
    LkText start;
    for (size_t searched = 0;; searched = start.length) {
        start = (LkText){reader->pending->str, MIN(reader->pending->len, NEWLINE_SEARCH_BYTES)};
        if (memchr(start.data + searched, '\n', start.length - searched))
            return TRUE;
        if (reader->at_end || start.length == NEWLINE_SEARCH_BYTES)
            break;
        if (!read_more(reader, error))
            return FALSE;
    }
    if (lk_count_byte(start, '\r') * MAX_MEAN_LINE_BYTES > start.length)
        reader->schema.dialect.newline = '\r';
    return TRUE;
}

/* The same bytes give the same final sample, however they arrive. */
static LkSample take_sample(const LkReader *reader, const Search *search)
{
    LkText lines = {reader->pending->str, search->rows_end};
    if (lines.length < LK_SAMPLE_BYTES)
        return (LkSample){lines, reader->at_end};
    LkText beyond = lk_span_between(lines.data + LK_SAMPLE_BYTES - 1, lk_span_end(lines));
    lk_span_take_until(&beyond, reader->schema.dialect.newline);
    return (LkSample){lk_span_between(lines.data, beyond.data), TRUE};
}

static void drop_header(LkReader *reader)
{
    LkSchema *schema = &reader->schema;
    LkText *header = &schema->layout.header;
    /* Like any row, it is followed by its line ending. */
    reader->header = g_string_new_len(reader->pending->str, (gssize)schema->header_bytes);
    header->data = reader->header->str;
    reader->line += lk_count_byte((LkText){reader->pending->str, schema->header_bytes},
                                  schema->dialect.newline);
    g_string_erase(reader->pending, 0, (gssize)schema->header_bytes);
}

static gboolean skip_byte_order_mark(LkReader *reader, GError **error)
{
    size_t length = strlen(LK_BYTE_ORDER_MARK);
    while (reader->pending->len < length && !reader->at_end &&
           memcmp(reader->pending->str, LK_BYTE_ORDER_MARK, reader->pending->len) == 0)
        if (!read_more(reader, error))
            return FALSE;
    if (lk_span_starts_with(pending_from(reader, 0), LK_BYTE_ORDER_MARK))
        g_string_erase(reader->pending, 0, (gssize)length);
    return TRUE;
}

/* In the Latin script, every other byte of UTF-16 is NUL. */
static gboolean alternates_with_nul(LkText start)
{
    for (size_t at = 0; at + 1 < MIN(start.length, UTF16_SAMPLE_BYTES); at++)
        if (!start.data[at] == !start.data[at + 1])
            return FALSE;
    return start.length >= UTF16_SAMPLE_BYTES;
}

/* Stray bytes are tolerated in text to label, but every answer about UTF-16 would be wrong. */
static gboolean is_utf16(LkText start)
{
    gboolean is_little = lk_span_starts_with(start, "\xFF\xFE");
    if (!is_little && !lk_span_starts_with(start, "\xFE\xFF"))
        return alternates_with_nul(start);
    return memmem(start.data, start.length, is_little ? "\n\0" : "\0\n", 2) ||
           alternates_with_nul(lk_span_between(start.data + 2, lk_span_end(start)));
}

static gboolean check_utf8(const LkSchema *schema, LkText lines, GError **error)
{
    const char *bad;
    if (g_utf8_validate_len(lines.data, lines.length, &bad))
        return TRUE;
    lk_fail_on_encoding(schema, bad, error);
    lk_schema_locate_error(schema, lines, bad, error);
    return FALSE;
}

static gboolean check_is_text(const LkSchema *schema, LkText start, GError **error)
{
    return lk_check_signature(schema->layout.name, start, error) &&
           (!is_utf16(start) || check_utf8(schema, start, error)) &&
           lk_check_control_bytes(schema->layout.name, start, error);
}

static gboolean sniff_first_lines(LkReader *reader, GError **error)
{
    LkSchema *schema = &reader->schema;
    if (lk_schema_guesses(schema) && !choose_newline(reader, error))
        return FALSE;
    LkText start = pending_from(reader, 0), rest = start;
    if (!schema->options.format && lk_starts_warc_record(start))
        schema->format = &lk_warc_format;
    if (schema->format == &lk_warc_format) /* whose records may hold any bytes */
        return lk_start_warc(schema, error);
    if (lk_schema_guesses(schema) && !check_is_text(schema, start, error))
        return FALSE;
    if ((schema->flags & LK_READ_WORD_HEADER) && !schema->options.format &&
        lk_schema_has_plain_lines(schema) &&
        lk_is_word_header(lk_span_take_until(&rest, schema->dialect.newline)))
        schema->format = &lk_csv_format;
    if (lk_schema_has_plain_lines(schema))
        schema->flags |= LK_READ_ANY_BYTES;
    gboolean takes_any_bytes = (schema->flags & LK_READ_ANY_BYTES) != 0;
    reader->warns_of_encoding = takes_any_bytes && schema->options.warn;
    Search search = {0};
    LkSniffResult sniff = LK_SNIFF_NEEDS_MORE;
    while (sniff == LK_SNIFF_NEEDS_MORE) {
        schema->dialect.quoting = FALSE;
        if (!find_more_rows(reader, &search, error))
            return FALSE;
        LkSample sample = take_sample(reader, &search);
        if (!takes_any_bytes && !schema->options.skip_bad_rows &&
            !check_utf8(schema, sample.lines, error))
            return FALSE;
        sniff = lk_schema_sniff(schema, sample, error);
    }
    if (sniff == LK_SNIFF_DONE)
        drop_header(reader);
    return sniff == LK_SNIFF_DONE;
}

#undef lk_reader_open
LkReader *lk_reader_open(const char *path, const LkReadOptions *options, LkReadFlags flags,
                         GError **error)
{
    g_autoptr(LkReader) reader = g_new0(LkReader, 1);
    reader->name = g_strdup(strcmp(path, "-") == 0 ? "stdin" : path);
    reader->pending = g_string_new(NULL);
    reader->read_bytes = FIRST_READ_BYTES;
    reader->line = 1;
    LkSchema *schema = &reader->schema;
    *schema = (LkSchema){
        .layout.name = reader->name,
        .options = lk_read_options_given(options),
        .flags = flags,
        .dialect.newline = '\n',
        .hint_column = LK_NO_COLUMN,
        .sentence_column = LK_NO_COLUMN,
        .sample_labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .notes = &reader->notes,
    };
    pthread_mutex_init(&reader->notes.lock, NULL);
    if (!lk_schema_choose_format(schema, path, error))
        return NULL;
    reader->input = lk_byte_input_open(path, reader->name, schema->options.encoding,
                                       lk_schema_guesses(schema), error);
    if (!reader->input || !skip_byte_order_mark(reader, error) || !sniff_first_lines(reader, error))
        return NULL;
    return g_steal_pointer(&reader);
}

const LkLayout *lk_reader_layout(const LkReader *reader)
{
    return &reader->schema.layout;
}

const LkSchema *lk_reader_schema(const LkReader *reader)
{
    return &reader->schema;
}

size_t lk_reader_bad_rows(LkReader *reader)
{
    pthread_mutex_lock(&reader->notes.lock);
    size_t count = reader->notes.skipped.count;
    pthread_mutex_unlock(&reader->notes.lock);
    return count;
}

double lk_reader_progress(const LkReader *reader)
{
    return lk_byte_input_progress(reader->input);
}

gboolean lk_reader_finish(const LkReader *reader, GError **error)
{
    const LkRowNotes *notes = &reader->notes;
    const char *hint = reader->schema.options.hint_column;
    if (!notes->has_items)
        return !notes->skipped.count ||
               lk_fail(error, LK_ERROR_DATA, "%s: every row is bad; on line %zu: %s", reader->name,
                       notes->skipped.first_line, notes->skipped.first_cause);
    return !hint || notes->has_hint_key || !g_str_equal(reader->schema.layout.format, "jsonl") ||
           lk_fail(error, LK_ERROR_DATA, "%s: no hint column \"%s\": no row has that key",
                   reader->name, hint);
}

void lk_reader_free(LkReader *reader)
{
    lk_row_notes_close(&reader->notes, reader->name, &reader->schema.options);
    g_hash_table_unref(reader->schema.sample_labels);
    if (reader->input)
        lk_byte_input_free(reader->input);
    if (reader->header)
        g_string_free(reader->header, TRUE);
    g_string_free(reader->pending, TRUE);
    g_strfreev(reader->schema.columns);
    g_free(reader->name);
    g_free(reader);
}
