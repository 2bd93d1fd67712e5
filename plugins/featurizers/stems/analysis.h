/* Describes a word by how well it is known, and by the known stems inside it. */
#pragma once

#include "plugins/common/key-index.h"
#include "plugins/featurizers/asking.h"
#include "plugins/featurizers/tokens.h"

/* Longer items are not words, and have no features. */
#define MAX_WORD_LENGTH 40
#define MAX_PREFIX_LENGTH 8
#define MAX_SUFFIX_LENGTH 12

/* Lengths in characters. */
typedef struct {
    int min_stem, max_prefix, max_suffix;
} Cuts;

/* Who knows words. */
typedef struct {
    const LkShape *shape;        /* its member, if any, is the saved model */
    const KeyIndex *words;       /* the training words, by word_key(), */
    const uint16_t *word_labels; /* and the usual label of each */
    const uint32_t *languages;   /* the saved model's labels that count */
    size_t language_count;
} Knowledge;

/* Of a word in lower case. */
static inline uint64_t word_key(const char *word, size_t length)
{
    return key_extend_by_text(0, (LkText){word, length}, FALSE);
}

/* One thread's space. Start it zeroed. */
typedef struct {
    GString *word;
    GString *features; /* their names, each ending in NUL */
    Answers answers;
} Analysis;

/* Puts `text` in lower case into analysis->word. FALSE when it is empty or too long. */
gboolean analysis_read_word(Analysis *analysis, LkText text);
/* Puts the saved model's opinion of analysis->word into the first row of analysis->answers. */
gboolean analysis_ask_word(Analysis *analysis, const LkShape *shape, GError **error);
/* Fills analysis->features for analysis->word. None of them tells its own training label. */
gboolean analysis_run(Analysis *analysis, const Cuts *cuts, const Knowledge *knowledge,
                      GError **error);
void analysis_clear(Analysis *analysis);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Analysis, analysis_clear)
