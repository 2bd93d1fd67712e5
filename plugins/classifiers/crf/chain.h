/* Inference in a linear chain: P(y | x) is proportional to
 * exp(sum over words t of state(t, y_t) + transition(y_t-1, y_t)). */
#pragma once

#include <lidkit/plugin.h>

/* A row of one value per label is padded to whole blocks, each of which is one vector. */
#define BLOCK_LABELS 8
typedef float Block __attribute__((vector_size(BLOCK_LABELS * sizeof(float)), aligned(4)));

/* For the helpers of an LK_VECTORIZED function, which get its instructions only when inlined. */
#define VECTOR_INLINE static inline __attribute__((always_inline))

static inline size_t count_blocks(size_t labels)
{
    return (labels + BLOCK_LABELS - 1) / BLOCK_LABELS;
}

typedef struct {
    size_t labels, blocks;
    Block *forward;  /* exp(transition), a row per earlier label */
    Block *backward; /* its transpose */
} Chain;

void chain_init(Chain *chain, size_t labels);
void chain_clear(Chain *chain);
/* `transitions` has a row per earlier label, and rows start `stride` floats apart. */
void chain_set_transitions(Chain *chain, const float *transitions, size_t stride);

/* One sentence's rows, a row per word. Start it zeroed. */
typedef struct {
    size_t length, capacity;
    Block *states; /* the caller's to fill; inference overwrites them */
    Block *marginals;
    Block *spare;
} Lattice;

void lattice_resize(Lattice *lattice, const Chain *chain, size_t length);
void lattice_clear(Lattice *lattice);

/* Fills lattice->marginals by the forward-backward algorithm. Unless it is NULL, `pairs` receives
 * the expected count of each transition, where the one into word t counts `pair_weights[t]`. */
void chain_infer(const Chain *chain, Lattice *lattice, const float *pair_weights, Block *pairs);
