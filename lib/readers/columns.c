/* Which of a header's names, or of a JSON object's keys, hold the text, the label and the hint. */
#include "core/base/names.h"
#include "core/base/sized.h"
#include "schema.h"

static const char *const word_names[] = {"word", "token", "words", "tokens", NULL};
static const char *const text_names[] = {"text", "sentence", "query", NULL};
static const char *const label_names[] = {"label",  "tag",  "lang", "language",
                                          "labels", "tags", NULL};
static const char *const hint_names[] = {"hint", NULL};
static const char *const sentence_names[] = {"sentence_id", "sent_id",  "sentence id",
                                             "sentence #",  "sentence", NULL};

typedef struct {
    const LkText *names;
    size_t count;
} Header;

gboolean lk_is_usual_column_name(LkText name)
{
    return lk_span_is_one_of(name, word_names) || lk_span_is_one_of(name, text_names) ||
           lk_span_is_one_of(name, label_names) || lk_span_is_one_of(name, hint_names) ||
           lk_span_is_one_of(name, sentence_names);
}

gboolean lk_is_usual_header(LkText text_name, LkText label_name)
{
    return lk_span_is_one_of(label_name, label_names) &&
           (lk_span_is_one_of(text_name, word_names) || lk_span_is_one_of(text_name, text_names));
}

gboolean lk_is_word_header(LkText line)
{
    line = lk_text_trim(line);
    for (const char *separator = ",;\t"; *separator && !lk_span_has(line, ' '); separator++)
        for (LkText rest = line; rest.length;)
            if (lk_span_is_one_of(lk_span_take_until(&rest, *separator), word_names))
                return TRUE;
    return FALSE;
}

int lk_column_from_number(const char *option, size_t count)
{
    guint64 number;
    if (!option || !count || !g_ascii_string_to_unsigned(option, 10, 1, count, &number, NULL))
        return LK_NO_COLUMN;
    return (int)number - 1;
}

gboolean lk_schema_number_columns(LkSchema *schema)
{
    const LkReadOptions *options = &schema->options;
    size_t count = schema->layout.column_count;
    int *text = &schema->text_column, *label = &schema->label_column;
    *text = lk_column_from_number(options->text_column, count);
    *label = lk_column_from_number(options->label_column, count);
    schema->hint_column = lk_column_from_number(options->hint_column, count);
    schema->sentence_column = LK_NO_COLUMN;
    if ((options->text_column && *text == LK_NO_COLUMN) ||
        (options->label_column && *label == LK_NO_COLUMN) ||
        (options->hint_column && schema->hint_column == LK_NO_COLUMN))
        return FALSE;
    if (count == 2 && *text == LK_NO_COLUMN && *label != LK_NO_COLUMN)
        *text = 1 - *label;
    else if (count == 2 && *label == LK_NO_COLUMN && *text != LK_NO_COLUMN)
        *label = 1 - *text;
    return TRUE;
}

static int find_chosen(Header header, const char *option)
{
    if (!option)
        return LK_NO_COLUMN;
    for (size_t column = 0; column < header.count; column++)
        if (lk_span_equal(header.names[column], lk_span_of(option)))
            return (int)column;
    g_autofree char *wanted = lk_label_key(option);
    for (size_t column = 0; column < header.count; column++) {
        LkText cell = header.names[column];
        g_autofree char *name = g_strndup(cell.data, MIN(cell.length, LK_MAX_LABEL_BYTES));
        g_autofree char *key = lk_label_key(name);
        if (strcmp(key, wanted) == 0)
            return (int)column;
    }
    return lk_column_from_number(option, header.count);
}

/* The column with the earliest of `choices`, among those that have no role yet. Of "Text" and
 * "text", it is the second. */
static int find_usual(const LkSchema *schema, Header header, const char *const *choices)
{
    int found = LK_NO_COLUMN;
    for (; *choices && found == LK_NO_COLUMN; choices++)
        for (int column = (int)header.count - 1; column >= 0; column--) {
            if (!lk_span_is(header.names[column], *choices) || column == schema->text_column ||
                column == schema->label_column || column == schema->hint_column)
                continue;
            if (found == LK_NO_COLUMN || lk_span_starts_with(header.names[column], *choices) ||
                !lk_span_starts_with(header.names[found], *choices))
                found = column;
        }
    return found;
}

static gboolean fail_on_missing(Header header, const char *role, const char *option,
                                const char *usual, GError **error)
{
    g_autoptr(GString) found = g_string_new(NULL);
    for (size_t column = 0; column < MIN(header.count, 12); column++) {
        LkText name = header.names[column];
        g_autofree char *valid = g_utf8_make_valid(name.data, (gssize)MIN(name.length, 40));
        g_string_append_printf(found, "%s\"%s\"", column ? ", " : "", valid);
    }
    if (option)
        return lk_fail(error, LK_ERROR_DATA, "no %s column \"%s\" among %s", role, option,
                       found->str);
    return lk_fail(error, LK_ERROR_DATA,
                   "no %s column (%s) among %s; set %s_column (--%s-column) to its name or number",
                   role, usual, found->str, role, role);
}

static gboolean find_label_column(LkSchema *schema, Header header, GError **error)
{
    const char *option = schema->options.label_column;
    if (!option)
        schema->label_column = find_usual(schema, header, label_names);
    if (!lk_schema_is_labelled(schema))
        return TRUE;
    if (schema->label_column == LK_NO_COLUMN)
        return fail_on_missing(header, "label", option, "label, tag, lang or language", error);
    int rival = option ? LK_NO_COLUMN : find_usual(schema, header, label_names);
    if (rival == LK_NO_COLUMN)
        return TRUE;
    LkText first = header.names[schema->label_column], second = header.names[rival];
    return lk_fail(error, LK_ERROR_DATA,
                   "both \"%.*s\" and \"%.*s\" could hold the labels; choose one with label_column "
                   "(--label-column)",
                   (int)first.length, first.data, (int)second.length, second.data);
}

gboolean lk_schema_find_columns(LkSchema *schema, const LkText *names, size_t count, GError **error)
{
    const LkReadOptions *options = &schema->options;
    Header header = {names, count};
    schema->text_column = find_chosen(header, options->text_column);
    schema->label_column = find_chosen(header, options->label_column);
    schema->hint_column = find_chosen(header, options->hint_column);

    if (!options->text_column)
        schema->text_column = find_usual(schema, header, word_names);
    if (!options->text_column && schema->text_column == LK_NO_COLUMN)
        schema->text_column = find_usual(schema, header, text_names);
    if (schema->text_column == LK_NO_COLUMN)
        return fail_on_missing(header, "text", options->text_column,
                               "word, token, text, sentence or query", error);
    if (!find_label_column(schema, header, error))
        return FALSE;
    if (!options->hint_column)
        schema->hint_column = find_usual(schema, header, hint_names);
    else if (schema->hint_column == LK_NO_COLUMN)
        return fail_on_missing(header, "hint", options->hint_column, NULL, error);

    if (lk_span_is_one_of(names[schema->text_column], word_names))
        schema->layout.unit = LK_UNIT_WORD;
    schema->sentence_column = find_usual(schema, header, sentence_names);
    return TRUE;
}

#undef lk_find_columns
gboolean lk_find_columns(const char *const *names, const LkReadOptions *options, LkReadFlags flags,
                         LkColumns *columns, GError **error)
{
    LkSchema schema = {.options = lk_read_options_given(options), .flags = flags};
    g_auto(LkCells) cells;
    lk_cells_init(&cells);
    for (; *names; names++)
        lk_cells_add(&cells, lk_span_of(*names));
    if (!lk_schema_check_unit(&schema, error) ||
        !lk_schema_find_columns(&schema, cells.cells, cells.count, error))
        return FALSE;
    *columns = (LkColumns){schema.text_column, schema.label_column, schema.hint_column,
                           schema.sentence_column, lk_schema_unit(&schema)};
    return TRUE;
}

void lk_schema_name_columns(LkSchema *schema, const LkText *names, size_t count)
{
    g_strfreev(schema->columns);
    schema->columns = g_new0(char *, count + 1);
    for (size_t column = 0; column < count; column++)
        schema->columns[column] = g_strndup(names[column].data, names[column].length);
    schema->layout.columns = (const char *const *)schema->columns;
}

void lk_schema_locate_error(const LkSchema *schema, LkText lines, const char *place, GError **error)
{
    size_t above = lk_count_byte(lk_span_between(lines.data, place), schema->dialect.newline);
    g_prefix_error(error, "%s:%zu: ", schema->layout.name, above + 1);
}
