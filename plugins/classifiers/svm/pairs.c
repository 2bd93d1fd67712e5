/* Trains a machine for each pair of labels, having checked that they will fit. */
#include "machines.h"

#define MANY_MACHINES 2000

typedef struct {
    uint32_t first, second;
    size_t samples;
} Pair;

typedef struct {
    Training training;
    GArray *pairs;
    LinearOutput *machines;
    int finished, unconverged; /* atomic */
} OneVsOne;

static void train_pair(void *data, size_t index, G_GNUC_UNUSED unsigned thread)
{
    OneVsOne *fitting = data;
    LkFit *fit = fitting->training.fit;
    if (!lk_fit_continues(fit, NULL))
        return;
    Pair pair = g_array_index(fitting->pairs, Pair, index);
    size_t place = pair_index(pair.first, pair.second, fitting->training.samples->label_count);
    gboolean descends = fitting->training.settings->solver == SOLVER_DESCENT;
    if (!(descends ? descent_train : machine_train)(&fitting->training, pair.first, pair.second,
                                                    &fitting->machines[place]))
        g_atomic_int_inc(&fitting->unconverged);
    lk_fit_progress(fit, (g_atomic_int_add(&fitting->finished, 1) + 1.0) / fitting->pairs->len,
                    NULL);
}

static int larger_first(const void *left_pair, const void *right_pair)
{
    const Pair *left = left_pair, *right = right_pair;
    return (left->samples < right->samples) - (left->samples > right->samples);
}

/* The pairs whose labels both have samples. Starting the largest first keeps all threads busy. */
static GArray *list_pairs(const Samples *samples)
{
    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(Pair));
    for (uint32_t first = 0; first < samples->label_count; first++)
        for (uint32_t second = first + 1; second < samples->label_count; second++)
            if (samples_have_label(samples, first) && samples_have_label(samples, second)) {
                Pair pair = {first, second,
                             samples_of_label(samples, first) + samples_of_label(samples, second)};
                g_array_append_val(pairs, pair);
            }
    g_array_sort(pairs, larger_first);
    return pairs;
}

static double *find_copy_weights(const Samples *samples)
{
    double *copy_weights = g_new0(double, samples->label_count);
    g_autofree uint8_t *flags = g_new0(uint8_t, samples->label_count);
    for (size_t label = 0; label < samples->label_count; label++) {
        flags[label] = TRUE;
        if (samples_have_label(samples, label))
            copy_weights[label] = two_class_copy_weight(samples, flags);
        flags[label] = FALSE;
    }
    return copy_weights;
}

/* The sum over labels of how many columns their rows use. */
static double count_label_columns(const Samples *samples)
{
    const LkRows *rows = &samples->rows;
    g_autofree uint32_t *labels_seen = g_new0(uint32_t, rows->columns);
    size_t count = 0;
    for (size_t i = 0; i < samples->count; i++) {
        const Sample *sample = &samples->all[i];
        for (size_t entry = rows->starts[sample->row]; entry < rows->starts[sample->row + 1];
             entry++) {
            count += labels_seen[rows->indices[entry]] <= sample->label;
            labels_seen[rows->indices[entry]] = sample->label + 1;
        }
    }
    return (double)count;
}

static gboolean check_size(const Training *training, GError **error)
{
    const Samples *samples = training->samples;
    size_t labels = samples->label_count, pairs = pair_count(labels);
    double most = 0, second_most = 0;
    for (size_t label = 0; label < labels; label++)
        if (samples_have_label(samples, label)) {
            double copies = samples_weigh_label(samples, label) / training->copy_weights[label];
            second_most = MAX(second_most, MIN(most, copies));
            most = MAX(most, copies);
        }

    /* Each label is in labels - 1 machines, which are held twice while they are stored. */
    double entries = training->settings->kernel.type == KERNEL_LINEAR ? count_label_columns(samples)
                                                                      : (double)samples->count;
    double bytes = (double)(labels - 1) * entries * 2 * (sizeof(uint32_t) + sizeof(float)) +
                   (double)pairs * (sizeof(LinearOutput) + sizeof(Pair));
    if (training->settings->solver == SOLVER_DESCENT) {
        g_autofree char *advice = g_strdup_printf(
            "there are %zu labels and %zu features; keep fewer features with min_df or "
            "max_features, or fewer labels",
            samples->label_count, samples->rows.columns);
        return lk_check_memory(bytes, advice, error);
    }
    gboolean uses_libsvm = training->settings->solver == SOLVER_LIBSVM;
    unsigned at_once = uses_libsvm ? MIN(training->fit->threads, pairs) : 1;
    double copies = most + second_most;
    if (uses_libsvm)
        bytes +=
            at_once * MIN(training->settings->cache_mb * MEBIBYTE, copies * copies * sizeof(float));
    return two_class_check_size(samples, copies, at_once, bytes, error);
}

LinearOutput *pairs_train(LkFit *fit, const Samples *samples, const SvmSettings *settings,
                          GError **error)
{
    g_autofree double *copy_weights = find_copy_weights(samples);
    OneVsOne fitting = {
        .training = {
            .fit = fit, .samples = samples, .settings = settings, .copy_weights = copy_weights}};
    if (!liblinear_prepare(error) || !libsvm_prepare(error) ||
        !check_size(&fitting.training, error))
        return NULL;

    g_auto(NodeRows) nodes = {0};
    if (settings->solver != SOLVER_DESCENT)
        nodes = node_rows_new(&samples->rows, settings->kernel.type == KERNEL_LINEAR);
    g_autoptr(GArray) pairs = list_pairs(samples);
    if (pairs->len > MANY_MACHINES)
        lk_fit_warn(fit, "%zu labels take %u machines; logistic is far smaller and quicker",
                    samples->label_count, pairs->len);
    fitting.training.nodes = &nodes;
    fitting.pairs = pairs;
    fitting.machines = g_new0(LinearOutput, pair_count(samples->label_count) + 1);
    if (settings->solver != SOLVER_LIBLINEAR)
        lk_fit_parallel(fit, pairs->len, train_pair, &fitting);
    else /* liblinear holds the lock on rand(), so more threads would only wait */
        for (size_t index = 0; index < pairs->len; index++)
            train_pair(&fitting, index, 0);

    if (!lk_fit_continues(fit, error)) {
        linear_outputs_free(fitting.machines, pair_count(samples->label_count));
        return NULL;
    }
    if (fitting.unconverged)
        lk_fit_warn(fit, "%d of %u machines have not converged; lower c, or set solver = libsvm",
                    fitting.unconverged, pairs->len);
    return fitting.machines;
}
