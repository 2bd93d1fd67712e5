/* Labels each word of a sentence. A hidden Markov model follows the sentence's running language,
 * which seldom switches; apart from that, any one word may be inserted from another language. Both
 * moves favour popular languages, and in a second round those that the other words are in. */
#include "detect.h"

#include <math.h>

#define SWITCH_CHANCE TUNE(SWITCH_CHANCE, 0.05F)
#define INSERT_CHANCE TUNE(INSERT_CHANCE, 0.05F)
/* How many words the general prior is worth beside the sentence's own. */
#define PRIOR_WORDS TUNE(PRIOR_WORDS, 6.0F)

/* A longer sentence is tagged in windows of this many items. */
enum { WINDOW = 256 };

/* Each array has a row of `width` labels per word, but for `prior` and the last three. */
typedef struct {
    size_t width, count;
    float *rows[WINDOW]; /* the words' likelihoods, in the output */
    float *prior;
    float *moves;      /* where a switch or an insertion at each word leads */
    float *forward;    /* the running language, given the words before */
    float *posteriors; /* the word's own language, given all */
    float *backward, *uses;
} Lattice;

static inline float dot(const float *left, const float *right, size_t width)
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
    float inserted =
        INSERT_CHANCE * dot(row, lattice->moves + word * lattice->width, lattice->width);
    float own = 1 - INSERT_CHANCE;
    for (size_t label = 0; label < lattice->width; label++)
        to[label] = from[label] * (own * row[label] + inserted);
    normalize(to, lattice->width);
}

LK_VECTORIZED static void run_forward(const Lattice *lattice)
{
    size_t width = lattice->width;
    float chance = SWITCH_CHANCE;
    memcpy(lattice->forward, lattice->moves, width * sizeof(float));
    for (size_t word = 1; word < lattice->count; word++) {
        float *state = lattice->forward + word * width;
        observe(lattice, word - 1, state - width, state);
        for (size_t label = 0; label < width; label++)
            state[label] += chance * (lattice->moves[word * width + label] - state[label]);
    }
}

LK_VECTORIZED static void run_backward(const Lattice *lattice)
{
    size_t width = lattice->width;
    float *backward = lattice->backward, chance = SWITCH_CHANCE, insert = INSERT_CHANCE;
    for (size_t label = 0; label < width; label++)
        backward[label] = 1;
    for (size_t word = lattice->count; word-- > 0;) {
        const float *forward = lattice->forward + word * width;
        const float *moves = lattice->moves + word * width;
        float *posterior = lattice->posteriors + word * width;
        float context = dot(forward, backward, width);
        float own = context > 1e-30F ? (1 - insert) / context : 0;
        for (size_t label = 0; label < width; label++)
            posterior[label] = lattice->rows[word][label] *
                               (own * forward[label] * backward[label] + insert * moves[label]);
        normalize(posterior, width);

        observe(lattice, word, backward, backward);
        float switched = dot(backward, moves, width);
        for (size_t label = 0; label < width; label++)
            backward[label] += chance * (switched - backward[label]);
    }
}

/* Leaves each word's own answer out of its moves, or it would vouch for itself. */
LK_VECTORIZED static void adapt_moves(const Lattice *lattice)
{
    size_t width = lattice->width;
    float prior_words = PRIOR_WORDS;
    memset(lattice->uses, 0, width * sizeof(float));
    for (size_t word = 0; word < lattice->count; word++)
        for (size_t label = 0; label < width; label++)
            lattice->uses[label] += lattice->posteriors[word * width + label];
    for (size_t word = 0; word < lattice->count; word++) {
        float *moves = lattice->moves + word * width;
        for (size_t label = 0; label < width; label++) {
            float others = lattice->uses[label] - lattice->posteriors[word * width + label];
            moves[label] = prior_words * lattice->prior[label] + MAX(others, 0);
        }
        normalize(moves, width);
    }
}

static void tag_window(Lattice *lattice, LkScores *out, size_t first, size_t end)
{
    size_t bytes = lattice->width * sizeof(float);
    lattice->count = 0;
    for (size_t item = first; item < end; item++) {
        if (out->decisions[item] == LK_NO_LABEL)
            continue;
        memcpy(lattice->moves + lattice->count * lattice->width, lattice->prior, bytes);
        lattice->rows[lattice->count++] = lk_scores_row(out, item);
    }
    if (lattice->count == 0)
        return;
    run_forward(lattice);
    run_backward(lattice);
    if (TUNE(ADAPT, 1)) {
        adapt_moves(lattice);
        run_forward(lattice);
        run_backward(lattice);
    }
    for (size_t word = 0; word < lattice->count; word++)
        memcpy(lattice->rows[word], lattice->posteriors + word * lattice->width, bytes);
}

void tag_sentences(const Lexicon *lexicon, Workspace *space, const LkBatch *batch,
                   const float *weights, LkScores *out)
{
    size_t width = lexicon->labels->count, most = MIN(batch->count, WINDOW) * width;
    g_autofree float *memory = g_new(float, 3 * most + 3 * width);
    Lattice lattice = {.width = width,
                       .moves = memory,
                       .forward = memory + most,
                       .posteriors = memory + 2 * most,
                       .prior = memory + 3 * most,
                       .backward = memory + 3 * most + width,
                       .uses = memory + 3 * most + 2 * width};

    weigh_texts(lexicon, space, batch->texts, weights, out);
    for (size_t first = 0, end = 0; first < batch->count; first += MIN(WINDOW, end - first)) {
        if (first == end)
            end = lk_sentence_end(batch, first);
        memcpy(lattice.prior, weights, width * sizeof *weights);
        normalize(lattice.prior, width);
        int32_t hinted = item_hint_label(lexicon->labels, batch, first);
        if (hinted != LK_NO_LABEL && weights[hinted] > 0) {
            lattice.prior[hinted] += hint_odds(lexicon);
            normalize(lattice.prior, width);
        }
        tag_window(&lattice, out, first, MIN(end, first + WINDOW));
    }
    lk_scores_normalize(out, NULL);
}
