/* The lanes of a lexicon that is being built, and the words that each was given. */
#pragma once

#include "plugins/classifiers/lexicon/lexicon.h"

typedef struct {
    const Lexicon *options;
    LkFit *fit;
    const Lexicon *base; /* or NULL */
    int32_t *moves;      /* per variety of the base: its lane here, or -1 */
    uint8_t *is_new;     /* per variety */
    Vocabularies vocabularies;
    float *popularities; /* per label */
    GArray *varieties;
    GArray *profiles;
    Script scripts[SCRIPT_COUNT];
} Roster;

/* Counts the training data's words, and gives each label a lane in each of its scripts. */
gboolean roster_init(Roster *roster, const Lexicon *options, LkFit *fit, const Alphabet *alphabet,
                     GError **error);
void roster_store(const Roster *roster);
void roster_clear(Roster *roster);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Roster, roster_clear)

static inline const Vocabulary *lane_vocabulary(const Roster *roster, const Variety *variety)
{
    return &roster->vocabularies.labels[variety->label];
}

static inline Profile *lane_profile(const Roster *roster, const Script *lanes, unsigned lane)
{
    return &g_array_index(roster->profiles, Profile, lanes->first + lane);
}

static inline gboolean is_new_lane(const Roster *roster, const Script *lanes, unsigned lane)
{
    return roster->is_new[lanes->first + lane];
}

/* How much a lane's words deserve room. */
float lane_attention(const Roster *roster, const Variety *variety);

/* Loops over the terms of a variety. */
// NOLINTBEGIN(bugprone-macro-parentheses): `term` is declared here
#define FOR_EACH_TERM(term, vocabulary, its_script)                                                \
    for (const Term *term = (vocabulary)->terms; term < (vocabulary)->terms + (vocabulary)->count; \
         term++)                                                                                   \
        if (term->script == (its_script))
// NOLINTEND(bugprone-macro-parentheses)
