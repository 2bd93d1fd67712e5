/* The table of formats, how one is chosen, and the rows of fastText and CoNLL-U. */
#include "schema.h"

/* ---- fastText ---- */

static gboolean has_fasttext_label(LkText text)
{
    return memmem(text.data, text.length, LK_FASTTEXT_PREFIX, strlen(LK_FASTTEXT_PREFIX)) != NULL;
}

static gboolean parse_fasttext(const LkSchema *schema, LkCells *cells G_GNUC_UNUSED,
                               LkParsedRow *record, GError **error)
{
    LkText text = lk_text_trim(record->row->bytes), label = lk_span_of(LK_FASTTEXT_PREFIX),
           rest = text;
    if (lk_span_starts_with(text, LK_FASTTEXT_PREFIX)) {
        label = lk_span_take_first_word(&text);
    } else if (lk_span_starts_with(lk_span_take_last_word(&rest), LK_FASTTEXT_PREFIX)) {
        label = lk_span_take_last_word(&text);
    }
    if (lk_schema_is_labelled(schema) && has_fasttext_label(text))
        return lk_fail(error, LK_ERROR_DATA, "more than one label");
    record->row->label =
        lk_span_between(label.data + strlen(LK_FASTTEXT_PREFIX), lk_span_end(label));
    record->text = text;
    return TRUE;
}

/* ---- CoNLL-U ---- */

enum { CONLLU_ID, CONLLU_FORM, CONLLU_MISC = 9, CONLLU_COLUMNS };

static LkText find_misc_value(LkText misc, const char *key)
{
    while (misc.length) {
        LkText value = lk_span_take_until(&misc, '|');
        if (lk_span_is(lk_span_take_until(&value, '='), key))
            return value;
    }
    return misc;
}

static gboolean parse_conllu(const LkSchema *schema, LkCells *cells, LkParsedRow *record,
                             GError **error)
{
    LkRow *row = record->row;
    LkText line = lk_text_trim(row->bytes);
    row->is_item = line.data[0] != '#';
    if (!row->is_item)
        return TRUE;
    lk_cells_split(cells, &(LkDialect){.separator = '\t'}, line);
    if (cells->count != CONLLU_COLUMNS)
        lk_cells_split(cells, &(LkDialect){.separator = ' '}, line);
    if (cells->count != CONLLU_COLUMNS || !g_ascii_isdigit(line.data[0]))
        return lk_fail(error, LK_ERROR_DATA, "expected a number and 9 more columns, between tabs");

    /* Ranges such as 3-4 and empty nodes such as 5.1 are not words. */
    LkText id = cells->cells[CONLLU_ID], misc = cells->cells[CONLLU_MISC];
    row->is_item = !lk_span_has(id, '-') && !lk_span_has(id, '.');
    record->text = cells->cells[CONLLU_FORM];
    const char *key = schema->options.label_column;
    row->label = find_misc_value(misc, key ? key : "CSID");
    if (!key && !row->label.length)
        row->label = find_misc_value(misc, "Lang");
    return row->label.length || !row->is_item || !lk_schema_is_labelled(schema) ||
           lk_fail(error, LK_ERROR_DATA, "no %s in the MISC column", key ? key : "CSID or Lang");
}

/* ---- Choosing ---- */

const LkFormat lk_csv_format = {"csv", .divides = ",;\t", .has_quotes = TRUE,
                                .sniff = lk_sniff_table, .parse = lk_parse_table_row};
static const LkFormat tsv_format = {"tsv", .divides = "\t,; ", .sniff = lk_sniff_table,
                                    .parse = lk_parse_table_row};
static const LkFormat conll_format = {"conll", LK_UNIT_WORD, .sniff = lk_sniff_conll,
                                      .parse = lk_parse_table_row};
static const LkFormat conllu_format = {"conllu", LK_UNIT_WORD, .parse = parse_conllu};
static const LkFormat jsonl_format = {"jsonl", .sniff = lk_sniff_jsonl,
                                      .parse = lk_parse_jsonl_row};
static const LkFormat fasttext_format = {"fasttext", .parse = parse_fasttext};
static const LkFormat wet_format = {.name = "wet"}; /* another name for WARC */

static const LkFormat *const formats[] = {
    &lk_csv_format,    &tsv_format,      &conll_format,    &conllu_format,
    &jsonl_format,     &fasttext_format, &lk_lines_format, &lk_counts_format,
    &lk_ranked_format, &lk_warc_format,  &wet_format,
};

static const struct {
    const char *extension;
    const LkFormat *format;
} extensions[] = {
    {".csv", &lk_csv_format},        {".tsv", &tsv_format},       {".tab", &tsv_format},
    {".conll", &conll_format},       {".conllu", &conllu_format}, {".jsonl", &jsonl_format},
    {".ndjson", &jsonl_format},      {".json", &jsonl_format},    {".ft", &fasttext_format},
    {".fasttext", &fasttext_format}, {".warc", &lk_warc_format},  {".wet", &lk_warc_format},
};

const char *const *lk_data_formats(void)
{
    static const char *names[G_N_ELEMENTS(formats) + 1];
    static gsize listed;
    if (g_once_init_enter(&listed)) {
        for (size_t index = 0; index < G_N_ELEMENTS(formats); index++)
            names[index] = formats[index]->name;
        g_once_init_leave(&listed, 1);
    }
    return names;
}

static const LkFormat *format_from_extension(const char *path)
{
    g_autofree char *name = g_ascii_strdown(path, -1);
    char *last = strrchr(name, '.');
    if (last && g_strv_contains((const char *[]){".gz", ".zst", ".zstd", ".xz", NULL}, last))
        *last = '\0';
    for (size_t index = 0; index < G_N_ELEMENTS(extensions); index++)
        if (g_str_has_suffix(name, extensions[index].extension))
            return extensions[index].format;
    return NULL;
}

gboolean lk_schema_choose_format(LkSchema *schema, const char *path, GError **error)
{
    const LkReadOptions *options = &schema->options;
    if (!lk_schema_check_unit(schema, error))
        return FALSE;
    if (!options->format) {
        schema->format = format_from_extension(path);
        if ((schema->flags & LK_READ_LINES_OR_WARC) && schema->format != &lk_warc_format)
            schema->format = &lk_lines_format;
        if (schema->format == &tsv_format && (schema->flags & LK_READ_BY_LABEL))
            schema->format = NULL; /* likely a list of counts */
        if (!schema->format && !lk_schema_is_labelled(schema) && !options->text_column &&
            !options->label_column && !options->hint_column)
            schema->format =
                g_strcmp0(options->unit, "word") == 0 ? &conll_format : &lk_lines_format;
        return TRUE;
    }
    for (size_t index = 0; index < G_N_ELEMENTS(formats); index++)
        if (lk_span_is(lk_span_of(options->format), formats[index]->name))
            schema->format = formats[index] == &wet_format ? &lk_warc_format : formats[index];
    if (schema->format)
        return TRUE;
    g_autofree char *names = g_strjoinv(", ", (char **)lk_data_formats());
    return lk_fail(error, LK_ERROR_CONFIG, "unknown format \"%s\"; the formats are %s",
                   options->format, names);
}

static const LkFormat *guess_format(const LkSchema *schema, LkText lines)
{
    LkText rest = lk_text_trim(lines), first = lk_span_take_until(&rest, schema->dialect.newline);
    if (has_fasttext_label(first))
        return &fasttext_format;
    if (!(schema->flags & LK_READ_BY_LABEL))
        return lk_span_starts_with(first, "{") ? &jsonl_format : &tsv_format;
    const LkFormat *list = lk_guess_list_format(lines, schema->dialect.newline);
    return list ? list : &tsv_format;
}

/* Word files that start with a comment go by any extension. */
static gboolean is_commented_conll(const LkSchema *schema, LkText lines)
{
    LkText rest = lk_text_trim(lines), first = lk_span_take_until(&rest, schema->dialect.newline);
    return schema->format == &tsv_format && !schema->options.format &&
           g_strcmp0(schema->options.unit, "text") != 0 && lk_is_comment(first) &&
           !lk_span_has(first, '\t');
}

static void apply_options(LkSchema *schema)
{
    const LkReadOptions *options = &schema->options;
    gboolean is_table = schema->format == &lk_csv_format || schema->format == &tsv_format;
    if (is_table)
        schema->format = schema->dialect.quoting ? &lk_csv_format : &tsv_format;
    schema->layout.format = schema->format->name;
    schema->layout.text_column = schema->text_column;
    schema->layout.unit = lk_schema_unit(schema);
    schema->sentence_end = lk_span_of(options->sentence_end ? options->sentence_end
                                      : is_table            ? "*"
                                                            : "");
}

static void suggest_format(GError **error)
{
    if (!error)
        return;
    g_autoptr(GError) cause = g_steal_pointer(error);
    lk_fail(error, cause->code,
            "%s; or set format (--format), to lines if the file's name is its label",
            cause->message);
}

LkSniffResult lk_schema_sniff(LkSchema *schema, LkSample sample, GError **error)
{
    gboolean is_blank = lk_text_trim(sample.lines).length == 0;
    gboolean guesses_list = !schema->format && (schema->flags & LK_READ_BY_LABEL);
    if (!sample.is_final && (guesses_list || (is_blank && schema->format != &lk_lines_format)))
        return LK_SNIFF_NEEDS_MORE;
    if (is_blank && sample.lines.length < LK_SAMPLE_BYTES)
        schema->format = &lk_lines_format;
    gboolean is_guess = !schema->format;
    if (is_guess)
        schema->format = guess_format(schema, sample.lines);
    if (is_commented_conll(schema, sample.lines))
        schema->format = &conll_format;

    schema->layout.unit = schema->format->unit;
    LkSniffResult sniff =
        schema->format->sniff ? schema->format->sniff(schema, sample, error) : LK_SNIFF_DONE;
    if (sniff == LK_SNIFF_DONE)
        apply_options(schema);
    else if (sniff == LK_SNIFF_NEEDS_MORE && is_guess)
        schema->format = NULL;
    else if (sniff == LK_SNIFF_FAILED && is_guess && schema->format == &tsv_format &&
             lk_schema_is_labelled(schema))
        suggest_format(error);
    return sniff;
}
