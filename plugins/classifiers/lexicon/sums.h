/* Adds up the evidence of a group's words. */
#pragma once

#include "evidence.h"

/* Forgets the sums, and keeps the candidates. */
void clear_sums(Group *group);

/* Adds the entries' evidence for the dense lanes, faster than add_evidence(). */
void add_dense(const Lexicon *lexicon, const Workspace *space, Group *group);

/* Adds all that read_evidence() gives at a stage. */
void add_evidence(const Lexicon *lexicon, Workspace *space, Group *group, Stage stage);
