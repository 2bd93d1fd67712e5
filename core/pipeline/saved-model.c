#include "saved-model.h"

#include "core/base/names.h"
#include "core/plugin/loader.h"
#include "label-weights.h"
#include "scoring.h"

enum { UNIT_AS_GIVEN, UNIT_TEXT };

static const LkOption options[] = {
    {LK_FIELD(LkSavedModel, installed),
     .help = "a model that comes with lidkit, if there is no path", .type = LK_OPTION_STRING,
     .default_value = LK_READY_MODEL},
    {LK_FIELD(LkSavedModel, path), .help = "the model file", .type = LK_OPTION_PATHS},
    {LK_FIELD(LkSavedModel, languages),
     .help = "the labels to choose among, with weights if wanted", .type = LK_OPTION_STRING},
    {LK_FIELD(LkSavedModel, unit),
     .help = "score words in their sentence, or each as a text of its own",
     .type = LK_OPTION_CHOICE, .default_value = "word", .choices = LK_CHOICES("word", "text")},
    {0},
};

static gboolean check(const void *instance, G_GNUC_UNUSED size_t input_count, GError **error)
{
    const LkSavedModel *self = instance;
    if (!lk_is_name(self->installed))
        return lk_fail(error, LK_ERROR_CONFIG, "installed: takes a name; give a file as `path`");
    return self->path.count <= 1 || lk_fail(error, LK_ERROR_CONFIG, "path: takes one file");
}

gboolean lk_saved_model_open(LkStep *step, LkSession *session, GError **error)
{
    LkSavedModel *self = step->instance;
    size_t size;
    if (!lk_load_list(&(LkLoad){.shape = &step->shape}, "model", LK_U8, &size, error))
        return FALSE;
    step->needs_clearing = TRUE;
    self->model = lk_model_load_nested(lk_arrays_find(step->arrays, "model")->bytes,
                                       &lk_saved_model, session, error);
    if (!self->model)
        g_prefix_error(error, "its model ");
    return self->model != NULL;
}

static gboolean load_weights(LkSavedModel *self, LkLoad *load, GError **error)
{
    const LkLabels *own = lk_model_labels(self->model);
    if (!lk_arrays_find(load->shape->step->arrays, "weights"))
        return !self->languages ||
               (self->weights = lk_weigh_labels(own, self->languages, NULL, NULL, error));
    const float *stored = lk_load_array(load, "weights", LK_F32, own->count, error);
    for (size_t i = 0; stored && i < own->count; i++)
        if (!(stored[i] >= 0 && stored[i] <= 1))
            return lk_fail(error, LK_ERROR_MODEL, "has a label weight outside 0 to 1");
    return (self->weights = g_memdup2(stored, own->count * sizeof *stored)) != NULL;
}

/* A label that the pipeline lacks gets the weight 0. */
static gboolean load_map(LkSavedModel *self, LkLoad *load, GError **error)
{
    const LkLabels *own = lk_model_labels(self->model), *pipeline = load->shape->labels;
    const int32_t *stored = NULL;
    if (lk_arrays_find(load->shape->step->arrays, "map") &&
        !(stored = lk_load_array(load, "map", LK_I32, own->count, error)))
        return FALSE;
    g_autofree const float *given = self->weights;
    self->weights = g_new(float, own->count);
    self->map = g_new(int32_t, own->count);
    gboolean any = FALSE;
    for (size_t i = 0; i < own->count; i++) {
        self->map[i] = stored ? stored[i] : lk_labels_find(pipeline, own->names[i]);
        if (self->map[i] != LK_NO_LABEL && (size_t)self->map[i] >= pipeline->count)
            return lk_fail(error, LK_ERROR_MODEL, "maps a label to one that does not exist");
        self->weights[i] = self->map[i] == LK_NO_LABEL ? 0 : given ? given[i] : 1;
        any |= self->weights[i] > 0;
    }
    return any || lk_fail(error, LK_ERROR_CONFIG,
                          "has no label in common with the data, or none that fits just one of the "
                          "data's; use its scores as features");
}

static gboolean load(void *instance, LkLoad *load, GError **error)
{
    LkSavedModel *self = instance;
    const LkCoreLoad *core = (const LkCoreLoad *)load;
    if ((!self->model && !lk_saved_model_open(core->step, core->session, error)) ||
        !load_weights(self, load, error))
        return FALSE;
    if (!lk_keeps_own_labels(core->step->node))
        return load_map(self, load, error);
    core->step->labels = lk_model_labels(self->model);
    return TRUE;
}

static void clear(void *instance)
{
    LkSavedModel *self = instance;
    g_clear_pointer(&self->model, lk_model_unref);
    g_free(self->weights);
    g_free(self->map);
}

typedef struct {
    const LkSavedModel *self;
    LkScores *out;
} Delivery;

static void deliver(void *data, size_t first, const LkScores *scores)
{
    const Delivery *delivery = data;
    LkScores *out = delivery->out;
    if (delivery->self->map) {
        lk_scores_map(out, first, scores, delivery->self->map);
        return;
    }
    lk_scores_copy(out, first, scores, 0, scores->count);
    if (out->familiarities)
        memcpy(out->familiarities + first, scores->familiarities, scores->count * sizeof(float));
}

static gboolean predict(const void *instance, const LkCall *call, LkScores *out, GError **error)
{
    const LkSavedModel *self = instance;
    LkBatch batch = call->input.batch;
    if (self->unit == UNIT_TEXT) {
        batch.unit = LK_UNIT_TEXT;
        batch.starts_sentence = NULL;
    }
    size_t label_count = lk_model_labels(self->model)->count;
    g_autofree float *weights = g_memdup2(self->weights, label_count * sizeof(float));
    for (size_t i = 0; call->label_weights && self->map && i < label_count; i++)
        if (weights[i] > 0)
            weights[i] *= call->label_weights[self->map[i]];

    LkQuery query = {.label_weights = weights, .wants_familiarity = out->familiarities != NULL};
    return lk_model_score(self->model, &batch, &query, 1, deliver, &(Delivery){self, out}, error);
}

gboolean lk_shape_ask(const LkShape *shape, size_t member, const LkBatch *batch, LkScores *out,
                      GError **error)
{
    const LkStep *step = member < shape->member_count ? shape->step->inputs->pdata[member] : NULL;
    if (!step || !step->node->is_saved_model)
        return lk_fail(error, LK_ERROR_PLUGIN, "can ask only a [model] section that it names");
    out->count = batch->count;
    out->labels = step->labels;
    return predict(step->instance, &(LkCall){.input = {.batch = *batch}}, out, error);
}

const LkPlugin lk_saved_model = {
    .kind = LK_CLASSIFIER,
    .name = "model",
    .takes = LK_FLOW_TEXT,
    .gives = LK_FLOW_SCORES,
    .flags = LK_READS_RAW_BYTES,
    .options = options,
    .instance_size = sizeof(LkSavedModel),
    .check = check,
    .load = load,
    .clear = clear,
    .predict = predict,
};
