/* The lists that plugins are given: a word or phrase on each line, perhaps with more cells. */
#include "core/base/nfc.h"
#include "schema.h"

#include <math.h>

static void clear_entry(gpointer entry)
{
    g_free(((LkListEntry *)entry)->text);
}

/* At first an entry's text is its whole line. */
static gboolean add_lines(GArray *entries, LkBatch lines, size_t *line, const char *path,
                          GError **error)
{
    g_autoptr(GString) clean = g_string_new(NULL);
    for (const LkText *text = lines.texts; text < lines.texts + lines.count; text++) {
        ++*line;
        if (!g_utf8_validate_len(text->data, text->length, NULL))
            return lk_fail(error, LK_ERROR_DATA, "%s:%zu: not UTF-8 text; save it as UTF-8", path,
                           *line);
        LkText own =
            lk_clean_text(*text, g_string_truncate(clean, 0)) ? lk_span_of(clean->str) : *text;
        if (lk_text_trim(own).length)
            g_array_append_vals(entries,
                                &(LkListEntry){g_strndup(own.data, own.length), NAN, *line}, 1);
    }
    return TRUE;
}

/* Where the first cell of a line ends, or NULL if it has only one. In "Paris, Texas" the comma is
 * the phrase's own. */
static const char *find_cut(const char *line, char separator)
{
    gboolean in_quotes = FALSE;
    for (const char *at = line; *at; at++) {
        in_quotes ^= *at == '"' && *line == '"' && separator != '\t';
        if (*at == separator && !in_quotes &&
            (separator == '\t' || at[1] != ' ' || at[2] == '"' ||
             !isnan(lk_cell_number(lk_span_of(at + 1)))))
            return at;
    }
    return NULL;
}

/* A tab always ends an entry; a semicolon or a comma does where most lines have one. */
static char choose_separator(const GArray *entries)
{
    for (const char *separator = "\t;,"; *separator; separator++) {
        size_t cut = 0;
        for (guint i = 0; i < entries->len; i++)
            cut += find_cut(g_array_index(entries, LkListEntry, i).text, *separator) != NULL;
        if (2 * cut > entries->len)
            return *separator;
    }
    return '\t';
}

static void take_first_cell(LkListEntry *entry, char separator)
{
    g_autofree char *line = entry->text;
    const char *cut = find_cut(line, separator);
    LkText rest = lk_span_of(cut ? cut + 1 + strspn(cut + 1, " ") : "");
    const char *closer = *rest.data == '"' ? strchr(rest.data + 1, '"') : NULL;
    entry->number = lk_cell_number(closer ? lk_span_between(rest.data, closer + 1)
                                          : lk_span_take_until(&rest, separator));
    LkText cell = lk_text_trim(cut ? lk_span_between(line, cut) : lk_span_of(line));
    LkText bare = lk_span_unquote(cell);
    GString *text = g_string_new_len(bare.data, (gssize)bare.length);
    if (bare.length < cell.length)
        g_string_replace(text, "\"\"", "\"", 0);
    entry->text = g_strstrip(g_string_free(text, FALSE));
}

/* How many rows a header and any title above it take. Only rows with numbers show that it is one.
 */
static guint count_header_rows(const GArray *entries)
{
    const LkListEntry *all = (const LkListEntry *)entries->data;
    guint count = 0;
    while (count < entries->len && count <= LK_MAX_TITLE_ROWS && isnan(all[count].number))
        count++;
    if (count == 0 || count == entries->len || isnan(all[count].number))
        return 0;
    LkText name = {all[count - 1].text, strcspn(all[count - 1].text, ",;")};
    return lk_is_usual_column_name(name) || lk_span_is(name, "name") ? count : 0;
}

static gboolean is_whole_number(LkText cell)
{
    return !lk_span_has(cell, '.') && !isnan(lk_cell_number(cell));
}

/* "de,0,5" and "de,1,200.5" may hold one number or two. Only a header as wide shows that it is two.
 */
static gboolean check_commas(const GArray *entries, const char *path, GError **error)
{
    static const LkDialect commas = {.newline = '\n', .separator = ',', .quoting = TRUE};
    g_auto(LkCells) row;
    lk_cells_init(&row);
    size_t header_width = 0;
    gboolean in_header = TRUE;
    for (guint i = 0; i < entries->len; i++) {
        const LkListEntry *entry = &g_array_index(entries, LkListEntry, i);
        lk_cells_split(&row, &commas, lk_span_of(entry->text));
        size_t width = lk_cells_used(&row);
        in_header &= width < 2 || isnan(lk_cell_number(row.cells[1]));
        if (in_header)
            header_width = MAX(header_width, width);
        else if (width > MAX(header_width, 2) && *entry->text != '#' &&
                 is_whole_number(row.cells[1]) && !isnan(lk_cell_number(row.cells[2])))
            return lk_fail(error, LK_ERROR_DATA,
                           "%s:%zu: a comma may be inside the number; write it as 0.5 or 1200, or "
                           "name every column in a header",
                           path, entry->line);
    }
    return TRUE;
}

static gboolean take_cells(GArray *entries, const char *path, GError **error)
{
    char separator = choose_separator(entries);
    if (separator == ',' && !check_commas(entries, path, error))
        return FALSE;
    LkListEntry *all = (LkListEntry *)entries->data;
    guint kept = 0, numbered = 0;
    for (guint i = 0; i < entries->len; i++) {
        gboolean has_more = find_cut(all[i].text, separator) != NULL;
        take_first_cell(&all[i], separator);
        numbered +=
            has_more && isnan(all[i].number) && !isnan(lk_cell_number(lk_span_of(all[i].text)));
        LkListEntry entry = all[i];
        all[i] = all[kept];
        all[kept] = entry;
        kept += *entry.text != '\0';
    }
    g_array_set_size(entries, kept);
    if (!kept)
        return lk_fail(error, LK_ERROR_DATA, "%s has no entries", path);
    g_array_remove_range(entries, 0, count_header_rows(entries));
    return 2 * numbered <= kept ||
           lk_fail(error, LK_ERROR_DATA, "%s starts its rows with numbers; put the entries first",
                   path);
}

GArray *lk_read_list(const char *path, GError **error)
{
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(LkListEntry));
    g_array_set_clear_func(entries, clear_entry);
    g_autoptr(LkReader) reader = lk_reader_open(path, NULL, LK_READ_LINES_OR_WARC, error);
    g_autoptr(LkBlock) block = lk_block_new();
    GError *fault = NULL;
    for (size_t line = 0; reader && lk_reader_next(reader, block, &fault);)
        if (!lk_block_parse(block, error) || !add_lines(entries, block->batch, &line, path, error))
            return NULL;
    if (fault)
        g_propagate_error(error, fault);
    return reader && !fault && take_cells(entries, path, error) ? g_steal_pointer(&entries) : NULL;
}
