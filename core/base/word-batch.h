#pragma once

#include <lidkit/lidkit.h>

/* Appends the words of `text` to an array of LkText. */
typedef void LkSplit(LkText text, GArray *words, void *data);

/* Gives at least one word: a text without white space is the one word that it would be in a word
 * file. */
LkSplit lk_split_unless_word;

void lk_word_batch_fill(LkWordBatch *words, const LkBatch *texts, LkSplit *split, void *data);
