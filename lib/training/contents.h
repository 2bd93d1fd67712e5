/* Compares data by what it says, wherever it came from. Letter case, spacing and Unicode form do
 * not count, so a sentence is the same as one text and as words. */
#pragma once

#include <lidkit/lidkit.h>

gboolean lk_texts_match(LkText first, LkText second);

/* Clears the flag of each of the `words` that `training` has too. Where `folds` is not NULL, it
 * looks only at those in `fold`. */
void lk_clear_seen(const LkBatch *words, const uint8_t *folds, size_t fold, const LkBatch *training,
                   uint8_t *unseen);

/* Sets the flag of each item whose sentence `other` has too. In a word list each word is one. */
void lk_flag_shared_sentences(const LkItems *items, const LkItems *other, uint8_t *is_shared);

/* Whether `data` has the same labelled items, in any order, as `other` or as some of its files. */
gboolean lk_data_is_copied_from(const LkData *data, const LkData *other);
