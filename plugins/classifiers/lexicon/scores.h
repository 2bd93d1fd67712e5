/* A text's scores: in each lane, the scaled sum of its words' evidence, plus the log prior. */
#pragma once

#include "sums.h"

enum { MOST_GROUPS = 4 }; /* a text's words in further scripts count as quoted */

typedef struct {
    Stage stage;
    float scale, prior_scale;
    float novelty;           /* the share of the words that count, in a text that repeats itself */
    const Group *best_group; /* or NULL, if no allowed lane has the text's scripts */
    unsigned best_column;
    float best_logit;
    float total_odds; /* of all the allowed lanes and noise, beside the best */
    float features[FEATURES];

    size_t group_count;
    Group groups[MOST_GROUPS];
} Scores;

static inline const Slot *best_slot(const Lexicon *lexicon, const Scores *scores)
{
    return &lexicon->slots[slot_of_column(scores->best_group, scores->best_column)];
}

/* Groups the words from `first` to `end` of the workspace, and scores them at the first stage. */
void score_first_stage(const Lexicon *lexicon, Workspace *space, size_t first, size_t end,
                       Scores *scores);
void score_next_stage(const Lexicon *lexicon, Workspace *space, Scores *scores);
/* After the first stage, as many as the gate asks for. */
void score_later_stages(const Lexicon *lexicon, Workspace *space, Scores *scores);

/* Takes all the words of the workspace as one text. */
static inline void score_text(const Lexicon *lexicon, Workspace *space, Scores *scores)
{
    score_first_stage(lexicon, space, 0, space->words.count, scores);
    score_later_stages(lexicon, space, scores);
}

/* Works out all else from the groups' sums. */
void update_scores(const Lexicon *lexicon, const Workspace *space, Scores *scores);

/* Whether a later stage may change the answer. */
gboolean gate_opens(const Lexicon *lexicon, const Scores *scores, Stage stage);

static inline gboolean is_worth_trying(const Weights *weights, const float *features, Stage stage)
{
    return dot(weights->gate[stage - 1], features, FEATURES) >
           (stage == STAGE_SPARSE ? SPARSE_GATE : SPELLING_GATE);
}

typedef struct {
    int32_t label;
    float confidence;
    float chance; /* that any allowed label is right */
    float *row;   /* zeroed, or NULL if it is not wanted */
} Answer;

void give_answer(const Lexicon *lexicon, const Workspace *space, const Scores *scores,
                 Answer *answer);

/* The features that training reads or fills in. */
enum { FEATURE_LENGTH = 1, FEATURE_RELATIVES = 9 };
