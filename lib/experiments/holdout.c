#include "holdout.h"

#include "lib/training/contents.h"
#include "lib/training/split.h"

/* The share of the training data on which a sweep chooses when the config sets nothing aside. */
#define DEFAULT_SPLIT 0.2

void lk_holdout_free(LkHoldout *holdout)
{
    g_free(holdout->folds);
    g_free(holdout->unseen);
    g_free(holdout->trains);
    g_free(holdout->held_out);
    g_ptr_array_unref(holdout->own_sets);
    g_free(holdout);
}

static LkHoldout *new_holdout(const char *name, size_t fold_count)
{
    LkHoldout *holdout = g_new(LkHoldout, 1);
    *holdout = (LkHoldout){.name = name,
                           .fold_count = fold_count,
                           .trains = g_new(const LkSet *, fold_count),
                           .held_out = g_new(const LkSet *, fold_count),
                           .own_sets = g_ptr_array_new_with_free_func((GDestroyNotify)lk_set_free)};
    return holdout;
}

LkHoldout *lk_holdout_on_set(const char *name, const LkCorpus *corpus, const LkSet *held)
{
    LkHoldout *holdout = new_holdout(name, 1);
    holdout->trains[0] = corpus->full_train;
    holdout->scored = holdout->held_out[0] = held;
    return holdout;
}

LkHoldout *lk_holdout_on_training_data(const LkCorpus *corpus, GError **error)
{
    const LkDataSection *options = corpus->options;
    const LkItems *items = &corpus->train->items;
    double share = options->split > 0 ? options->split : DEFAULT_SPLIT;
    g_autofree uint8_t *parts =
        options->folds
            ? lk_items_fold(items, (size_t)options->folds, corpus->seed, error)
            : lk_items_split(items, (double[]){share, 1 - share}, 2, corpus->seed, error);
    if (!parts) {
        g_prefix_error(error, "[data] %s: ", options->folds ? "folds" : "split");
        return NULL;
    }
    LkHoldout *holdout = new_holdout(options->folds ? "folds" : "split", MAX(options->folds, 1));
    for (size_t fold = 0; fold < holdout->fold_count; fold++) {
        holdout->trains[fold] = lk_corpus_training_set(corpus, parts, fold);
        holdout->held_out[fold] = lk_set_part(corpus->train, parts, fold);
        g_ptr_array_add(holdout->own_sets, (void *)holdout->trains[fold]);
        g_ptr_array_add(holdout->own_sets, (void *)holdout->held_out[fold]);
    }
    holdout->scored = options->folds ? corpus->train : holdout->held_out[0];
    holdout->folds = options->folds ? g_steal_pointer(&parts) : NULL;
    return holdout;
}

void lk_holdout_find_unseen(LkHoldout *holdout, const LkCorpus *corpus)
{
    const LkBatch *words = &holdout->scored->items.batch;
    g_autoptr(GList) named = g_hash_table_get_values(corpus->named);
    if (holdout->unseen || words->unit != LK_UNIT_WORD || !(holdout->trains[0] || named))
        return;
    holdout->unseen = memset(g_malloc(words->count), TRUE, words->count);
    for (size_t fold = 0; fold < holdout->fold_count && holdout->trains[fold]; fold++)
        lk_clear_seen(words, holdout->folds, fold, &holdout->trains[fold]->items.batch,
                      holdout->unseen);
    for (const GList *set = named; set; set = set->next)
        lk_clear_seen(words, NULL, 0, &((const LkSet *)set->data)->items.batch, holdout->unseen);
}
