/* Chooses few languages to explain a document, so that a stray sentence joins its neighbours. */
#pragma once

#include <lidkit/types.h>

typedef struct {
    size_t run_count, language_count;
    const float *costs;  /* for each run of text, then each language: minus its log probability */
    float switch_cost;   /* of a change of language between runs */
    float language_cost; /* of each language that is used at all */
} LkLattice;

/* Gives each run a language, at a low total cost. Languages are dropped from the last on. */
void lk_smooth_languages(const LkLattice *lattice, uint8_t *chosen);
