/* The table of formats, how one is chosen, and the rows of fastText and CoNLL-U. */
#include "schema.h"

#define FASTTEXT_PREFIX "__label__"

/* ---- fastText ---- */

static gboolean has_fasttext_label(LkText text)
{
    return memmem(text.data, text.length, FASTTEXT_PREFIX, strlen(FASTTEXT_PREFIX)) != NULL;
}

static gboolean parse_fasttext(const Schema *schema, Cells *cells G_GNUC_UNUSED, Record *record,
                               GError **error)
{
    LkText text = lk_text_trim(record->row->bytes), label = span_of(FASTTEXT_PREFIX), rest = text;
    if (span_starts_with(text, FASTTEXT_PREFIX)) {
        label = span_take_first_word(&text);
    } else if (span_starts_with(span_take_last_word(&rest), FASTTEXT_PREFIX)) {
        label = span_take_last_word(&text);
    }
    if (schema_is_labelled(schema) && has_fasttext_label(text))
        return lk_fail(error, LK_ERROR_DATA, "more than one label");
    record->row->label = span_between(label.data + strlen(FASTTEXT_PREFIX), span_end(label));
    record->text = text;
    return TRUE;
}

/* ---- CoNLL-U ---- */

enum { CONLLU_ID, CONLLU_FORM, CONLLU_MISC = 9, CONLLU_COLUMNS };

static LkText find_misc_value(LkText misc, const char *key)
{
    while (misc.length) {
        LkText value = span_take_until(&misc, '|');
        if (span_is(span_take_until(&value, '='), key))
            return value;
    }
    return misc;
}

static gboolean parse_conllu(const Schema *schema, Cells *cells, Record *record, GError **error)
{
    LkRow *row = record->row;
    LkText line = lk_text_trim(row->bytes);
    row->is_item = line.data[0] != '#';
    if (!row->is_item)
        return TRUE;
    cells_split(cells, &(Dialect){.separator = '\t'}, line);
    if (cells->count != CONLLU_COLUMNS)
        cells_split(cells, &(Dialect){.separator = ' '}, line);
    if (cells->count != CONLLU_COLUMNS || !g_ascii_isdigit(line.data[0]))
        return lk_fail(error, LK_ERROR_DATA, "expected a number and 9 more columns, between tabs");

    /* Ranges such as 3-4 and empty nodes such as 5.1 are not words. */
    LkText id = cells->cells[CONLLU_ID], misc = cells->cells[CONLLU_MISC];
    row->is_item = !span_has(id, '-') && !span_has(id, '.');
    record->text = cells->cells[CONLLU_FORM];
    const char *key = schema->options->label_column;
    row->label = find_misc_value(misc, key ? key : "CSID");
    if (!key && !row->label.length)
        row->label = find_misc_value(misc, "Lang");
    return row->label.length || !row->is_item || !schema_is_labelled(schema) ||
           lk_fail(error, LK_ERROR_DATA, "no %s in the MISC column", key ? key : "CSID or Lang");
}

/* ---- Choosing ---- */

const Format csv_format = {"csv", .divides = ",;\t", .study = study_table,
                           .parse = parse_table_row};
const Format tsv_format = {"tsv", .divides = "\t,; ", .study = study_table,
                           .parse = parse_table_row};
static const Format conll_format = {"conll", LK_UNIT_WORD, .study = study_conll,
                                    .parse = parse_table_row};
static const Format conllu_format = {"conllu", LK_UNIT_WORD, .parse = parse_conllu};
static const Format jsonl_format = {"jsonl", .study = study_jsonl, .parse = parse_jsonl_row};
static const Format fasttext_format = {"fasttext", .parse = parse_fasttext};

static const Format *const formats[] = {
    &csv_format,      &tsv_format,   &conll_format,  &conllu_format, &jsonl_format,
    &fasttext_format, &lines_format, &counts_format, &ranked_format,
};

static const struct {
    const char *extension;
    const Format *format;
} extensions[] = {
    {".csv", &csv_format},           {".tsv", &tsv_format},       {".tab", &tsv_format},
    {".conll", &conll_format},       {".conllu", &conllu_format}, {".jsonl", &jsonl_format},
    {".ndjson", &jsonl_format},      {".json", &jsonl_format},    {".ft", &fasttext_format},
    {".fasttext", &fasttext_format},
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

static const Format *format_from_extension(const char *path)
{
    g_autofree char *name = g_ascii_strdown(path, -1);
    if (g_str_has_suffix(name, ".gz"))
        name[strlen(name) - strlen(".gz")] = '\0';
    for (size_t index = 0; index < G_N_ELEMENTS(extensions); index++)
        if (g_str_has_suffix(name, extensions[index].extension))
            return extensions[index].format;
    return NULL;
}

gboolean schema_choose_format(Schema *schema, const char *path, GError **error)
{
    const LkReadOptions *options = schema->options;
    if (options->unit && strcmp(options->unit, "word") != 0 && strcmp(options->unit, "text") != 0)
        return lk_fail(error, LK_ERROR_CONFIG, "unknown unit \"%s\"; it is word or text",
                       options->unit);
    if (!options->format) {
        schema->format = format_from_extension(path);
        if (schema->format == &tsv_format && (schema->flags & LK_READ_BY_LABEL))
            schema->format = NULL; /* likely a list of counts */
        if (!schema->format && !schema_is_labelled(schema) && !options->text_column &&
            !options->label_column && !options->hint_column)
            schema->format = g_strcmp0(options->unit, "word") == 0 ? &conll_format : &lines_format;
        return TRUE;
    }
    for (size_t index = 0; index < G_N_ELEMENTS(formats); index++)
        if (span_is(span_of(options->format), formats[index]->name))
            schema->format = formats[index];
    if (schema->format)
        return TRUE;
    g_autofree char *names = g_strjoinv(", ", (char **)lk_data_formats());
    return lk_fail(error, LK_ERROR_CONFIG, "unknown format \"%s\"; the formats are %s",
                   options->format, names);
}

static const Format *guess_format(const Schema *schema, LkText lines)
{
    LkText rest = lk_text_trim(lines), first = span_take_until(&rest, schema->dialect.newline);
    if (has_fasttext_label(first))
        return &fasttext_format;
    if (schema->flags & LK_READ_BY_LABEL)
        return guess_list_format(lines, schema->dialect.newline);
    return span_starts_with(first, "{") ? &jsonl_format : &tsv_format;
}

static void apply_options(Schema *schema)
{
    const LkReadOptions *options = schema->options;
    gboolean is_table = schema->format == &csv_format || schema->format == &tsv_format;
    if (is_table)
        schema->format = schema->dialect.quoting ? &csv_format : &tsv_format;
    schema->layout.format = schema->format->name;
    if (options->unit)
        schema->layout.unit = strcmp(options->unit, "word") == 0 ? LK_UNIT_WORD : LK_UNIT_TEXT;
    schema->sentence_end = span_of(options->sentence_end ? options->sentence_end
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

Study schema_study(Schema *schema, Sample sample, GError **error)
{
    gboolean is_blank = lk_text_trim(sample.lines).length == 0;
    gboolean guesses_list = !schema->format && (schema->flags & LK_READ_BY_LABEL);
    if (!sample.is_final && (guesses_list || (is_blank && schema->format != &lines_format)))
        return STUDY_NEEDS_MORE;
    if (is_blank && sample.lines.length < SAMPLE_BYTES)
        schema->format = &lines_format;
    gboolean is_guess = !schema->format;
    if (is_guess)
        schema->format = guess_format(schema, sample.lines);

    schema->layout.unit = schema->format->unit;
    Study study = schema->format->study ? schema->format->study(schema, sample, error) : STUDY_DONE;
    if (study == STUDY_DONE)
        apply_options(schema);
    else if (study == STUDY_NEEDS_MORE && is_guess)
        schema->format = NULL;
    else if (is_guess && schema_is_labelled(schema))
        suggest_format(error);
    return study;
}

void schema_locate_error(const Schema *schema, LkText lines, const char *place, GError **error)
{
    size_t above = count_byte(span_between(lines.data, place), schema->dialect.newline);
    g_prefix_error(error, "%s:%zu: ", schema->layout.name, above + 1);
}
