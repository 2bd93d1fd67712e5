/* What flows along a pipeline's edges: text, rows and scores.
 * Include <lidkit/plugin.h>, not this file. */
#pragma once

#include <lidkit/types.h>

G_BEGIN_DECLS

typedef enum {
    LK_FLOW_TEXT = 1 << 0,      /* valid UTF-8; in NFC unless a preprocessor has changed it */
    LK_FLOW_ROWS = 1 << 1,      /* LkRows: each column at most once in a row, in any order */
    LK_FLOW_SEQUENCES = 1 << 2, /* LkRows: ids below `columns` in reading order, each valued 1 */
    LK_FLOW_SCORES = 1 << 3,    /* LkScores */
    LK_FLOW_MODELS = 1 << 4,    /* nothing: any number of saved models wait for lk_shape_ask() */
} LkFlow;

/* ---- Text ---- */

/* A preprocessor's output. It gives one text per item, in order. */
typedef struct LkTexts LkTexts;
/* Gives a copy of `text`, which must be valid UTF-8. */
LK_API void lk_texts_add(LkTexts *texts, LkText text);

/* ---- Rows ---- */

/* A sparse row per item: row i is the entries from starts[i] up to starts[i + 1]. In an input,
 * starts[0] need not be 0. */
typedef struct {
    size_t count;
    size_t columns;
    size_t *starts;
    uint32_t *indices;
    float *values;
    size_t size, capacity; /* of `indices` and `values`, while writing */
} LkRows;

/* Makes room for `extra` entries past `size`, which may then be written directly. */
LK_API void lk_rows_reserve(LkRows *rows, size_t extra);

static inline void lk_rows_add(LkRows *rows, uint32_t column, float value)
{
    if (G_UNLIKELY(rows->size == rows->capacity))
        lk_rows_reserve(rows, 1);
    rows->indices[rows->size] = column;
    rows->values[rows->size++] = value;
}

static inline void lk_rows_end_row(LkRows *rows)
{
    rows->starts[++rows->count] = rows->size;
}

/* ---- Scores ---- */

/* Per item: probabilities that sum to 1, a decision, and a confidence: the decision's probability,
 * or less where no label at all may be right. An item that abstains has all zeros and the decision
 * LK_NO_LABEL. An output starts uninitialised. */
typedef struct {
    size_t count;
    const LkLabels *labels;
    float *probabilities;
    int32_t *decisions;
    float *confidences;
    /* Usually NULL; else zeroed, for a model with a word list to say how common each item was in
     * its training text, from 0 (never seen) to 1. */
    float *familiarities;
} LkScores;

static inline float *lk_scores_row(const LkScores *scores, size_t item)
{
    return scores->probabilities + item * scores->labels->count;
}

/* Finish every row: apply `label_weights` (or NULL), scale it to sum to 1 and decide for its first
 * maximum. The first takes rows of numbers from 0 up and abstains on all zeros; the second takes
 * their logarithms and abstains on all -INFINITY. */
LK_API void lk_scores_normalize(LkScores *scores, const float *label_weights);
LK_API void lk_scores_softmax(LkScores *scores, const float *label_weights);

/* ---- A step's input ---- */

typedef struct LkStep LkStep;

typedef struct {
    LkBatch batch;           /* after the step's `preprocess` */
    const LkRows *rows;      /* its featurizers' rows side by side, or its sequences, or NULL */
    size_t member_count;     /* how many steps give it scores, */
    const LkScores *members; /* and their scores */
} LkInput;

/* What surrounds a step; it is the same in fitting, loading and prediction. */
typedef struct {
    LkUnit unit;            /* of the pipeline's training data */
    const LkLabels *labels; /* sorted by bytes; a label may have no training items */
    size_t columns;         /* of the input rows */
    size_t member_count;
    const char *const *member_names;
    const LkLabels *const *member_labels; /* `labels`, but a saved model brings its own */
    const LkStep *step;
    /* For an evaluator to check its options by: NULL, or every label of the data. */
    const LkLabels *scored_labels;
} LkShape;

/* Appends the name that its featurizer gives to an input column. */
LK_API void lk_shape_name_column(const LkShape *shape, uint32_t column, GString *name);

/* For a step that takes LK_FLOW_MODELS: scores any texts with one of them, on the calling thread.
 * The caller allocates the arrays of `out`, for the labels of shape->member_labels[member]. */
LK_API gboolean lk_shape_ask(const LkShape *shape, size_t member, const LkBatch *batch,
                             LkScores *out, GError **error);

G_END_DECLS
