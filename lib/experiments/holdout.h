#pragma once

#include "lib/training/corpus.h"

/* One way to fit and score a corpus: on its test data, or on data kept for choosing. */
typedef struct {
    const char *name;    /* test, dev, split or folds */
    const LkSet *scored; /* all the items that get scores */
    size_t fold_count;
    uint8_t *folds;       /* each scored item's fold; NULL when there is one */
    const LkSet **trains; /* per fold; NULL without `train` */
    const LkSet **held_out;
    GPtrArray *own_sets;
    uint8_t *unseen; /* as in LkOutcome */
} LkHoldout;

/* Trains on all of the training data and scores `held`. */
LkHoldout *lk_holdout_on_set(const char *name, const LkCorpus *corpus, const LkSet *held);
/* Scores folds or a split of the training data. */
LkHoldout *lk_holdout_on_training_data(const LkCorpus *corpus, GError **error);
/* Fills in `unseen`, if the items are words. */
void lk_holdout_find_unseen(LkHoldout *holdout, const LkCorpus *corpus);
void lk_holdout_free(LkHoldout *holdout);
