/* Labels each word of a sentence. A hidden Markov model follows the sentence's running language,
 * which seldom switches; apart from that, any one word may be inserted from another language. Both
 * moves lead to a language drawn from the prior. */
#include "detect.h"

#include <math.h>

#define SWITCH_CHANCE 0.03F
#define INSERT_CHANCE 0.15F
/* The commonest words are grammar, which is seldom borrowed: "they die" is not half German. */
#define GRAMMAR_INSERT_CHANCE 0.02F
#define GRAMMAR_FAMILIARITY 0.7F

/* A longer sentence is tagged in windows of this many items. */
enum { WINDOW = 1024 };

/* The pointers lead to a number per label. */
typedef struct {
    size_t width, count;
    float *rows[WINDOW]; /* in the output: each word's likelihoods, and in the end its posteriors */
    float insert_chances[WINDOW];
    float *prior;
    float *forward; /* for each word: the running language, given the words before */
    float *backward, *spare;
} Lattice;

static inline float sum_products(const float *left, const float *right, size_t width)
{
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t label = 0; label < width; label++)
        sum += left[label] * right[label];
    return sum;
}

static inline void normalize(float *row, size_t width)
{
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t label = 0; label < width; label++)
        sum += row[label];
    float scale = sum > 1e-30F ? 1 / sum : 0;
    for (size_t label = 0; label < width; label++)
        row[label] *= scale;
}

/* Multiplies by the word's likelihood under each running language. */
static inline void observe(const Lattice *lattice, size_t word, const float *from, float *to)
{
    const float *row = lattice->rows[word];
    float chance = lattice->insert_chances[word];
    float inserted = chance * sum_products(row, lattice->prior, lattice->width);
    for (size_t label = 0; label < lattice->width; label++)
        to[label] = from[label] * ((1 - chance) * row[label] + inserted);
    normalize(to, lattice->width);
}

LK_VECTORIZED static void run_forward(const Lattice *lattice)
{
    size_t width = lattice->width;
    /* A word's scores already allow for loans, which would count twice beside insertions. */
    for (size_t word = 0; word < lattice->count; word++)
        for (float *score = lattice->rows[word]; score < lattice->rows[word] + width; score++)
            *score *= sqrtf(sqrtf(*score));

    memcpy(lattice->forward, lattice->prior, width * sizeof(float));
    for (size_t word = 1; word < lattice->count; word++) {
        float *state = lattice->forward + word * width;
        observe(lattice, word - 1, state - width, state);
        for (size_t label = 0; label < width; label++)
            state[label] += SWITCH_CHANCE * (lattice->prior[label] - state[label]);
    }
}

LK_VECTORIZED static void run_backward(const Lattice *lattice)
{
    size_t width = lattice->width;
    float *backward = lattice->backward, *earlier = lattice->spare;
    for (size_t label = 0; label < width; label++)
        backward[label] = 1;
    for (size_t word = lattice->count; word-- > 0;) {
        float *row = lattice->rows[word], chance = lattice->insert_chances[word];
        observe(lattice, word, backward, earlier);

        const float *forward = lattice->forward + word * width;
        float own = (1 - chance) / MAX(sum_products(forward, backward, width), 1e-30F);
        for (size_t label = 0; label < width; label++)
            row[label] *= own * forward[label] * backward[label] + chance * lattice->prior[label];

        float switched = sum_products(earlier, lattice->prior, width);
        for (size_t label = 0; label < width; label++)
            backward[label] = earlier[label] + SWITCH_CHANCE * (switched - earlier[label]);
    }
}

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
static void tag_window(Lattice *lattice, LkScores *out, size_t first, size_t end)
{
    lattice->count = 0;
    for (size_t item = first; item < end; item++) {
        if (out->decisions[item] == LK_NO_LABEL)
            continue;
        lattice->insert_chances[lattice->count] =
            out->familiarities[item] > GRAMMAR_FAMILIARITY ? GRAMMAR_INSERT_CHANCE : INSERT_CHANCE;
        lattice->rows[lattice->count++] = lk_scores_row(out, item);
    }
    run_forward(lattice);
    run_backward(lattice);
}

void tag_sentences(const Lexicon *lexicon, Workspace *space, const LkBatch *batch,
                   const float *weights, LkScores *out)
{
    size_t width = lexicon->labels->count;
    g_autofree float *memory = g_new(float, (3 + MIN(batch->count, WINDOW)) * width);
    Lattice lattice = {.width = width,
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
        set_prior(lexicon, weights, item_hint_label(lexicon->labels, batch, start), lattice.prior);
        for (size_t first = start; first < end; first += WINDOW)
            tag_window(&lattice, &words, first, MIN(end, first + WINDOW));
    }
    lk_scores_normalize(out, NULL);
}
