/* From texts' vectors to their scores, under each of fastText's losses. */
#pragma once

#include "file.h"

/* How many texts are scored at once. */
enum { GROUP_TEXTS = 48 };

typedef struct {
    Loss loss;
    size_t dimensions, label_count;
    int32_t *labels; /* for each of the file's, its index in the sorted table */
    float *rows;     /* the output matrix, under hierarchical softmax */
    float *panels;   /* the same, laid out for the product */
    size_t stride;   /* the panels' rows: the labels, rounded up */

    /* The tree of hierarchical softmax. The leaves are numbered first, in the file's order; fork i
     * is node label_count + i, and comes after its children. */
    uint32_t (*forks)[2];
} Output;

/* `labels` is the sorted table, which must hold the file's labels and no others. */
gboolean output_init(Output *output, const ModelFile *file, const LkLabels *labels, GError **error);
void output_clear(Output *output);

/* One thread's buffers. They start zeroed. */
typedef struct {
    float *logits;
    double *reach;
    struct Branch *branches;
} OutputBuffers;

void output_buffers_clear(OutputBuffers *buffers);

/* Scores up to GROUP_TEXTS vectors, one for each item of `out`, as `call` asks. */
void output_score(const Output *output, OutputBuffers *buffers, const float *vectors,
                  const LkCall *call, LkScores *out);

void abstain(LkScores *scores, size_t item);
