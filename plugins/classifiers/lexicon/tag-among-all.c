/* Labels each word of a sentence as a lexicon of release 0.1.0 does: with all labels in the
 * lattice, at their priors. */
#include "detect.h"
#include "lattice.h"

static void set_prior(const Lexicon *lexicon, const float *weights, int32_t hinted, float *prior)
{
    memcpy(prior, weights, lexicon->labels->count * sizeof *weights);
    normalize(prior, lexicon->labels->count);
    if (hinted != LK_NO_LABEL && weights[hinted] > 0) {
        prior[hinted] += hint_odds(lexicon);
        normalize(prior, lexicon->labels->count);
    }
}

/* Items that abstain, such as punctuation, neither join nor part their neighbours. */
LK_VECTORIZED static void tag_window(Lattice *lattice, LkScores *out, size_t first, size_t end)
{
    lattice->count = 0;
    for (size_t item = first; item < end; item++)
        if (out->decisions[item] != LK_NO_LABEL)
            lattice_add(lattice, lk_scores_row(out, item), out->familiarities[item]);
    lattice_solve(lattice, out->labels->count);
}

void tag_among_all(const Lexicon *lexicon, Workspace *space, const LkBatch *batch,
                   const float *weights, LkScores *out)
{
    size_t width = lexicon->labels->count;
    g_autofree float *memory = g_new(float, (3 + MIN(batch->count, LONGEST_LATTICE)) * width);
    Lattice lattice = {.switch_chance = 0.03F,
                       .insert_chance = 0.15F,
                       .prior = memory,
                       .backward = memory + width,
                       .spare = memory + 2 * width,
                       .forward = memory + 3 * width};
    g_autofree float *familiarities = g_new0(float, batch->count);
    LkScores words = *out;
    words.familiarities = out->familiarities ? out->familiarities : familiarities;
    weigh_texts(lexicon, space, batch->texts, weights, &words);
    for (size_t start = 0, end; start < batch->count; start = end) {
        end = lk_sentence_end(batch, start);
        set_prior(lexicon, weights, item_hint_label(lexicon, batch, start), lattice.prior);
        for (size_t first = start; first < end; first += LONGEST_LATTICE)
            tag_window(&lattice, &words, first, MIN(end, first + LONGEST_LATTICE));
    }
    lk_scores_normalize(out, NULL);
}
