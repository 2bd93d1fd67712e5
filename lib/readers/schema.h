/* How the rows of one file become items: its format, and what the top of the file showed. */
#pragma once

#include "cells.h"
#include "notes.h"

#include <lidkit/data.h>

#define LK_NO_COLUMN (-1)
#define LK_MAX_TITLE_ROWS 10
#define LK_FASTTEXT_PREFIX "__label__"

typedef struct LkSchema LkSchema;

/* What a row says. */
typedef struct {
    LkRow *row;
    LkText text, hint, sentence_id;
    LkText text_source; /* in JSON Lines */
} LkParsedRow;

/* The first lines of a file: all that have arrived, of those that start in LK_SAMPLE_BYTES. */
#define LK_SAMPLE_BYTES (32 << 10)
typedef struct {
    LkText lines;
    gboolean is_final; /* or else more lines can be had */
} LkSample;

typedef enum {
    LK_SNIFF_DONE,
    LK_SNIFF_NEEDS_MORE,
    LK_SNIFF_FAILED,
} LkSniffResult;

typedef struct {
    const char *name;
    LkUnit unit;         /* unless `sniff` finds otherwise */
    gboolean by_label;   /* the file's name is the label */
    const char *divides; /* the separators that a table may have, likeliest first */
    gboolean has_quotes; /* with any separator */
    /* Completes the schema from the first lines; may be NULL. */
    LkSniffResult (*sniff)(LkSchema *schema, LkSample sample, GError **error);
    /* Reads a row that is not blank. The caller adds the file and line to an error. */
    gboolean (*parse)(const LkSchema *schema, LkCells *cells, LkParsedRow *record, GError **error);
} LkFormat;

struct LkSchema {
    LkLayout layout;
    const LkFormat *format; /* NULL until it is known */
    LkReadOptions options;
    LkReadFlags flags;
    LkDialect dialect;
    int text_column, label_column, hint_column, sentence_column;
    GStrv columns;       /* layout.columns */
    size_t header_bytes; /* how much of the file comes before its first row */
    LkText sentence_end;
    GHashTable *sample_labels; /* those of a table's first rows, in lower case */
    LkRowNotes *notes;
};

static inline gboolean lk_schema_is_labelled(const LkSchema *schema)
{
    return (schema->flags & LK_READ_LABELS) != 0;
}

static inline gboolean lk_schema_check_unit(const LkSchema *schema, GError **error)
{
    const char *unit = schema->options.unit;
    return !unit || g_str_equal(unit, "word") || g_str_equal(unit, "text") ||
           lk_fail(error, LK_ERROR_CONFIG, "unknown unit \"%s\"; it is word or text", unit);
}

/* The option's, or else what the file showed. */
static inline LkUnit lk_schema_unit(const LkSchema *schema)
{
    if (!schema->options.unit)
        return schema->layout.unit;
    return g_str_equal(schema->options.unit, "word") ? LK_UNIT_WORD : LK_UNIT_TEXT;
}

/* Takes over the fault of the row on `line`. Counts the row if bad ones are skipped, or fails. */
static inline gboolean lk_reject_row(const LkSchema *schema, size_t line, GError *fault,
                                     GError **error)
{
    if (!schema->options.skip_bad_rows) {
        g_propagate_prefixed_error(error, fault, "%s:%zu: ", schema->layout.name, line);
        return FALSE;
    }
    lk_note_odd_row(schema->notes, &schema->notes->skipped, line, fault->message);
    g_error_free(fault);
    return TRUE;
}

/* "# sent_enum = 1". With less than that, "#" may be a word. */
static inline gboolean lk_is_comment(LkText line)
{
    if (!lk_span_starts_with(line, "# "))
        return FALSE;
    LkText key = lk_span_take_until(&line, '=');
    return lk_span_end(key) < line.data && key.length > strlen("#  ") && !lk_span_has(key, '\t');
}

/* ---- lists.c ---- */

extern const LkFormat lk_lines_format, lk_counts_format, lk_ranked_format;

/* One of those three, by the look of the lines; or NULL for a table. */
const LkFormat *lk_guess_list_format(LkText lines, char newline);

static inline gboolean lk_schema_has_plain_lines(const LkSchema *schema)
{
    return schema->format == &lk_lines_format && !lk_schema_is_labelled(schema);
}

/* Plain lines that were asked for by name are whatever comes between two LFs. */
static inline gboolean lk_schema_guesses(const LkSchema *schema)
{
    return !schema->options.format || !lk_schema_has_plain_lines(schema);
}

/* ---- formats.c ---- */

extern const LkFormat lk_csv_format, lk_warc_format;

/* Sets the format from the options or the file's name, where either tells it. */
gboolean lk_schema_choose_format(LkSchema *schema, const char *path, GError **error);
/* Sets the rest, and the format if it is still unknown. */
LkSniffResult lk_schema_sniff(LkSchema *schema, LkSample sample, GError **error);

/* ---- columns.c ---- */

/* Sets the columns and the unit from a row of names. Fails when one that is needed is missing. */
gboolean lk_schema_find_columns(LkSchema *schema, const LkText *names, size_t count,
                                GError **error);
/* Keeps a copy of the names as the layout's. */
void lk_schema_name_columns(LkSchema *schema, const LkText *names, size_t count);
/* Puts the file, and the line of `lines` that `place` is in, before the error's message. */
void lk_schema_locate_error(const LkSchema *schema, LkText lines, const char *place,
                            GError **error);
/* Takes the columns that the options give by number; with two columns, one implies the other. */
gboolean lk_schema_number_columns(LkSchema *schema);
gboolean lk_is_usual_column_name(LkText name);
gboolean lk_is_usual_header(LkText text_name, LkText label_name);
/* Whether a line is a header such as "Word" or "id,token". */
gboolean lk_is_word_header(LkText line);
/* The index that an option such as "2" stands for, or LK_NO_COLUMN. */
int lk_column_from_number(const char *option, size_t count);

/* ---- look-alikes.c ---- */

/* "en", "SW" or "pt-BR". */
gboolean lk_looks_like_language_tag(LkText text);
/* Whether a row of several lines may be several rows, two of which have a stray quote. */
gboolean lk_quotes_swallow_rows(const LkSchema *schema, LkText row, size_t line_breaks);
/* Whether a line above the header is like the rows below it. */
gboolean lk_title_is_row(const LkSchema *schema, LkCells *cells, LkText title, LkText first_row);

/* ---- header.c ---- */

void lk_schema_use_separator(LkSchema *schema, char separator);
/* Looks for a header under any title rows, with the separator in use. */
gboolean lk_find_header(LkSchema *schema, LkCells *cells, LkText lines);
/* Checks the header that was found against the rows around it. */
LkSniffResult lk_settle_header(LkSchema *schema, LkCells *cells, LkSample sample, GError **error);
LkSniffResult lk_sniff_table(LkSchema *schema, LkSample sample, GError **error);

/* ---- conll.c, table.c and jsonl.c ---- */

LkSniffResult lk_sniff_conll(LkSchema *schema, LkSample sample, GError **error);
gboolean lk_parse_table_row(const LkSchema *schema, LkCells *cells, LkParsedRow *record,
                            GError **error);
/* Splits a row into at least `layout.column_count` cells, and notes in it how that went. */
void lk_split_table_row(const LkSchema *schema, LkCells *cells, LkRow *row);

LkSniffResult lk_sniff_jsonl(LkSchema *schema, LkSample sample, GError **error);
gboolean lk_parse_jsonl_row(const LkSchema *schema, LkCells *cells, LkParsedRow *record,
                            GError **error);
