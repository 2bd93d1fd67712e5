/* What a split has written, as JSON and for people. doc/corpus.md describes the members. */
#pragma once

#include "cli/cli.h"

/* Steps of 0.0001 from 0.99 up, of 0.001 from 0.9 up, and of 0.01 below. */
#define CONFIDENCE_BINS 281

/* Of one language's file. */
typedef struct {
    size_t rows, bytes, file_bytes;
    size_t histogram[CONFIDENCE_BINS];
} Tally;

void tally_row(Tally *tally, size_t bytes, float confidence);
json_t *tally_to_json(const Tally *tally, const char *label, const char *file);
Tally tally_from_json(const json_t *entry);

/* What became of the inputs' rows. */
typedef struct {
    _Atomic size_t rows_read, rejected, bad_rows, other_records;
    _Atomic size_t bytes_read; /* by this process */
} RowCounts;

json_t *counts_to_json(const RowCounts *counts);
void counts_from_json(RowCounts *counts, const json_t *totals);

/* Prints a line for each of the summary's files, which are in `folder`, and then its totals. */
gboolean print_summary(const Invocation *call, const json_t *summary, const char *folder,
                       GError **error);
