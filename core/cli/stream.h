/* Works through a reader's blocks on several threads and prints the results in order. */
#ifndef LIDKIT_CLI_STREAM_H
#define LIDKIT_CLI_STREAM_H

#include "cli.h"

/* One block on its way through. Its arrays are scratch space that the next block reuses. */
typedef struct {
    LkBlock *block;
    GString *output;
    GArray *answers;         /* LkAnswer */
    GArray *words, *hints;   /* LkText */
    GArray *starts_sentence; /* uint8_t */
} Job;

/* Appends to `job->output` what its parsed block gives. It runs on any thread. */
typedef gboolean (*JobWork)(const void *settings, Job *job, GError **error);

/* With 0 `threads`, uses every core. */
gboolean stream_blocks(LkReader *reader, unsigned threads, JobWork work, const void *settings,
                       GError **error);
/* Does the same for one block that holds all of the input. */
gboolean stream_whole(LkReader *reader, JobWork work, const void *settings, GError **error);
/* Prints a job's output so far if it has grown large, once the jobs before it are printed. */
void job_limit_output(Job *job);

/* Prints users' text; on a terminal, with its control characters escaped. */
gboolean print_rows(const GString *rows, GError **error);

#endif
