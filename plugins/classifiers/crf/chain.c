#include "chain.h"

#include <math.h>

/* Scores are bounded so that no product of potentials leaves the range of a float. The first bound
 * is on the gap to the word's best label. */
#define MAX_STATE_GAP 30.0F
#define MAX_TRANSITION 12.0F

void chain_init(Chain *chain, size_t labels)
{
    chain->labels = labels;
    chain->blocks = count_blocks(labels);
    chain->forward = g_new0(Block, labels * chain->blocks);
    chain->backward = g_new0(Block, labels * chain->blocks);
}

void chain_clear(Chain *chain)
{
    g_free(chain->forward);
    g_free(chain->backward);
}

/* Also turns NaN into `low`. */
VECTOR_INLINE float bound(float value, float low, float high)
{
    value = value > low ? value : low;
    return value < high ? value : high;
}

LK_VECTORIZED static void exponentiate_transitions(Chain *chain, const float *transitions,
                                                   size_t stride)
{
    size_t labels = chain->labels, width = chain->blocks * BLOCK_LABELS;
    float *forward = (float *)chain->forward, *backward = (float *)chain->backward;
    for (size_t from = 0; from < labels; from++)
        for (size_t to = 0; to < labels; to++)
            forward[from * width + to] =
                lk_exp(bound(transitions[from * stride + to], -MAX_TRANSITION, MAX_TRANSITION));
    for (size_t from = 0; from < labels; from++)
        for (size_t to = 0; to < labels; to++)
            backward[to * width + from] = forward[from * width + to];
}

void chain_set_transitions(Chain *chain, const float *transitions, size_t stride)
{
    exponentiate_transitions(chain, transitions, stride);
}

void lattice_resize(Lattice *lattice, const Chain *chain, size_t length)
{
    lattice->length = length;
    if (length <= lattice->capacity)
        return;
    lattice->capacity = length;
    lattice->states = g_renew(Block, lattice->states, length * chain->blocks);
    lattice->marginals = g_renew(Block, lattice->marginals, length * chain->blocks);
    lattice->spare = g_renew(Block, lattice->spare, chain->blocks);
}

void lattice_clear(Lattice *lattice)
{
    g_free(lattice->states);
    g_free(lattice->marginals);
    g_free(lattice->spare);
}

VECTOR_INLINE void exponentiate_states(float *states, size_t labels, size_t blocks)
{
    float best = states[0];
    for (size_t label = 1; label < labels; label++)
        best = states[label] > best ? states[label] : best;
    for (size_t first = 0; first < blocks * BLOCK_LABELS; first += BLOCK_LABELS) {
        int used = (int)(labels - first);
#pragma omp simd
        for (int lane = 0; lane < BLOCK_LABELS; lane++) {
            float potential = lk_exp(bound(states[first + lane] - best, -MAX_STATE_GAP, 0));
            states[first + lane] = lane < used ? potential : 0;
        }
    }
}

/* product = vector x matrix */
VECTOR_INLINE void multiply(const Block *vector, const Block *matrix, size_t labels, size_t blocks,
                            Block *product)
{
    for (size_t block = 0; block < blocks; block++) {
        Block sum = {0};
        for (size_t label = 0; label < labels; label++)
            sum += ((const float *)vector)[label] * matrix[label * blocks + block];
        product[block] = sum;
    }
}

/* Divides `states` by the same amount that makes `alpha` x `states` sum to 1, and stores that
 * product in `alpha`. */
VECTOR_INLINE void weigh_and_rescale(Block *alpha, Block *states, size_t blocks)
{
    Block sum = {0};
    for (size_t block = 0; block < blocks; block++)
        sum += alpha[block] * states[block];
    float scale =
        1 / (((sum[0] + sum[1]) + (sum[2] + sum[3])) + ((sum[4] + sum[5]) + (sum[6] + sum[7])));
    for (size_t block = 0; block < blocks; block++) {
        states[block] *= scale;
        alpha[block] *= states[block];
    }
}

/* Leaves alpha(t) = P(y_t | words up to t) in the marginals. */
VECTOR_INLINE void pass_forward(const Chain *chain, Lattice *lattice, size_t blocks)
{
    for (size_t word = 0; word < lattice->length; word++)
        exponentiate_states((float *)(lattice->states + word * blocks), chain->labels, blocks);
    for (size_t block = 0; block < blocks; block++)
        lattice->marginals[block] = (Block){0} + 1;
    for (size_t word = 0; word < lattice->length; word++) {
        Block *alpha = lattice->marginals + word * blocks;
        if (word > 0)
            multiply(alpha - blocks, chain->forward, chain->labels, blocks, alpha);
        weigh_and_rescale(alpha, lattice->states + word * blocks, blocks);
    }
}

/* Multiplies each alpha(t) by beta(t), the rescaled weight of what follows each label. */
VECTOR_INLINE void pass_backward(const Chain *chain, Lattice *lattice, size_t blocks,
                                 const float *pair_weights, Block *pairs)
{
    Block *beta = lattice->spare;
    for (size_t word = lattice->length - 1; word > 0; word--) {
        Block *ahead = lattice->states + word * blocks;
        Block *alpha = lattice->marginals + (word - 1) * blocks;
        for (size_t from = 0; pairs && from < chain->labels; from++) {
            float share = pair_weights[word] * ((const float *)alpha)[from];
            for (size_t block = 0; block < blocks; block++)
                pairs[from * blocks + block] += share * ahead[block];
        }
        multiply(ahead, chain->backward, chain->labels, blocks, beta);
        for (size_t block = 0; block < blocks; block++) {
            alpha[block] *= beta[block];
            (ahead - blocks)[block] *= beta[block];
        }
    }
}

VECTOR_INLINE void infer_in_blocks(const Chain *chain, Lattice *lattice, size_t blocks,
                                   const float *pair_weights, Block *pairs)
{
    size_t pair_blocks = pairs ? chain->labels * blocks : 0;
    for (size_t block = 0; block < pair_blocks; block++)
        pairs[block] = (Block){0};
    pass_forward(chain, lattice, blocks);
    pass_backward(chain, lattice, blocks, pair_weights, pairs);
    for (size_t block = 0; block < pair_blocks; block++)
        pairs[block] *= chain->forward[block];
}

/* The usual sizes get code of their own, with the loops over blocks unrolled. */
LK_VECTORIZED static void infer(const Chain *chain, Lattice *lattice, const float *pair_weights,
                                Block *pairs)
{
    if (chain->blocks == 1)
        infer_in_blocks(chain, lattice, 1, pair_weights, pairs);
    else if (chain->blocks == 2)
        infer_in_blocks(chain, lattice, 2, pair_weights, pairs);
    else
        infer_in_blocks(chain, lattice, chain->blocks, pair_weights, pairs);
}

void chain_infer(const Chain *chain, Lattice *lattice, const float *pair_weights, Block *pairs)
{
    infer(chain, lattice, pair_weights, pairs);
}
