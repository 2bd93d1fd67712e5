/* What a model holds, and why it answers as it does. */
#include "answers.h"
#include "core/base/sized.h"
#include "core/plugin/report.h"
#include "model-file.h"
#include "saved-model.h"

#define DEFAULT_TOP 3

static void add_origins(json_t *description, const LkModel *model)
{
    for (const char *const *key = LK_CHOICES("licence", "base"); *key; key++)
        if (json_object_get(model->about, *key))
            json_object_set_new(description, *key,
                                json_deep_copy(json_object_get(model->about, *key)));
}

static json_t *describe_step(const LkStep *step)
{
    g_autoptr(LkReport) report = lk_report_new(step->node->name, step->plugin->name);
    if (step->plugin->describe)
        step->plugin->describe(step->instance, report);
    json_t *arrays = json_array();
    for (guint i = 0; i < step->arrays->len; i++) {
        const LkArray *array = step->arrays->pdata[i];
        json_int_t bytes = (json_int_t)g_bytes_get_size(array->bytes);
        json_array_append_new(
            arrays, json_pack("{so ss sI sI}", "name", lk_json_string(array->name), "type",
                              lk_type_name(array->type), "count",
                              bytes / (json_int_t)lk_type_size(array->type), "bytes", bytes));
    }
    json_object_set_new(report->json, "kind", json_string(step->node->section->kind));
    json_object_set_new(report->json, "arrays", arrays);
    if (step->node->is_saved_model)
        add_origins(report->json, ((const LkSavedModel *)step->instance)->model);
    return json_incref(report->json);
}

char *lk_model_describe(const LkModel *model)
{
    json_t *steps = json_array();
    for (guint i = 0; i < model->steps->len; i++)
        json_array_append_new(steps, describe_step(model->steps->pdata[i]));
    g_autoptr(json_t) document = json_pack(
        "{si sI ss so ss ss so}", "format", (int)lk_model_file_format(model->bytes), "bytes",
        (json_int_t)g_bytes_get_size(model->bytes), "unit", lk_unit_name(model->unit), "labels",
        lk_json_strings(model->labels.names, model->labels.count), "output",
        model->graph->output->name, "config", model->config_text->str, "steps", steps);
    add_origins(document, model);
    const LkModel *add_on = lk_model_find_add_on(model);
    if (add_on)
        json_object_set_new(document, "add_on_to",
                            json_deep_copy(lk_model_base_fact(add_on, "name")));
    if (json_array_size(model->training) > 0)
        json_object_set_new(document, "training", json_deep_copy(model->training));
    return lk_json_dump(document);
}

static json_t *explain_steps(const LkPredictor *predictor, size_t item)
{
    json_t *steps = json_array();
    for (size_t i = predictor->stage_count; i > 0; i--) {
        const LkStage *stage = &predictor->stages[i - 1];
        const LkPlugin *plugin = stage->step->plugin;
        if (!stage->runs || !plugin->explain || plugin->gives != LK_FLOW_SCORES)
            continue;
        g_autoptr(LkReport) report = lk_report_new(stage->step->node->name, plugin->name);
        plugin->explain(stage->step->instance, &stage->call, &stage->output.scores, item, report);
        json_array_append(steps, report->json);
    }
    return steps;
}

static json_t *explain_item(const LkPredictor *predictor, const LkScores *scores, LkText text,
                            size_t item, const LkRequest *request)
{
    g_autofree LkAnswer *answers = g_new(LkAnswer, request->top);
    LkScores own = lk_scores_slice(scores, item, 1);
    lk_scores_answer(&own, &text, request, answers);
    json_t *top = json_array();
    for (unsigned rank = 0; rank < request->top && answers[rank].label; rank++)
        json_array_append_new(top, json_pack("{ss so}", "label", answers[rank].label, "confidence",
                                             lk_json_real(answers[rank].confidence)));
    /* A mean over words has no evidence of its own: ask about the words. */
    gboolean is_mean = scores == &predictor->means.scores;
    return json_pack("{so ss so so so}", "text", lk_json_text(text), "label", answers[0].label,
                     "confidence", lk_json_real(answers[0].confidence), "top", top, "steps",
                     is_mean ? json_array() : explain_steps(predictor, item));
}

#undef lk_model_explain
char *lk_model_explain(LkModel *model, const LkBatch *batch, const LkRequest *request,
                       GError **error)
{
    LkRequest asked = lk_request_given(request);
    asked.top = MIN(asked.top ? asked.top : DEFAULT_TOP, model->labels.count);
    g_autoptr(LkPredictor) predictor = lk_predictor_new(model->steps);
    for (size_t i = 0; i < predictor->stage_count; i++)
        predictor->stages[i].may_repeat_columns = FALSE;

    g_autoptr(json_t) document = json_pack("{s[]}", "items");
    if (batch->count == 0)
        return lk_json_dump(document);
    const LkScores *scores = lk_predictor_run(
        predictor, batch,
        &(LkQuery){.label_weights = asked.label_weights, .keeps_prior = asked.keeps_prior}, error);
    if (!scores)
        return NULL;
    for (size_t item = 0; item < batch->count; item++)
        json_array_append_new(json_object_get(document, "items"),
                              explain_item(predictor, scores, batch->texts[item], item, &asked));
    return lk_json_dump(document);
}
