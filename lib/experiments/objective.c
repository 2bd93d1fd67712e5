/* Lets a step that tunes itself measure the pipeline's metric on its training items. */
#include "bootstrap.h"
#include "judge.h"
#include "lib/training/contents.h"
#include "lib/training/fit-step.h"
#include "lib/training/split.h"

typedef struct {
    LkObjective objective;
    LkGold gold;
    LkJudge *judge;
    uint8_t *unseen, *averaged;
} Objective;

void lk_objective_free(LkObjective *objective)
{
    Objective *own = (Objective *)objective;
    g_clear_pointer(&own->judge, lk_judge_free);
    g_free(own->unseen);
    g_free(own->averaged);
    g_free(own);
}

/* The step's input scores come from inner folds, so a word is unseen if only its own fold has it.
 */
static uint8_t *find_unseen(const LkJob *job)
{
    const LkSet *train = job->scope.train;
    size_t count = (size_t)job->node->links.inner_folds;
    if (count == 0 || train->items.batch.unit != LK_UNIT_WORD)
        return NULL;
    g_autofree uint8_t *folds = lk_items_fold(&train->items, count, job->scope.seed, NULL);
    if (!folds)
        return NULL;
    uint8_t *unseen = memset(g_malloc(train->items.batch.count), TRUE, train->items.batch.count);
    for (size_t fold = 0; fold < count; fold++) {
        g_autoptr(LkSet) others = lk_set_without_part(train, folds, fold);
        lk_clear_seen(&train->items.batch, folds, fold, &others->items.batch, unseen);
    }
    return unseen;
}

/* An evaluator may leave labels out of the averages, whatever the answers are. */
static gboolean find_averaged(Objective *own, GError **error)
{
    const LkLabels *labels = &own->gold.labels->known;
    size_t count = own->gold.items->batch.count;
    g_autofree float *zeros = g_new0(float, count * labels->count);
    g_autofree int32_t *abstentions = g_new(int32_t, count);
    for (size_t i = 0; i < count; i++)
        abstentions[i] = LK_NO_LABEL;
    LkScores none = {count, labels, zeros, abstentions, zeros, NULL};
    g_auto(LkOutcome) outcome = lk_outcome_make(&own->gold, &none);
    g_autoptr(json_t) reports = lk_judge_report(own->judge, &outcome, error);
    own->averaged = (uint8_t *)g_steal_pointer(&outcome.averaged);
    return reports != NULL;
}

LkObjective *lk_fit_objective(LkFit *fit, GError **error)
{
    const LkJob *job = lk_fit_job(fit);
    const LkGraph *graph = job->scope.graph;
    Objective *own = g_new0(Objective, 1);
    g_autoptr(LkObjective) objective = &own->objective;
    own->unseen = lk_standard_metric(graph->metric) ? NULL : find_unseen(job);
    own->gold = (LkGold){
        .labels = job->scope.labels, .items = &job->scope.train->items, .unseen = own->unseen};
    own->judge = lk_judge_new(graph, &own->gold, FALSE, job->planner->session, error);
    if (!own->judge || !find_averaged(own, error))
        return NULL;
    *objective = (LkObjective){.metric = own->judge->metric, .averaged = own->averaged};
    return g_steal_pointer(&objective);
}

gboolean lk_objective_measure(const LkObjective *objective, const char *metric,
                              const LkScores *scores, double *score, float *resampled,
                              GError **error)
{
    const Objective *own = (const Objective *)objective;
    const LkJudge *judge = own->judge;
    const LkStandardMetric *standard = metric ? lk_standard_metric(metric) : judge->standard;
    if (metric && !standard)
        return lk_fail(error, LK_ERROR_PLUGIN, "'%s' is not a standard metric", metric);
    g_auto(LkOutcome) outcome = lk_outcome_make(&own->gold, scores);
    LkFoldOutcome whole = {.outcome = &outcome};
    if (resampled)
        memset(resampled, 0, LK_RESAMPLES * sizeof *resampled);
    if (standard) {
        memcpy((uint8_t *)outcome.averaged, own->averaged, outcome.labels->count);
        *score = lk_fold_score(&whole, standard);
        if (resampled)
            lk_resample_standard(&whole, &standard, 1, (float(*)[LK_RESAMPLES])resampled);
    } else if (!lk_reported_metric_measure(&judge->reported, &whole, score, resampled, error)) {
        return FALSE;
    }
    if (metric ? !standard->of_label : judge->lowest_is_best) {
        *score = -*score;
        for (size_t i = 0; resampled && i < LK_RESAMPLES; i++)
            resampled[i] = -resampled[i];
    }
    return TRUE;
}
