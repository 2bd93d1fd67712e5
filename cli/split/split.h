/* `detect --split`: a file for each language. Rows wait in memory, and one file is open at a time.
 */
#pragma once

#include "compress.h"
#include "summary.h"

typedef struct {
    const char *folder;
    const char *const *inputs; /* ends in NULL */
    json_t *settings;          /* all else that the files depend on */
    const Compression *compression;
    gboolean resumes;
} SplitPlan;

typedef struct Split Split;

Split *split_new(const Invocation *call, const SplitPlan *plan, GError **error);
void split_free(Split *split);

/* How many inputs are in the files already. */
size_t split_finished_inputs(const Split *split);
/* These two belong to the split, and are saved with it: the first input's layout, for
 * check_same_layout(), and the counts for the caller to add to. */
json_t *split_layout(const Split *split);
RowCounts *split_counts(Split *split);
/* Says what a new file is to look like. `header` may be empty. */
void split_start_input(Split *split, const LkReader *reader, const char *extension,
                       const GString *header);
gboolean split_finish_input(Split *split, GError **error);

/* In a block's output, a row for a file stands between these two, after its language's name. */
size_t start_split_row(GString *out);
void end_split_row(GString *out, size_t start, float confidence);
/* A Sink for such output. */
gboolean split_take_rows(void *split, const GString *rows, GError **error);

/* After the failure in `error`: writes the rows that still wait if it can, and returns FALSE. */
gboolean split_abandon(Split *split, GError **error);
/* Marks the folder complete, and prints its summary. */
gboolean split_finish(Split *split, GError **error);
