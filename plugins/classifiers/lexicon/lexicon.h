/* A loaded lexicon.
 *
 * A language has a *lane* in each script that it is written in. A word's *evidence* for a lane is
 * log P(word | lane) - log P(word is quoted), and never below 0, which is what the lanes of other
 * scripts get. A script's popular lanes are *dense*: every word is scored for all of them. The
 * others are *sparse*, and are scored only where the gate says that it matters. */
#pragma once

#include "constants.h"
#include "plugins/common/lexical/postings.h"
#include "speller.h"
#include "table.h"
#include "weights.h"

#define EXCLUDED (-1e30F)    /* the log of a prior of 0 */
#define LEAST_LOGIT (-1e20F) /* below which a lane is excluded, however its prior is scaled */

enum { MOST_DENSE_LANES = ROW_MARKER - 1, NO_LANE = UINT16_MAX };

typedef struct {
    uint32_t label, script;
    float share; /* of the language's prior */
    uint32_t is_dense;
    uint32_t word_count, running_words; /* in its training data: distinct, and in running text */
    float unseen;                       /* the share of its text that those words miss */
    float mixing;                       /* the share that it takes from the script's first lane */
    uint32_t kin;                       /* the dense lane that has most of its words, */
    float overlap;                      /* and what share of them */
    Speller speller;                    /* of a sparse lane */
    float bias;                         /* fitted: nats for each word */
    float relatives; /* fitted: the log of 1 + how many sparse lanes it would stand in for */
} Lane;

typedef struct OldIndex OldIndex;

/* The lanes of a script: the dense ones, the most popular first, and then the sparse ones.
 *
 * Each has a *slot*. The first `width` slots are the columns of a row: the dense lanes, then noise,
 * then the word's *owner*, which is whichever lane it most likely comes from. The sparse lanes
 * follow, by their codes. */
typedef struct {
    const Lane *lanes;
    unsigned dense, total;
    unsigned width, codes; /* multiples of LANE_BLOCK */
    unsigned code_mask;
    size_t offset; /* of its slots among those of all scripts */
    Table words, grams;
    /* A word that has a row keeps its sparse cells in a list, by code. */
    const uint32_t *list_starts;
    const Cell *lists;
    size_t list_cells;
    const OldIndex *old_index; /* in a lexicon of an older release, and there only */
} Script;

static inline unsigned noise_slot(const Script *script)
{
    return script->dense;
}

static inline unsigned owner_slot(const Script *script)
{
    return script->dense + 1;
}

static inline unsigned slot_of_lane(const Script *script, unsigned lane)
{
    return lane < script->dense ? lane : script->width + code_of_sparse_lane(lane - script->dense);
}

/* What answering reads of a slot, worked out once. */
typedef struct {
    const Lane *lane; /* or NULL */
    float log_prior, log_size, log_unseen, log_overlap;
} Slot;

/* A row of the quoting table, in whole steps and in parts of FULL_WEIGHT. */
typedef struct {
    int16_t shift, weight;
    float offset;
} Discount;

enum { FULL_WEIGHT = 16 };

/* How `tag` follows a sentence. */
typedef struct {
    float scale, switch_chance, insert_chance;
} Moves;

typedef struct TaughtLane TaughtLane;
typedef struct TaughtScore TaughtScore;

typedef struct {
    int order;
    double megabytes;
    double prune;
    int dense_labels;
    double bare_share;
    double loan_share;
    LkList source_weights;
    LkList popularity;
    LkList popularity_files;
    LkList code_mixed;
    double adaptation;
    double noise;
    gboolean open_set;
    gboolean prose;
    double hint_trust;
    double temperature;

    /* Stored. */
    Alphabet alphabet;
    Lane *lanes; /* in order of script */
    size_t lane_count;
    Script scripts[SCRIPT_COUNT];
    const SpellerBucket *spellings;
    float *popularities; /* per label; 0 for one that only taught lanes have */
    Weights weights;
    OldIndex *old_indexes;
    const Moves *old_moves;
    TaughtLane *taught;
    size_t taught_count;

    /* Worked out by lexicon_prepare(). */
    const LkLabels *labels;
    Moves moves;
    LkLanguages *languages;
    size_t slot_count;
    Slot *slots;
    float *biases;           /* per slot */
    int16_t *lending;        /* per slot: the log of its popularity beside the first's, in steps */
    int16_t *loan_penalties; /* per slot, in steps: for `tag` */
    uint32_t *label_starts;  /* per label, where its slots start in `label_slots` */
    uint32_t *label_slots;
    Discount discounts[FORMS + FORMS / SHAPES]; /* those of repeated words stay 0 */
} Lexicon;

/* Fills in the scripts from the lanes. */
void lay_out_scripts(Lexicon *lexicon);
/* Works out the rest from what is stored. It may be called again after that has changed. */
void lexicon_prepare(Lexicon *lexicon, const LkLabels *labels);
void lexicon_clear(void *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lexicon, lexicon_clear)

/* Overwrites the weights of the labels that `list` names. */
void apply_named_weights(const LkList *list, const LkLabels *labels, float *weights);

/* Each script has arrays of its own, such as "words 25". */
typedef struct {
    char text[32];
} ArrayName;
ArrayName script_array(const char *kind, unsigned script);

/* The spelling of a word of `length` letters, drawn towards that of a typical one. */
static inline float temper_spelling(float log_probability, size_t length)
{
    return SPELLING_TRUST * log_probability -
           (1 - SPELLING_TRUST) * LETTER_COST * (float)(length + 1);
}
