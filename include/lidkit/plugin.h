/* lidkit for plugins. A plugin is a shared module, NAME.so, that defines one LK_PLUGIN.
 *
 * The core allocates a zeroed instance, fills in its options and calls
 *     check -> fit -> load -> preprocess, featurize or predict, many times -> clear
 * and, for a saved model, the same without `fit`. After `load` the instance is immutable and shared
 * between threads.
 *
 * A later release may add members at the end of LkPlugin, which carries its size, and of the
 * structs that only the core allocates and that stand in no array or other struct: LkCall,
 * LkOutcome, LkFit, LkExamples, LkLoad and LkShape. Every other struct keeps its size.
 * doc/writing-plugins.md walks through an example. */
#pragma once

#include <lidkit/fit.h>
#include <lidkit/flow.h>
#include <lidkit/languages.h>
#include <lidkit/options.h>
#include <lidkit/report.h>
#include <lidkit/types.h>
#include <lidkit/vector.h>

G_BEGIN_DECLS

#define LK_ABI_VERSION 1

/* Beside each kind is the key with which a config names its inputs. */
typedef enum {
    LK_PREPROCESSOR,
    LK_FEATURIZER, /* of */
    LK_CLASSIFIER, /* features */
    LK_COMBINER,   /* members */
    LK_EVALUATOR,
} LkKind;

typedef enum {
    /* In prediction its text is not cleaned first: it copes with any bytes in any Unicode form. */
    LK_READS_RAW_BYTES = 1 << 0,
    /* In prediction a column may repeat in its input rows, and the values add up. */
    LK_ADDS_REPEATED_COLUMNS = 1 << 1,
    /* An item's output depends on its own text and input alone, not on its hint or neighbours. When
     * every step says so, a word that repeats in a batch is labelled once. */
    LK_IGNORES_CONTEXT = 1 << 2,
    LK_READS_UNSEEN = 1 << 3, /* an evaluator that wants LkOutcome.unseen */
    /* It takes scores, but calls lk_shape_ask() for them when `input.member_count` is 0, as it is
     * when its inputs are all saved models. Their scores are then never held for all items. */
    LK_ASKS_SAVED_MODELS = 1 << 4,
    LK_STARTS_FROM_BASE = 1 << 5, /* its `fit` builds on LkFit.base */
    /* A classifier whose log odds add up over a text's words. To find a document's shares of
     * languages, any other is asked about a few words at a time. */
    LK_SUMS_EVIDENCE = 1 << 6,
    /* An evaluator that reads no row of LkOutcome.scores. It may be given none. */
    LK_SKIPS_SCORE_ROWS = 1 << 7,
    LK_READS_LABEL_SETS = 1 << 8, /* an evaluator for which a label may be a list of others */
} LkPluginFlags;

/* One batch on its way through one step. */
typedef struct {
    LkInput input;
    void *scratch; /* this thread's: `scratch_size` bytes, zeroed at first and kept between calls */
    /* NULL, or a weight per label to apply before deciding; 0 excludes the label. A combiner's
     * members have applied them already, so its own are 0 or 1. */
    const float *label_weights;
    gboolean best_only;          /* only decisions and confidences will be read */
    gboolean may_repeat_columns; /* all that read these rows add repeated columns */
    gboolean
        keeps_prior; /* label_weights scale the classifier's own prior instead of replacing it */
} LkCall;

/* What an evaluator judges. */
typedef struct {
    LkItems items;            /* items.labels are the gold labels */
    const LkLabels *labels;   /* the model's, then those that only the data has, and "und" */
    const int32_t *predicted; /* indexes into `labels`, as the gold labels are */
    const LkScores *scores;   /* over the model's labels */
    const uint8_t *averaged;  /* a flag per label: whether means over labels count it by default */
    /* NULL, or a flag per word: whether the training data lacked it. See LK_READS_UNSEEN. */
    const uint8_t *unseen;
    gboolean lacks_probabilities;    /* the answers came from a file, with a confidence at most */
    const float *gold_probabilities; /* per item; 0 for a label that the model lacks */
} LkOutcome;

/* One label's counts in an outcome. */
typedef struct {
    size_t gold, predicted, correct;
} LkTally;

/* A tally per label of the outcome, for g_free(). */
LK_API LkTally *lk_outcome_tally(const LkOutcome *outcome);

/* "accuracy", "log_loss", or "macro_" or "weighted_" before "precision", "recall" or "f1", over
 * the outcome's `averaged` labels. NAN for any other name. */
LK_API double lk_outcome_score(const LkOutcome *outcome, const char *metric);

static inline double lk_tally_f1(LkTally tally)
{
    return tally.correct ? 2.0 * (double)tally.correct / (double)(tally.gold + tally.predicted) : 0;
}

/* Only the callback of the plugin's kind is required. */
typedef struct {
    uint32_t abi_version;
    uint32_t size;

    LkKind kind;
    const char *name; /* the module's file name without ".so" */
    const char *summary;
    /* LkFlow bits: LK_FLOW_TEXT if it reads text, and at most one other. Only featurizers and
     * classifiers need say. */
    unsigned takes;
    LkFlow gives;   /* a featurizer's output: rows or sequences */
    unsigned flags; /* LkPluginFlags */
    const LkOption *options;
    size_t instance_size;
    size_t scratch_size;

    /* Finds what the option table cannot, before any training. `input_count` is the number of
     * sections named as its inputs. The message starts with the key at fault: "weights: ...". */
    gboolean (*check)(const void *self, size_t input_count, GError **error);
    gboolean (*fit)(const void *self, LkFit *fit, GError **error);
    gboolean (*load)(void *self, LkLoad *load, GError **error);
    /* These free what the instance or a scratch holds. Either may still be partly zeroed. */
    void (*clear)(void *self);
    void (*clear_scratch)(void *scratch);

    gboolean (*preprocess)(const void *self, const LkCall *call, LkTexts *out, GError **error);
    gboolean (*featurize)(const void *self, const LkCall *call, LkRows *out, GError **error);
    /* For classifiers and combiners. */
    gboolean (*predict)(const void *self, const LkCall *call, LkScores *out, GError **error);
    gboolean (*evaluate)(const void *self, const LkOutcome *outcome, LkReport *out, GError **error);

    /* For `lidkit inspect`: what the loaded instance holds. */
    void (*describe)(const void *self, LkReport *out);
    /* For `lidkit explain`: the evidence behind one item of `scores`, which `predict` just gave. */
    void (*explain)(const void *self, const LkCall *call, const LkScores *scores, size_t item,
                    LkReport *out);
    /* For explanations downstream: appends the name of one of a featurizer's columns. */
    void (*name_column)(const void *self, uint32_t column, GString *name);

    const char *version; /* the plugin's own, such as "1.2", for `lidkit plugins`; or NULL */
    /* NULL, or the `instance_size` bytes that each instance starts as, in place of zeros. */
    const void *initial_instance;

    /* Makes a classifier of texts the reader of another program's model files. It is offered each
     * model that is not lidkit's, and gives its labels, in any order, for g_strfreev(). NULL
     * declines the file or, with an error, rejects it. `load` then finds the whole file, at any
     * alignment, as the u8 array LK_CLAIMED_FILE; the options have their defaults. */
    GStrv (*claim)(LkText file, GError **error);

    /* NULL, or from LK_CHOICES(): options that are the base's unless the section sets them. Each
     * has a `default_value`, for when there is no base. */
    const char *const *inherited_options;
} LkPlugin;

#define LK_CLAIMED_FILE "file"

/* Defines the module's one export: LK_PLUGIN(.kind = LK_CLASSIFIER, .name = "mine", ...); */
#define LK_PLUGIN(...)                                                                             \
    LK_API const LkPlugin lk_plugin = {                                                            \
        .abi_version = LK_ABI_VERSION, .size = sizeof(LkPlugin), __VA_ARGS__}

/* A bridge makes plugins of the files NAME.SUFFIX, which are in another language. It is the module
 * bridges/SUFFIX/bridge.so of the installed plugin folder, and exports one of these as `lk_bridge`.
 * Any thread may call it. The descriptor must last; an error's message follows the file's path. */
typedef const LkPlugin *LkBridge(const char *path, const char *name, GError **error);

G_END_DECLS
