/* One thread's working space: the words in hand, and the priors of the call. */
#pragma once

#include "grams.h"
#include "lexicon.h"
#include "plugins/common/prose/prose.h"

enum { MOST_SPELLED_AHEAD = 128 };
enum { MOST_WORDS = G_N_ELEMENTS(((Words *)0)->list) };

typedef struct Votes Votes;

/* Log priors per slot, or EXCLUDED. */
typedef struct {
    float *weights; /* per label: what they were made from */
    float weight_sum;
    gboolean is_usual, is_restricted;
    int32_t hinted;
    float *allowed;
    float *outside;                  /* of the lanes that are not allowed */
    float best_sparse[SCRIPT_COUNT]; /* apart from a hint */
    float hinted_sparse[SCRIPT_COUNT];
} Priors;

typedef struct {
    Prose prose;
    Words words; /* once marked, a word's `flags` are its shape */
    uint64_t hashes[MOST_WORDS];
    Entry entries[MOST_WORDS];
    Word other_words[MOST_WORDS]; /* while words are grouped: too large for the stack on musl */
    uint64_t other_hashes[MOST_WORDS];
    GramBatch batch;
    LaneSums spelled[MOST_SPELLED_AHEAD];
    Priors priors;
    Votes *votes;
    GByteArray *old_entries;    /* entries of an older release, in today's form */
    TaughtScore *taught_scores; /* per taught lane */
    Words *folded;              /* a word in a taught lane's alphabet */
} Workspace;

/* ---- priors.c ---- */

/* Comes before any other use of the workspace. `weights` are per label, or NULL for popularity. */
void set_weights(const Lexicon *lexicon, Workspace *space, const float *weights);
void set_call_weights(const Lexicon *lexicon, Workspace *space, const LkCall *call);
void set_hint(const Lexicon *lexicon, Workspace *space, const LkBatch *batch, size_t item);
/* Of a lane with this share of a label that is allowed. */
float log_prior_of(const Lexicon *lexicon, const Priors *priors, uint32_t label, float share);
void workspace_clear(void *scratch);

/* ---- look-up.c ---- */

/* What to read of a text. It lasts until the next call. */
static inline LkText find_prose(const Lexicon *lexicon, Workspace *space, LkText text)
{
    return lexicon->prose ? prose_of(&space->prose, text) : text;
}

/* Takes the words from `first` on as one text: notes their shapes, puts those of each script
 * together, and asks for their buckets. */
void mark_words(const Lexicon *lexicon, Workspace *space, size_t first);

/* Appends and marks the words of a piece. */
static inline void read_words(const Lexicon *lexicon, Workspace *space, LkText piece)
{
    size_t first = space->words.count;
    words_add(&space->words, &lexicon->alphabet, piece);
    mark_words(lexicon, space, first);
}

/* Looks up all the words of the workspace. */
void find_entries(const Lexicon *lexicon, Workspace *space);

/* One past the last word in the script of `first`. */
static inline size_t script_end(const Words *words, size_t first, size_t end)
{
    unsigned script = words->list[first].script;
    if (words->list[end - 1].script == script)
        return end;
    while (words->list[first].script == script)
        first++;
    return first;
}

/* A Han character is in three words, and stands for about three letters. */
static inline size_t count_letters(const Words *words, size_t first, size_t end)
{
    size_t count = 0;
    for (size_t word = first; word < end; word++)
        count += words->list[word].length;
    return words->list[first].script == SCRIPT_HAN ? (count + 2 * HAN_LETTERS) / 2 : count;
}

/* What the entries' rows are offsets in. */
static inline const int8_t *entry_rows(const Workspace *space, const Script *script)
{
    return script->old_index ? (const int8_t *)space->old_entries->data : script->words.rows;
}

/* The words' mean frequency band from 0 to 1, or 0 unless a dense lane has each. */
static inline float familiarity(const Entry *entries, size_t first, size_t end)
{
    unsigned sum = 0;
    for (size_t i = first; i < end; i++) {
        if (!has_dense_evidence(entries[i]))
            return 0;
        sum += entries[i].band;
    }
    return sum ? (float)sum / (float)(RAREST_DECADE * (end - first)) : 0;
}
