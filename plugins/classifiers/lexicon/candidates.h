/* Finds the few sparse lanes that may matter to a text. */
#pragma once

#include "evidence.h"

/* Makes candidates of the sparse lanes whose words bring them near the leader, and gives them their
 * sums. `leader` is the best logit so far and `scale` multiplies evidence, both in the priors'
 * units. */
void choose_candidates(const Lexicon *lexicon, Workspace *space, Group *group, float leader,
                       float scale);
