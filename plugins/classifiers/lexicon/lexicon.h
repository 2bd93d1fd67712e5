/* What the parts of the lexicon plugin share. */
#pragma once

#include "table.h"

/* A language as written in one script. */
typedef struct {
    uint32_t label;
    uint32_t script;
    float share; /* of the language's prior: its scripts get equal parts */
} Variety;

/* The lanes of a script: its varieties, and then one for noise. A script with one variety decides
 * by itself and has nothing in the table. */
typedef struct {
    const Variety *varieties;
    unsigned count;
    unsigned width; /* with the noise lane, up to a multiple of LANE_BLOCK */
    size_t offset;  /* in an array that has `width` entries for each script */
} Script;

enum { MOST_VARIETIES = ROW_MARKER - 1 };

typedef struct {
    int order;
    double megabytes;
    double prune;
    double bare_share;
    double loan_share;
    LkList source_weights;
    LkList popularity;
    double noise;
    double hint_trust;
    double temperature;

    const LkLabels *labels;
    Alphabet alphabet;
    Table words, grams; /* they share their rows */
    const Variety *varieties;
    size_t variety_count;
    Script scripts[SCRIPT_COUNT];
    size_t lane_count;
    float *popularities; /* per label */
} Lexicon;

/* No word counts for more than this many nats against a language, so that a name cannot veto.
 * The second limit is for a word that the table lacks. */
#define WORD_CAP 12.0F
#define SPELLING_CAP 9.0F
/* A character model is surer of itself than it should be. */
#define SPELLING_TRUST 0.7F

/* Groups varieties, which must be in order of script, and returns the total width. */
size_t lay_out_scripts(Script *scripts, const Variety *varieties, size_t count);
/* A weight per label, for g_free(). */
float *weigh_popularity(const LkList *popularity, const LkLabels *labels);

gboolean lexicon_fit(const void *self, LkFit *fit, GError **error);
