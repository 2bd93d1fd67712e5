/* Room for a saved model's answers, which with thousands of labels take kilobytes for each item. */
#pragma once

#include <lidkit/plugin.h>

/* Start it zeroed. */
typedef struct {
    LkScores scores;
    size_t items, cells; /* that there is room for */
} Answers;

static inline void answers_clear(Answers *answers)
{
    g_free(answers->scores.probabilities);
    g_free(answers->scores.decisions);
    g_free(answers->scores.confidences);
    g_free(answers->scores.familiarities);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Answers, answers_clear)

/* Replaces the answers by those of a member for `batch`. */
static inline const LkScores *answers_ask(Answers *answers, const LkShape *shape, size_t member,
                                          const LkBatch *batch, gboolean wants_familiarity,
                                          GError **error)
{
    LkScores *scores = &answers->scores;
    size_t cells = batch->count * shape->member_labels[member]->count;
    if (batch->count > answers->items || cells > answers->cells) {
        answers_clear(answers);
        answers->items = MAX(answers->items, batch->count);
        answers->cells = MAX(answers->cells, cells);
        *scores = (LkScores){.probabilities = g_new(float, answers->cells),
                             .decisions = g_new(int32_t, answers->items),
                             .confidences = g_new(float, answers->items)};
    }
    if (wants_familiarity) {
        g_free(scores->familiarities);
        scores->familiarities = g_new0(float, batch->count);
    }
    return lk_shape_ask(shape, member, batch, scores, error) ? scores : NULL;
}
