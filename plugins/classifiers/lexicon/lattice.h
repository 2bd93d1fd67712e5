/* A hidden Markov model follows a sentence's running language, which seldom switches; apart from
 * that, any one word may be inserted from another language. Both moves lead to a language drawn
 * from the prior. */
#pragma once

#include "sums.h"

#include <math.h>

/* The commonest words are grammar, which is seldom borrowed: "they die" is not half German. */
#define GRAMMAR_INSERT_CHANCE 0.02F
#define GRAMMAR_FAMILIARITY 0.7F

enum { LONGEST_LATTICE = 1024 };

/* The pointers lead to a number per language. */
typedef struct {
    float switch_chance, insert_chance;
    size_t count;
    float *rows[LONGEST_LATTICE]; /* each word's likelihoods, and in the end its posteriors */
    float insert_chances[LONGEST_LATTICE];
    float *prior;
    float *forward; /* for each word: the running language, given the words before */
    float *backward, *spare;
} Lattice;

static inline void lattice_add(Lattice *lattice, float *row, float familiarity)
{
    lattice->insert_chances[lattice->count] =
        familiarity > GRAMMAR_FAMILIARITY ? GRAMMAR_INSERT_CHANCE : lattice->insert_chance;
    lattice->rows[lattice->count++] = row;
}

KERNEL float sum_products(const float *left, const float *right, size_t width)
{
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t label = 0; label < width; label++)
        sum += left[label] * right[label];
    return sum;
}

KERNEL void normalize(float *row, size_t width)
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
KERNEL void observe(const Lattice *lattice, size_t width, size_t word, const float *from, float *to)
{
    const float *row = lattice->rows[word];
    float chance = lattice->insert_chances[word];
    float inserted = chance * sum_products(row, lattice->prior, width);
    for (size_t label = 0; label < width; label++)
        to[label] = from[label] * ((1 - chance) * row[label] + inserted);
    normalize(to, width);
}

KERNEL void run_forward(const Lattice *lattice, size_t width)
{
    /* A word's scores already allow for loans, which would count twice beside insertions. */
    for (size_t word = 0; word < lattice->count; word++)
        for (float *score = lattice->rows[word]; score < lattice->rows[word] + width; score++)
            *score *= sqrtf(sqrtf(*score));

    memcpy(lattice->forward, lattice->prior, width * sizeof(float));
    for (size_t word = 1; word < lattice->count; word++) {
        float *state = lattice->forward + word * width;
        observe(lattice, width, word - 1, state - width, state);
        for (size_t label = 0; label < width; label++)
            state[label] += lattice->switch_chance * (lattice->prior[label] - state[label]);
    }
}

KERNEL void run_backward(const Lattice *lattice, size_t width)
{
    float *backward = lattice->backward, *earlier = lattice->spare;
    for (size_t label = 0; label < width; label++)
        backward[label] = 1;
    for (size_t word = lattice->count; word-- > 0;) {
        float *row = lattice->rows[word], chance = lattice->insert_chances[word];
        observe(lattice, width, word, backward, earlier);

        const float *forward = lattice->forward + word * width;
        float own = (1 - chance) / MAX(sum_products(forward, backward, width), 1e-30F);
        for (size_t label = 0; label < width; label++)
            row[label] *= own * forward[label] * backward[label] + chance * lattice->prior[label];

        float switched = sum_products(earlier, lattice->prior, width);
        for (size_t label = 0; label < width; label++)
            backward[label] = earlier[label] + lattice->switch_chance * (switched - earlier[label]);
    }
}

/* Leaves each word's posteriors in its row, but not scaled to sum to 1. */
KERNEL void lattice_solve(const Lattice *lattice, size_t width)
{
    run_forward(lattice, width);
    run_backward(lattice, width);
}
