/* Every n-gram of the training texts, and how often each occurs. */
#pragma once

#include "trie.h"

/* An item counts as often as its weight says. */
typedef struct {
    double texts;
    double occurrences;
    uint32_t last_text; /* counted from 1 */
    uint32_t length;
} NgramTally;

/* A node comes after its parent. Shorter prefixes of the n-grams are nodes too. */
typedef struct {
    Trie trie;
    NgramTally *tallies; /* by node */
    double texts;
} Census;

/* `all_texts` stand for those of the training items. */
gboolean census_take(Census *census, const Analyzer *analyzer, const LkText *all_texts, LkFit *fit,
                     GError **error);
void census_clear(Census *census);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Census, census_clear)
