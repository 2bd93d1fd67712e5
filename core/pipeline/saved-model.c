#include "saved-model.h"

#include "core/base/files.h"
#include "core/base/names.h"
#include "core/plugin/loader.h"
#include "label-weights.h"
#include "scoring.h"

/* Bounds what one file can make the loader do, however its models nest. */
#define MAX_NESTED_MODELS 64

enum { UNIT_AS_GIVEN, UNIT_TEXT };

typedef struct {
    LkList path;
    const char *installed;
    const char *languages;
    int unit;

    LkModel *model;
    float *weights;       /* over the model's labels, or NULL */
    int32_t *translation; /* from its labels to the pipeline's, or NULL when it keeps its own */
} SavedModel;

static const LkOption options[] = {
    {LK_FIELD(SavedModel, installed), .help = "a model that comes with lidkit, if there is no path",
     .type = LK_OPTION_STRING, .default_value = LK_READY_MODEL},
    {LK_FIELD(SavedModel, path), .help = "the model file", .type = LK_OPTION_PATHS},
    {LK_FIELD(SavedModel, languages), .help = "the labels to choose among, with weights if wanted",
     .type = LK_OPTION_STRING},
    {LK_FIELD(SavedModel, unit),
     .help = "score words in their sentence, or each as a text of its own",
     .type = LK_OPTION_CHOICE, .default_value = "word", .choices = LK_CHOICES("word", "text")},
    {0},
};

static gboolean check(const void *instance, G_GNUC_UNUSED size_t input_count, GError **error)
{
    const SavedModel *self = instance;
    if (!lk_is_name(self->installed))
        return lk_fail(error, LK_ERROR_CONFIG, "installed: takes a name; give a file as `path`");
    return self->path.count <= 1 || lk_fail(error, LK_ERROR_CONFIG, "path: takes one file");
}

char *lk_saved_model_path(const LkNode *node)
{
    const SavedModel *self = node->instance;
    return self->path.count ? g_strdup(self->path.names[0])
                            : lk_installed_model_path(self->installed);
}

gboolean lk_saved_model_read(LkStep *step, GError **error)
{
    g_autofree char *path = lk_saved_model_path(step->node);
    GBytes *bytes = lk_read_file(path, error);
    if (!bytes)
        return lk_step_blame(step, error);
    lk_arrays_add(step->arrays, "model", LK_U8, bytes);
    return TRUE;
}

static LkModel *open_nested(const LkCoreLoad *load, GError **error)
{
    static _Thread_local unsigned depth, opened;
    size_t size;
    if (!lk_load_list((LkLoad *)&load->load, "model", LK_U8, &size, error))
        return NULL;
    opened = depth == 0 ? 1 : opened + 1;
    if (opened > MAX_NESTED_MODELS) {
        lk_fail(error, LK_ERROR_LIMIT, "holds more than %d nested models", MAX_NESTED_MODELS);
        return NULL;
    }
    depth++;
    LkModel *model = lk_model_load(lk_arrays_find(load->step->arrays, "model")->bytes,
                                   &lk_saved_model, load->session, error);
    depth--;
    if (!model)
        g_prefix_error(error, "its model ");
    return model;
}

static gboolean translate_labels(SavedModel *self, const LkLabels *pipeline, GError **error)
{
    const LkLabels *own = lk_model_labels(self->model);
    float *weights = g_new(float, own->count);
    self->translation = g_new(int32_t, own->count);
    gboolean any = FALSE;
    for (size_t i = 0; i < own->count; i++) {
        self->translation[i] = lk_labels_find(pipeline, own->names[i]);
        weights[i] = self->translation[i] == LK_NO_LABEL ? 0 : self->weights ? self->weights[i] : 1;
        any |= weights[i] > 0;
    }
    g_free(self->weights);
    self->weights = weights;
    return any || lk_fail(error, LK_ERROR_CONFIG,
                          "has no label in common with the data; use its scores as features");
}

static gboolean load(void *instance, LkLoad *load, GError **error)
{
    SavedModel *self = instance;
    const LkCoreLoad *core = (const LkCoreLoad *)load;
    if (!(self->model = open_nested(core, error)))
        return FALSE;
    if (self->languages && !(self->weights = lk_weigh_labels(&self->model->labels, self->languages,
                                                             NULL, NULL, error)))
        return FALSE;
    if (!lk_keeps_own_labels(core->step->node))
        return translate_labels(self, load->shape->labels, error);
    core->step->labels = lk_model_labels(self->model);
    return TRUE;
}

static void clear(void *instance)
{
    SavedModel *self = instance;
    g_clear_pointer(&self->model, lk_model_unref);
    g_free(self->weights);
    g_free(self->translation);
}

typedef struct {
    const SavedModel *self;
    LkScores *out;
} Delivery;

static void deliver(void *data, size_t first, const LkScores *scores)
{
    const Delivery *delivery = data;
    const int32_t *translation = delivery->self->translation;
    LkScores *out = delivery->out;
    if (!translation) {
        lk_scores_copy(out, first, scores, 0, scores->count);
        if (out->familiarities)
            memcpy(out->familiarities + first, scores->familiarities,
                   scores->count * sizeof(float));
        return;
    }
    for (size_t item = 0; item < scores->count; item++) {
        float *row = lk_scores_row(out, first + item);
        memset(row, 0, out->labels->count * sizeof *row);
        for (size_t label = 0; label < scores->labels->count; label++)
            if (translation[label] != LK_NO_LABEL)
                row[translation[label]] += lk_scores_row(scores, item)[label];
        int32_t decision = scores->decisions[item];
        out->decisions[first + item] = decision == LK_NO_LABEL ? decision : translation[decision];
        out->confidences[first + item] = scores->confidences[item];
    }
}

static gboolean predict(const void *instance, const LkCall *call, LkScores *out, GError **error)
{
    const SavedModel *self = instance;
    LkBatch batch = call->input.batch;
    if (self->unit == UNIT_TEXT) {
        batch.unit = LK_UNIT_TEXT;
        batch.starts_sentence = NULL;
    }
    size_t label_count = lk_model_labels(self->model)->count;
    g_autofree float *weights = g_memdup2(self->weights, label_count * sizeof(float));
    for (size_t i = 0; call->label_weights && self->translation && i < label_count; i++)
        if (weights[i] > 0)
            weights[i] *= call->label_weights[self->translation[i]];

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
    .instance_size = sizeof(SavedModel),
    .check = check,
    .load = load,
    .clear = clear,
    .predict = predict,
};
