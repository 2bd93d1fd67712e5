/* Every number of the answering path that training does not fit. */
#pragma once

/* ---- Forms ---- */

/* The most words that are "few", and the letters with which a script is a text of its own, whatever
 * else the text has. */
enum { MOST_FEW_WORDS = 3, OWN_TEXT_LETTERS = 60 };

/* Only a text with so many plain words can quote a title. In others, the words between capitals
 * are all that it has of its own. */
enum { LEAST_FRAME = 2 };

/* Many scripts join words that Latin letters would part, or have no spaces at all. There, each
 * letter of a word beyond these counts so many nats for its script. */
enum { USUAL_LETTERS = 16 };
#define LETTER_OFFSET 0.6F

/* Saying a thing again adds nothing, so a text is worth at most this many times its distinct words.
 */
#define MOST_REPEATS 1.5F

/* ---- Spelling ---- */

/* A character model is too sure of itself, so it is drawn towards one in which every letter costs
 * the same, in nats. */
#define SPELLING_TRUST 0.7F
#define LETTER_COST 2.4F
/* The most that a spelled word can say for the script's most popular lane, and for any, in nats. */
#define SPELLED_LEAD 7.0F
#define WORD_CAP 12.0F
/* How much a lane's popularity counts in the chance that an unknown word is quoted from it. */
#define LENDING_TRUST 0.5F
/* By Zipf's law, a list of n words is complete down to a frequency of about e^LOG_DEPTH / n. */
#define LOG_DEPTH (-2.0F)

/* ---- How much work a text gets ---- */

/* Sparse lanes, and spelling, are tried when the log odds that they help are above these. */
#define SPARSE_GATE (-4.8F)
#define SPELLING_GATE (-3.6F)
/* A sparse lane is a candidate within this many nats of the leader, and so many more for each word
 * and each unknown word; and within so many a word of the best candidate. */
#define BEAM 3.0F
#define BEAM_PER_WORD 0.5F
#define BEAM_PER_UNKNOWN_WORD 3.0F
#define RIVAL_BEAM_PER_WORD 1.0F
enum { CHOSEN_CANDIDATES = 6, LONGEST_VOTING_LIST = 32 };
/* A sample settles a long text when its leader is ahead by this many nats, and by twice the
 * evidence that it leaves to other lanes. */
#define SAMPLE_LEAD 30.0F

/* ---- Priors ---- */

/* Small languages have a far greater share of long texts than of short ones, so the log prior is
 * divided by the root of 1 + the number of words beyond these. */
#define FULL_PRIOR_WORDS 3.0F
/* The chance that a text is not in one of the languages that were asked for. */
#define OUTSIDE_CHANCE 0.02F
/* With a smaller chance of being in any language of the model, a text gets no label. */
#define LEAST_CHANCE 0.002F

/* ---- Words in a sentence ---- */

/* A word counts for a further language by what it gains there beyond this, in nats, and beyond its
 * log frequency above the second in the languages found so far. */
#define SWITCH_COST 1.5F
#define RARE_LOG_FREQUENCY (-12.0F)
/* One word seldom shows a small language, so a sparse lane's log prior counts so many times. */
#define SPARSE_PRIOR_TRUST 2.0F
/* A lane that lags by more nats than this, and as many more a word, is not followed. */
#define TAGGING_BEAM 6.0F
#define TAGGING_BEAM_PER_WORD 0.5F
/* For a sentence's first, second and third language: the log odds that there is none, its share of
 * the words, how much its prior counts, and how fast more words add less. */
#define SENTENCE_LANGUAGES                                                                         \
    {                                                                                              \
        {-1e30F, 1, 1, 0.85F}, {2, 0.7F, 1.25F, 0.03F},                                            \
        {                                                                                          \
            5, 0.2F, 1.25F, 0.03F                                                                  \
        }                                                                                          \
    }
/* The scale of a word's evidence, and the chances that the running language switches at a word, and
 * that the word alone is from another. */
#define USUAL_MOVES ((Moves){0.97F, 0.08F, 0.3F})
/* The commonest words are grammar, which is seldom borrowed: "they die" is not half German. */
#define GRAMMAR_INSERT_CHANCE 0.02F
#define GRAMMAR_FAMILIARITY 0.7F
/* A word that a code-mixed lane uses no more than this many nats above the most popular lane is a
 * loan there, and loses so many. */
#define LOAN_LEAD 0.75F
#define LOAN_PENALTY 5.0F
