/* WARC (ISO 28500), of which Common Crawl's WET files are a kind. A row is a record. */
#pragma once

#include "schema.h"

/* Whether the text's first line is a record's, such as "WARC/1.1". */
gboolean lk_starts_warc_record(LkText text);
/* Completes the schema, or refuses options that cannot apply. */
gboolean lk_start_warc(LkSchema *schema, GError **error);

/* How far a file's bytes are known to be whole records. */
typedef struct {
    size_t line;      /* where those end */
    gboolean is_lost; /* in a damaged record, whose end is still to come */
} LkWarcCursor;

/* Extends `length` over the whole records that follow it in `bytes`, which are final `at_end`.
 * Where bad rows are skipped, it turns damaged records into white space. */
gboolean lk_find_warc_records(const LkSchema *schema, LkWarcCursor *cursor, GString *bytes,
                              gboolean at_end, size_t *length, GError **error);
/* Removes the first of such records and returns it. At their end it is empty. */
LkText lk_take_warc_record(LkText *records);
/* The cells url, id and date. */
void lk_split_warc_record(LkCells *cells, LkText record);
