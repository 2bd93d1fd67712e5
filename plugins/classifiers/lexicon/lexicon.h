/* What the parts of the lexicon plugin share.
 *
 * A language has a lane in each script that it is written in, and lanes compete within a script.
 * The popular ones are *dense*: a table scores every word for all of them at once (table.h). The
 * others are *sparse*: they are scored only when a text's words nominate them (sparse.h), so that
 * their number hardly affects the speed. */
#pragma once

#include "sparse.h"
#include "table.h"

/* A language as written in one script. */
typedef struct {
    uint32_t label;
    uint32_t script;
    float share; /* of the language's prior */
} Variety;

/* What it takes to score a variety by itself. */
typedef struct {
    uint32_t is_dense;
    uint32_t word_count; /* in its training data */
    float unseen;        /* the share of its running text that those words miss */
    float mixing;        /* the share that it takes from the script's first lane */
    uint32_t kin;        /* the dense lane that has most of its words, */
    float overlap;       /* and what share of them */
    Speller speller;
} Profile;

/* The lanes of a script: the dense ones, the most popular first, and then the sparse ones. In the
 * dense tables, the lane after the last is for noise. */
typedef struct {
    const Variety *varieties;
    const Profile *profiles; /* or NULL */
    unsigned count;          /* of dense lanes */
    unsigned total;
    unsigned width;     /* with the noise lane, up to a multiple of LANE_BLOCK */
    size_t offset;      /* in an array that has `width` entries for each script */
    size_t first;       /* among the varieties of all scripts */
    Table words, grams; /* they share their rows; both are zeroed if there is nothing to look up */
    Index index;
} Script;

enum { MOST_DENSE_LANES = ROW_MARKER - 1 };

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
    double hint_trust;
    double temperature;

    const LkLabels *labels;
    LkLanguages *languages;
    Alphabet alphabet;
    const Variety *varieties;
    size_t variety_count;
    Script scripts[SCRIPT_COUNT];
    size_t lane_count;
    float *popularities;    /* per label */
    uint32_t *label_starts; /* per label, where its varieties start in `label_varieties` */
    uint32_t *label_varieties;

    /* A lexicon saved by release 0.1.0 has none of these. Its lanes are all dense, and it weighs
     * all words alike. */
    const Profile *profiles;
    const SpellerBucket *spellings;
    const uint8_t *capitals; /* a flag for each character below CASED_CHARACTERS */
} Lexicon;

enum { CASED_CHARACTERS = 0x800 };

/* No word counts for more than this many nats against a language, so that a name cannot veto.
 * The second limit is for a word that the table lacks. */
#define WORD_CAP 12.0F
#define SPELLING_CAP 9.0F
/* A character model is surer of itself than it should be. */
#define SPELLING_TRUST 0.7F

static inline gboolean has_tables(const Script *lanes)
{
    return lanes->words.buckets != NULL;
}

/* Groups varieties, which must be in order of script, and returns the total width. */
size_t lay_out_scripts(Script *scripts, const Variety *varieties, const Profile *profiles,
                       size_t count);
/* Overwrites the weights of the labels that `popularity` names. */
void apply_popularity(const LkList *popularity, const LkLabels *labels, float *weights);

/* Each script has arrays of its own, such as "words 25". */
typedef struct {
    char text[32];
} ArrayName;
ArrayName script_array(const char *kind, unsigned script);

gboolean lexicon_load(void *self, LkLoad *load, GError **error);
void lexicon_clear(void *self);
gboolean lexicon_fit(const void *self, LkFit *fit, GError **error);
