/* Decides what a setting is fitted and scored on. */
#include "study.h"

#include "../sets/split.h"

/* The share of the training data on which a sweep chooses when the config sets nothing aside. */
#define DEFAULT_SPLIT 0.2

void lk_design_free(LkDesign *design)
{
    g_free(design->folds);
    g_free(design->trains);
    g_free(design->helds);
    g_ptr_array_unref(design->own_sets);
    g_free(design);
}

static LkDesign *new_design(const char *name, size_t fold_count)
{
    LkDesign *design = g_new(LkDesign, 1);
    *design = (LkDesign){.name = name,
                         .fold_count = fold_count,
                         .trains = g_new(const LkSet *, fold_count),
                         .helds = g_new(const LkSet *, fold_count),
                         .own_sets = g_ptr_array_new_with_free_func((GDestroyNotify)lk_set_free)};
    return design;
}

static LkDesign *design_on_set(const char *name, const LkCorpus *corpus, const LkSet *held)
{
    LkDesign *design = new_design(name, 1);
    design->trains[0] = corpus->full_train;
    design->scored = design->helds[0] = held;
    return design;
}

static LkDesign *design_on_training_data(const LkCorpus *corpus, GError **error)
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
    LkDesign *design = new_design(options->folds ? "folds" : "split", MAX(options->folds, 1));
    for (size_t fold = 0; fold < design->fold_count; fold++) {
        design->trains[fold] = lk_corpus_training_set(corpus, parts, fold);
        design->helds[fold] = lk_set_part(corpus->train, parts, fold);
        g_ptr_array_add(design->own_sets, (void *)design->trains[fold]);
        g_ptr_array_add(design->own_sets, (void *)design->helds[fold]);
    }
    design->scored = options->folds ? corpus->train : design->helds[0];
    design->folds = options->folds ? g_steal_pointer(&parts) : NULL;
    return design;
}

gboolean lk_setting_splits_training_data(const LkSetting *setting)
{
    const LkDataSection *data = setting->data_sections->pdata[0];
    return data->folds || data->split > 0 ||
           (lk_setting_is_swept(setting) && !lk_data_key_is_set(lk_data_key(data, "dev")) &&
            lk_data_key_is_set(lk_data_key(data, "train")));
}

static uint64_t hash_choosing_data(const LkSetting *setting)
{
    const LkCorpus *corpus = setting->corpus;
    const LkSet *set = lk_setting_splits_training_data(setting) ? corpus->train : corpus->dev;
    return set ? lk_hash_sentence(&set->items.batch, 0, set->items.batch.count) : 0;
}

/* A setting with a few easy items to be scored on would beat a better one with many. */
static void warn_of_unequal_data(const LkStudy *study, const LkSetting *setting)
{
    const LkSetting *first = study->settings->pdata[0];
    if (setting->corpus != first->corpus &&
        hash_choosing_data(setting) != hash_choosing_data(first))
        lk_session_warn(study->session,
                        "[sweep] changes the items that its winner is chosen on, so the settings "
                        "do not compete fairly; give them one `dev` file, without folds or split");
}

gboolean lk_study_choosing_design(LkStudy *study, const LkSetting *setting, const LkDesign **design,
                                  GError **error)
{
    LkCorpus *corpus = setting->corpus;
    if ((*design = g_hash_table_lookup(study->choosing_designs, corpus)))
        return TRUE;
    if (lk_setting_splits_training_data(setting)) {
        if (!(*design = design_on_training_data(corpus, error)))
            return FALSE;
    } else if (corpus->dev) {
        *design = design_on_set("dev", corpus, corpus->dev);
    } else if (lk_setting_is_swept(setting)) {
        return lk_fail(error, LK_ERROR_CONFIG,
                       "[sweep] needs `dev` or `train` under [data] to choose its winner on");
    }
    if (*design) {
        g_hash_table_insert(study->choosing_designs, corpus, (void *)*design);
        warn_of_unequal_data(study, setting);
    }
    return TRUE;
}

const LkDesign *lk_study_test_design(LkStudy *study, const LkSetting *setting)
{
    LkCorpus *corpus = setting->corpus;
    if (corpus->test && !g_hash_table_contains(study->test_designs, corpus))
        g_hash_table_insert(study->test_designs, corpus,
                            design_on_set("test", corpus, corpus->test));
    return g_hash_table_lookup(study->test_designs, corpus);
}
