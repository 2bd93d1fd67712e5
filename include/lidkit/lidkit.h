/* lidkit for programs: label text with a model, train one, run an experiment.
 *
 * A function that can fail returns FALSE or NULL and sets a GError. A returned `char *` is the
 * caller's to g_free(); doc/results.md describes those that hold JSON. */
#pragma once

#include <lidkit/data.h>
#include <lidkit/languages.h>
#include <lidkit/types.h>

G_BEGIN_DECLS

LK_API const char *lk_version(void);
/* How many cores this process may run on, which is what a thread count of 0 means. */
LK_API unsigned lk_core_count(void);

/* What the calling program lends to a call. NULL, or a zeroed member, takes the default.
 * Callbacks may come from any thread of the call; `progress` and `warn` come one at a time. */
typedef struct {
    unsigned threads;               /* 0: every core */
    const char *const *plugin_path; /* folders to search first, ending in NULL */
    void (*progress)(void *data, const char *step, double done, const char *note);
    void (*warn)(void *data, const char *message);
    gboolean (*cancelled)(void *data);
    void *data;
    /* Gets the bytes of lk_model_open()'s file and of an add-on's base. Without it, all but
     * installed models are copied. A program that maps a file must guard against changes to it. */
    GBytes *(*read_model)(void *data, const char *path, GError **error);
} LkHost;

/* ---- Models ---- */

/* Immutable and counted by reference: any number of threads may use one at once. */
typedef struct LkModel LkModel;

/* Reads a model file or, where there is none, the installed model of that name; with a NULL `path`,
 * the ready model. What happens to the file afterwards does not matter. */
LK_API LkModel *lk_model_open(const char *path, const LkHost *host, GError **error);
LK_API LkModel *lk_model_from_bytes(GBytes *bytes, const LkHost *host, GError **error);
/* The contents of the model's file, owned by the model. */
LK_API GBytes *lk_model_bytes(const LkModel *model);
/* The same, for g_bytes_unref(), but an add-on's has the installed base in it and so stands alone.
 */
LK_API GBytes *lk_model_whole_bytes(const LkModel *model, GError **error);
/* Replaces `path` in one step: whatever happens, it holds the old model or the new one. */
LK_API gboolean lk_model_save(const LkModel *model, const char *path, GError **error);

LK_API LkModel *lk_model_ref(LkModel *model);
LK_API void lk_model_unref(LkModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LkModel, lk_model_unref)

LK_API const LkLabels *lk_model_labels(const LkModel *model);
/* As lk_languages_new(), with the names that the model gives its labels. It borrows the model. */
LK_API LkLanguages *lk_languages_of_model(const LkModel *model);
/* What the model was trained on. Either kind labels batches of either unit. */
LK_API LkUnit lk_model_unit(const LkModel *model);
/* JSON: the labels, the config and what each step holds; from lk_train(), what the fits said. */
LK_API char *lk_model_describe(const LkModel *model);

/* ---- Labelling ---- */

typedef struct {
    const char *label; /* owned by the model; LK_UNDETERMINED when it has no opinion */
    int32_t index;     /* into lk_model_labels(), or LK_NO_LABEL */
    float confidence;  /* from 0 to 1 */
} LkAnswer;

/* Least confidences by language and script. Any number of threads may use them at once. */
typedef struct LkThresholds LkThresholds;

/* Reads a list such as "0.5,en=0.8,sr-Latn=0.9", where a bare number is for the rest. Names are as
 * for lk_languages_select(), but one with a script is only for texts in that script. "@FILE" stands
 * for the items on a file's lines. There, a name of none of the labels is no error: it sets
 * `warning`, unless that is NULL, to a message for g_free(). A NULL `model` has no labels; its
 * thresholds serve for files of predictions. */
LK_API LkThresholds *lk_thresholds_new(const LkModel *model, const char *list, char **warning,
                                       GError **error);
LK_API gboolean lk_thresholds_accept(const LkThresholds *thresholds, int32_t label,
                                     float confidence, LkText text);
LK_API void lk_thresholds_free(LkThresholds *thresholds);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LkThresholds, lk_thresholds_free)

/* How to label. NULL, or a zeroed member, takes the default. */
typedef struct {
    const float *label_weights; /* from lk_model_weigh_labels() */
    unsigned top;               /* answers per item; 0 means 1 */
    float min_confidence;       /* a best answer below this becomes LK_UNDETERMINED */
    unsigned threads;           /* 0: every core, where the batch is large enough to gain */
    const float *thresholds;    /* `min_confidence` by label, from lk_model_thresholds() */
    gboolean keeps_prior; /* `label_weights` scale the model's own prior, and do not replace it */
    const LkThresholds *least_confidences; /* the same by label and script */
} LkRequest;

/* Turns a list such as "en=3,de" into a weight per label, 0 for those not listed. Its names
 * are as for lk_languages_select(). g_free() it. */
LK_API float *lk_model_weigh_labels(const LkModel *model, const char *list, GError **error);
/* The same for a list as for lk_thresholds_new(): each label's threshold in its usual script. */
LK_API float *lk_model_thresholds(const LkModel *model, const char *list, GError **error);

/* Labels one string, which may hold any bytes. */
LK_API gboolean lk_model_detect(LkModel *model, const char *text, LkAnswer *answer, GError **error);

/* Labels a batch, whose texts may hold any bytes; white space around them does not count. `answers`
 * takes `top` entries per item, best first; where fewer labels are possible, the spare entries have
 * a NULL label. */
LK_API gboolean lk_model_label(LkModel *model, const LkBatch *batch, const LkRequest *request,
                               LkAnswer *answers, GError **error);

/* Labels the lines of one document, so that a line too short to judge goes with its neighbours.
 * Each gets one answer: that for all the lines of its language, read as one text. */
LK_API gboolean lk_model_label_lines(LkModel *model, const LkBatch *lines, const LkRequest *request,
                                     LkAnswer *answers, GError **error);

typedef struct {
    const char *label;
    int32_t index;
    double share; /* of the document's characters but spaces, where a wide one counts as two */
} LkShare;

typedef struct {
    size_t start, end; /* in bytes */
    LkAnswer answer;
} LkSpan;

/* A document's languages. The library allocates it, and it may grow. */
typedef struct {
    size_t count;          /* at least 1 */
    const LkShare *shares; /* largest first */
    size_t span_count;
    const LkSpan *spans; /* in order; neighbours differ in label */
} LkShares;

/* Finds the languages of a document, for g_free(). `hint` may be empty. The request's `top`, unless
 * it is 0, limits the shares; its least confidences make spans LK_UNDETERMINED. */
LK_API LkShares *lk_model_shares(LkModel *model, LkText text, LkText hint, const LkRequest *request,
                                 GError **error);

/* A label's first span in the document `text`, by whose script lk_languages_spell() can go. */
static inline LkText lk_shares_text(const LkShares *shares, LkText text, int32_t label)
{
    for (const LkSpan *span = shares->spans; span < shares->spans + shares->span_count; span++)
        if (span->answer.index == label)
            return (LkText){text.data + span->start, span->end - span->start};
    return text;
}

/* The words of some texts, as a batch to label. The library allocates it, and it may grow. */
typedef struct {
    LkBatch batch;      /* each text is a sentence, whose words get its hint */
    const size_t *ends; /* for each text, where its words end in `batch` */
} LkWordBatch;

LK_API LkWordBatch *lk_word_batch_new(void);
/* Replaces the words with those that lk_split_words() finds in the prose of `texts`, and borrows
 * their bytes. A character reference counts as its character. */
LK_API void lk_word_batch_split(LkWordBatch *words, const LkBatch *texts);
LK_API void lk_word_batch_free(LkWordBatch *words);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LkWordBatch, lk_word_batch_free)

/* JSON: the answer for each item of `batch`, and each step's evidence for it. */
LK_API char *lk_model_explain(LkModel *model, const LkBatch *batch, const LkRequest *request,
                              GError **error);

/* ---- Configs ---- */

typedef struct LkConfig LkConfig;

LK_API LkConfig *lk_config_read(const char *path, GError **error);
/* Parses the text of a config, whose paths are relative to the current directory. */
LK_API LkConfig *lk_config_parse(const char *text, GError **error);
/* The installed config whose evaluators score a saved model by default. */
LK_API LkConfig *lk_config_read_default_evaluators(GError **error);
/* Applies "NAME.KEY=VALUE"; a path in it is relative to the current directory. */
LK_API gboolean lk_config_set(LkConfig *config, const char *assignment, GError **error);
/* The value of a key in the section `name`, without its quotes; NULL if it is not set. */
LK_API char *lk_config_get(const LkConfig *config, const char *name, const char *key);
/* Puts data in the place of the files of a key: "data.train", "data.test", "NAME.train". */
LK_API gboolean lk_config_set_data(LkConfig *config, const char *key, LkData *data, GError **error);
/* Fails when `path` is the config itself or a file that it reads. */
LK_API gboolean lk_config_check_output(const LkConfig *config, const char *path, const LkHost *host,
                                       GError **error);
LK_API void lk_config_free(LkConfig *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LkConfig, lk_config_free)

/* ---- Training and experiments ---- */

/* Validates the config and its data without training. JSON: label counts and overlap.
 * Here and below, the error of a bad config lists all of its faults, one to a line. */
LK_API char *lk_check(const LkConfig *config, const LkHost *host, GError **error);

/* Trains the config's output; with a [sweep], the setting that wins it. */
LK_API LkModel *lk_train(const LkConfig *config, const LkHost *host, GError **error);

typedef struct {
    const char *folder; /* keeps the run, and resumes it if it was interrupted; or NULL */
    unsigned shard;     /* run this shard, counted from 1, */
    unsigned shards;    /* of this many; 0 runs everything */
} LkRunOptions;

/* Trains and scores every classifier and combiner. JSON: the results. `options` may be NULL. */
LK_API char *lk_run(const LkConfig *config, const LkRunOptions *options, const LkHost *host,
                    GError **error);

/* Scores a model with the evaluators of `evaluators`. JSON: the results. */
LK_API char *lk_evaluate(LkModel *model, LkData *data, const LkConfig *evaluators,
                         const LkRequest *request, const LkHost *host, GError **error);

/* The same for other systems' files of predictions, a list that ends in NULL, which it ranks and
 * tests together with the model. "FILE:COLUMN" names the answers' column. `model` may be NULL.
 * The request's `min_confidence` and `least_confidences` apply to the files too. */
LK_API char *lk_compare(LkModel *model, const char *const *predictions, LkData *data,
                        const LkConfig *evaluators, const LkRequest *request, const LkHost *host,
                        GError **error);

typedef struct {
    const char *name; /* of its row; NULL for the name of the model's output */
    LkModel *model;
    LkRequest request;
} LkComparedModel;

/* The same for `count` models, none or more. `size` is sizeof(LkComparedModel). The last one's
 * request applies to the files, and its model may be NULL. */
LK_API char *lk_compare_models(const LkComparedModel *models, size_t count, size_t size,
                               const char *const *predictions, LkData *data,
                               const LkConfig *evaluators, const LkHost *host, GError **error);

/* Merges the run folders of a list that ends in NULL. JSON: the results. */
LK_API char *lk_merge_runs(const char *const *folders, GError **error);

/* Replaces a file in one step, as lk_model_save() does. */
LK_API gboolean lk_write_file(const char *path, const void *contents, size_t length,
                              GError **error);

/* ---- Plugins ---- */

/* JSON: the plugin `name` with its options; with NULL, every plugin on the path. */
LK_API char *lk_plugins_describe(const char *name, const LkHost *host, GError **error);
/* Runs the conformance checks on the module at `path`. `settings` is NULL, or gives its options as
 * "KEY=VALUE" and ends in NULL. JSON: each check and its outcome. */
LK_API char *lk_plugin_check(const char *path, const char *const *settings, const LkHost *host,
                             GError **error);

G_END_DECLS

#include <lidkit/sized.h>
