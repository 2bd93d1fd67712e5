/* Finds the few sparse lanes that some words may be in, and reads the words in them and in the
 * dense lane that leads, under one kind of model. */
#pragma once

#include "detect.h"

enum { SHORTLIST = 12, NO_LANE = UINT16_MAX };

/* In nats, in a typical language. */
#define LETTER_COST 2.4F

/* Words of one script, by their places in the workspace. */
typedef struct {
    const Script *lanes;
    unsigned leader; /* a dense lane, or NO_LANE if none is allowed */
    size_t count;
    uint16_t places[SAMPLE_WORDS];
    uint8_t strangeness[SAMPLE_WORDS]; /* to the leader */
    float weight, strange_weight;      /* of all the words, and of the strange ones */
    Span postings[SAMPLE_WORDS];
} Sample;

/* A sparse lane, with the logs of its probabilities. */
typedef struct {
    uint32_t lane;
    float bias;
    float promise;          /* what its votes suggest that it gains on the leader, with its prior */
    float listed, unlisted; /* that a word is on its list, or is not */
    float depth;            /* a word this rare may be missing from its list by chance */
    float gap;              /* the same for a word that a rival lists */
    float overlap;
} Nominee;

typedef struct {
    unsigned count;
    Nominee nominees[SHORTLIST];
} Shortlist;

/* One word in one lane. */
typedef struct {
    float log_probability;
    gboolean listed;
} Reading;

/* A word is strange to a dense lane if the table lacks it, or has it mainly for other lanes, or if
 * it is rare for its length. One that is only a little rare is uncommon. */
enum { COMMON, UNCOMMON, STRANGE };

static inline unsigned strangeness(const Script *lanes, const Word *word, Entry entry,
                                   unsigned lane)
{
    enum { GREATEST_DEFICIT = 28, STEPS_PER_BAND = 18, STEPS_PER_LETTER = 16 };
    enum { UNCOMMON_STEPS = 150, STRANGE_STEPS = 100 };
    Standing standing = entry_standing(&lanes->words, entry, lane);
    int32_t steps = entry.band * STEPS_PER_BAND + standing.excess + STEPS_PER_LETTER * word->length;
    gboolean foreign = (standing.score <= 0) | (standing.excess < -GREATEST_DEFICIT);
    if (word->script == SCRIPT_HAN)
        return STRANGE * (foreign & (word->length == HAN_LETTERS));
    return (foreign | (steps < UNCOMMON_STEPS)) + (foreign | (steps < STRANGE_STEPS));
}

static inline float dense_log_frequency(const Script *lanes, Entry entry, unsigned lane)
{
    if (!entry.band || lane >= lanes->count)
        return EXCLUDED;
    return log_frequency(entry, entry_standing(&lanes->words, entry, lane));
}

/* Whether the caller has given sparse lanes a chance that no word need back. */
static inline gboolean expects_sparse(const Workspace *space, const Script *lanes)
{
    const Allowed *allowed = &space->allowed[lanes->varieties->script];
    return allowed->hinted_lane || allowed->expects_sparse;
}

/* Lists up to `most` lanes that may rival the leader, by their priors and the uncommon words that
 * they list. If there are any, the sample is then ready to be read. */
void nominate(Workspace *space, Sample *sample, unsigned most, Shortlist *shortlist);

/* Reads one word of the sample in each lane of the shortlist, and then in the leader. With
 * `mixes`, a lane freely takes words from the script's most popular one. */
void read_word(const Lexicon *lexicon, const Workspace *space, const Sample *sample, size_t word,
               const Shortlist *shortlist, gboolean mixes, Reading *readings);
