/* A hidden Markov model follows a sentence's running language, which seldom switches; apart from
 * that, any one word may be inserted from another language. Both moves lead to a language drawn
 * from the prior. */
#pragma once

#include "kernels.h"

enum { LATTICE_WORDS = 96, STATES = LANE_BLOCK };

typedef struct {
    size_t count;
    float switch_chance, prior[STATES];
    float rows[LATTICE_WORDS][STATES]; /* each word's likelihoods, and in the end its posteriors */
    float insert_chances[LATTICE_WORDS];
} Lattice;

KERNEL void normalize(float *row)
{
    float sum = sum_lanes(row, STATES), scale = sum > 1e-30F ? 1 / sum : 0;
    for (size_t state = 0; state < STATES; state++)
        row[state] *= scale;
}

/* A word's likelihood under each running language. */
KERNEL void observe(const Lattice *lattice, size_t word, float *restrict likelihoods)
{
    const float *row = lattice->rows[word];
    float chance = lattice->insert_chances[word];
    float inserted = chance * dot(row, lattice->prior, STATES);
    for (size_t state = 0; state < STATES; state++)
        likelihoods[state] = (1 - chance) * row[state] + inserted;
}

/* The forward-backward algorithm. The two passes share a loop, in which their waits overlap. */
KERNEL void lattice_solve(Lattice *lattice)
{
    float seen[LATTICE_WORDS][STATES];
    float forward[LATTICE_WORDS][STATES], backward[LATTICE_WORDS][STATES];
    const float *prior = lattice->prior, switches = lattice->switch_chance;
    size_t count = lattice->count;
    if (count == 0)
        return;
    for (size_t word = 0; word < count; word++)
        observe(lattice, word, seen[word]);
    for (size_t state = 0; state < STATES; state++) {
        forward[0][state] = prior[state];
        backward[count - 1][state] = 1;
    }
    for (size_t word = 0, later = count - 1; later > 0; word++, later--) {
        float ahead[STATES], behind[STATES];
        for (size_t state = 0; state < STATES; state++) {
            ahead[state] = forward[word][state] * seen[word][state];
            behind[state] = backward[later][state] * seen[later][state];
        }
        normalize(ahead);
        normalize(behind);
        float switched = dot(behind, prior, STATES);
        for (size_t state = 0; state < STATES; state++) {
            forward[word + 1][state] = ahead[state] + switches * (prior[state] - ahead[state]);
            backward[later - 1][state] = behind[state] + switches * (switched - behind[state]);
        }
    }
    for (size_t word = 0; word < count; word++) {
        float *row = lattice->rows[word], chance = lattice->insert_chances[word];
        float own = (1 - chance) / MAX(dot(forward[word], backward[word], STATES), 1e-30F);
        for (size_t state = 0; state < STATES; state++)
            row[state] *=
                own * forward[word][state] * backward[word][state] + chance * prior[state];
        normalize(row);
    }
}
