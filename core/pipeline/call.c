#include "call.h"

/* Repeated, this makes a decision that is no label, so that one left unset shows. */
enum { UNDECIDED_BYTE = 0x7F };

void lk_work_clear(LkWork *work)
{
    if (work->scratch && work->step->plugin->clear_scratch)
        work->step->plugin->clear_scratch(work->scratch);
    g_free(work->scratch);
    g_free(work->members);
    lk_output_clear(&work->joined);
}

static const LkRows *join_rows(const LkStep *step, LkWork *work, size_t first, size_t count,
                               const LkOutput *const *sources)
{
    if (step->inputs->len == 1) {
        work->rows = sources[0]->rows;
        work->rows.starts += first;
        work->rows.count = count;
        return &work->rows;
    }
    LkRows *joined = &work->joined.rows;
    lk_output_reset_rows(&work->joined, count, step->shape.columns);
    size_t size = 0;
    for (guint i = 0; i < step->inputs->len; i++)
        size += sources[i]->rows.starts[first + count] - sources[i]->rows.starts[first];
    lk_rows_reserve(joined, size);

    for (size_t item = first; item < first + count; item++) {
        uint32_t offset = 0;
        for (guint i = 0; i < step->inputs->len; i++) {
            lk_rows_append(joined, &sources[i]->rows, item, 1, offset);
            offset += sources[i]->rows.columns;
        }
        lk_rows_end_row(joined);
    }
    return joined;
}

LkCall lk_step_prepare(const LkStep *step, LkWork *work, const LkBatch *batch, size_t first,
                       const LkOutput *text, const LkOutput *const *sources)
{
    if (!work->step) {
        work->step = step;
        work->scratch = g_malloc0(step->plugin->scratch_size);
        work->members = g_new(LkScores, step->shape.member_count);
    }
    LkCall call = {.input = {.batch = *batch}, .scratch = work->scratch};
    if (text)
        call.input.batch.texts = text->texts.spans + first;
    if (step->plugin->takes & (LK_FLOW_ROWS | LK_FLOW_SEQUENCES))
        call.input.rows = join_rows(step, work, first, batch->count, sources);
    if (step->plugin->takes & LK_FLOW_SCORES) {
        call.input.member_count = lk_node_sources(step->node);
        for (size_t i = 0; i < call.input.member_count; i++)
            work->members[i] = lk_scores_slice(&sources[i]->scores, first, batch->count);
        call.input.members = work->members;
    }
    return call;
}

void lk_step_reset_output(const LkStep *step, LkOutput *output, size_t count)
{
    if (step->plugin->kind == LK_PREPROCESSOR)
        lk_output_reset_texts(output, count);
    else if (step->plugin->kind == LK_FEATURIZER)
        lk_output_reset_rows(output, count, step->columns);
    else
        lk_output_reset_scores(output, count, step->labels);
}

static gboolean check_count(size_t given, const LkCall *call, GError **error)
{
    return given == call->input.batch.count ||
           lk_fail(error, LK_ERROR_PLUGIN, "gave %zu results for %zu items", given,
                   call->input.batch.count);
}

static gboolean run_plugin(const LkStep *step, const LkCall *call, LkOutput *output, GError **error)
{
    const LkPlugin *plugin = step->plugin;
    if (plugin->kind == LK_FEATURIZER)
        return plugin->featurize(step->instance, call, &output->rows, error) &&
               check_count(output->rows.count, call, error);
    if (plugin->kind == LK_PREPROCESSOR) {
        if (!plugin->preprocess(step->instance, call, &output->texts, error) ||
            !check_count(output->texts.count, call, error))
            return FALSE;
        lk_texts_settle(&output->texts);
        return TRUE;
    }

    LkScores *scores = &output->scores;
    memset(scores->decisions, UNDECIDED_BYTE, scores->count * sizeof *scores->decisions);
    if (!plugin->predict(step->instance, call, scores, error))
        return FALSE;
    gboolean all_decided = TRUE;
    for (size_t i = 0; i < scores->count; i++)
        all_decided &= (uint32_t)scores->decisions[i] + 1 <= scores->labels->count;
    return all_decided || lk_fail(error, LK_ERROR_PLUGIN,
                                  "left an item undecided: end `predict` with lk_scores_softmax() "
                                  "or lk_scores_normalize()");
}

gboolean lk_step_run(const LkStep *step, const LkCall *call, LkOutput *output, GError **error)
{
    lk_step_reset_output(step, output, call->input.batch.count);
    return run_plugin(step, call, output, error) || lk_step_blame(step, error);
}
