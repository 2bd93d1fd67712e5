/* Minimises -(sum over sentences of log P(labels | words)) + l2 |weights|^2 with AdaGrad (Duchi,
 * Hazan and Singer 2011), a sentence at a time, at a rate that falls evenly to 0. The penalty is a
 * proximal step after each epoch. An item's weight scales its share of the gradient, and a
 * transition's is the geometric mean of its two items'.
 *
 * With a margin, each word's own label is handicapped in that probability, and the more the rarer
 * it is: a softmax-margin loss. */
#include "train.h"

#include "chain.h"
#include "plugins/common/table.h"

#include <math.h>

/* A word whose label is already this likely moves no weight: after an epoch or two, most words. */
#define LEARNED_PROBABILITY 0.99F
/* Keeps the first steps of a weight with tiny gradients small. */
#define INITIAL_SQUARES 0.01F
/* Smaller marginals count as 0, since their squares would be slow, subnormal numbers. */
#define MIN_MARGINAL 1e-9F
/* With more blocks of labels than this, a word's step takes a sample of about as many. */
#define SAMPLED_BLOCKS 16
#define NARROW_BLOCKS 4
/* A column that more items have is never rare. */
#define MAX_RARE_COUNT 100
/* A longer sentence is learned in pieces, or data with no sentence marks would get few steps. */
#define MAX_STEP_WORDS 100

/* One cache line. */
typedef struct {
    Block weights;
    Block squares; /* the sum of their squared gradients so far */
} Cell;

/* The sentence at hand. Its rows have been through dropout, and have a last column for the bias. */
typedef struct {
    const int32_t *labels;
    const float *weights;
    LkRows rows;
    float pair_weights[MAX_STEP_WORDS];
    Lattice lattice;
} Sentence;

typedef struct {
    const CrfSettings *settings;
    const LkRows *rows;
    const LkItems *items;
    GArray *firsts;          /* each sentence's first item */
    uint32_t *column_counts; /* how many training items have each column */
    float *margins;          /* per label */

    size_t labels, blocks, cell_count;
    Cell *cells; /* a row per column, one for the bias, then one of transitions per label */
    Block *pairs;
    uint32_t *stepped; /* the blocks that the word at hand moves */
    Chain chain;
    Sentence sentence;

    uint32_t noise;
    float rate;
    double loss;
} Trainer;

double crf_training_bytes(const LkShape *shape)
{
    double labels = (double)shape->labels->count, columns = (double)shape->columns;
    return (columns + 3 * labels) * (double)(count_blocks(shape->labels->count) * sizeof(Cell));
}

/* ---- One sentence ---- */

static size_t piece_end(const Trainer *trainer, size_t first)
{
    LkBatch batch = trainer->items->batch;
    batch.count = MIN(batch.count, first + MAX_STEP_WORDS);
    return lk_sentence_end(&batch, first);
}

/* A linear congruential generator: GRand would take longer than the step that it serves. */
static inline uint32_t next_noise(uint32_t *noise)
{
    return *noise = *noise * 1664525U + 1013904223U;
}

/* Copies the sentence's rows, less what dropout takes. Besides, each word loses all its columns
 * below a random count, and so looks like a word that training has not seen: a column found in n
 * items goes with probability r / (r + n), for r = rare_dropout. */
VECTOR_INLINE void drop_out(Trainer *trainer, size_t first, size_t length)
{
    const LkRows *rows = trainer->rows;
    LkRows *kept = &trainer->sentence.rows;
    uint32_t noise = trainer->noise;
    uint32_t threshold = (uint32_t)(trainer->settings->dropout * UINT32_MAX);
    float scale = (float)(1 / (1 - trainer->settings->dropout));
    size_t size = 0;
    for (size_t word = 0; word < length; word++) {
        double odds = 0x1p32 / (next_noise(&noise) + 1.0) - 1;
        uint32_t rare = (uint32_t)MIN(trainer->settings->rare_dropout * odds, MAX_RARE_COUNT);
        for (size_t entry = rows->starts[first + word], end = rows->starts[first + word + 1];
             entry < end; entry++) {
            uint32_t column = rows->indices[entry];
            __builtin_prefetch(trainer->cells + column * trainer->blocks);
            kept->indices[size] = column;
            kept->values[size] = rows->values[entry] * scale;
            size += (next_noise(&noise) >= threshold) & (trainer->column_counts[column] > rare);
        }
        kept->indices[size] = rows->columns;
        kept->values[size++] = 1;
        kept->starts[word + 1] = size;
    }
    kept->count = length;
    trainer->noise = noise;
}

/* Reads each column's cells in order, since with many labels they come from memory. */
VECTOR_INLINE void score_wide_states(Trainer *trainer, size_t word)
{
    const LkRows *rows = &trainer->sentence.rows;
    size_t blocks = trainer->blocks;
    Block *states =
        memset(trainer->sentence.lattice.states + word * blocks, 0, blocks * sizeof(Block));
    for (size_t entry = rows->starts[word]; entry < rows->starts[word + 1]; entry++) {
        const Cell *cells = trainer->cells + rows->indices[entry] * blocks;
        float value = rows->values[entry];
        for (size_t block = 0; block < blocks; block++)
            states[block] += value * cells[block].weights;
    }
}

VECTOR_INLINE void score_states(Trainer *trainer, size_t word)
{
    const LkRows *rows = &trainer->sentence.rows;
    size_t blocks = trainer->blocks;
    for (size_t block = 0; block < blocks; block++) {
        const Cell *cells = trainer->cells + block;
        Block sum = {0};
        for (size_t entry = rows->starts[word]; entry < rows->starts[word + 1]; entry++)
            sum += rows->values[entry] * cells[rows->indices[entry] * blocks].weights;
        trainer->sentence.lattice.states[word * blocks + block] = sum;
    }
}

/* Takes a step against the gradient `scale` x `direction`. */
VECTOR_INLINE void step_cell(Cell *cell, const Block *direction, float scale, float rate)
{
    float *weights = (float *)&cell->weights, *squares = (float *)&cell->squares;
#pragma omp simd
    for (int lane = 0; lane < BLOCK_LABELS; lane++) {
        float gradient = scale * ((const float *)direction)[lane];
        squares[lane] += gradient * gradient;
        weights[lane] -= rate * gradient / sqrtf(squares[lane]);
    }
}

/* Lists the blocks to step, and returns how many. A block with a small share of the residual is
 * taken by chance and scaled up, so that on average the step is the same. */
VECTOR_INLINE size_t choose_blocks(Trainer *trainer, Block *residual, float shortfall)
{
    if (trainer->blocks <= SAMPLED_BLOCKS)
        return trainer->blocks;
    size_t count = 0;
    for (uint32_t block = 0; block < trainer->blocks; block++) {
        float mass = 0;
        for (int lane = 0; lane < BLOCK_LABELS; lane++)
            mass += fabsf(residual[block][lane]);
        float chance = SAMPLED_BLOCKS * mass / shortfall;
        if (chance > (float)next_noise(&trainer->noise) * 0x1p-32F) {
            residual[block] /= MIN(chance, 1);
            trainer->stepped[count++] = block;
        }
    }
    return count;
}

/* The gradient of a column's weights is its value x (the marginals - the label). */
VECTOR_INLINE void step_word(Trainer *trainer, size_t word)
{
    const Sentence *sentence = &trainer->sentence;
    const LkRows *rows = &sentence->rows;
    size_t blocks = trainer->blocks;
    Block *residual = sentence->lattice.marginals + word * blocks;
    float *marginals = (float *)residual, weight = sentence->weights[word];
    float likelihood = marginals[sentence->labels[word]];
    trainer->loss -= weight * logf(MAX(likelihood, MIN_MARGINAL));
    if (weight == 0 || likelihood > LEARNED_PROBABILITY)
        return;
    for (size_t label = 0; label < blocks * BLOCK_LABELS; label++)
        marginals[label] = marginals[label] > MIN_MARGINAL ? marginals[label] : 0;
    marginals[sentence->labels[word]] -= 1;
    const uint32_t *end = trainer->stepped + choose_blocks(trainer, residual, 1 - likelihood);
    for (size_t entry = rows->starts[word]; entry < rows->starts[word + 1]; entry++)
        for (const uint32_t *block = trainer->stepped; block < end; block++)
            step_cell(trainer->cells + rows->indices[entry] * blocks + *block, residual + *block,
                      weight * rows->values[entry], trainer->rate);
}

/* The gradient of a transition is its expected count less its count. */
VECTOR_INLINE void step_transitions(Trainer *trainer)
{
    const Sentence *sentence = &trainer->sentence;
    size_t blocks = trainer->blocks;
    Block *pairs = trainer->pairs;
    Cell *cells = trainer->cells + (trainer->rows->columns + 1) * blocks;
    for (size_t word = 1; word < sentence->rows.count; word++)
        ((float *)(pairs + sentence->labels[word - 1] * blocks))[sentence->labels[word]] -=
            sentence->pair_weights[word];
    for (size_t block = 0; block < trainer->labels * blocks; block++) {
        step_cell(cells + block, pairs + block, 1, trainer->rate);
        pairs[block] = cells[block].weights;
    }
    chain_set_transitions(&trainer->chain, (const float *)pairs, blocks * BLOCK_LABELS);
}

LK_VECTORIZED static void learn_sentence(Trainer *trainer, size_t first)
{
    Sentence *sentence = &trainer->sentence;
    size_t length = piece_end(trainer, first) - first;
    sentence->labels = trainer->items->labels + first;
    sentence->weights = trainer->items->weights + first;
    for (size_t word = 1; word < length; word++)
        sentence->pair_weights[word] =
            sqrtf(sentence->weights[word - 1]) * sqrtf(sentence->weights[word]);
    lattice_resize(&sentence->lattice, &trainer->chain, length);

    drop_out(trainer, first, length);
    for (size_t word = 0; word < length; word++)
        if (trainer->blocks > NARROW_BLOCKS)
            score_wide_states(trainer, word);
        else
            score_states(trainer, word);
    for (size_t word = 0; word < length; word++) {
        float *states = (float *)(sentence->lattice.states + word * trainer->blocks);
        if (sentence->weights[word] > 0)
            states[sentence->labels[word]] -= trainer->margins[sentence->labels[word]];
    }
    chain_infer(&trainer->chain, &sentence->lattice, sentence->pair_weights,
                length > 1 ? trainer->pairs : NULL);
    for (size_t word = 0; word < length; word++)
        step_word(trainer, word);
    if (length > 1)
        step_transitions(trainer);
}

/* ---- All sentences ---- */

LK_VECTORIZED static void apply_penalty(Trainer *trainer)
{
    float strength = 2 * (float)trainer->settings->l2 * trainer->rate;
    for (Cell *cell = trainer->cells; cell < trainer->cells + trainer->cell_count; cell++) {
        float *weights = (float *)&cell->weights, *squares = (float *)&cell->squares;
#pragma omp simd
        for (int lane = 0; lane < BLOCK_LABELS; lane++)
            weights[lane] /= 1 + strength / sqrtf(squares[lane]);
    }
}

static void learn_epoch(Trainer *trainer, GRand *random)
{
    size_t *firsts = (size_t *)trainer->firsts->data;
    trainer->loss = 0;
    for (size_t left = trainer->firsts->len; left > 0; left--) {
        size_t pick = (size_t)(g_rand_double(random) * (double)left), first = firsts[pick];
        firsts[pick] = firsts[left - 1];
        firsts[left - 1] = first;
        learn_sentence(trainer, first);
    }
    apply_penalty(trainer);
}

/* Lists the sentences, and makes room for the largest. */
static void find_sentences(Trainer *trainer)
{
    const LkRows *rows = trainer->rows;
    size_t entries = 0;
    trainer->firsts = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t first = 0, end; first < rows->count; first = end) {
        end = piece_end(trainer, first);
        g_array_append_val(trainer->firsts, first);
        entries = MAX(entries, rows->starts[end] - rows->starts[first]);
    }
    trainer->sentence.rows.starts = g_new0(size_t, MAX_STEP_WORDS + 1);
    trainer->sentence.rows.indices = g_new(uint32_t, entries + MAX_STEP_WORDS);
    trainer->sentence.rows.values = g_new(float, entries + MAX_STEP_WORDS);
}

/* Fills `column_counts`, and returns the root mean square length of the rows with their bias. */
static double survey_rows(Trainer *trainer)
{
    const LkRows *rows = trainer->rows;
    double squares = 0, count = 0;
    trainer->column_counts = g_new0(uint32_t, rows->columns);
    for (size_t item = 0; item < rows->count; item++) {
        if (trainer->items->weights[item] == 0)
            continue;
        count++;
        for (size_t entry = rows->starts[item]; entry < rows->starts[item + 1]; entry++) {
            trainer->column_counts[rows->indices[entry]]++;
            squares += (double)rows->values[entry] * rows->values[entry];
        }
    }
    return sqrt(squares / count + 1);
}

/* Labels count by weight, so balanced data has no margins. */
static void set_margins(Trainer *trainer, size_t labels)
{
    const LkItems *items = trainer->items;
    g_autofree double *counts = g_new0(double, labels);
    double commonest = 0;
    for (size_t item = 0; item < items->batch.count; item++) {
        counts[items->labels[item]] += items->weights[item];
        commonest = fmax(commonest, counts[items->labels[item]]);
    }
    trainer->margins = g_new0(float, labels);
    for (size_t label = 0; label < labels; label++)
        if (counts[label] > 0)
            trainer->margins[label] =
                (float)(trainer->settings->margin * log(commonest / counts[label]));
}

static void start_model(Trainer *trainer, size_t labels)
{
    trainer->labels = labels;
    trainer->blocks = count_blocks(labels);
    trainer->cell_count = (trainer->rows->columns + 1 + labels) * trainer->blocks;
    trainer->cells = table_new(trainer->cell_count, sizeof(Cell));
    for (size_t cell = 0; cell < trainer->cell_count; cell++)
        trainer->cells[cell] = (Cell){.squares = (Block){0} + INITIAL_SQUARES};
    trainer->pairs = g_new0(Block, labels * trainer->blocks);
    trainer->stepped = g_new(uint32_t, trainer->blocks);
    for (uint32_t block = 0; block < trainer->blocks; block++)
        trainer->stepped[block] = block;
    chain_init(&trainer->chain, labels);
    chain_set_transitions(&trainer->chain, (const float *)trainer->pairs,
                          trainer->blocks * BLOCK_LABELS);
}

static void trainer_clear(Trainer *trainer)
{
    g_array_unref(trainer->firsts);
    g_free(trainer->column_counts);
    g_free(trainer->margins);
    g_aligned_free(trainer->cells);
    g_free(trainer->pairs);
    g_free(trainer->stepped);
    chain_clear(&trainer->chain);
    g_free(trainer->sentence.rows.starts);
    g_free(trainer->sentence.rows.indices);
    g_free(trainer->sentence.rows.values);
    lattice_clear(&trainer->sentence.lattice);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trainer, trainer_clear)

static void copy_rows(const Trainer *trainer, size_t first, size_t count, float *out, size_t stride)
{
    for (size_t row = 0; row < count; row++) {
        const Cell *cells = trainer->cells + (first + row) * trainer->blocks;
        for (size_t label = 0; label < trainer->labels; label++)
            out[row * stride + label] = cells[label / BLOCK_LABELS].weights[label % BLOCK_LABELS];
    }
}

gboolean crf_train(const CrfSettings *settings, LkFit *fit, const CrfWeights *out, GError **error)
{
    g_auto(Trainer) trainer = {.settings = settings,
                               .rows = fit->train->input.rows,
                               .items = &fit->train->items,
                               .noise = fit->seed};
    find_sentences(&trainer);
    double first_rate = settings->rate / survey_rows(&trainer), total_weight = 0;
    for (size_t item = 0; item < trainer.rows->count; item++)
        total_weight += trainer.items->weights[item];
    set_margins(&trainer, fit->shape->labels->count);
    start_model(&trainer, fit->shape->labels->count);

    g_autoptr(GRand) random = g_rand_new_with_seed(fit->seed);
    LkTable *curve =
        lk_report_table(fit->report, "Training loss", LK_TABLE_CURVES, LK_COLUMNS("epoch", "loss"));
    for (int epoch = 0; epoch < settings->epochs; epoch++) {
        if (!lk_fit_continues(fit, error))
            return FALSE;
        trainer.rate = (float)(first_rate * (settings->epochs - epoch) / settings->epochs);
        learn_epoch(&trainer, random);
        lk_table_count(curve, epoch + 1);
        lk_table_real(curve, trainer.loss / total_weight);
        lk_fit_progress(fit, (epoch + 1.0) / settings->epochs, NULL);
    }

    size_t columns = trainer.rows->columns;
    copy_rows(&trainer, 0, columns, out->states.weights, out->states.stride);
    copy_rows(&trainer, columns, 1, out->states.bias, 0);
    copy_rows(&trainer, columns + 1, trainer.labels, out->transitions, trainer.labels);
    return TRUE;
}
