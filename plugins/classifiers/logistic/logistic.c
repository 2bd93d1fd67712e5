/* Logistic regression with an L2 penalty: one softmax over all labels, or a sigmoid for each. */
#include "logistic.h"

#include "plugins/common/linear-model.h"

#include <math.h>

enum { MULTINOMIAL, ONE_VS_REST };

typedef struct {
    int multiclass;
    LogisticSettings settings;
    LkList class_weights;
    LinearModel model;
} Logistic;

static const LkOption options[] = {
    {LK_FIELD(Logistic, multiclass),
     .help = "multinomial fits one softmax, with a free intercept; ovr fits each label against the "
             "rest with liblinear, which penalises the intercept",
     .type = LK_OPTION_CHOICE, .default_value = "multinomial",
     .choices = LK_CHOICES("multinomial", "ovr")},
    {.name = "c",
     .help = "the inverse strength of the L2 penalty: larger fits the training data more closely",
     .type = LK_OPTION_REAL,
     .offset = offsetof(Logistic, settings.c),
     .default_value = "1",
     .min = 1e-10,
     .max = 1e10},
    {.name = "max_iterations",
     .help = "the most Newton steps, after which it warns; for ovr, liblinear fixes them at 1,000",
     .type = LK_OPTION_INT,
     .offset = offsetof(Logistic, settings.max_iterations),
     .default_value = "2000",
     .min = 1,
     .max = 1e9},
    {.name = "tolerance",
     .help = "training goes on until a step changes the log-odds by less than this; for ovr, "
             "liblinear gets a fiftieth of it",
     .type = LK_OPTION_REAL,
     .offset = offsetof(Logistic, settings.tolerance),
     .default_value = "0.005",
     .min = 1e-4,
     .max = 0.5},
    CLASS_WEIGHTS_OPTION(Logistic),
    {0},
};

static gboolean fit(const void *self, LkFit *fitting, GError **error)
{
    const Logistic *logistic = self;
    g_autoptr(Samples) samples = samples_merge(fitting, &logistic->class_weights, error);
    if (!samples)
        return FALSE;
    return logistic->multiclass == MULTINOMIAL
               ? multinomial_fit(fitting, samples, &logistic->settings, error)
               : one_vs_rest_fit(fitting, samples, &logistic->settings, error);
}

static gboolean load(void *self, LkLoad *loading, GError **error)
{
    Logistic *logistic = self;
    return linear_model_load(&logistic->model, loading, loading->shape->labels->count, error);
}

/* Only a label that is ruled out gets exactly 0. */
LK_VECTORIZED static void apply_sigmoid(float *scores, size_t count)
{
    for (size_t i = 0; i < count; i++)
        scores[i] = scores[i] == -INFINITY ? 0 : 1 / (1 + lk_exp(MIN(-scores[i], 80)));
}

static gboolean predict(const void *self, const LkCall *call, LkScores *out,
                        G_GNUC_UNUSED GError **error)
{
    const Logistic *logistic = self;
    if (logistic->multiclass == MULTINOMIAL) {
        linear_model_predict(&logistic->model, call, out);
    } else {
        linear_model_score(&logistic->model, call->input.rows, 0, out->count, out->probabilities);
        apply_sigmoid(out->probabilities, out->count * out->labels->count);
        lk_scores_normalize(out, call->label_weights);
    }
    return TRUE;
}

static void describe(const void *self, LkReport *out)
{
    linear_model_describe(&((const Logistic *)self)->model, out);
}

static void explain(const void *self, const LkCall *call, const LkScores *scores, size_t item,
                    LkReport *out)
{
    linear_model_explain(&((const Logistic *)self)->model, call, scores, item, out);
}

LK_PLUGIN(.kind = LK_CLASSIFIER, .name = "logistic",
          .summary = "logistic regression, multinomial or one-vs-rest", .takes = LK_FLOW_ROWS,
          .flags = LK_ADDS_REPEATED_COLUMNS | LK_IGNORES_CONTEXT, .options = options,
          .instance_size = sizeof(Logistic), .fit = fit, .load = load, .predict = predict,
          .describe = describe, .explain = explain);
