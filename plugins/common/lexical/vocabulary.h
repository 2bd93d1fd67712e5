/* Counts words: for each label, the relative frequency of each of its words. */
#pragma once

#include "words.h"

typedef struct {
    uint64_t hash;
    float frequency; /* a label's sum to 1 */
    uint32_t start;  /* in Vocabulary.letters */
    uint8_t length;
    uint8_t script;
} Term;

typedef struct {
    size_t count;
    Term *terms;
    uint8_t *letters;
    double script_shares[SCRIPT_COUNT];
    size_t running_words; /* how many it counted in texts of several words */
} Vocabulary;

typedef struct {
    const Alphabet *alphabet;
    LkList source_weights; /* for files in a folder of that name, or of that name themselves */
    double discount;       /* taken off every count, as a share of its file's least count */
    double consensus;      /* above 0, a power mean of the files favours words that several have */
    double bare_share;     /* how often a Latin word is taken to be typed without its accents */
    double least_script_share; /* a file's words in a script with less of its letters are dirt */
} Counting;

/* The row of an option table that fills Counting.source_weights. */
#define SOURCE_WEIGHTS_OPTION(Instance, field)                                                     \
    {                                                                                              \
        .name = "source_weights",                                                                  \
        .help = "weights for training files, by file or folder name: subtitles=0.5",               \
        .type = LK_OPTION_WEIGHTS, .offset = offsetof(Instance, field), .min = 0, .max = 1e6       \
    }

/* A vocabulary per label. Each training file is counted alone, so that sentences, counts and
 * ranked lists can be mixed; a file with more distinct words weighs more. */
typedef struct {
    size_t count;
    Vocabulary *labels;
} Vocabularies;

Vocabularies vocabularies_count(LkFit *fit, const Counting *counting);
void vocabularies_clear(Vocabularies *vocabularies);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Vocabularies, vocabularies_clear)
