/* What the rows of one file showed, to be said once at its end. */
#pragma once

#include <lidkit/data.h>
#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    size_t count, first_line;
    char *first_cause;
} LkOddRows;

/* Threads parse blocks at once. */
typedef struct {
    pthread_mutex_t lock;
    LkOddRows skipped, joined; /* the latter were read, but may have a stray quote */
    atomic_bool has_items, has_hint_key;
} LkRowNotes;

/* `rows` is a member of `notes`. */
void lk_note_odd_row(LkRowNotes *notes, LkOddRows *rows, size_t line, const char *cause);
/* Warns of the odd rows, if there are any, and frees what they hold. */
void lk_row_notes_close(LkRowNotes *notes, const char *name, const LkReadOptions *options);

void lk_reader_warn(const LkReadOptions *options, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Warns of each of `own` that is one of `all` but for a mark at its end. "en." beside "en" is
 * likely a slip, and as a class of its own it would lower macro F1. */
void lk_doubt_labels(const LkLabels *own, const LkLabels *all, const char *subject,
                     const LkReadOptions *options);
