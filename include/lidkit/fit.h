/* Fitting and loading. `fit` hands named arrays to the core; `load` gets them back, both straight
 * after a fit and from a model file. Include <lidkit/plugin.h>, not this file. */
#pragma once

#include <lidkit/flow.h>
#include <lidkit/report.h>

G_BEGIN_DECLS

typedef enum { LK_U8, LK_U16, LK_U32, LK_U64, LK_I32, LK_F32, LK_F64 } LkType;

/* Labelled items and the step's input for them. Scores in it are held out: each comes from a
 * model that did not train on that item. */
typedef struct {
    LkInput input;
    LkItems items; /* items.batch is input.batch */
    LkBatch raw;   /* the same before the step's `preprocess` */
} LkExamples;

typedef struct {
    const LkShape *shape;
    const LkExamples *train; /* without a `base`, at least one item has a weight above 0 */
    const LkExamples *dev;   /* or NULL; a label that training lacks is LK_NO_LABEL here */
    uint32_t seed;
    unsigned threads;
    LkReport *report; /* kept in the run's results: for loss curves and the like */
    /* NULL, or a loaded instance of this plugin to start from, with labels of its own. */
    const void *base;
} LkFit;

/* Adds an array to the model and returns it, zeroed and aligned to 64 bytes, to be filled. */
LK_API void *lk_fit_array(LkFit *fit, const char *name, LkType type, size_t count);
/* Adds a copy of `values` to the model. */
LK_API void lk_fit_store(LkFit *fit, const char *name, LkType type, const void *values,
                         size_t count);
/* Says that the arrays only add to fit->base, which `load` then gets as LkLoad.base. */
LK_API void lk_fit_keep_base(LkFit *fit);

/* Puts other texts through the step's `preprocess`. `texts`, which may be the batch's own, takes
 * one for each item, with its bytes in `strings`. */
LK_API gboolean lk_fit_preprocess(LkFit *fit, const LkBatch *batch, LkText *texts,
                                  GStringChunk *strings, GError **error);

/* Calls `task` once for each index below `count` and waits for all. `thread` is below
 * fit->threads and no two running tasks of one call share it. Results must depend on neither. */
typedef void (*LkTask)(void *data, size_t index, unsigned thread);
LK_API void lk_fit_parallel(LkFit *fit, size_t count, LkTask task, void *data);

/* `done` is from 0 to 1; `note` may be NULL. */
LK_API void lk_fit_progress(LkFit *fit, double done, const char *note);
LK_API void lk_fit_warn(LkFit *fit, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* FALSE, with an error, once the host has cancelled. */
LK_API gboolean lk_fit_continues(LkFit *fit, GError **error);
/* FALSE, with an error that gives the sizes and `advice`, when `bytes` more do not fit. */
LK_API gboolean lk_check_memory(double bytes, const char *advice, GError **error);
/* Asks for huge pages behind a large block, which then costs fewer page faults and TLB misses. */
LK_API void lk_prefer_huge_pages(const void *block, size_t size);

/* Guards a library that calls rand(): takes the process's one lock for it and seeds it. */
LK_API void lk_rand_lock(uint32_t seed);
LK_API void lk_rand_unlock(void);

/* Deals items into parts of the given relative sizes, stratified by label. A sentence is never cut
 * and equal sentences stay together. Returns each item's part, for g_free(), or fails when a
 * part would be empty. */
LK_API uint8_t *lk_items_split(const LkItems *items, const double *shares, size_t part_count,
                               uint32_t seed, GError **error);

/* What a step that tunes itself should aim at: `metric` under [pipeline], on the training items. */
typedef struct {
    const char *metric;
    const uint8_t *averaged; /* a flag per label: whether means over the labels count it */
} LkObjective;

#define LK_RESAMPLES 1000

LK_API LkObjective *lk_fit_objective(LkFit *fit, GError **error);
LK_API void lk_objective_free(LkObjective *objective);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LkObjective, lk_objective_free)
/* Measures scores for the training items, on any thread. Higher is better, so a loss is negated.
 * `metric` is NULL for the objective's own, or one that lk_outcome_score() knows. `resampled` is
 * NULL, or takes the score in each of LK_RESAMPLES bootstrap resamples, the same in every call. */
LK_API gboolean lk_objective_measure(const LkObjective *objective, const char *metric,
                                     const LkScores *scores, double *score, float *resampled,
                                     GError **error);

typedef struct {
    const LkShape *shape; /* lives as long as the instance */
    size_t columns;       /* a featurizer sets this to the width of its output */
    size_t window;        /* one that gives sequences may set this, for lk_shape_window() */
    /* After lk_fit_keep_base(), a loaded instance of this plugin, which lives as long as this one;
     * else NULL. In an add-on it may be a later one than the fit saw, and shape->labels then differ
     * too: store labels by name. */
    const void *base;
} LkLoad;

/* For a step that takes sequences: the most ids of an item to read at once, or 0 for all. */
LK_API size_t lk_shape_window(const LkShape *shape);

/* A stored array of exactly `count` values, which lives as long as the instance. Its contents may
 * come from anyone's file: check every size and index in it before use. */
LK_API const void *lk_load_array(LkLoad *load, const char *name, LkType type, size_t count,
                                 GError **error);
/* The same for an array of any length, which it puts in `count`. */
LK_API const void *lk_load_list(LkLoad *load, const char *name, LkType type, size_t *count,
                                GError **error);

G_END_DECLS
