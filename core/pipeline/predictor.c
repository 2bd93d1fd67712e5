#include "predictor.h"

/* ---- Setting up ---- */

static LkStage *stage_of(const LkPredictor *predictor, const LkStep *step)
{
    guint index = 0;
    g_ptr_array_find(predictor->model->steps, step, &index);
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
        predictor->cleans_text = TRUE;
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

LkPredictor *lk_predictor_new(const LkModel *model)
{
    LkPredictor *predictor = g_new(LkPredictor, 1);
    *predictor = (LkPredictor){.model = model,
                               .stage_count = model->steps->len,
                               .stages = g_new(LkStage, model->steps->len),
                               .label_mask = g_new(float, model->labels.count),
                               .familiarities = g_array_new(FALSE, TRUE, sizeof(float)),
                               .words = g_array_new(FALSE, FALSE, sizeof(LkText)),
                               .word_hints = g_array_new(FALSE, FALSE, sizeof(LkText)),
                               .word_starts = g_array_new(FALSE, FALSE, sizeof(uint8_t))};
    for (size_t i = 0; i < predictor->stage_count; i++)
        predictor->stages[i] = (LkStage){.step = model->steps->pdata[i],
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
    lk_output_clear(&predictor->trimmed);
    lk_output_clear(&predictor->clean);
    lk_output_clear(&predictor->means);
    g_array_unref(predictor->familiarities);
    g_array_unref(predictor->words);
    g_array_unref(predictor->word_hints);
    g_array_unref(predictor->word_starts);
    g_free(predictor);
}

/* ---- One piece ---- */

static const float *weights_for(LkPredictor *predictor, const LkStage *stage, const float *weights)
{
    if (!weights || !stage->takes_label_weights)
        return NULL;
    if (stage->step->plugin->kind != LK_COMBINER)
        return weights;
    for (size_t i = 0; i < predictor->model->labels.count; i++)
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
    if (predictor->cleans_text) {
        lk_output_clean_texts(&predictor->clean, &batch);
        batch.texts = predictor->clean.texts.spans;
    }
    float *familiarities = zeroed_familiarities(predictor, query, batch.count);
    LkStage *last = &predictor->stages[predictor->stage_count - 1];
    for (LkStage *stage = predictor->stages; stage <= last; stage++) {
        if (!stage->runs)
            continue;
        stage->call =
            lk_step_prepare(stage->step, &stage->work, &batch, 0, stage->text, stage->sources);
        stage->call.label_weights = weights_for(predictor, stage, query->label_weights);
        stage->call.best_only = query->best_only && stage == last;
        stage->call.may_repeat_columns = stage->may_repeat_columns;
        lk_step_reset_output(stage->step, &stage->output, batch.count);
        stage->output.scores.familiarities = familiarities;
        if (!lk_step_run(stage->step, &stage->call, &stage->output, error))
            return NULL;
    }
    return &last->output.scores;
}

/* A text without spaces is taken as the one word that it would be in a word file. */
static LkBatch split_texts(LkPredictor *predictor, const LkBatch *batch)
{
    GArray *words = g_array_set_size(predictor->words, 0);
    g_array_set_size(predictor->word_hints, 0);
    g_array_set_size(predictor->word_starts, 0);
    for (size_t item = 0; item < batch->count; item++) {
        LkText text = batch->texts[item];
        guint first = words->len;
        if (text.length > 0 && memchr(text.data, ' ', text.length))
            lk_split_words(text, words);
        if (words->len == first)
            g_array_append_val(words, text);
        for (guint word = first; word < words->len; word++) {
            g_array_append_vals(predictor->word_starts, &(uint8_t){word == first}, 1);
            if (batch->hints)
                g_array_append_val(predictor->word_hints, batch->hints[item]);
        }
    }
    return (LkBatch){.unit = LK_UNIT_WORD,
                     .count = words->len,
                     .texts = (const LkText *)predictor->words->data,
                     .hints = batch->hints ? (const LkText *)predictor->word_hints->data : NULL,
                     .starts_sentence = (const uint8_t *)predictor->word_starts->data};
}

/* A model of words gives a text the mean of its words' probabilities. */
static const LkScores *run_on_words(LkPredictor *predictor, const LkBatch *batch,
                                    const LkQuery *query, GError **error)
{
    LkBatch words = split_texts(predictor, batch);
    LkQuery in_full = *query;
    in_full.best_only &= words.count == batch->count;
    const LkScores *scores = run_stages(predictor, words, &in_full, error);
    if (!scores || words.count == batch->count)
        return scores;

    LkScores *means = &predictor->means.scores;
    lk_output_reset_scores(&predictor->means, batch->count, scores->labels);
    means->familiarities = zeroed_familiarities(predictor, query, batch->count);
    for (size_t item = 0, word = 0, end; item < batch->count; item++, word = end) {
        end = lk_sentence_end(&words, word);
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
    /* Training data is trimmed too. */
    lk_output_reset_texts(&predictor->trimmed, batch->count);
    LkText *texts = predictor->trimmed.texts.spans;
    for (size_t i = 0; i < batch->count; i++) {
        texts[i] = lk_text_trim(batch->texts[i]);
        if (texts[i].length > LK_MAX_TEXT_BYTES) {
            lk_fail(error, LK_ERROR_LIMIT, "a text has %zu bytes; the limit is %u", texts[i].length,
                    LK_MAX_TEXT_BYTES);
            return NULL;
        }
    }
    LkBatch trimmed = *batch;
    trimmed.texts = texts;
    if (predictor->model->unit == LK_UNIT_WORD && batch->unit == LK_UNIT_TEXT)
        return run_on_words(predictor, &trimmed, query, error);
    return run_stages(predictor, trimmed, query, error);
}

/* ---- Any batch ---- */

/* Each thread starts at a slot of its own, and so gets back the buffers that are in its cache. */
static _Atomic(LkPredictor *) *own_slot(LkModel *model)
{
    static atomic_uint threads_seen;
    static _Thread_local unsigned number;
    if (!number)
        number = ++threads_seen;
    return &model->spare_predictors[number * 9 % LK_SPARE_PREDICTORS];
}

typedef struct {
    LkModel *model;
    const LkBatch *batch;
    const LkQuery *query;
    LkTakeScores take;
    void *data;
    const size_t *starts;
    LkPredictor **predictors; /* per thread */
} Scoring;

static gboolean score_piece(const Scoring *scoring, LkPredictor *predictor, size_t first,
                            size_t end, GError **error)
{
    if (scoring->query->session && !lk_session_continues(scoring->query->session, error))
        return FALSE;
    LkBatch piece = lk_batch_slice(scoring->batch, first, end - first);
    _Atomic uint64_t *nanoseconds = scoring->query->core_nanoseconds;
    double started = nanoseconds ? lk_thread_seconds() : 0;
    const LkScores *scores = lk_predictor_run(predictor, &piece, scoring->query, error);
    if (nanoseconds)
        *nanoseconds += (uint64_t)(1e9 * (lk_thread_seconds() - started));
    if (scores)
        scoring->take(scoring->data, first, scores);
    return scores != NULL;
}

static gboolean score_numbered_piece(void *data, size_t index, unsigned thread, GError **error)
{
    const Scoring *scoring = data;
    if (!scoring->predictors[thread])
        scoring->predictors[thread] = lk_predictor_new(scoring->model);
    return score_piece(scoring, scoring->predictors[thread], scoring->starts[index],
                       scoring->starts[index + 1], error);
}

static gboolean score_on_threads(Scoring *scoring, LkPredictor *own, unsigned threads,
                                 GError **error)
{
    g_autoptr(GArray) starts = lk_batch_pieces(scoring->batch);
    g_autoptr(LkWorkers) workers = lk_workers_new(threads);
    g_autofree LkPredictor **predictors = g_new0(LkPredictor *, lk_workers_count(workers));
    predictors[0] = own;
    scoring->starts = (const size_t *)starts->data;
    scoring->predictors = predictors;
    gboolean done = lk_workers_try(workers, starts->len - 1, score_numbered_piece, scoring, error);
    for (unsigned i = 1; i < lk_workers_count(workers); i++)
        g_clear_pointer(&predictors[i], lk_predictor_free);
    return done;
}

gboolean lk_model_score(LkModel *model, const LkBatch *batch, const LkQuery *query,
                        unsigned threads, LkTakeScores take, void *data, GError **error)
{
    _Atomic(LkPredictor *) *slot = own_slot(model);
    LkPredictor *predictor = atomic_exchange(slot, NULL);
    if (!predictor)
        predictor = lk_predictor_new(model);

    Scoring scoring = {.model = model, .batch = batch, .query = query, .take = take, .data = data};
    gboolean done = TRUE;
    if (threads != 1 && batch->count > 1 && lk_batch_piece_end(batch, 0) < batch->count / 2 + 1) {
        done = score_on_threads(&scoring, predictor, threads, error);
    } else {
        for (size_t first = 0, end; done && first < batch->count; first = end) {
            end = lk_batch_piece_end(batch, first);
            done = score_piece(&scoring, predictor, first, end, error);
        }
    }

    LkPredictor *displaced = atomic_exchange(slot, predictor);
    if (displaced)
        lk_predictor_free(displaced);
    return done;
}
