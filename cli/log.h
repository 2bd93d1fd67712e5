/* Writes a log's rows back with answers added, under names that are all different. */
#pragma once

#include "render/answers.h"
#include "stream.h"

typedef struct {
    const LkLayout *layout;
    gboolean is_table, is_jsonl, is_warc;
    gboolean guards_formulas;
    const char *const *added; /* the names that an answer takes, before any prefix */
    GStrv columns;            /* of a table, each once; numbers if it has no header */
    char *prefix;             /* that keeps the added names apart from those */
} Log;

/* Borrows `layout` and `added`, which ends in NULL. */
Log log_new(const LkLayout *layout, const char *const *added, gboolean verbatim);
void log_clear(Log *log);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Log, log_clear)

/* Fails unless a file's rows can follow those of the `first`: an object that starts empty, and
 * then describes the first layout that it is given. */
gboolean check_same_layout(json_t *first, const LkLayout *layout, GError **error);

/* A table's header with the added names, and its line ending. */
void put_header(const Log *log, GString *out);
/* A row of a table with as many cells as the header, and no line ending. */
void put_cells(const Log *log, Buffers *buffers, const LkRow *row);
/* Opens a JSON object with the row's own members. Returns NULL or, if the row has one of the added
 * names, a longer prefix for it, for g_free(). */
char *put_members(const Log *log, Buffers *buffers, const LkRow *row);

/* The bytes of a row that has `text` in the place of its own. They may lie in `room`. */
LkText replace_text(const Log *log, LkBlock *block, const LkRow *row, LkText text, GString *room);

/* The input's bytes go on past a row, so its own line ending can be seen. */
static inline void end_line_like(GString *out, LkText row)
{
    if (row.data[row.length] == '\r')
        put_byte(out, '\r');
    put_byte(out, '\n');
}

static inline void put_unchanged(GString *out, LkText row)
{
    put_text(out, row);
    end_line_like(out, row);
}
