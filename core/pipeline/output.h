/* The buffers that hold what a step gives for some items. They are reused from batch to batch. */
#pragma once

#include <lidkit/plugin.h>

struct LkTexts {
    size_t count, capacity;
    LkText *spans; /* until they are settled, a span in `bytes` has no `data` */
    GString *bytes;
};

typedef struct {
    size_t capacity; /* in items */
    LkTexts texts;
    LkRows rows;
    LkScores scores;
} LkOutput;

/* Empties an output, which starts zeroed, and makes room for `count` items. */
void lk_output_reset_texts(LkOutput *output, size_t count);
void lk_output_reset_rows(LkOutput *output, size_t count, size_t columns);
void lk_output_reset_scores(LkOutput *output, size_t count, const LkLabels *labels);
void lk_output_clear(LkOutput *output);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LkOutput, lk_output_clear)

/* Points the spans at their bytes, which have stopped moving. */
void lk_texts_settle(LkTexts *texts);

/* Appends the entries of some rows to the row being written, `offset` columns to the right. */
void lk_rows_append(LkRows *rows, const LkRows *from, size_t first, size_t count, uint32_t offset);

LkScores lk_scores_slice(const LkScores *scores, size_t first, size_t count);
void lk_scores_copy(LkScores *to, size_t to_item, const LkScores *from, size_t item, size_t count);
/* Copies all of `from` under other labels: `map` has each one's index in `to`, or LK_NO_LABEL.
 * Labels that merge add their probabilities, and the decision and confidence follow. */
void lk_scores_map(LkScores *to, size_t to_item, const LkScores *from, const int32_t *map);
/* Deals the rows of `from` out to the items of `to` that are in `part`; NULL `parts` means all. */
void lk_scores_scatter(LkScores *to, const uint8_t *parts, size_t part, const LkScores *from);
