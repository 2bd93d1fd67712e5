/* A lexicon that is being built, and the words that each of its lanes was given. */
#pragma once

#include "plugins/classifiers/lexicon/lexicon.h"

typedef struct {
    LkFit *fit;
    Lexicon model; /* has the options from the start, and its tables as they are made */
    Vocabularies vocabularies;
} Training;

void training_init(Training *training, const Lexicon *options, LkFit *fit);
void training_clear(Training *training);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Training, training_clear)

/* Applies `popularity_files` and `popularity`. */
gboolean weigh_labels(Training *training, GError **error);
/* How a lexicon with these options counts its training data. */
Counting lexicon_counting(const Lexicon *model);
/* Appends a label's lanes, one for each of its scripts. `mixed` is the share of its text that is
 * code-mixed in Latin letters. */
void add_lanes(GArray *lanes, const Vocabulary *vocabulary, uint32_t label, float mixed);
/* Counts the training data's words, and lays out its labels' lanes. */
void find_lanes(Training *training);
/* Adds the lanes, the popularities and the weights to the model. */
void store_lanes(const Training *training);

static inline const Vocabulary *lane_vocabulary(const Training *training, const Lane *lane)
{
    return &training->vocabularies.labels[lane->label];
}

static inline Lane *writable_lane(const Training *training, const Lane *lane)
{
    return training->model.lanes + (lane - training->model.lanes);
}

/* How much a lane's words deserve room. */
float lane_attention(const Training *training, const Lane *lane);

/* Loops over the terms of one script. */
// NOLINTBEGIN(bugprone-macro-parentheses): `term` is declared here
#define FOR_EACH_TERM(term, vocabulary, its_script)                                                \
    for (const Term *term = (vocabulary)->terms; term < (vocabulary)->terms + (vocabulary)->count; \
         term++)                                                                                   \
        if (term->script == (its_script))
// NOLINTEND(bugprone-macro-parentheses)
