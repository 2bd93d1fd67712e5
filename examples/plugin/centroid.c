/* A classifier: each label is the mean direction of its training rows, and
 *     P(label | row) is proportional to exp(sharpness * cosine(row, label's direction)). */
#include <lidkit/plugin.h>

#include <math.h>

typedef struct {
    double sharpness;        /* an option, filled in by the core */
    const float *directions; /* columns x labels; set by `load` */
    size_t columns;
} Centroid;

static const LkOption options[] = {
    {.name = "sharpness",
     .help = "how strongly the nearest label is favoured",
     .type = LK_OPTION_REAL,
     .offset = offsetof(Centroid, sharpness),
     .default_value = "30",
     .above_min = TRUE,
     .max = 1000},
    {0},
};

static float row_length(const LkRows *rows, size_t item)
{
    float squares = 0;
    for (size_t i = rows->starts[item]; i < rows->starts[item + 1]; i++)
        squares += rows->values[i] * rows->values[i];
    return sqrtf(squares);
}

static void scale_to_unit_length(float *directions, size_t columns, size_t labels)
{
    for (size_t label = 0; label < labels; label++) {
        float squares = 0;
        for (size_t cell = label; cell < columns * labels; cell += labels)
            squares += directions[cell] * directions[cell];
        for (size_t cell = label; squares > 0 && cell < columns * labels; cell += labels)
            directions[cell] /= sqrtf(squares);
    }
}

/* Learns, and hands all that it has learned to the core as named arrays. */
static gboolean fit(G_GNUC_UNUSED const void *self, LkFit *fitting, GError **error)
{
    const LkRows *rows = fitting->train->input.rows;
    const LkItems *items = &fitting->train->items;
    size_t labels = fitting->shape->labels->count;
    if (!lk_check_memory((double)(rows->columns * labels * sizeof(float)), "use fewer features",
                         error))
        return FALSE;

    float *directions = lk_fit_array(fitting, "directions", LK_F32, rows->columns * labels);
    for (size_t item = 0; item < rows->count; item++) {
        float length = row_length(rows, item);
        for (size_t i = rows->starts[item]; length > 0 && i < rows->starts[item + 1]; i++)
            directions[rows->indices[i] * labels + items->labels[item]] +=
                items->weights[item] * rows->values[i] / length;
    }
    scale_to_unit_length(directions, rows->columns, labels);
    return TRUE;
}

/* Gets the arrays back, after `fit` or from a model file. The core refuses one of another size. */
static gboolean load(void *self, LkLoad *loading, GError **error)
{
    Centroid *centroid = self;
    centroid->columns = loading->shape->columns;
    centroid->directions = lk_load_array(loading, "directions", LK_F32,
                                         centroid->columns * loading->shape->labels->count, error);
    return centroid->directions != NULL;
}

/* Scores a batch. Many threads may be here at once, so it only reads the instance. */
static gboolean predict(const void *self, const LkCall *call, LkScores *out,
                        G_GNUC_UNUSED GError **error)
{
    const Centroid *centroid = self;
    const LkRows *rows = call->input.rows;
    size_t labels = out->labels->count;
    for (size_t item = 0; item < out->count; item++) {
        float *scores = lk_scores_row(out, item);
        float length = row_length(rows, item);
        /* With no known feature, it abstains. */
        for (size_t label = 0; label < labels; label++)
            scores[label] = length > 0 ? 0 : -INFINITY;
        for (size_t i = rows->starts[item]; length > 0 && i < rows->starts[item + 1]; i++) {
            const float *column = centroid->directions + rows->indices[i] * labels;
            float factor = (float)centroid->sharpness * rows->values[i] / length;
            for (size_t label = 0; label < labels; label++)
                scores[label] += factor * column[label];
        }
    }
    lk_scores_softmax(out, call->label_weights);
    return TRUE;
}

/* Optional: what `lidkit inspect` shows. */
static void describe(const void *self, LkReport *out)
{
    lk_report_metric(out, "features", (double)((const Centroid *)self)->columns);
}

LK_PLUGIN(.kind = LK_CLASSIFIER, .name = "centroid", .summary = "the nearest centroid, by cosine",
          .takes = LK_FLOW_ROWS, .options = options, .instance_size = sizeof(Centroid), .fit = fit,
          .load = load, .predict = predict, .describe = describe);
