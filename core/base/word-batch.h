#pragma once

#include <lidkit/lidkit.h>

/* As lk_word_batch_split(). With `keeps_lone_words`, markup stays and every text gives at least one
 * word: a text without white space is taken as the one word that it would be in a word file. */
void lk_word_batch_fill(LkWordBatch *words, const LkBatch *texts, gboolean keeps_lone_words);
