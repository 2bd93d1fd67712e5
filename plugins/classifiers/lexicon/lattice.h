/* A hidden Markov model follows a sentence's running language, which seldom switches; apart from
 * that, any one word may be inserted from another language. Both moves lead to a language drawn
 * from the prior. */
#pragma once

#include "constants.h"
#include "kernels.h"

enum { LATTICE_WORDS = 96, STATES = LANE_BLOCK };

typedef struct {
    size_t count;
    float prior[STATES];
    float rows[LATTICE_WORDS][STATES]; /* each word's likelihoods, and in the end its posteriors */
    float insert_chances[LATTICE_WORDS];
} Lattice;

KERNEL void normalize(float *row)
{
    float sum = sum_lanes(row, STATES), scale = sum > 1e-30F ? 1 / sum : 0;
    for (size_t state = 0; state < STATES; state++)
        row[state] *= scale;
}

/* Multiplies by the word's likelihood under each running language. */
KERNEL void observe(const Lattice *lattice, size_t word, const float *from, float *restrict to)
{
    const float *row = lattice->rows[word];
    float chance = lattice->insert_chances[word];
    float inserted = chance * dot(row, lattice->prior, STATES);
    for (size_t state = 0; state < STATES; state++)
        to[state] = from[state] * ((1 - chance) * row[state] + inserted);
    normalize(to);
}

/* The forward-backward algorithm. */
KERNEL void lattice_solve(Lattice *lattice)
{
    float forward[LATTICE_WORDS][STATES], backward[STATES], earlier[STATES];
    const float *prior = lattice->prior, switches = SWITCH_CHANCE;
    for (size_t state = 0; state < STATES; state++) {
        forward[0][state] = prior[state];
        backward[state] = 1;
    }
    for (size_t word = 1; word < lattice->count; word++) {
        observe(lattice, word - 1, forward[word - 1], forward[word]);
        for (size_t state = 0; state < STATES; state++)
            forward[word][state] += switches * (prior[state] - forward[word][state]);
    }
    for (size_t word = lattice->count; word-- > 0;) {
        float *row = lattice->rows[word], chance = lattice->insert_chances[word];
        observe(lattice, word, backward, earlier);
        float own = (1 - chance) / MAX(dot(forward[word], backward, STATES), 1e-30F);
        float switched = dot(earlier, prior, STATES);
        for (size_t state = 0; state < STATES; state++) {
            row[state] *= own * forward[word][state] * backward[state] + chance * prior[state];
            backward[state] = earlier[state] + switches * (switched - earlier[state]);
        }
        normalize(row);
    }
}
