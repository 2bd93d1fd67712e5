/* The ways to use a loaded lexicon. */
#pragma once

#include "scores.h"

/* Scores a text's prose. Returns the part whose words are then in the workspace, which for a long
 * text is a sample, written to `buffer`. */
LkText score_prose(const Lexicon *lexicon, Workspace *space, LkText prose, char buffer[PIECE_BYTES],
                   Scores *scores);

/* Labels each item alone. */
void detect_items(const Lexicon *lexicon, const LkCall *call, LkScores *out);

/* Labels the words of sentences, each in the light of the others. */
void tag_sentences(const Lexicon *lexicon, const LkCall *call, LkScores *out);

void lexicon_explain(const void *self, const LkCall *call, const LkScores *scores, size_t item,
                     LkReport *out);
