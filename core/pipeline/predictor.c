#include "predictor.h"

/* ---- Setting up ---- */

static LkStage *stage_of(const LkPredictor *predictor, const LkStep *step)
{
    guint index = 0;
    g_ptr_array_find((GPtrArray *)predictor->steps, step, &index);
    return &predictor->stages[index];
}

/* Passes what a stage needs on to its inputs, which come before it. */
static void connect_stage(LkPredictor *predictor, LkStage *stage)
{
    const LkStep *step = stage->step;
    const LkPlugin *plugin = step->plugin;
    if (step->text) {
        stage_of(predictor, step->text)->runs = TRUE;
        stage->text = &stage_of(predictor, step->text)->output;
    } else if ((plugin->takes & LK_FLOW_TEXT) && !(plugin->flags & LK_READS_RAW_BYTES)) {
        predictor->input.cleans_text = TRUE;
    }
    stage->sources = g_new(const LkOutput *, lk_node_sources(step->node));
    for (guint i = 0; i < lk_node_sources(step->node); i++) {
        LkStage *source = stage_of(predictor, step->inputs->pdata[i]);
        stage->sources[i] = &source->output;
        source->runs = TRUE;
        /* Scores that become features must stay as they were in training. */
        source->takes_label_weights &= stage->takes_label_weights && plugin->kind == LK_COMBINER;
        source->may_repeat_columns &= (plugin->flags & LK_ADDS_REPEATED_COLUMNS) != 0;
    }
}

LkPredictor *lk_predictor_new(const GPtrArray *steps)
{
    const LkShape *shape = &((const LkStep *)steps->pdata[steps->len - 1])->shape;
    LkPredictor *predictor = g_new(LkPredictor, 1);
    *predictor = (LkPredictor){
        .steps = steps,
        .stage_count = steps->len,
        .stages = g_new(LkStage, steps->len),
        .input = {.splits_texts = shape->unit == LK_UNIT_WORD, .words = lk_word_batch_new()},
        .label_mask = g_new(float, shape->labels->count),
        .familiarities = g_array_new(FALSE, TRUE, sizeof(float))};
    for (size_t i = 0; i < predictor->stage_count; i++)
        predictor->stages[i] = (LkStage){.step = steps->pdata[i],
                                         .runs = i + 1 == predictor->stage_count,
                                         .takes_label_weights = TRUE,
                                         .may_repeat_columns = TRUE};
    for (size_t i = predictor->stage_count; i > 0; i--)
        if (predictor->stages[i - 1].runs)
            connect_stage(predictor, &predictor->stages[i - 1]);
    return predictor;
}

void lk_predictor_free(LkPredictor *predictor)
{
    for (size_t i = 0; i < predictor->stage_count; i++) {
        lk_work_clear(&predictor->stages[i].work);
        lk_output_clear(&predictor->stages[i].output);
        g_free(predictor->stages[i].sources);
    }
    g_free(predictor->stages);
    g_free(predictor->label_mask);
    lk_input_clear(&predictor->input);
    lk_output_clear(&predictor->means);
    g_array_unref(predictor->familiarities);
    g_free(predictor);
}

/* ---- One piece ---- */

static const float *weights_for(LkPredictor *predictor, const LkStage *stage, const float *weights)
{
    if (!weights || !stage->takes_label_weights)
        return NULL;
    if (stage->step->plugin->kind != LK_COMBINER)
        return weights;
    for (size_t i = 0; i < stage->step->labels->count; i++)
        predictor->label_mask[i] = weights[i] > 0;
    return predictor->label_mask;
}

static float *zeroed_familiarities(LkPredictor *predictor, const LkQuery *query, size_t count)
{
    if (!query->wants_familiarity)
        return NULL;
    g_array_set_size(predictor->familiarities, 0);
    return (float *)g_array_set_size(predictor->familiarities, count)->data;
}

static const LkScores *run_stages(LkPredictor *predictor, LkBatch batch, const LkQuery *query,
                                  GError **error)
{
    float *familiarities = zeroed_familiarities(predictor, query, batch.count);
    LkStage *last = &predictor->stages[predictor->stage_count - 1];
    for (LkStage *stage = predictor->stages; stage <= last; stage++) {
        if (!stage->runs)
            continue;
        stage->call =
            lk_step_prepare(stage->step, &stage->work, &batch, 0, stage->text, stage->sources);
        stage->call.label_weights = weights_for(predictor, stage, query->label_weights);
        stage->call.keeps_prior = query->keeps_prior;
        stage->call.best_only = query->best_only && stage == last;
        stage->call.may_repeat_columns = stage->may_repeat_columns;
        stage->output.scores.familiarities = familiarities;
        if (!lk_step_run(stage->step, &stage->call, &stage->output, error))
            return NULL;
    }
    return &last->output.scores;
}

/* A model of words gives a text the mean of its words' probabilities. */
static const LkScores *average_words(LkPredictor *predictor, const LkScores *scores, size_t count,
                                     const LkQuery *query)
{
    LkScores *means = &predictor->means.scores;
    lk_output_reset_scores(&predictor->means, count, scores->labels);
    means->familiarities = zeroed_familiarities(predictor, query, count);
    for (size_t item = 0, word = 0, end; item < count; item++, word = end) {
        end = predictor->input.words->ends[item];
        lk_scores_copy(means, item, scores, word, 1);
        if (end - word == 1)
            continue;
        LkScores mean = lk_scores_slice(means, item, 1);
        while (++word < end)
            for (size_t label = 0; label < scores->labels->count; label++)
                mean.probabilities[label] += lk_scores_row(scores, word)[label];
        lk_scores_normalize(&mean, NULL);
    }
    return means;
}

const LkScores *lk_predictor_run(LkPredictor *predictor, const LkBatch *batch, const LkQuery *query,
                                 GError **error)
{
    LkBatch input = *batch;
    if (!lk_input_prepare(&predictor->input, &input, error))
        return NULL;
    gboolean is_split = input.count > batch->count;
    LkQuery asked = *query;
    asked.best_only &= !is_split;
    const LkScores *scores = run_stages(predictor, input, &asked, error);
    return scores && is_split ? average_words(predictor, scores, batch->count, query) : scores;
}
