/* JSON Lines: an object per line. The first object's keys play the part of a header.
 *
 * Building a Jansson tree for each line takes ten times as long as labelling its text, and Jansson
 * refuses the stray bytes and half emoji that logs hold. So the values are walked in place, and
 * Jansson only words the errors. */
#include "schema.h"

#include <jansson.h>

#define JANSSON_FLAGS (JSON_DECODE_ANY | JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL)
#define MAX_DEPTH 512

typedef enum { TEXT, LABEL, HINT, SENTENCE_ID, ROLE_COUNT } Role;

/* A value that is looked for. */
typedef struct {
    LkText value;
    LkText source;               /* of a string, with its quotes and escapes */
    gboolean is_found, is_exact; /* or found in another letter case */
    gboolean is_nested;          /* a list or an object, which is of no use */
} Field;

/* For each role, what is left of its path, such as "meta.text"; empty where it leads elsewhere. */
typedef struct {
    LkText rests[ROLE_COUNT];
} Paths;

typedef struct {
    const char *at, *end;
    LkCells *cells;
    gboolean lists_keys; /* the outermost, in `cells` */
    Field fields[ROLE_COUNT];
} Walk;

/* Steps over white space, and over `byte` if it comes next. */
static gboolean take(Walk *walk, char byte)
{
    while (walk->at < walk->end && lk_is_space_byte(*walk->at))
        walk->at++;
    gboolean found = walk->at < walk->end && *walk->at == byte;
    walk->at += found;
    return found;
}

/* The value of the \uXXXX at `at`, or -1. */
static int32_t read_code_unit(const char *at, const char *end)
{
    if (end - at < 6 || at[0] != '\\' || at[1] != 'u')
        return -1;
    int32_t unit = 0;
    for (int place = 2; place < 6; place++) {
        if (!g_ascii_isxdigit(at[place]))
            return -1;
        unit = 16 * unit + (at[place] & 0xF) + (at[place] > '9' ? 9 : 0);
    }
    return unit;
}

/* Reads the escape at `*at`. Half a surrogate pair reads as U+FFFD. Returns -1 for a bad one. */
static int32_t read_escape(const char **at, const char *end)
{
    static const char names[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    int32_t code = read_code_unit(*at, end);
    if (code < 0) {
        const char *name = memchr(names, (*at)[1], sizeof names - 1);
        *at += 2;
        return name ? meanings[name - names] : -1;
    }
    *at += 6;
    if (code < 0xD800 || code > 0xDFFF)
        return code;
    int32_t low = read_code_unit(*at, end);
    if (code > 0xDBFF || low < 0xDC00 || low > 0xDFFF)
        return LK_REPLACEMENT_CHARACTER;
    *at += 6;
    return 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00);
}

/* No escape is shorter than what it stands for, so a copy is rewritten in place. */
static gboolean unescape(LkCells *cells, LkText *string)
{
    if (!lk_span_has(*string, '\\'))
        return TRUE;
    char *start = (char *)lk_span_keep(cells->strings, *string).data, *to = start;
    for (const char *at = string->data, *end = lk_span_end(*string); at < end;) {
        if (*at != '\\') {
            const char *escape = memchr(at, '\\', end - at);
            size_t length = (escape ? escape : end) - at;
            memcpy(to, at, length);
            to += length;
            at += length;
            continue;
        }
        int32_t code = read_escape(&at, end);
        if (code < 0)
            return FALSE;
        to += g_unichar_to_utf8(code, to);
    }
    *string = lk_span_between(start, to);
    return TRUE;
}

static gboolean is_escaped(const char *quote)
{
    size_t backslashes = 0;
    while (*--quote == '\\')
        backslashes++;
    return backslashes % 2 == 1;
}

/* Reads a string whose opening quote has been taken, and leaves its escapes as they are. */
static gboolean read_string(Walk *walk, LkText *string)
{
    const char *quote = walk->at;
    while ((quote = memchr(quote, '"', walk->end - quote)) && is_escaped(quote))
        quote++;
    if (!quote)
        return FALSE;
    *string = lk_span_between(walk->at, quote);
    walk->at = quote + 1;
    return TRUE;
}

/* A number, true and false stand for their own spelling. Python writes a missing value as NaN. */
static gboolean read_bare_value(Walk *walk, LkText *value)
{
    const char *start = walk->at;
    while (walk->at < walk->end &&
           (g_ascii_isalnum(*walk->at) || *walk->at == '-' || *walk->at == '+' || *walk->at == '.'))
        walk->at++;
    LkText bare = *value = lk_span_between(start, walk->at);
    if (bare.length && (g_ascii_isdigit(*start) || *start == '-'))
        return g_ascii_isdigit(walk->at[-1]) || lk_span_is(bare, "-Infinity");
    if (lk_span_is(bare, "null") || lk_span_is(bare, "NaN")) {
        value->length = 0;
        return TRUE;
    }
    return lk_span_is(bare, "true") || lk_span_is(bare, "false") || lk_span_is(bare, "Infinity");
}

static gboolean read_members(Walk *walk, const Paths *paths, char closing, unsigned depth);

static gboolean read_value(Walk *walk, const Paths *paths, Field *field, unsigned depth)
{
    if (take(walk, '"')) {
        if (!read_string(walk, &field->value))
            return FALSE;
        field->source = lk_span_between(field->value.data - 1, walk->at);
        return !field->is_found || unescape(walk->cells, &field->value);
    }
    char closing = take(walk, '{') ? '}' : take(walk, '[') ? ']' : 0;
    field->is_nested = closing != 0;
    return closing ? read_members(walk, paths, closing, depth + 1)
                   : read_bare_value(walk, &field->value);
}

/* Reads the value of `key`, for the roles whose paths end at it or lead through it. */
static gboolean read_member(Walk *walk, const Paths *paths, LkText key, unsigned depth)
{
    Paths inner = {0};
    Field field = {.value = lk_span_of("")};
    gboolean leads_inside = FALSE, ends_here[ROLE_COUNT] = {0};
    for (Role role = 0; paths && role < ROLE_COUNT; role++) {
        LkText path = paths->rests[role];
        if (!path.length || path.length < key.length ||
            g_ascii_strncasecmp(path.data, key.data, key.length) != 0)
            continue;
        if (path.length == key.length) {
            field.is_found = ends_here[role] = TRUE;
        } else if (path.data[key.length] == '.') {
            inner.rests[role] = lk_span_between(path.data + key.length + 1, lk_span_end(path));
            leads_inside = TRUE;
        }
    }
    if (!read_value(walk, leads_inside ? &inner : NULL, &field, depth))
        return FALSE;
    for (Role role = 0; field.is_found && role < ROLE_COUNT; role++) {
        field.is_exact = ends_here[role] && lk_span_equal(paths->rests[role], key);
        if (field.is_exact || (ends_here[role] && !walk->fields[role].is_exact))
            walk->fields[role] = field;
    }
    return TRUE;
}

/* Reads an object or a list, whose opening has been taken. A list's keys are 0, 1 and so on. */
static gboolean read_members(Walk *walk, const Paths *paths, char closing, unsigned depth)
{
    if (take(walk, closing))
        return TRUE;
    for (unsigned index = 0; depth < MAX_DEPTH; index++) {
        char number[sizeof "4294967295"];
        LkText key = {number, 0};
        if (closing == ']' && paths)
            key.length = g_snprintf(number, sizeof number, "%u", index);
        if (closing == '}' && (!take(walk, '"') || !read_string(walk, &key) ||
                               !unescape(walk->cells, &key) || !take(walk, ':')))
            return FALSE;
        if (walk->lists_keys && depth == 0)
            lk_cells_add(walk->cells, key);
        if (!read_member(walk, paths, lk_text_trim(key), depth))
            return FALSE;
        if (!take(walk, ','))
            return take(walk, closing);
    }
    return FALSE;
}

static gboolean fail_on_syntax(LkText line, GError **error)
{
    if (lk_span_starts_with(lk_text_trim(line), "["))
        return lk_fail(
            error, LK_ERROR_DATA,
            "expected one JSON object on each line, not a list; `jq -c '.[]'` converts one");
    json_error_t fault;
    json_t *value = json_loadb(line.data, line.length, JANSSON_FLAGS, &fault);
    if (json_is_object(value))
        lk_fail(error, LK_ERROR_LIMIT, "values are nested deeper than the limit of %d", MAX_DEPTH);
    else
        lk_fail(error, LK_ERROR_DATA, "expected one JSON object on each line%s%s",
                value ? "" : ": ", value ? "" : fault.text);
    json_decref(value);
    return FALSE;
}

static gboolean read_line(Walk *walk, LkText line, const Paths *paths, GError **error)
{
    walk->at = line.data;
    walk->end = lk_span_end(line);
    return (take(walk, '{') && read_members(walk, paths, '}', 0) &&
            !lk_text_trim(lk_span_between(walk->at, walk->end)).length) ||
           fail_on_syntax(line, error);
}

static gboolean sniff_keys(LkSchema *schema, LkText line, GError **error)
{
    const LkReadOptions *options = &schema->options;
    g_auto(LkCells) keys;
    lk_cells_init(&keys);
    Walk walk = {.cells = &keys, .lists_keys = TRUE};
    Paths chosen = {{lk_span_of(options->text_column), lk_span_of(options->label_column)}};
    if (!read_line(&walk, line, &chosen, error))
        return FALSE;
    for (Role role = TEXT; role <= LABEL; role++)
        if (walk.fields[role].is_found && lk_span_has(chosen.rests[role], '.'))
            lk_cells_add(&keys, chosen.rests[role]);
    /* The first object need not have a hint. */
    if (options->hint_column)
        lk_cells_add(&keys, lk_span_of(options->hint_column));
    if (!lk_schema_find_columns(schema, keys.cells, keys.count, error))
        return FALSE;
    if (schema->hint_column == LK_NO_COLUMN) {
        lk_cells_add(&keys, lk_span_of("hint"));
        schema->hint_column = (int)keys.count - 1;
    }
    lk_schema_name_columns(schema, keys.cells, keys.count);
    return TRUE;
}

LkSniffResult lk_sniff_jsonl(LkSchema *schema, LkSample sample, GError **error)
{
    LkText rest = lk_text_trim(sample.lines),
           first = lk_span_take_until(&rest, schema->dialect.newline);
    for (LkText lines = sample.lines; schema->options.skip_bad_rows && lines.length;)
        if (sniff_keys(schema, lk_span_take_until(&lines, schema->dialect.newline), NULL))
            return LK_SNIFF_DONE;
    if (schema->options.skip_bad_rows && !sample.is_final)
        return LK_SNIFF_NEEDS_MORE;
    if (sniff_keys(schema, first, error))
        return LK_SNIFF_DONE;
    lk_schema_locate_error(schema, sample.lines, first.data, error);
    return LK_SNIFF_FAILED;
}

/* Where the first object has both "Text" and "text", neither stands in for the other. */
static gboolean has_namesake(const LkSchema *schema, LkText path)
{
    for (GStrv name = schema->columns; *name; name++)
        if (lk_span_is(path, *name) && strcmp(path.data, *name) != 0)
            return TRUE;
    return FALSE;
}

gboolean lk_parse_jsonl_row(const LkSchema *schema, LkCells *cells, LkParsedRow *record,
                            GError **error)
{
    int columns[] = {schema->text_column,
                     lk_schema_is_labelled(schema) ? schema->label_column : LK_NO_COLUMN,
                     schema->hint_column,
                     schema->layout.unit == LK_UNIT_WORD ? schema->sentence_column : LK_NO_COLUMN};
    LkText *places[] = {&record->text, &record->row->label, &record->hint, &record->sentence_id};
    Paths paths;
    for (Role role = 0; role < ROLE_COUNT; role++)
        paths.rests[role] =
            lk_span_of(columns[role] == LK_NO_COLUMN ? NULL : schema->columns[columns[role]]);
    Walk walk = {.cells = cells};
    if (!read_line(&walk, record->row->bytes, &paths, error))
        return FALSE;
    record->text_source = walk.fields[TEXT].source;
    if (walk.fields[HINT].is_found && !schema->notes->has_hint_key)
        schema->notes->has_hint_key = TRUE;
    for (Role role = 0; role < ROLE_COUNT; role++) {
        const Field *field = &walk.fields[role];
        if (!field->is_found || (!field->is_exact && has_namesake(schema, paths.rests[role])))
            continue;
        if (field->is_nested)
            return lk_fail(error, LK_ERROR_DATA,
                           "\"%s\" holds a list or an object, not a string; a name such as "
                           "\"%s.KEY\" reaches into it",
                           paths.rests[role].data, paths.rests[role].data);
        *places[role] = lk_text_trim(field->value);
    }
    return TRUE;
}
