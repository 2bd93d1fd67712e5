/* JSON Lines: an object per line. The first object's keys play the part of a header.
 *
 * Building a Jansson tree for each line takes ten times as long as labelling its text, and Jansson
 * refuses the stray bytes and half emoji that logs hold. So an object's own members are walked in
 * place, and Jansson checks nested values and words the errors. */
#include "schema.h"

#include <jansson.h>

#define JANSSON_FLAGS (JSON_DECODE_ANY | JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL)
#define REPLACEMENT_CHARACTER 0xFFFD

typedef enum { VALUE_TEXT, VALUE_NULL, VALUE_NESTED } ValueKind;

typedef struct {
    const char *at, *end;
    LkCells *cells;
    gboolean started, failed;
} Walk;

typedef struct {
    LkText key, value;
    ValueKind kind;
} Member;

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
        return REPLACEMENT_CHARACTER;
    *at += 6;
    return 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00);
}

/* No escape is shorter than what it stands for, so a copy is rewritten in place. */
static gboolean unescape(LkCells *cells, LkText *string)
{
    char *start = (char *)lk_cells_keep(cells, *string).data, *to = start;
    for (const char *at = string->data, *end = lk_span_end(*string); at < end;) {
        if (*at != '\\') {
            *to++ = *at++;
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

/* Reads a string whose opening quote has been taken. */
static gboolean read_string(Walk *walk, LkText *string)
{
    const char *quote = walk->at;
    while ((quote = memchr(quote, '"', walk->end - quote)) && is_escaped(quote))
        quote++;
    if (!quote)
        return FALSE;
    *string = lk_span_between(walk->at, quote);
    walk->at = quote + 1;
    return !lk_span_has(*string, '\\') || unescape(walk->cells, string);
}

static gboolean skip_nested(Walk *walk)
{
    json_error_t reached;
    json_t *value = json_loadb(walk->at, walk->end - walk->at,
                               JANSSON_FLAGS | JSON_DISABLE_EOF_CHECK, &reached);
    if (!value)
        return FALSE;
    json_decref(value);
    walk->at += reached.position;
    return TRUE;
}

/* A number, true and false stand for their own spelling. Python writes a missing value as NaN. */
static gboolean read_value(Walk *walk, Member *member)
{
    member->kind = VALUE_TEXT;
    if (take(walk, '"'))
        return read_string(walk, &member->value);
    const char *start = walk->at;
    while (walk->at < walk->end &&
           (g_ascii_isalnum(*walk->at) || *walk->at == '-' || *walk->at == '+' || *walk->at == '.'))
        walk->at++;
    LkText bare = member->value = lk_span_between(start, walk->at);
    if (!bare.length) {
        member->kind = VALUE_NESTED;
        return skip_nested(walk);
    }
    if (g_ascii_isdigit(*start) || *start == '-')
        return g_ascii_isdigit(walk->at[-1]);
    if (lk_span_is(bare, "null") || lk_span_is(bare, "NaN"))
        member->kind = VALUE_NULL;
    return member->kind == VALUE_NULL || lk_span_is(bare, "true") || lk_span_is(bare, "false");
}

/* Returns FALSE after the last member, or when the walk has failed. */
static gboolean next_member(Walk *walk, Member *member)
{
    gboolean is_first = !walk->started;
    walk->started = walk->failed = TRUE;
    if (is_first && !take(walk, '{'))
        return FALSE;
    if (take(walk, '}')) {
        walk->failed = lk_text_trim(lk_span_between(walk->at, walk->end)).length > 0;
        return FALSE;
    }
    walk->failed = !(is_first || take(walk, ',')) || !take(walk, '"') ||
                   !read_string(walk, &member->key) || !take(walk, ':') ||
                   !read_value(walk, member);
    return !walk->failed;
}

static gboolean fail_on_syntax(LkText line, GError **error)
{
    json_error_t fault;
    json_t *value = json_loadb(line.data, line.length, JANSSON_FLAGS, &fault);
    lk_fail(error, LK_ERROR_DATA, "expected one JSON object on each line%s%s", value ? "" : ": ",
            value ? "" : fault.text);
    json_decref(value);
    return FALSE;
}

static gboolean sniff_keys(LkSchema *schema, LkText line, GError **error)
{
    g_auto(LkCells) keys;
    lk_cells_init(&keys);
    Walk walk = {.at = line.data, .end = lk_span_end(line), .cells = &keys};
    for (Member member; next_member(&walk, &member);)
        lk_cells_add(&keys, member.key);
    if (walk.failed)
        return fail_on_syntax(line, error);
    /* The first object need not have a hint. */
    const char *hint = schema->options.hint_column;
    lk_cells_add(&keys, lk_span_of(hint ? hint : "hint"));
    lk_schema_name_columns(schema, keys.cells, keys.count);
    return lk_schema_find_columns(schema, keys.cells, keys.count, error);
}

LkSniffResult lk_sniff_jsonl(LkSchema *schema, LkSample sample, GError **error)
{
    LkText rest = lk_text_trim(sample.lines),
           first = lk_span_take_until(&rest, schema->dialect.newline);
    if (sniff_keys(schema, first, error))
        return LK_SNIFF_DONE;
    lk_schema_locate_error(schema, sample.lines, first.data, error);
    return LK_SNIFF_FAILED;
}

static LkText *find_place(const LkSchema *schema, LkParsedRow *record, LkText key)
{
    if (lk_span_is(key, schema->columns[schema->text_column]))
        return &record->text;
    if (lk_schema_is_labelled(schema) && lk_span_is(key, schema->columns[schema->label_column]))
        return &record->row->label;
    if (schema->hint_column != LK_NO_COLUMN &&
        lk_span_is(key, schema->columns[schema->hint_column]))
        return &record->hint;
    return NULL;
}

gboolean lk_parse_jsonl_row(const LkSchema *schema, LkCells *cells, LkParsedRow *record,
                            GError **error)
{
    LkText line = record->row->bytes;
    Walk walk = {.at = line.data, .end = lk_span_end(line), .cells = cells};
    for (Member member; next_member(&walk, &member);) {
        LkText *place = find_place(schema, record, lk_text_trim(member.key));
        if (place && member.kind == VALUE_NESTED)
            return lk_fail(error, LK_ERROR_DATA, "\"%.*s\" holds a list or an object, not a string",
                           (int)member.key.length, member.key.data);
        if (place && member.kind == VALUE_TEXT)
            *place = lk_text_trim(member.value);
    }
    return !walk.failed || fail_on_syntax(line, error);
}
