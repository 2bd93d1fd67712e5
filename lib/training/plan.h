/* Plans the fitting of a graph. A job is one node with the data to fit it on. Jobs that would do
 * the same work are one job, whichever settings and folds ask for it, and it lives as long as any
 * of them holds it. */
#pragma once

#include "core/pipeline/call.h"
#include "core/plugin/report.h"
#include "labels.h"
#include "set.h"

typedef struct {
    LkSession *session;
    GHashTable *jobs; /* by key */
    pthread_mutex_t lock;
    GHashTable *model_files; /* the bytes of saved models, by path */
    pthread_mutex_t files_lock;
} LkPlanner;

/* The data for one fitting of a graph. All of it must outlive the jobs. */
typedef struct {
    const LkGraph *graph; /* for its metric and evaluators */
    const LkLabelTable *labels;
    LkUnit unit;
    uint32_t seed;
    const LkSet *train;
    const LkSet *dev;
    GHashTable *named;   /* the training sets of [data NAME] sections, by lower-case name */
    const LkModel *base; /* or NULL */
} LkScope;

typedef struct LkJob {
    LkPlanner *planner;
    char *key;
    unsigned references;
    const LkNode *node;
    LkScope scope; /* `train` and `dev` are this job's own, and NULL if it learns nothing */
    struct LkJob *text;
    GPtrArray *inputs;

    pthread_mutex_t lock;
    LkStep *step; /* NULL until fitted */
    GError *error;
    LkReport *report;
    double fit_seconds;

    pthread_mutex_t cache_lock;
    GHashTable *cache; /* what it gave for whole sets */
} LkJob;

LkPlanner *lk_planner_new(LkSession *session);
void lk_planner_free(LkPlanner *planner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LkPlanner, lk_planner_free)

/* Jobs for `nodes`, in their order. The array holds the references. */
GPtrArray *lk_plan(LkPlanner *planner, const GPtrArray *nodes, const LkScope *scope);
/* The same jobs again, with `replacement` for the training set `original`. */
GPtrArray *lk_replan(const GPtrArray *jobs, const LkSet *original, const LkSet *replacement);

/* `jobs` and all that they need, each after its inputs. The array holds no references. */
GPtrArray *lk_jobs_closure(const GPtrArray *jobs);
/* The fitted steps that a job needs, ending with its own. */
GPtrArray *lk_job_steps(LkJob *job);

typedef struct {
    double seconds;      /* on the clock */
    double core_seconds; /* summed over threads */
} LkTime;

/* Outputs that are computed once, by whichever thread first holds the lock. */
typedef struct {
    pthread_mutex_t lock;
    gboolean is_done;
    GError *error;
    size_t count;
    LkOutput *outputs;
    _Atomic unsigned readers; /* of its rows, which may be dropped when there are none */
    _Atomic double seconds, core_seconds;
} LkCached;

/* A key starts with the id of a set and a space. */
LkCached *lk_job_cached(LkJob *job, const char *key, size_t output_count);
/* Marks it done, releases the lock that the caller holds, and returns it unless it has an error. */
const LkCached *lk_cached_close(LkCached *cached, GError **error);
/* Frees what the jobs, and all that they need, remember of a set that no one is using. */
void lk_jobs_forget(const GPtrArray *jobs, const LkSet *set);
/* The time that the job has spent running over a set. */
LkTime lk_job_time_on(LkJob *job, const LkSet *set);
