/* The count of the malformed rows that skip_bad_rows passes over in one file. */
#pragma once

#include <lidkit/data.h>
#include <pthread.h>

typedef struct {
    pthread_mutex_t lock; /* since threads parse blocks at once */
    size_t count, first_line;
    char *first_cause;
} LkSkippedRows;

void lk_skipped_rows_add(LkSkippedRows *skipped, size_t line, const GError *cause);
/* Warns of them, if there are any, and frees what they hold. */
void lk_skipped_rows_finish(LkSkippedRows *skipped, const char *name, const LkReadOptions *options);
