/* Checks that a plugin keeps the promises of plugin.h, on words and on whole texts. */
#include "../base/names.h"
#include "../config/options.h"
#include "conformance/observe.h"
#include "conformance/rig.h"
#include "conformance/samples.h"
#include "loader.h"

#define BATCH_TOLERANCE 1e-5

enum { TRAINING_SENTENCES = 150, FEW_SENTENCES = 30, ANSWERING_TASKS = 4 };

/* The plugin at work on one unit. */
typedef struct {
    const LkPlugin *plugin;
    const LkRig *rig;
    LkUnit unit;
    LkData *train, *test;
    LkBatch batch;  /* of `test` */
    LkModel *model; /* trained on one thread */
    GArray *record; /* of `batch` in one call */
} Exam;

/* ---- Options ---- */

static gboolean overlap(const LkOption *one, const LkOption *other)
{
    return one->offset < other->offset + lk_option_field_size(other->type) &&
           other->offset < one->offset + lk_option_field_size(one->type);
}

static const char *find_option_fault(const LkOption *table, const LkOption *option)
{
    if (!lk_is_name(option->name))
        return "has a name that a config cannot hold";
    if (option->min > option->max)
        return "has a `min` above its `max`";
    if (option->required && option->default_value)
        return "is required, so its default would never be used";
    for (const LkOption *earlier = table; earlier < option; earlier++) {
        if (g_ascii_strcasecmp(earlier->name, option->name) == 0)
            return "is listed twice";
        if (overlap(earlier, option))
            return "shares its field with another: check `offset` and `type`";
    }
    return NULL;
}

static gboolean check_options(Exam *exam, GError **error)
{
    const LkOption *table = exam->plugin->options;
    for (const LkOption *option = table; option && option->name; option++) {
        const char *fault = find_option_fault(table, option);
        if (fault)
            return lk_fail(error, LK_ERROR_PLUGIN, "the option '%s' %s", option->name, fault);
    }
    return lk_rig_check(exam->rig, error);
}

/* ---- Steps of a model ---- */

static gboolean check_training(Exam *exam, GError **error)
{
    exam->model = lk_rig_train(exam->rig, &(LkRigRun){.train = exam->train, .threads = 1}, error);
    return exam->model != NULL;
}

static gboolean check_output(Exam *exam, GError **error)
{
    exam->record = lk_observe(exam->model, &exam->batch, &(LkViewing){0}, error);
    return exam->record != NULL;
}

static gboolean gives_the_same(const Exam *exam, const LkModel *model, size_t sentences_per_call,
                               const char *occasion, GError **error)
{
    LkViewing viewing = {.sentences_per_call = sentences_per_call};
    g_autoptr(GArray) record = lk_observe(model, &exam->batch, &viewing, error);
    return record &&
           lk_records_agree(exam->record, record, sentences_per_call ? BATCH_TOLERANCE : 0,
                            &exam->batch, occasion, error);
}

static gboolean check_batch_sizes(Exam *exam, GError **error)
{
    return gives_the_same(exam, exam->model, 1, "in a batch of one sentence", error) &&
           gives_the_same(exam, exam->model, 7, "in a batch of seven sentences", error);
}

static gboolean check_shortcuts(Exam *exam, GError **error)
{
    LkViewing viewing = {.decisions_only = TRUE};
    g_autoptr(GArray) plain = lk_observe(exam->model, &exam->batch, &viewing, error);
    viewing.allows_shortcuts = TRUE;
    g_autoptr(GArray) quick = plain ? lk_observe(exam->model, &exam->batch, &viewing, error) : NULL;
    return quick && lk_records_agree(plain, quick, BATCH_TOLERANCE, &exam->batch,
                                     "with `best_only` or `may_repeat_columns`", error);
}

static gboolean check_context(Exam *exam, GError **error)
{
    if (!(exam->plugin->flags & LK_IGNORES_CONTEXT))
        return TRUE;
    LkBatch alone = {.unit = exam->unit, .count = exam->batch.count, .texts = exam->batch.texts};
    g_autoptr(GArray) record =
        lk_observe(exam->model, &alone, &(LkViewing){.sentences_per_call = 1}, error);
    return record &&
           lk_records_agree(exam->record, record, BATCH_TOLERANCE, &alone,
                            "without its hint and neighbours, despite LK_IGNORES_CONTEXT", error);
}

/* Another fit comes in between, to overwrite whatever the first left outside its arrays. */
static gboolean check_round_trip(Exam *exam, GError **error)
{
    g_autoptr(LkData) data = lk_samples_new(exam->unit, 2, FEW_SENTENCES, 3);
    g_autoptr(LkModel) other =
        lk_rig_train(exam->rig, &(LkRigRun){.train = data, .threads = 1}, error);
    g_autoptr(LkModel) reloaded = other ? lk_rig_reload(exam->rig, exam->model, error) : NULL;
    return reloaded && gives_the_same(exam, reloaded, 0, "after saving and loading", error) &&
           gives_the_same(exam, exam->model, 0, "once another model is loaded", error);
}

static gboolean answer_on_thread(void *data, G_GNUC_UNUSED size_t index,
                                 G_GNUC_UNUSED unsigned thread, GError **error)
{
    const Exam *exam = data;
    return gives_the_same(exam, exam->model, 0, "while another thread uses the model", error);
}

static gboolean check_threads(Exam *exam, GError **error)
{
    g_autoptr(LkModel) twin =
        lk_rig_train(exam->rig, &(LkRigRun){.train = exam->train, .threads = 2}, error);
    if (!twin)
        return FALSE;
    if (!g_bytes_equal(lk_model_bytes(twin), lk_model_bytes(exam->model)))
        return lk_fail(error, LK_ERROR_PLUGIN,
                       "the same data and seed gave different arrays on 1 and 2 threads");
    g_autoptr(LkWorkers) workers = lk_workers_new(2);
    return lk_workers_try(workers, ANSWERING_TASKS, answer_on_thread, exam, error);
}

static gboolean is_well_formed(const LkModel *model, const LkBatch *batch, const LkViewing *viewing,
                               GError **error)
{
    g_autoptr(GArray) record = lk_observe(model, batch, viewing, error);
    return record != NULL;
}

static gboolean check_label_weights(Exam *exam, GError **error)
{
    static const float weights[][LK_SAMPLE_LABELS] = {{0, 1, 0.5F}, {1, 0, 0}, {0.001F, 1, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(weights); i++) {
        LkViewing plain = {.label_weights = weights[i]};
        LkViewing quick = {
            .label_weights = weights[i], .allows_shortcuts = TRUE, .decisions_only = TRUE};
        if (!is_well_formed(exam->model, &exam->batch, &plain, error) ||
            !is_well_formed(exam->model, &exam->batch, &quick, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean explains(LkModel *model, const LkBatch *batch, GError **error)
{
    g_free(lk_model_describe(model));
    g_autofree char *explanation = lk_model_explain(model, batch, NULL, error);
    return explanation != NULL;
}

static gboolean copes_with_odd_text(const Exam *exam, LkModel *model, GError **error)
{
    /* A model of texts is asked about words too; one of words gets texts cut up for it. */
    for (LkUnit unit = exam->unit; unit <= LK_UNIT_WORD; unit++) {
        g_autoptr(LkData) data = lk_samples_new(unit, LK_SAMPLE_LABELS, LK_SAMPLE_LABELS, 4);
        lk_samples_add_odd(data);
        LkBatch batch = lk_data_items(data).batch;
        if (!is_well_formed(model, &batch, &(LkViewing){0}, error) ||
            !explains(model, &batch, error))
            return FALSE;
        batch.hints = NULL;
        if (!is_well_formed(model, &batch, &(LkViewing){.sentences_per_call = 1}, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean check_odd_text(Exam *exam, GError **error)
{
    return copes_with_odd_text(exam, exam->model, error);
}

static gboolean check_odd_training(Exam *exam, GError **error)
{
    g_autoptr(LkData) odd = lk_samples_new(exam->unit, 1, FEW_SENTENCES, 5);
    lk_samples_add_odd(odd);
    g_autoptr(LkData) two_labels = lk_samples_new(exam->unit, 2, FEW_SENTENCES, 6);
    const struct {
        const char *name;
        LkRigRun run;
    } cases[] = {
        {"one label and odd texts", {.train = odd, .threads = 1}},
        {"a label that has no items", {.train = exam->train, .own = two_labels, .threads = 1}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(LkModel) model = lk_rig_train(exam->rig, &cases[i].run, error);
        if (!model || !copes_with_odd_text(exam, model, error)) {
            g_prefix_error(error, "with %s: ", cases[i].name);
            return FALSE;
        }
    }
    return TRUE;
}

/* ---- Evaluators ---- */

static json_t *evaluate(const Exam *exam, LkData *train, LkData *test, unsigned threads,
                        GError **error)
{
    return lk_rig_evaluate(exam->rig, &(LkRigRun){.train = train, .test = test, .threads = threads},
                           error);
}

static gboolean check_report(Exam *exam, GError **error)
{
    g_autoptr(json_t) report = evaluate(exam, exam->train, exam->test, 1, error);
    return report && (json_object_size(json_object_get(report, "metrics")) > 0 ||
                      json_array_size(json_object_get(report, "tables")) > 0 ||
                      lk_fail(error, LK_ERROR_PLUGIN, "it reports no metric and no table"));
}

static gboolean check_report_threads(Exam *exam, GError **error)
{
    g_autoptr(json_t) one = evaluate(exam, exam->train, exam->test, 1, error);
    g_autoptr(json_t) two = one ? evaluate(exam, exam->train, exam->test, 2, error) : NULL;
    return two && (json_equal(one, two) ||
                   lk_fail(error, LK_ERROR_PLUGIN, "its report differs on 1 and 2 threads"));
}

/* The model has one label, so most gold labels are unknown to it. */
static gboolean check_odd_report(Exam *exam, GError **error)
{
    g_autoptr(LkData) train = lk_samples_new(exam->unit, 1, 1, 5);
    g_autoptr(LkData) test = lk_samples_new(exam->unit, LK_SAMPLE_LABELS, LK_SAMPLE_LABELS, 4);
    lk_samples_add_odd(test);
    g_autoptr(json_t) report = evaluate(exam, train, test, 1, error);
    return report != NULL;
}

/* ---- All checks ---- */

enum {
    SCORERS = 1 << LK_CLASSIFIER | 1 << LK_COMBINER,
    STEPS = SCORERS | 1 << LK_PREPROCESSOR | 1 << LK_FEATURIZER,
    EVALUATORS = 1 << LK_EVALUATOR,
};

typedef struct {
    const char *name;
    gboolean (*run)(Exam *exam, GError **error);
    unsigned kinds;
    gboolean is_needed_later;
} Check;

static const Check checks[] = {
    {"options", check_options, STEPS | EVALUATORS, TRUE},
    {"training", check_training, STEPS, TRUE},
    {"well-formed output", check_output, STEPS, TRUE},
    {"any batch size", check_batch_sizes, STEPS, FALSE},
    {"shortcuts", check_shortcuts, SCORERS | 1 << LK_FEATURIZER, FALSE},
    {"items alone", check_context, STEPS, FALSE},
    {"label weights", check_label_weights, SCORERS, FALSE},
    {"empty and odd text", check_odd_text, STEPS, FALSE},
    {"save and load", check_round_trip, STEPS, FALSE},
    {"threads", check_threads, STEPS, FALSE},
    {"odd training data", check_odd_training, STEPS, FALSE},
    {"well-formed output", check_report, EVALUATORS, TRUE},
    {"empty and odd text", check_odd_report, EVALUATORS, FALSE},
    {"threads", check_report_threads, EVALUATORS, FALSE},
};

static void free_exam(void *data)
{
    Exam *exam = data;
    lk_data_unref(exam->train);
    lk_data_unref(exam->test);
    g_clear_pointer(&exam->model, lk_model_unref);
    g_clear_pointer(&exam->record, g_array_unref);
    g_free(exam);
}

static GPtrArray *new_exams(const LkPlugin *plugin, const LkRig *rig)
{
    GPtrArray *exams = g_ptr_array_new_with_free_func(free_exam);
    for (LkUnit unit = LK_UNIT_TEXT; unit <= LK_UNIT_WORD; unit++) {
        Exam *exam = g_new(Exam, 1);
        *exam = (Exam){.plugin = plugin,
                       .rig = rig,
                       .unit = unit,
                       .train = lk_samples_new(unit, LK_SAMPLE_LABELS, TRAINING_SENTENCES, 1),
                       .test = lk_samples_new(unit, LK_SAMPLE_LABELS, FEW_SENTENCES, 2)};
        exam->batch = lk_data_items(exam->test).batch;
        g_ptr_array_add(exams, exam);
    }
    return exams;
}

/* A plugin may refuse to train on one unit, with LK_ERROR_CONFIG; that exam is then dropped. */
static gboolean run_check(const Check *check, GPtrArray *exams, json_t *outcomes)
{
    g_autofree char *reason = NULL;
    gboolean passed = TRUE;
    for (guint i = 0; passed && i < exams->len; i++) {
        Exam *exam = exams->pdata[i];
        g_autoptr(GError) error = NULL;
        if (check->run(exam, &error))
            continue;
        passed = check->run == check_training && exams->len > 1 &&
                 g_error_matches(error, LK_ERROR, LK_ERROR_CONFIG);
        g_free(reason);
        reason = check->run == check_options
                     ? g_strdup(error->message)
                     : g_strdup_printf("%s %ss: %s", passed ? "it refuses" : "on",
                                       lk_unit_name(exam->unit), error->message);
        if (passed)
            g_ptr_array_remove_index(exams, i--);
    }
    json_array_append_new(outcomes, json_pack("{ss sb so}", "name", check->name, "passed", passed,
                                              "reason", lk_json_string(reason)));
    return passed;
}

char *lk_plugin_check(const char *path, const char *const *settings, const LkHost *host,
                      GError **error)
{
    const LkPlugin *plugin = lk_plugin_open(path, error);
    g_autoptr(LkRig) rig = plugin ? lk_rig_new(plugin, settings, host, error) : NULL;
    if (!rig)
        return NULL;
    g_autoptr(LkSession) session = lk_session_new(host);
    g_autoptr(GPtrArray) exams = new_exams(plugin, rig);
    g_autoptr(json_t) outcomes = json_array();
    gboolean passed = TRUE;
    for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) {
        if (!(checks[i].kinds & 1 << plugin->kind))
            continue;
        lk_session_progress(session, plugin->name, (double)i / G_N_ELEMENTS(checks),
                            checks[i].name);
        if (run_check(&checks[i], exams, outcomes))
            continue;
        passed = FALSE;
        if (checks[i].is_needed_later)
            break;
    }
    lk_session_progress(session, plugin->name, 1, NULL);
    if (!lk_session_continues(session, error))
        return NULL;
    g_autoptr(json_t) document =
        json_pack("{ss sb sO}", "plugin", plugin->name, "passed", passed, "checks", outcomes);
    return lk_json_dump(document);
}
