/* Works through a reader's blocks on several threads and prints the results in order. */
#pragma once

#include "cli.h"

/* One block on its way through. Its arrays are scratch space that the next block reuses. */
typedef struct {
    LkBlock *block;
    GString *output;
    GArray *answers; /* LkAnswer */
    GArray *hints;   /* LkText */
    LkWordBatch *words;
} Buffers;

/* Appends to `buffers->output` what its parsed block gives. It runs on any thread. */
typedef gboolean (*BlockWork)(const void *settings, Buffers *buffers, GError **error);

/* Takes a block's output. Blocks come one at a time, in order. */
typedef gboolean (*Sink)(void *data, const GString *output, GError **error);

typedef struct {
    BlockWork work;
    const void *settings;
    unsigned threads;  /* 0: every core */
    gboolean is_whole; /* one block holds all of the input */
    Sink sink;         /* NULL prints */
    void *sink_data;
} StreamPlan;

gboolean stream_blocks(LkReader *reader, const StreamPlan *plan, GError **error);
/* Prints a block's output so far if it has grown large, once the blocks before it are printed. */
void limit_output(Buffers *buffers);

/* Prints users' text; on a terminal, with its control characters escaped. */
gboolean print_rows(const GString *rows, GError **error);
