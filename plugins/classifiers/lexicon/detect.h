/* Labelling with a loaded lexicon. */
#pragma once

#include "grams.h"
#include "lexicon.h"
#include "plugins/common/prose/prose.h"

#define EXCLUDED (-1e30F)

enum {
    MOST_WORDS = G_N_ELEMENTS(((Words *)0)->list),
    SAMPLE_WORDS = 96,    /* the second look reads no more of a text */
    FEW_SPARSE_LANES = 4, /* where no more are allowed, they need no nomination */
    FULL_WEIGHT = 4,      /* can be halved as often as a word's evidence is */
    VOTES_PER_NAT = 4,    /* the unit of nominations */
    EXCLUDED_VOTES = -16000,
};

/* What the words of one script amount to in a text. */
typedef struct {
    size_t words;
    double bulk; /* in words of average length */
} Tally;

/* What the call's weights allow of a script. */
typedef struct {
    unsigned dense_count, sparse_count;
    uint32_t sparse_lanes[FEW_SPARSE_LANES]; /* the first ones */
    gboolean expects_sparse;                 /* those are about as likely as any dense lane */
    uint32_t hinted_lane; /* 1 more than the sparse lane that the hint names, or 0 */
} Allowed;

/* One thread's working space. */
typedef struct {
    Prose prose;
    Words words;
    uint64_t hashes[MOST_WORDS];
    Entry entries[MOST_WORDS];
    uint8_t discounts[MOST_WORDS];      /* how many times each word's evidence is halved */
    uint8_t is_capital[MOST_WORDS + 1]; /* known only of the first word of a piece */
    GramBatch batch;

    float *scaled_prior; /* per label, for a call that keeps the prior */
    float *weights;      /* per label: the prior that the following were made from */
    float weight_sum;
    float *usual_biases;     /* per variety: its log prior by popularity */
    float *biases;           /* per dense lane of every script: its log prior, or EXCLUDED */
    float *outside_biases;   /* the same for the lanes that are not allowed, by their popularity */
    int16_t *prior_votes;    /* per variety: its log prior, or EXCLUDED_VOTES */
    int16_t *votes;          /* per lane of one script, with its prior */
    int16_t *loan_penalties; /* per dense lane of every script, once it has tagged */
    Allowed allowed[SCRIPT_COUNT];
    gboolean restricted;
    int32_t hinted;

    /* A text that is long or has several scripts. */
    size_t script_count;
    uint8_t scripts[SCRIPT_COUNT];
    Tally tallies[SCRIPT_COUNT];
    double *totals; /* per dense lane of every script */
    Words sample;   /* of a long text */
    uint8_t sample_discounts[MOST_WORDS];
} Workspace;

typedef struct {
    int32_t label;
    float confidence;
    float *row; /* zeroed, or NULL if it is not wanted */
} Answer;

/* Comes before any other use of the workspace. */
void set_weights(const Lexicon *lexicon, Workspace *space, const float *weights);
void set_hint(const Lexicon *lexicon, Workspace *space, int32_t label);
void workspace_clear(void *scratch);

static inline float word_weight(const Workspace *space, size_t place)
{
    return (float)(FULL_WEIGHT >> space->discounts[place]) / FULL_WEIGHT;
}

/* What to read of a text. It lasts until the next call. */
static inline LkText find_prose(const Lexicon *lexicon, Workspace *space, LkText text)
{
    return lexicon->capitals ? prose_of(&space->prose, text) : text;
}

/* Appends the words of `piece` that count, with their hashes, and asks for their buckets. */
void read_words(const Lexicon *lexicon, Workspace *space, LkText piece);

/* Replaces the last word with the common ones that it is made of, if there are several. */
void part_last_word(const Lexicon *lexicon, Words *words);

static inline uint64_t hash_word(const Lexicon *lexicon, Workspace *space, size_t place)
{
    const Word *word = &space->words.list[place];
    uint64_t hash = space->hashes[place] = words_hash(&space->words, word);
    __builtin_prefetch(table_bucket(&lexicon->scripts[word->script].words, hash));
    return hash;
}

/* Adds words of the workspace to its tallies, which answer_tallies() empties. By then the words
 * from `first` to `end` must be the text's, or a sample of them. */
void tally_words(const Lexicon *lexicon, Workspace *space, size_t first, size_t end);
void answer_tallies(const Lexicon *lexicon, Workspace *space, size_t first, size_t end,
                    Answer *answer);

static inline int32_t item_hint_label(const Lexicon *lexicon, const LkBatch *batch, size_t item)
{
    return batch->hints ? lk_languages_find(lexicon->languages, batch->hints[item]) : LK_NO_LABEL;
}

/* The prior per label, in which 0 excludes. */
const float *call_weights(const Lexicon *lexicon, const LkCall *call);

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
                   const float *weights, gboolean best_only, LkScores *out);

/* The same for a lexicon without profiles. */
void tag_among_all(const Lexicon *lexicon, Workspace *space, const LkBatch *batch,
                   const float *weights, LkScores *out);

void lexicon_explain(const void *self, const LkCall *call, const LkScores *scores, size_t item,
                     LkReport *out);
