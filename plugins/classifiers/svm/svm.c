/* Support vector machines: one for each pair of labels, which vote. */
#include "kernel-model.h"
#include "machines.h"

#include "plugins/common/sparse.h"

#include <math.h>

#define MAX_KERNEL_VALUE 1e30

typedef struct {
    SvmSettings settings;
    LkList class_weights;

    const LkLabels *labels;
    const uint8_t *trained;
    LinearModel linear; /* one of these two is loaded */
    KernelModel kernel;
} Svm;

static const LkOption options[] = {
    {.name = "kernel",
     .help = "the similarity of rows x and y: x.y, (gamma x.y + coef0)^degree, "
             "exp(-gamma |x-y|^2) or tanh(gamma x.y + coef0)",
     .type = LK_OPTION_CHOICE,
     .offset = offsetof(Svm, settings.kernel.type),
     .default_value = "linear",
     .choices = LK_CHOICES("linear", "polynomial", "rbf", "sigmoid")},
    {.name = "solver",
     .help = "descent and liblinear are quick but only linear, and penalise the intercept; libsvm "
             "is exact; auto is descent for the linear kernel",
     .type = LK_OPTION_CHOICE,
     .offset = offsetof(Svm, settings.solver),
     .default_value = "auto",
     .choices = LK_CHOICES("auto", "liblinear", "libsvm", "descent")},
    {.name = "c",
     .help = "the cost of a margin error: larger fits the training data more closely",
     .type = LK_OPTION_REAL,
     .offset = offsetof(Svm, settings.c),
     .default_value = "1",
     .min = 1e-10,
     .max = 1e10},
    {.name = "gamma",
     .help = "the kernel's scale; 1 / (features * their variance) if left out",
     .type = LK_OPTION_REAL,
     .offset = offsetof(Svm, settings.kernel.gamma),
     .above_min = TRUE,
     .max = 1e6},
    {.name = "degree",
     .help = "the polynomial kernel's degree",
     .type = LK_OPTION_INT,
     .offset = offsetof(Svm, settings.kernel.degree),
     .default_value = "3",
     .min = 1,
     .max = 10},
    {.name = "coef0",
     .help = "the constant of the polynomial and sigmoid kernels",
     .type = LK_OPTION_REAL,
     .offset = offsetof(Svm, settings.kernel.coef0),
     .default_value = "0",
     .min = -1e3,
     .max = 1e3},
    {.name = "tolerance",
     .help =
         "how far from optimal a margin may end; 0.001 for libsvm and otherwise 0.1 if left out",
     .type = LK_OPTION_REAL,
     .offset = offsetof(Svm, settings.tolerance),
     .min = 1e-8,
     .max = 0.25},
    {.name = "cache_mb",
     .help = "the room for kernel values, in MiB per thread; libsvm is much quicker on pairs of "
             "labels whose distinct rows, squared, fit at 16 bytes each",
     .type = LK_OPTION_INT,
     .offset = offsetof(Svm, settings.cache_mb),
     .default_value = "256",
     .min = 1,
     .max = 1e6},
    CLASS_WEIGHTS_OPTION(Svm),
    {0},
};

static gboolean is_linear(const Svm *svm)
{
    return svm->settings.kernel.type == KERNEL_LINEAR;
}

static gboolean check(const void *self, G_GNUC_UNUSED size_t input_count, GError **error)
{
    const Svm *svm = self;
    int solver = svm->settings.solver;
    if ((solver == SOLVER_LIBLINEAR || solver == SOLVER_DESCENT) && !is_linear(svm))
        return lk_fail(error, LK_ERROR_CONFIG, "solver: %s has only the linear kernel",
                       solver == SOLVER_DESCENT ? "descent" : "liblinear");
    return TRUE;
}

/* 1 / (columns * the variance of all cells, zeros included) */
static double scaled_gamma(const Samples *samples)
{
    const LkRows *rows = &samples->rows;
    double weight = 0, sum = 0, squares = 0;
    for (size_t i = 0; i < samples->count; i++) {
        const Sample *sample = &samples->all[i];
        weight += sample->weight;
        squares += sample->weight * sparse_squared_norm(rows, sample->row);
        for (size_t entry = rows->starts[sample->row]; entry < rows->starts[sample->row + 1];
             entry++)
            sum += (double)sample->weight * rows->values[entry];
    }
    double spread = squares / weight - (sum / weight) * (sum / weight) / (double)rows->columns;
    return spread > 1e-12 ? 1 / spread : 1;
}

static SvmSettings fill_defaults(const Svm *svm, const Samples *samples)
{
    SvmSettings settings = svm->settings;
    if (settings.solver == SOLVER_AUTO)
        settings.solver = is_linear(svm) ? SOLVER_DESCENT : SOLVER_LIBSVM;
    if (settings.tolerance == 0)
        settings.tolerance =
            settings.solver == SOLVER_LIBSVM ? LIBSVM_TOLERANCE : LIBLINEAR_TOLERANCE;
    if (settings.kernel.gamma == 0 && !is_linear(svm))
        settings.kernel.gamma = scaled_gamma(samples);
    return settings;
}

/* libsvm keeps kernel values in single precision, where they must not overflow. */
static gboolean check_kernel(const Kernel *kernel, const LkRows *rows, GError **error)
{
    for (size_t row = 0; kernel->type == KERNEL_POLYNOMIAL && row < rows->count; row++) {
        double base = kernel->gamma * sparse_squared_norm(rows, row) + fabs(kernel->coef0);
        if (pow(base, kernel->degree) > MAX_KERNEL_VALUE)
            return lk_fail(error, LK_ERROR_TRAINING,
                           "the kernel reaches %.3g, which is too large; lower gamma or degree",
                           pow(base, kernel->degree));
    }
    return TRUE;
}

static gboolean fit(const void *self, LkFit *fitting, GError **error)
{
    const Svm *svm = self;
    g_autoptr(Samples) samples = samples_merge(fitting, &svm->class_weights, error);
    if (!samples)
        return FALSE;
    uint8_t *trained = lk_fit_array(fitting, "trained", LK_U8, samples->label_count);
    for (size_t label = 0; label < samples->label_count; label++)
        trained[label] = samples_have_label(samples, label);

    SvmSettings settings = fill_defaults(svm, samples);
    if (!check_kernel(&settings.kernel, &samples->rows, error))
        return FALSE;
    LinearOutput *machines = pairs_train(fitting, samples, &settings, error);
    if (!machines)
        return FALSE;
    size_t count = pair_count(samples->label_count);
    gboolean stored = TRUE;
    if (is_linear(svm))
        stored = linear_model_store(fitting, machines, count, error);
    else
        kernel_model_store(fitting, &samples->rows, machines, count, settings.kernel.gamma);
    linear_outputs_free(machines, count);
    return stored;
}

static gboolean load(void *self, LkLoad *loading, GError **error)
{
    Svm *svm = self;
    svm->labels = loading->shape->labels;
    svm->trained = lk_load_array(loading, "trained", LK_U8, svm->labels->count, error);
    if (!svm->trained)
        return FALSE;
    size_t count = pair_count(svm->labels->count);
    return is_linear(svm)
               ? linear_model_load(&svm->linear, loading, count, error)
               : kernel_model_load(&svm->kernel, loading, svm->settings.kernel, count, error);
}

static void decide(const void *self, const LkCall *call, size_t first, size_t count,
                   float *decisions)
{
    const Svm *svm = self;
    if (is_linear(svm))
        linear_model_score(&svm->linear, call->input.rows, first, count, decisions);
    else
        for (size_t i = 0; i < count; i++)
            kernel_model_decide(&svm->kernel, call->scratch, call->input.rows, first + i,
                                decisions + i * svm->kernel.machine_count);
}

static gboolean predict(const void *self, const LkCall *call, LkScores *out,
                        G_GNUC_UNUSED GError **error)
{
    vote(self, decide, ((const Svm *)self)->trained, call, out);
    return TRUE;
}

static void describe(const void *self, LkReport *out)
{
    const Svm *svm = self;
    lk_report_metric(out, "machines", (double)pair_count(svm->labels->count));
    if (is_linear(svm)) {
        linear_model_describe(&svm->linear, out);
    } else {
        lk_report_metric(out, "support_vectors", (double)svm->kernel.vector_count);
        lk_report_metric(out, "gamma", svm->kernel.kernel.gamma);
    }
}

/* The winner's decision value against each other label. */
static void report_contests(const Svm *svm, const LkCall *call, size_t item, size_t winner,
                            LkReport *out)
{
    size_t labels = svm->labels->count;
    g_autofree float *decisions = g_new(float, pair_count(labels));
    decide(svm, call, item, 1, decisions);
    g_autofree char *title = g_strdup_printf("Machines of %s", svm->labels->names[winner]);
    LkTable *table = lk_report_table(out, title, LK_TABLE_PLAIN, LK_COLUMNS("against", "margin"));
    for (size_t label = 0; label < labels; label++)
        if (label != winner && svm->trained[label]) {
            float decision = decisions[pair_index(MIN(label, winner), MAX(label, winner), labels)];
            lk_table_string(table, svm->labels->names[label]);
            lk_table_real(table, winner < label ? decision : -decision);
        }
}

static void explain(const void *self, const LkCall *call, const LkScores *scores, size_t item,
                    LkReport *out)
{
    const Svm *svm = self;
    int32_t best, rival;
    if (!linear_model_top_labels(scores, item, &best, &rival))
        return;
    if (is_linear(svm)) {
        size_t pair = pair_index(MIN(best, rival), MAX(best, rival), svm->labels->count);
        LinearContrast contrast = {.best = best,
                                   .rival = rival,
                                   .plus = best < rival ? pair : LINEAR_NO_OUTPUT,
                                   .minus = best < rival ? LINEAR_NO_OUTPUT : pair};
        linear_model_contrast(&svm->linear, call->input.rows, item, contrast, out);
    }
    report_contests(svm, call, item, best, out);
}

LK_PLUGIN(.kind = LK_CLASSIFIER, .name = "svm",
          .summary = "one-vs-one support vector machines, linear or with a kernel",
          .takes = LK_FLOW_ROWS, .flags = LK_ADDS_REPEATED_COLUMNS | LK_IGNORES_CONTEXT,
          .options = options, .instance_size = sizeof(Svm), .scratch_size = sizeof(KernelScratch),
          .check = check, .fit = fit, .load = load, .clear_scratch = kernel_scratch_clear,
          .predict = predict, .describe = describe, .explain = explain);
