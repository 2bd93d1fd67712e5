/* Labelling with a loaded lexicon. */
#pragma once

#include "lexicon.h"
#include "plugins/common/hint.h"

#define EXCLUDED (-1e30F)

/* What the words of one script amount to in a text. */
typedef struct {
    size_t words;
    double bulk; /* in words of average length */
} Tally;

/* One thread's working space. */
typedef struct {
    Words words;
    uint64_t hashes[G_N_ELEMENTS(((Words *)0)->list)];
    Entry entries[G_N_ELEMENTS(((Words *)0)->list)];

    float *weights; /* per label: the prior that `biases` were made from */
    float weight_sum;
    float *biases; /* per lane of every script: its log prior, or EXCLUDED */
    gboolean restricted;
    int32_t hinted;

    /* A text that is long or has several scripts. */
    size_t script_count;
    uint8_t scripts[SCRIPT_COUNT];
    Tally tallies[SCRIPT_COUNT];
    double *totals; /* per lane of every script */
    float *row;     /* per label */
} Workspace;

typedef struct {
    int32_t label;
    float confidence;
    float *row; /* zeroed, or NULL if it is not wanted */
} Answer;

/* Comes before any other use of the workspace. */
void set_weights(const Lexicon *lexicon, Workspace *space, const float *weights);
void set_hint(const Lexicon *lexicon, Workspace *space, int32_t label);

/* Adds words of the workspace to its tallies, which answer_tallies() empties. */
void tally_words(const Lexicon *lexicon, Workspace *space, size_t first, size_t end);
void answer_tallies(const Lexicon *lexicon, Workspace *space, Answer *answer);

static inline int32_t item_hint_label(const LkLabels *labels, const LkBatch *batch, size_t item)
{
    return batch->hints ? find_hinted_label(labels, batch->hints[item]) : LK_NO_LABEL;
}

/* The prior per label, in which 0 excludes. */
static inline const float *call_weights(const Lexicon *lexicon, const LkCall *call)
{
    return call->label_weights ? call->label_weights : lexicon->popularities;
}

/* With probability hint_trust a text is in the hinted language, and otherwise in any. */
static inline float hint_odds(const Lexicon *lexicon)
{
    return (float)(lexicon->hint_trust / (1 - lexicon->hint_trust));
}

/* Labels each item alone. */
void detect_items(const Lexicon *lexicon, Workspace *space, const LkBatch *batch,
                  const float *weights, gboolean best_only, LkScores *out);

/* Gives each text's likelihood per allowed label, scaled to sum to 1. */
void weigh_texts(const Lexicon *lexicon, Workspace *space, const LkText *texts,
                 const float *weights, LkScores *out);

/* Labels the words of sentences, each in the light of the others. */
void tag_sentences(const Lexicon *lexicon, Workspace *space, const LkBatch *batch,
                   const float *weights, LkScores *out);

void lexicon_explain(const void *self, const LkCall *call, const LkScores *scores, size_t item,
                     LkReport *out);
