/* Lanes that were taught to a finished lexicon, its *base*. They are scored beside the base's
 * lanes, whose sums, gate and quoting never see them. */
#pragma once

#include "scores.h"

/* Of the hashes of words and n-grams, and of a Lesson's layout. */
enum { TAUGHT_VERSION = 1 };

/* A word's hash, but for the low byte, which is its log frequency in steps below 0. */
typedef uint64_t TaughtWord;

#define MOST_NATS 100.0F /* in any number of a lesson */

/* How hard a lane competes. */
typedef struct {
    float handicap;       /* in nats for each word */
    float slack, novelty; /* what a rare word may gain, and more where the rival hardly knows it */
    float leaning;        /* its prior beside all the base's, in texts like the taught ones, */
    uint32_t shortest, longest; /* which have so many words */
    float most_lift;            /* in nats, against a language that was not taught with it */
    uint32_t is_domain;         /* it only adds words to its label's, and only in such texts */
} Strength;

/* What is stored of a taught lane. Nothing in it depends on the base's tables. */
typedef struct {
    uint32_t script;
    uint32_t first_word, word_count, running_words;
    uint32_t first_bucket, bucket_count; /* of its speller */
    float letter_cost;
    float log_unseen, log_rarest; /* the share of text that its words miss, and the least's */
    Strength strength;
} Lesson;

struct TaughtLane {
    Lane lane; /* has its label, script, size and speller */
    Lesson lesson;
    const TaughtWord *words; /* ascending */
    const SpellerBucket *spellings;
    Alphabet alphabet;
    gboolean folds_again; /* the base has another alphabet */
};

enum { NO_COLUMN = -1 };

/* A taught lane's reading of a text. */
struct TaughtScore {
    const TaughtLane *taught;
    int group;      /* the one in its script; if there is none, or it is not allowed, -1 */
    int own, rival; /* that group's best columns of its label, and of any other or noise */
    float words, sum, offset, log_prior, logit;
    float odds; /* beside all the base's lanes */
};

/* ---- load-taught.c ---- */

/* Gives `lexicon` the tables and lanes of `base`, with `labels` that include the base's. */
gboolean borrow_tables(Lexicon *lexicon, const Lexicon *base, const LkLabels *labels,
                       GError **error);
/* `words` and `spellings` are the arrays that the lesson's places are in. */
void add_taught_lane(Lexicon *lexicon, uint32_t label, const Lesson *lesson,
                     const TaughtWord *words, const SpellerBucket *spellings,
                     const Alphabet *alphabet);
gboolean load_taught_lanes(Lexicon *lexicon, LkLoad *load, GError **error);

/* ---- taught.c ---- */

/* Finds the lane's group, columns and prior. `text` has the workspace's words. */
TaughtScore start_taught_score(const Lexicon *lexicon, Workspace *space, LkText text,
                               const Scores *scores, const TaughtLane *taught);
/* A word's evidence for the lane, in steps, given that for the base's lanes with spelling. */
int taught_steps(const Lexicon *lexicon, Workspace *space, LkText text, const TaughtScore *score,
                 size_t word, const Evidence *base);

/* Fills Workspace.taught_scores. If any lane reads the text, `scores` go to their last stage. */
void score_taught_lanes(const Lexicon *lexicon, Workspace *space, LkText text, Scores *scores);
/* The same, on a copy. */
void weigh_taught_lanes(const Lexicon *lexicon, Workspace *space, LkText text,
                        const Scores *scores);

/* Puts taught lanes' odds in the unit of the confidence of the base's `answer`. The languages that
 * were not asked for are rivals of the taught ones too. */
static inline float taught_scale(const Workspace *space, const Answer *answer)
{
    return space->priors.is_restricted && answer->label != LK_NO_LABEL ? answer->chance : 1;
}

/* Shares the base's answer with the lanes that were last weighed. */
void add_taught_lanes(const Lexicon *lexicon, const Workspace *space, const Scores *scores,
                      Answer *answer);
