#include "log.h"

#include "render/table.h"
#include "render/text.h"

#define PREFIX "detected_"

/* ---- Names ---- */

/* How many times PREFIX must go before the added names to get past this one: 0 for "text", 1 for
 * "label" and 2 for "detected_label". */
static size_t prefixes_needed(const Log *log, LkText name)
{
    size_t count = 1, size = strlen(PREFIX);
    for (; name.length > size && g_ascii_strncasecmp(name.data, PREFIX, size) == 0; count++)
        name = (LkText){name.data + size, name.length - size};
    for (const char *const *added = log->added; *added; added++)
        if (strlen(*added) == name.length &&
            g_ascii_strncasecmp(name.data, *added, name.length) == 0)
            return count;
    return 0;
}

/* Sets bit n - 1 for a name that n prefixes would get past, and so n - 1 would repeat. */
static void note_name(const Log *log, LkText name, uint64_t *taken)
{
    size_t needed = prefixes_needed(log, name);
    *taken |= needed ? UINT64_C(1) << MIN(needed - 1, 62) : 0;
}

/* The shortest prefix of at least `least` repeats that no name has taken. */
static char *free_prefix(uint64_t taken, size_t least)
{
    GString *prefix = g_string_new(NULL);
    for (size_t count = 0; count < least || taken >> count & 1; count++)
        g_string_append(prefix, PREFIX);
    return g_string_free(prefix, FALSE);
}

/* A repeated name gets "_2", "_3" and so on. */
static GStrv name_columns(const LkLayout *layout)
{
    GStrv names = g_new0(char *, layout->column_count + 1);
    g_autoptr(GHashTable) last_number = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t column = 0; layout->columns && column < layout->column_count; column++)
        g_hash_table_insert(last_number, (char *)layout->columns[column], NULL);
    for (size_t column = 0; column < layout->column_count; column++) {
        if (!layout->columns) {
            names[column] = g_strdup_printf("%zu", column + 1);
            continue;
        }
        const char *given = layout->columns[column];
        size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(last_number, given)) + 1;
        names[column] = g_strdup(given);
        for (gboolean is_taken = number > 1; is_taken; number += is_taken) {
            g_free(names[column]);
            names[column] = g_strdup_printf("%s_%zu", given, number);
            is_taken = g_hash_table_contains(last_number, names[column]);
        }
        g_hash_table_insert(last_number, (char *)given, GSIZE_TO_POINTER(number));
    }
    return names;
}

Log log_new(const LkLayout *layout, const char *const *added, gboolean verbatim)
{
    Log log = {.layout = layout,
               .is_table = layout->separator != 0,
               .is_jsonl = g_str_equal(layout->format, "jsonl"),
               .is_warc = g_str_equal(layout->format, "warc"),
               .guards_formulas = g_str_equal(layout->format, "csv") && !verbatim,
               .added = added};
    log.columns = log.is_table || log.is_warc ? name_columns(layout) : NULL;
    uint64_t taken = 0;
    for (const char *const *name = log.columns ? (const char *const *)log.columns : layout->columns;
         name && *name; name++)
        note_name(&log, text_of(*name), &taken);
    log.prefix = free_prefix(taken, 0);
    return log;
}

void log_clear(Log *log)
{
    g_strfreev(log->columns);
    g_free(log->prefix);
}

gboolean check_same_layout(json_t *first, const LkLayout *layout, GError **error)
{
    gboolean has_names = layout->separator && layout->columns;
    g_autofree char *names = has_names ? g_strjoinv("\n", (GStrv)layout->columns) : NULL;
    g_autofree char *escaped = g_strescape(has_names ? names : "", NULL);
    g_autoptr(json_t) own =
        json_pack("{ss si si ss}", "format", layout->format, "separator", layout->separator,
                  "cells", layout->separator ? (int)layout->column_count : 0, "names", escaped);
    json_object_update_missing(first, own);
    if (!g_str_equal(layout->format, string_at(first, "format")))
        return lk_fail(error, LK_ERROR_DATA, "%s is %s, but the file before it is %s", layout->name,
                       layout->format, string_at(first, "format"));
    char separator = (char)number_at(first, "separator");
    if (layout->separator != separator)
        return lk_fail(error, LK_ERROR_DATA,
                       "%s has '%c' between its cells, but the file before it has '%c'",
                       layout->name, layout->separator, separator);
    return json_equal(first, own) ||
           lk_fail(error, LK_ERROR_DATA, "%s has other columns than the file before it",
                   layout->name);
}

/* ---- Tables ---- */

/* Cheap, and true of any row that has a formula: such a sign follows a separator, a quote or a
 * space. */
static gboolean may_have_formula(LkText row, char separator)
{
    uint8_t found = row.length && is_formula_sign(row.data[0]);
    for (size_t i = 1; i < row.length; i++) {
        char before = row.data[i - 1];
        found |= is_formula_sign(row.data[i]) &
                 ((before == separator) | (before == '"') | ((guchar)before <= ' '));
    }
    return found;
}

static void put_cell(const Log *log, GString *out, size_t column, LkText cell)
{
    if (column > 0)
        put_byte(out, log->layout->separator);
    if (g_str_equal(log->layout->format, "csv"))
        append_csv_cell_between(out, cell, log->layout->separator, !log->guards_formulas);
    else
        put_text(out, cell);
}

/* The lines above a header are no rows, so each becomes one cell if it needs a guard. */
static void put_title(const Log *log, GString *out, LkText title)
{
    for (const char *end; title.length;
         title = (LkText){end + 1, title.data + title.length - end - 1}) {
        end = memchr(title.data, '\n', title.length);
        LkText line = {title.data, end - title.data};
        if (log->guards_formulas && may_have_formula(line, log->layout->separator))
            put_cell(log, out, 0, lk_text_trim(line));
        else
            put_text(out, line);
        put_byte(out, '\n');
    }
}

void put_header(const Log *log, GString *out)
{
    const LkLayout *layout = log->layout;
    LkText header = layout->header;
    if (g_strv_equal(layout->columns, (const char *const *)log->columns) &&
        !(log->guards_formulas && may_have_formula(header, layout->separator))) {
        put_text(out, header);
    } else {
        /* Line breaks inside the names' quotes are the header's own. */
        size_t own_breaks = 0, title = header.length;
        for (size_t column = 0; column < layout->column_count; column++)
            for (const char *at = layout->columns[column]; *at; at++)
                own_breaks += *at == '\n';
        while (title > 0 && (header.data[title - 1] != '\n' || own_breaks-- > 0))
            title--;
        put_title(log, out, (LkText){header.data, title});
        for (size_t column = 0; column < layout->column_count; column++)
            put_cell(log, out, column, text_of(log->columns[column]));
    }
    for (const char *const *name = log->added; *name; name++)
        g_string_append_printf(out, "%c%s%s", layout->separator, log->prefix, *name);
    end_line_like(out, header);
}

static const LkText *cells_with_formula(const Log *log, LkBlock *block, const LkRow *row)
{
    if (!log->guards_formulas || !may_have_formula(row->bytes, log->layout->separator))
        return NULL;
    const LkText *cells = lk_block_cells(block, row);
    for (size_t column = 0; column < log->layout->column_count; column++)
        if (looks_like_formula(cells[column]))
            return cells;
    return NULL;
}

void put_cells(const Log *log, Buffers *buffers, const LkRow *row)
{
    const LkText *cells = cells_with_formula(log, buffers->block, row);
    for (size_t column = 0; cells && column < log->layout->column_count; column++)
        put_cell(log, buffers->output, column, cells[column]);
    if (cells)
        return;
    char separator = log->layout->separator;
    LkText bytes = row->bytes;
    for (int32_t spare = -row->missing_cells; spare > 0 && bytes.length;)
        spare -= bytes.data[--bytes.length] == separator;
    put_text(buffers->output, bytes);
    for (int32_t cell = 0; cell < row->missing_cells; cell++)
        put_byte(buffers->output, separator);
}

/* ---- JSON ---- */

static const char *end_of_string(const char *at, const char *end)
{
    for (; (at = memchr(at, '"', end - at)); at++) {
        const char *before = at;
        while (before[-1] == '\\')
            before--;
        if ((at - before) % 2 == 0)
            return at;
    }
    return end;
}

/* The reader has checked the object's syntax. */
static uint64_t note_keys(const Log *log, LkText object)
{
    uint64_t taken = 0;
    int depth = 0;
    LkText string = {0};
    for (const char *at = object.data, *end = at + object.length; at < end; at++) {
        if (*at == '"') {
            string.data = at + 1;
            at = end_of_string(string.data, end);
            string.length = at - string.data;
        } else if (*at == ':' && depth == 1) {
            note_name(log, string, &taken);
        } else {
            depth += (*at == '{') - (*at == '}');
        }
    }
    return taken;
}

char *put_members(const Log *log, Buffers *buffers, const LkRow *row)
{
    GString *out = buffers->output;
    if (!log->is_jsonl) {
        put_byte(out, '{');
        const LkText *cells = log->columns ? lk_block_cells(buffers->block, row) : NULL;
        for (size_t column = 0; cells && column < log->layout->column_count; column++) {
            put_json_string(out, text_of(log->columns[column]));
            put(out, ": ");
            put_json_string(out, cells[column]);
            put(out, ", ");
        }
        return NULL;
    }
    /* The object as it was written, up to its last value. */
    LkText object = row->bytes;
    while (object.data[--object.length] != '}')
        continue;
    while (g_ascii_isspace(object.data[object.length - 1]))
        object.length--;
    put_text(out, object);
    if (object.data[object.length - 1] != '{')
        put(out, ", ");
    uint64_t taken = note_keys(log, object);
    size_t usual = strlen(log->prefix) / strlen(PREFIX);
    return taken >> usual & 1 ? free_prefix(taken, usual) : NULL;
}

/* ---- Either ---- */

LkText replace_text(const Log *log, LkBlock *block, const LkRow *row, LkText text, GString *room)
{
    if (log->is_table) {
        Log verbatim = {.layout = log->layout};
        const LkText *cells = lk_block_cells(block, row);
        for (size_t column = 0; column < log->layout->column_count; column++)
            put_cell(&verbatim, room, column,
                     (int)column == log->layout->text_column ? text : cells[column]);
    } else if (log->is_jsonl) {
        LkText old = lk_block_json_text(block, row);
        const char *after = old.data + old.length, *end = row->bytes.data + row->bytes.length;
        put_text(room, (LkText){row->bytes.data, old.data - row->bytes.data});
        put_json_string(room, text);
        put_text(room, (LkText){after, end - after});
    } else {
        return log->is_warc ? row->bytes : text;
    }
    size_t length = room->len;
    end_line_like(room, row->bytes);
    return (LkText){room->str, length};
}
