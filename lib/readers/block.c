/* Parses the bytes of a block into rows and items. */
#include "block.h"
#include "warc.h"

LkBlock *lk_block_new(void)
{
    LkFilledBlock *block = g_new0(LkFilledBlock, 1);
    block->bytes = g_string_new(NULL);
    lk_cells_init(&block->cells);
    return &block->view;
}

void lk_block_free(LkBlock *view)
{
    LkFilledBlock *block = (LkFilledBlock *)view;
    lk_cells_clear(&block->cells);
    g_string_free(block->bytes, TRUE);
    g_free(block->texts);
    g_free(block->hints);
    g_free(block->starts_sentence);
    g_free(block->rows);
    g_free(block);
}

gboolean lk_fail_on_encoding(const LkSchema *schema, const char *bad, GError **error)
{
    if (!*bad)
        return lk_fail(
            error, LK_ERROR_DATA,
            "a NUL byte, so this is not UTF-8 text; if it is UTF-16, set encoding (--encoding)");
    if (schema->options.encoding)
        return lk_fail(error, LK_ERROR_DATA, "not %s text; check encoding (--encoding)",
                       schema->options.encoding);
    return lk_fail(error, LK_ERROR_DATA,
                   "not UTF-8 text (byte 0x%02X); save it as UTF-8, or set encoding (--encoding) "
                   "to one such as windows-1252 or UTF-16",
                   (guchar)*bad);
}

/* Empties the block's arrays and makes room in them. */
static void start_items(LkFilledBlock *block, size_t count)
{
    if (count > block->capacity) {
        block->capacity = count + count / 4;
        block->texts = g_renew(LkText, block->texts, block->capacity);
        block->hints = g_renew(LkText, block->hints, block->capacity);
        block->starts_sentence = g_renew(uint8_t, block->starts_sentence, block->capacity);
        block->rows = g_renew(LkRow, block->rows, block->capacity);
    }
    g_string_chunk_clear(block->cells.strings);
    block->view = (LkBlock){.batch = {.unit = LK_UNIT_TEXT, .texts = block->texts},
                            .bytes = block->bytes->len};
    block->complete_rows = block->complete_items = 0;
    block->sentence_id = lk_span_of("");
    block->is_parsed = TRUE;
}

static LkText bytes_of(const LkFilledBlock *block)
{
    return (LkText){block->bytes->str, block->bytes->len};
}

void lk_block_take_as_one_item(LkFilledBlock *block)
{
    start_items(block, 1);
    block->texts[block->view.batch.count++] = bytes_of(block);
}

static void split_plain_lines(LkFilledBlock *block)
{
    LkText *text = block->texts;
    char newline = block->schema->dialect.newline;
    for (LkText rest = bytes_of(block); rest.length; text++) {
        *text = lk_span_take_until(&rest, newline);
        text->length -= text->length && text->data[text->length - 1] == '\r';
    }
    block->view.batch.count = text - block->texts;
}

static gboolean check_quotes(LkQuoteState quotes, GError **error)
{
    if (quotes.in_quotes)
        return lk_fail(error, LK_ERROR_DATA, "a quote opens a cell and is never closed");
    return !quotes.stray_quote ||
           lk_fail(error, LK_ERROR_DATA,
                   "text follows the quote that closes a cell; in quotes, write \" as \"\"");
}

static void doubt_quotes(const LkSchema *schema, const LkRow *row, size_t line_breaks)
{
    if (!lk_quotes_swallow_rows(schema, row->bytes, line_breaks))
        return;
    g_autofree char *cause = g_strdup_printf(
        "quotes join %zu lines into one row, though each looks like a row; if they are rows, put "
        "a cell that has a quote in quotes, and write its own \" as \"\"",
        line_breaks + 1);
    lk_note_odd_row(schema->notes, &schema->notes->joined, row->line, cause);
}

static gboolean parse_row(LkFilledBlock *block, LkParsedRow *record, GError **error)
{
    const LkSchema *schema = block->schema;
    LkRow *row = record->row;
    const char *bad;
    if (!(schema->flags & LK_READ_ANY_BYTES) &&
        !g_utf8_validate_len(row->bytes.data, row->bytes.length, &bad))
        return lk_fail_on_encoding(schema, bad, error);
    if (lk_span_starts_with(row->bytes, LK_BYTE_ORDER_MARK)) /* where files were joined */
        row->bytes =
            lk_span_between(row->bytes.data + strlen(LK_BYTE_ORDER_MARK), lk_span_end(row->bytes));
    row->is_blank = lk_text_trim(row->bytes).length == 0;
    row->is_item = !row->is_blank;
    if (row->is_item && !schema->format->parse(schema, &block->cells, record, error))
        return FALSE;
    if (!row->is_item || !lk_schema_is_labelled(schema))
        return TRUE;
    if (!row->label.length && row->missing_cells > 0)
        return lk_fail(error, LK_ERROR_DATA,
                       "no label: the row lacks %d of the first row's %zu cells",
                       row->missing_cells, schema->layout.column_count);
    if (!row->label.length && !schema->format->by_label)
        return lk_fail(error, LK_ERROR_DATA, "no label");
    return record->text.length || lk_fail(error, LK_ERROR_DATA, "no text");
}

static gboolean ends_sentence(const LkFilledBlock *block, const LkParsedRow *record)
{
    const LkSchema *schema = block->schema;
    const LkRow *row = record->row;
    /* A repeated header ends one too; CoNLL-U's comments and ranges do not, within reason. */
    if (!row->is_item)
        return row->is_blank || schema->layout.column_count ||
               block->view.row_count - block->complete_rows > 4 * LK_MAX_SENTENCE_WORDS;
    return (schema->sentence_end.length && lk_span_equal(record->text, schema->sentence_end)) ||
           block->view.batch.count - block->complete_items == LK_MAX_SENTENCE_WORDS;
}

static void complete_sentence(LkFilledBlock *block)
{
    block->complete_rows = block->view.row_count;
    block->complete_items = block->view.batch.count;
}

static void add_record(LkFilledBlock *block, const LkParsedRow *record)
{
    LkBatch *batch = &block->view.batch;
    /* Some files give the id on a sentence's first word only. */
    if (record->sentence_id.length && !lk_span_equal(record->sentence_id, block->sentence_id)) {
        block->sentence_id = record->sentence_id;
        complete_sentence(block);
    }
    block->view.row_count++;
    if (record->row->is_item) {
        block->texts[batch->count] = record->text;
        block->hints[batch->count] = record->hint;
        block->starts_sentence[batch->count] = batch->count == block->complete_items;
        if (batch->count++ == 0)
            block->schema->notes->has_items = TRUE;
    }
    if (batch->unit == LK_UNIT_WORD && ends_sentence(block, record))
        complete_sentence(block);
}

/* After a stray quote, the lines that it took in are read one by one, up to `doubted_end`. */
static LkText take_row(const LkSchema *schema, LkText *rest, const char *doubted_end,
                       LkQuoteState *quotes)
{
    if (rest->data >= doubted_end)
        return lk_take_row(&schema->dialect, rest, quotes);
    LkText line = lk_span_take_until(rest, schema->dialect.newline);
    return lk_take_row(&schema->dialect, &line, quotes);
}

static gboolean parse_rows(LkFilledBlock *block, GError **error)
{
    const LkSchema *schema = block->schema;
    LkBlock *view = &block->view;
    view->rows = block->rows;
    view->batch.unit = schema->layout.unit;
    view->batch.hints = schema->hint_column == LK_NO_COLUMN ? NULL : block->hints;
    view->batch.starts_sentence =
        schema->layout.unit == LK_UNIT_WORD ? block->starts_sentence : NULL;

    size_t line = block->first_line;
    const char *doubted_end = block->bytes->str;
    for (LkText rest = bytes_of(block); rest.length;) {
        LkText start = rest;
        LkQuoteState quotes;
        LkRow *row = &block->rows[view->row_count];
        *row = (LkRow){.bytes = take_row(schema, &rest, doubted_end, &quotes),
                       .line = line,
                       .label = lk_span_of(""),
                       .weight = 1};
        LkParsedRow record = {.row = row, .text = lk_span_of(""), .hint = lk_span_of("")};
        GError *fault = NULL;
        gboolean has_good_quotes = check_quotes(quotes, &fault);
        if (!has_good_quotes && quotes.line_breaks && schema->options.skip_bad_rows) {
            g_error_free(fault);
            doubted_end = rest.data;
            rest = start;
            continue;
        }
        if (has_good_quotes && quotes.line_breaks)
            doubt_quotes(schema, row, quotes.line_breaks);
        if (has_good_quotes && parse_row(block, &record, &fault))
            add_record(block, &record);
        else if (line < block->first_new_line)
            g_error_free(fault);
        else if (!lk_reject_row(schema, line, fault, error))
            return FALSE;
        line += 1 + quotes.line_breaks;
    }
    return TRUE;
}

static gboolean parse_records(LkFilledBlock *block, GError **error)
{
    size_t count = 0, line = block->first_line;
    for (LkText rest = bytes_of(block); lk_take_warc_record(&rest).length;)
        count++;
    start_items(block, count + 1);
    block->view.rows = block->rows;
    const char *counted = block->bytes->str;
    for (LkText rest = bytes_of(block), bytes; (bytes = lk_take_warc_record(&rest)).length;) {
        line += lk_count_byte(lk_span_between(counted, bytes.data), '\n');
        counted = bytes.data;
        LkRow *row = &block->rows[block->view.row_count];
        *row = (LkRow){.bytes = bytes, .line = line, .label = lk_span_of(""), .weight = 1};
        LkParsedRow record = {.row = row};
        GError *fault = NULL;
        if (lk_warc_format.parse(block->schema, &block->cells, &record, &fault))
            add_record(block, &record);
        else if (!lk_reject_row(block->schema, line, fault, error))
            return FALSE;
    }
    return TRUE;
}

gboolean lk_block_parse(LkBlock *view, GError **error)
{
    LkFilledBlock *block = (LkFilledBlock *)view;
    if (block->is_parsed)
        return TRUE;
    const LkSchema *schema = block->schema;
    if (schema->format == &lk_warc_format)
        return parse_records(block, error);
    start_items(block, block->line_count + 1);
    if (lk_schema_has_plain_lines(schema)) {
        split_plain_lines(block);
        return TRUE;
    }
    return parse_rows(block, error);
}

const LkText *lk_block_cells(LkBlock *view, const LkRow *row)
{
    LkFilledBlock *block = (LkFilledBlock *)view;
    LkRow copy = *row;
    if (block->schema->format == &lk_warc_format)
        lk_split_warc_record(&block->cells, row->bytes);
    else
        lk_split_table_row(block->schema, &block->cells, &copy);
    return block->cells.cells;
}

LkText lk_block_json_text(LkBlock *view, const LkRow *row)
{
    LkFilledBlock *block = (LkFilledBlock *)view;
    LkRow copy = *row;
    LkParsedRow record = {.row = &copy};
    lk_parse_jsonl_row(block->schema, &block->cells, &record, NULL);
    return record.text_source;
}
