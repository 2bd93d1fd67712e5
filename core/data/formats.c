/* The table of formats, how one is chosen, and those whose rows are simple. */
#include "schema.h"

#include <float.h>

#define FASTTEXT_PREFIX "__label__"
/* Fewer lines than this are too few to be taken for a ranked list. */
#define MIN_RANKED_WORDS 500

/* ---- Files that hold one label ---- */

static gboolean parse_line(const Schema *schema G_GNUC_UNUSED, Cells *cells G_GNUC_UNUSED,
                           Record *record, GError **error G_GNUC_UNUSED)
{
    record->text = lk_text_trim(record->row->bytes);
    return TRUE;
}

static gboolean read_count(LkText text, float *count)
{
    double value = 0;
    size_t digits = 0;
    for (; digits < text.length && g_ascii_isdigit(text.data[digits]); digits++)
        value = 10 * value + (text.data[digits] - '0');
    if (digits < text.length) {
        g_autofree char *copy = g_strndup(text.data, text.length);
        char *end;
        value = g_ascii_strtod(copy, &end);
        digits = end - copy;
    }
    gboolean valid = digits && digits == text.length && value >= 0 && value <= FLT_MAX;
    *count = valid ? (float)value : 0;
    return valid;
}

/* Cuts the last cell off a trimmed line, at the likeliest separator that the line has. */
static LkText take_last_cell(LkText *line)
{
    const char *cut = NULL, *end = span_end(*line);
    for (const char *separator = "\t ;,"; *separator && !cut; separator++)
        cut = memrchr(line->data, *separator, line->length);
    if (!cut)
        return span_of("");
    *line = lk_text_trim(span_between(line->data, cut));
    return lk_text_trim(span_between(cut + 1, end));
}

static gboolean take_count(LkText *line, float *count)
{
    return read_count(take_last_cell(line), count) && !span_has(*line, '\t');
}

/* Also true of a count that cannot be read, such as 12,765, which must then be refused as one. */
static gboolean looks_counted(LkText line)
{
    LkText word = line, cell = take_last_cell(&word);
    float count;
    gboolean is_number =
        read_count(cell, &count) ||
        (cell.length > 4 && g_ascii_isdigit(cell.data[0]) && g_ascii_isdigit(span_end(cell)[-1]));
    return is_number && !span_has(word, '\t') && (span_has(line, '\t') || !span_has(word, ' '));
}

/* Skips a header, such as "word<TAB>count", with any title above it. */
static Study study_counts(Schema *schema, Sample sample, GError **error G_GNUC_UNUSED)
{
    LkText rest = sample.lines;
    for (int titles = 0; titles <= MAX_TITLE_ROWS && rest.length; titles++) {
        LkText line = lk_text_trim(span_take_until(&rest, schema->dialect.newline));
        if (looks_counted(line))
            return STUDY_DONE;
        take_last_cell(&line);
        if (is_usual_column_name(line)) {
            schema->header_bytes = rest.data - sample.lines.data;
            return STUDY_DONE;
        }
    }
    return sample.is_final ? STUDY_DONE : STUDY_NEEDS_MORE;
}

static gboolean parse_count(const Schema *schema G_GNUC_UNUSED, Cells *cells G_GNUC_UNUSED,
                            Record *record, GError **error)
{
    record->text = lk_text_trim(record->row->bytes);
    return take_count(&record->text, &record->row->weight) ||
           lk_fail(error, LK_ERROR_DATA,
                   "expected a word, a tab and a count of 0 or more, with no thousands separators");
}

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

const Format lines_format = {"lines", .by_label = TRUE, .parse = parse_line};
const Format csv_format = {"csv", .divides = ",;\t", .study = study_table,
                           .parse = parse_table_row};
const Format tsv_format = {"tsv", .divides = "\t,; ", .study = study_table,
                           .parse = parse_table_row};
static const Format conll_format = {"conll", LK_UNIT_WORD, .study = study_conll,
                                    .parse = parse_table_row};
static const Format conllu_format = {"conllu", LK_UNIT_WORD, .parse = parse_conllu};
static const Format jsonl_format = {"jsonl", .study = study_jsonl, .parse = parse_jsonl_row};
static const Format fasttext_format = {"fasttext", .parse = parse_fasttext};
static const Format counts_format = {"counts", .by_label = TRUE, .study = study_counts,
                                     .parse = parse_count};
static const Format ranked_format = {"ranked", .by_label = TRUE, .parse = parse_line};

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
            !options->hint_column)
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

static gboolean ends_in_punctuation(LkText line)
{
    const char *last = g_utf8_find_prev_char(line.data, span_end(line));
    return last && g_unichar_ispunct(g_utf8_get_char_validated(last, span_end(line) - last));
}

/* Tells sentences, counts, ranked words and tables apart. Text in a script without spaces has
 * longer lines or punctuation, and a list in alphabetical order is not ranked. */
static const Format *guess_list_format(LkText lines, char newline)
{
    size_t total = 0, counted = 0, tabbed = 0, spaced = 0, punctuated = 0, ascending = 0,
           bytes = lines.length;
    for (LkText previous = span_of(""); lines.length;) {
        LkText line = lk_text_trim(span_take_until(&lines, newline));
        if (!line.length)
            continue;
        total++;
        counted += looks_counted(line);
        tabbed += span_has(line, '\t');
        spaced += span_has(line, ' ');
        punctuated += ends_in_punctuation(line);
        ascending += memcmp(previous.data, line.data, MIN(previous.length, line.length)) <= 0;
        previous = line;
    }
    if (2 * counted > total)
        return &counts_format;
    if (2 * tabbed > total)
        return &tsv_format;
    gboolean are_words = 1000 * spaced < total && 3 * punctuated < total && bytes < 32 * total;
    return are_words && total >= MIN_RANKED_WORDS && 10 * ascending < 9 * total ? &ranked_format
                                                                                : &lines_format;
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
