/* What a linear model holds, and the features behind one of its answers. */
#include "linear-model.h"

#include <math.h>

#define FEATURES_SHOWN 10

typedef struct {
    uint32_t column;
    double value;
    double evidence;
} Feature;

static int by_column(const void *left, const void *right)
{
    const Feature *a = left, *b = right;
    return (a->column > b->column) - (a->column < b->column);
}

static int by_strength(const void *left, const void *right)
{
    double a = fabs(((const Feature *)left)->evidence);
    double b = fabs(((const Feature *)right)->evidence);
    return (a < b) - (a > b);
}

/* A row's features, with the values of a repeated column added up. */
static GArray *features_of(const LkRows *rows, size_t item)
{
    GArray *features = g_array_new(FALSE, FALSE, sizeof(Feature));
    for (size_t i = rows->starts[item]; i < rows->starts[item + 1]; i++) {
        Feature feature = {.column = rows->indices[i], .value = rows->values[i]};
        g_array_append_val(features, feature);
    }
    g_array_sort(features, by_column);

    Feature *list = (Feature *)features->data;
    guint kept = 0;
    for (guint i = 0; i < features->len; i++) {
        if (kept && list[kept - 1].column == list[i].column)
            list[kept - 1].value += list[i].value;
        else
            list[kept++] = list[i];
    }
    return g_array_set_size(features, kept);
}

static double weight_or_zero(const LinearModel *model, uint32_t column, size_t output)
{
    return output == LINEAR_NO_OUTPUT ? 0 : linear_model_weight(model, column, output);
}

static double bias_or_zero(const LinearModel *model, size_t output)
{
    return output == LINEAR_NO_OUTPUT ? 0 : model->bias[output];
}

/* Lists the strongest features whose evidence has this sign. */
static void report_side(const LinearModel *model, const GArray *features, double sign,
                        int32_t favoured, int32_t other, LkReport *out)
{
    const char *const *names = model->shape->labels->names;
    g_autofree char *title = g_strdup_printf("For %s, against %s", names[favoured], names[other]);
    LkTable *table =
        lk_report_table(out, title, LK_TABLE_PLAIN, LK_COLUMNS("feature", "value", "evidence"));
    g_autoptr(GString) name = g_string_new(NULL);
    for (guint i = 0, shown = 0; i < features->len && shown < FEATURES_SHOWN; i++) {
        const Feature *feature = &g_array_index(features, Feature, i);
        if (sign * feature->evidence <= 0)
            continue;
        lk_shape_name_column(model->shape, feature->column, g_string_truncate(name, 0));
        lk_table_text(table, (LkText){name->str, name->len});
        lk_table_real(table, feature->value);
        if (isinf(feature->evidence))
            lk_table_string(table, "decisive");
        else
            lk_table_real(table, sign * feature->evidence);
        shown++;
    }
}

void linear_model_contrast(const LinearModel *model, const LkRows *rows, size_t item,
                           LinearContrast contrast, LkReport *out)
{
    g_autoptr(GArray) features = features_of(rows, item);
    double bias = bias_or_zero(model, contrast.plus) - bias_or_zero(model, contrast.minus);
    double margin = bias;
    for (guint i = 0; i < features->len; i++) {
        Feature *feature = &g_array_index(features, Feature, i);
        double evidence = feature->value * (weight_or_zero(model, feature->column, contrast.plus) -
                                            weight_or_zero(model, feature->column, contrast.minus));
        feature->evidence = isnan(evidence) ? 0 : evidence;
        margin += feature->evidence;
    }
    g_array_sort(features, by_strength);

    if (isfinite(bias))
        lk_report_metric(out, "bias", bias);
    if (isfinite(margin))
        lk_report_metric(out, "margin", margin);
    report_side(model, features, 1, contrast.best, contrast.rival, out);
    report_side(model, features, -1, contrast.rival, contrast.best, out);
}

gboolean linear_model_top_labels(const LkScores *scores, size_t item, int32_t *best, int32_t *rival)
{
    const float *row = lk_scores_row(scores, item);
    *best = scores->decisions[item];
    *rival = LK_NO_LABEL;
    for (int32_t label = 0; label < (int32_t)scores->labels->count; label++)
        if (label != *best && (*rival == LK_NO_LABEL || row[label] > row[*rival]))
            *rival = label;
    return *best != LK_NO_LABEL && *rival != LK_NO_LABEL;
}

/* Where the other probabilities are all too small for a float, the outputs still rank them. */
static int32_t rival_by_output(const LinearModel *model, const LkCall *call, size_t item,
                               LinearContrast contrast)
{
    g_autofree float *outputs = g_new(float, model->outputs);
    linear_model_score(model, call->input.rows, item, 1, outputs);
    int32_t rival = LK_NO_LABEL;
    for (int32_t label = 0; label < (int32_t)model->outputs; label++) {
        gboolean excluded = call->label_weights && call->label_weights[label] == 0;
        if (label != contrast.best && !excluded &&
            (rival == LK_NO_LABEL || outputs[label] > outputs[rival]))
            rival = label;
    }
    return rival == LK_NO_LABEL ? contrast.rival : rival;
}

void linear_model_explain(const LinearModel *model, const LkCall *call, const LkScores *scores,
                          size_t item, LkReport *out)
{
    LinearContrast contrast;
    if (!linear_model_top_labels(scores, item, &contrast.best, &contrast.rival))
        return;
    if (lk_scores_row(scores, item)[contrast.rival] == 0)
        contrast.rival = rival_by_output(model, call, item, contrast);
    contrast.plus = contrast.best;
    contrast.minus = contrast.rival;
    linear_model_contrast(model, call->input.rows, item, contrast, out);
}

void linear_model_describe(const LinearModel *model, LkReport *out)
{
    size_t columns = model->shape->columns;
    lk_report_metric(out, "features", (double)columns);
    lk_report_metric(out, "weights",
                     (double)(model->stride ? columns * model->outputs : model->starts[columns]));
}
