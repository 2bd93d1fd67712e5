/* How the rows of one file become items: its format, and what the top of the file showed. */
#ifndef LIDKIT_DATA_SCHEMA_H
#define LIDKIT_DATA_SCHEMA_H

#include "cells.h"

#include <lidkit/data.h>

#define NO_COLUMN (-1)
#define MAX_TITLE_ROWS 10

typedef struct Schema Schema;

/* What a row says. */
typedef struct {
    LkRow *row;
    LkText text, hint;
} Record;

/* The first lines of a file: all that have arrived, of those that start in SAMPLE_BYTES. */
#define SAMPLE_BYTES (32 << 10)
typedef struct {
    LkText lines;
    gboolean is_final; /* or else more lines can be had */
} Sample;

typedef enum {
    STUDY_DONE,
    STUDY_NEEDS_MORE,
    STUDY_FAILED,
} Study;

typedef struct {
    const char *name;
    LkUnit unit;         /* unless `study` finds otherwise */
    gboolean by_label;   /* the file's name is the label */
    const char *divides; /* the separators that a table may have, likeliest first */
    /* Completes the schema from the first lines; may be NULL. */
    Study (*study)(Schema *schema, Sample sample, GError **error);
    /* Reads a row that is not blank. The caller adds the file and line to an error. */
    gboolean (*parse)(const Schema *schema, Cells *cells, Record *record, GError **error);
} Format;

struct Schema {
    LkLayout layout;
    const Format *format; /* NULL until it is known */
    const LkReadOptions *options;
    LkReadFlags flags;
    Dialect dialect;
    int text_column, label_column, hint_column;
    GStrv columns;       /* layout.columns */
    size_t header_bytes; /* how much of the file comes before its first row */
    LkText sentence_end;
};

static inline gboolean schema_is_labelled(const Schema *schema)
{
    return (schema->flags & LK_READ_LABELS) != 0;
}

/* ---- lists.c ---- */

extern const Format lines_format, counts_format, ranked_format;

/* One of those three, or tsv_format, by the look of the lines. */
const Format *guess_list_format(LkText lines, char newline);

static inline gboolean schema_has_plain_lines(const Schema *schema)
{
    return schema->format == &lines_format && !schema_is_labelled(schema);
}

/* ---- formats.c ---- */

extern const Format csv_format, tsv_format;

/* Sets the format from the options or the file's name, where either tells it. */
gboolean schema_choose_format(Schema *schema, const char *path, GError **error);
/* Sets the rest, and the format if it is still unknown. */
Study schema_study(Schema *schema, Sample sample, GError **error);
/* Puts the file, and the line of `lines` that `place` is in, before the error's message. */
void schema_locate_error(const Schema *schema, LkText lines, const char *place, GError **error);

/* ---- columns.c ---- */

/* Sets the columns and the unit from a row of names. Fails when one that is needed is missing. */
gboolean schema_find_columns(Schema *schema, const LkText *names, size_t count, GError **error);
/* Keeps a copy of the names as the layout's. */
void schema_name_columns(Schema *schema, const LkText *names, size_t count);
gboolean is_usual_column_name(LkText name);
/* Whether a line is a header such as "Word" or "id,token". */
gboolean is_word_header(LkText line);
/* The index that an option such as "2" stands for, or NO_COLUMN. */
int column_from_number(const char *option, size_t count);

/* ---- header.c, table.c and jsonl.c ---- */

Study study_table(Schema *schema, Sample sample, GError **error);
Study study_conll(Schema *schema, Sample sample, GError **error);
gboolean parse_table_row(const Schema *schema, Cells *cells, Record *record, GError **error);
/* Splits a row into at least `layout.column_count` cells, and notes in it how that went. */
void split_table_row(const Schema *schema, Cells *cells, LkRow *row);

Study study_jsonl(Schema *schema, Sample sample, GError **error);
gboolean parse_jsonl_row(const Schema *schema, Cells *cells, Record *record, GError **error);

#endif
