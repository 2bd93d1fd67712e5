/* Checks that a plugin keeps the promises of plugin.h, on words and on whole texts. */
#include "core/base/names.h"
#include "core/config/options.h"
#include "core/plugin/loader.h"
#include "observe.h"
#include "rig.h"
#include "samples.h"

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
} Fixture;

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

static gboolean check_options(Fixture *fixture, GError **error)
{
    const LkOption *table = fixture->plugin->options;
    for (const LkOption *option = table; option && option->name; option++) {
        const char *fault = find_option_fault(table, option);
        if (fault)
            return lk_fail(error, LK_ERROR_PLUGIN, "the option '%s' %s", option->name, fault);
    }
    return lk_rig_check(fixture->rig, error);
}

/* ---- Steps of a model ---- */

static gboolean check_training(Fixture *fixture, GError **error)
{
    fixture->model =
        lk_rig_train(fixture->rig, &(LkRigRun){.train = fixture->train, .threads = 1}, error);
    return fixture->model != NULL;
}

static gboolean check_output(Fixture *fixture, GError **error)
{
    fixture->record = lk_observe(fixture->model, &fixture->batch, &(LkObserveOptions){0}, error);
    return fixture->record != NULL;
}

static gboolean gives_the_same(const Fixture *fixture, const LkModel *model,
                               size_t sentences_per_call, const char *occasion, GError **error)
{
    LkObserveOptions options = {.sentences_per_call = sentences_per_call};
    g_autoptr(GArray) record = lk_observe(model, &fixture->batch, &options, error);
    return record &&
           lk_records_agree(fixture->record, record, sentences_per_call ? BATCH_TOLERANCE : 0,
                            &fixture->batch, occasion, error);
}

static gboolean check_batch_sizes(Fixture *fixture, GError **error)
{
    return gives_the_same(fixture, fixture->model, 1, "in a batch of one sentence", error) &&
           gives_the_same(fixture, fixture->model, 7, "in a batch of seven sentences", error);
}

static gboolean check_shortcuts(Fixture *fixture, GError **error)
{
    LkObserveOptions options = {.decisions_only = TRUE};
    g_autoptr(GArray) plain = lk_observe(fixture->model, &fixture->batch, &options, error);
    options.allows_shortcuts = TRUE;
    g_autoptr(GArray) quick =
        plain ? lk_observe(fixture->model, &fixture->batch, &options, error) : NULL;
    return quick && lk_records_agree(plain, quick, BATCH_TOLERANCE, &fixture->batch,
                                     "with `best_only` or `may_repeat_columns`", error);
}

static gboolean check_context(Fixture *fixture, GError **error)
{
    if (!(fixture->plugin->flags & LK_IGNORES_CONTEXT))
        return TRUE;
    LkBatch alone = {
        .unit = fixture->unit, .count = fixture->batch.count, .texts = fixture->batch.texts};
    g_autoptr(GArray) record =
        lk_observe(fixture->model, &alone, &(LkObserveOptions){.sentences_per_call = 1}, error);
    return record &&
           lk_records_agree(fixture->record, record, BATCH_TOLERANCE, &alone,
                            "without its hint and neighbours, despite LK_IGNORES_CONTEXT", error);
}

/* Another fit comes in between, to overwrite whatever the first left outside its arrays. */
static gboolean check_round_trip(Fixture *fixture, GError **error)
{
    g_autoptr(LkData) data = lk_samples_new(fixture->unit, 2, FEW_SENTENCES, 3);
    g_autoptr(LkModel) other =
        lk_rig_train(fixture->rig, &(LkRigRun){.train = data, .threads = 1}, error);
    g_autoptr(LkModel) reloaded = other ? lk_rig_reload(fixture->rig, fixture->model, error) : NULL;
    return reloaded && gives_the_same(fixture, reloaded, 0, "after saving and loading", error) &&
           gives_the_same(fixture, fixture->model, 0, "once another model is loaded", error);
}

static gboolean answer_on_thread(void *data, G_GNUC_UNUSED size_t index,
                                 G_GNUC_UNUSED unsigned thread, GError **error)
{
    const Fixture *fixture = data;
    return gives_the_same(fixture, fixture->model, 0, "while another thread uses the model", error);
}

static gboolean check_threads(Fixture *fixture, GError **error)
{
    g_autoptr(LkModel) twin =
        lk_rig_train(fixture->rig, &(LkRigRun){.train = fixture->train, .threads = 2}, error);
    if (!twin)
        return FALSE;
    if (!g_bytes_equal(lk_model_bytes(twin), lk_model_bytes(fixture->model)))
        return lk_fail(error, LK_ERROR_PLUGIN,
                       "the same data and seed gave different arrays on 1 and 2 threads");
    g_autoptr(LkWorkers) workers = lk_workers_new(2);
    return lk_workers_try(workers, ANSWERING_TASKS, answer_on_thread, fixture, error);
}

static gboolean is_well_formed(const LkModel *model, const LkBatch *batch,
                               const LkObserveOptions *options, GError **error)
{
    g_autoptr(GArray) record = lk_observe(model, batch, options, error);
    return record != NULL;
}

static gboolean check_label_weights(Fixture *fixture, GError **error)
{
    static const float weights[][LK_SAMPLE_LABELS] = {{0, 1, 0.5F}, {1, 0, 0}, {0.001F, 1, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(weights); i++) {
        LkObserveOptions plain = {.label_weights = weights[i]};
        LkObserveOptions quick = {
            .label_weights = weights[i], .allows_shortcuts = TRUE, .decisions_only = TRUE};
        if (!is_well_formed(fixture->model, &fixture->batch, &plain, error) ||
            !is_well_formed(fixture->model, &fixture->batch, &quick, error))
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

static gboolean copes_with_odd_text(const Fixture *fixture, LkModel *model, GError **error)
{
    /* A model of texts is asked about words too; one of words gets texts cut up for it. */
    for (LkUnit unit = fixture->unit; unit <= LK_UNIT_WORD; unit++) {
        g_autoptr(LkData) data = lk_samples_new(unit, LK_SAMPLE_LABELS, LK_SAMPLE_LABELS, 4);
        lk_samples_add_odd(data);
        LkBatch batch = lk_data_items(data).batch;
        if (!is_well_formed(model, &batch, &(LkObserveOptions){0}, error) ||
            !explains(model, &batch, error))
            return FALSE;
        batch.hints = NULL;
        if (!is_well_formed(model, &batch, &(LkObserveOptions){.sentences_per_call = 1}, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean check_odd_text(Fixture *fixture, GError **error)
{
    return copes_with_odd_text(fixture, fixture->model, error);
}

static gboolean check_odd_training(Fixture *fixture, GError **error)
{
    g_autoptr(LkData) odd = lk_samples_new(fixture->unit, 1, FEW_SENTENCES, 5);
    lk_samples_add_odd(odd);
    g_autoptr(LkData) two_labels = lk_samples_new(fixture->unit, 2, FEW_SENTENCES, 6);
    const struct {
        const char *name;
        LkRigRun run;
    } cases[] = {
        {"one label and odd texts", {.train = odd, .threads = 1}},
        {"a label that has no items", {.train = fixture->train, .own = two_labels, .threads = 1}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(LkModel) model = lk_rig_train(fixture->rig, &cases[i].run, error);
        if (!model || !copes_with_odd_text(fixture, model, error)) {
            g_prefix_error(error, "with %s: ", cases[i].name);
            return FALSE;
        }
    }
    return TRUE;
}

/* ---- Evaluators ---- */

static json_t *evaluate(const Fixture *fixture, LkData *train, LkData *test, unsigned threads,
                        GError **error)
{
    return lk_rig_evaluate(fixture->rig,
                           &(LkRigRun){.train = train, .test = test, .threads = threads}, error);
}

static gboolean check_report(Fixture *fixture, GError **error)
{
    g_autoptr(json_t) report = evaluate(fixture, fixture->train, fixture->test, 1, error);
    return report && (json_object_size(json_object_get(report, "metrics")) > 0 ||
                      json_array_size(json_object_get(report, "tables")) > 0 ||
                      lk_fail(error, LK_ERROR_PLUGIN, "it reports no metric and no table"));
}

static gboolean check_report_threads(Fixture *fixture, GError **error)
{
    g_autoptr(json_t) one = evaluate(fixture, fixture->train, fixture->test, 1, error);
    g_autoptr(json_t) two = one ? evaluate(fixture, fixture->train, fixture->test, 2, error) : NULL;
    return two && (json_equal(one, two) ||
                   lk_fail(error, LK_ERROR_PLUGIN, "its report differs on 1 and 2 threads"));
}

/* The model has one label, so most gold labels are unknown to it. */
static gboolean check_odd_report(Fixture *fixture, GError **error)
{
    g_autoptr(LkData) train = lk_samples_new(fixture->unit, 1, 1, 5);
    g_autoptr(LkData) test = lk_samples_new(fixture->unit, LK_SAMPLE_LABELS, LK_SAMPLE_LABELS, 4);
    lk_samples_add_odd(test);
    g_autoptr(json_t) report = evaluate(fixture, train, test, 1, error);
    return report != NULL;
}

/* ---- Readers of other programs' models ---- */

/* A plugin that took or rejected these would keep them from the plugins after it. */
static gboolean check_claims(Fixture *fixture, GError **error)
{
    static const char zeros[4096];
    const LkText files[] = {{zeros, 1}, {zeros, sizeof zeros}, fixture->batch.texts[0]};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autoptr(GError) cause = NULL;
        g_auto(GStrv) labels = fixture->plugin->claim(files[i], &cause);
        if (labels || cause)
            return lk_fail(error, LK_ERROR_PLUGIN, "it does not decline a file that is no model");
    }
    return TRUE;
}

/* ---- All checks ---- */

enum {
    SCORERS = 1 << LK_CLASSIFIER | 1 << LK_COMBINER,
    STEPS = SCORERS | 1 << LK_PREPROCESSOR | 1 << LK_FEATURIZER,
    EVALUATORS = 1 << LK_EVALUATOR,
    READERS = EVALUATORS << 1, /* which cannot be trained on the samples */
};

typedef struct {
    const char *name;
    gboolean (*run)(Fixture *fixture, GError **error);
    unsigned kinds;
    gboolean is_needed_later;
} Check;

static const Check checks[] = {
    {"options", check_options, STEPS | EVALUATORS | READERS, TRUE},
    {"claims", check_claims, READERS, FALSE},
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

static void free_fixture(void *data)
{
    Fixture *fixture = data;
    lk_data_unref(fixture->train);
    lk_data_unref(fixture->test);
    g_clear_pointer(&fixture->model, lk_model_unref);
    g_clear_pointer(&fixture->record, g_array_unref);
    g_free(fixture);
}

static GPtrArray *new_fixtures(const LkPlugin *plugin, const LkRig *rig)
{
    GPtrArray *fixtures = g_ptr_array_new_with_free_func(free_fixture);
    for (LkUnit unit = LK_UNIT_TEXT; unit <= LK_UNIT_WORD; unit++) {
        Fixture *fixture = g_new(Fixture, 1);
        *fixture = (Fixture){.plugin = plugin,
                             .rig = rig,
                             .unit = unit,
                             .train = lk_samples_new(unit, LK_SAMPLE_LABELS, TRAINING_SENTENCES, 1),
                             .test = lk_samples_new(unit, LK_SAMPLE_LABELS, FEW_SENTENCES, 2)};
        fixture->batch = lk_data_items(fixture->test).batch;
        g_ptr_array_add(fixtures, fixture);
    }
    return fixtures;
}

/* A plugin may refuse to train on one unit, with LK_ERROR_CONFIG; that fixture is then dropped. */
static gboolean run_check(const Check *check, GPtrArray *fixtures, json_t *outcomes)
{
    g_autofree char *reason = NULL;
    gboolean passed = TRUE;
    for (guint i = 0; passed && i < fixtures->len; i++) {
        Fixture *fixture = fixtures->pdata[i];
        g_autoptr(GError) error = NULL;
        if (check->run(fixture, &error))
            continue;
        passed = check->run == check_training && fixtures->len > 1 &&
                 g_error_matches(error, LK_ERROR, LK_ERROR_CONFIG);
        g_free(reason);
        reason = check->run == check_options
                     ? g_strdup(error->message)
                     : g_strdup_printf("%s %ss: %s", passed ? "it refuses" : "on",
                                       lk_unit_name(fixture->unit), error->message);
        if (passed)
            g_ptr_array_remove_index(fixtures, i--);
    }
    json_array_append_new(outcomes, json_pack("{ss sb so}", "name", check->name, "passed", passed,
                                              "reason", lk_json_string(reason)));
    return passed;
}

#undef lk_plugin_check
char *lk_plugin_check(const char *path, const char *const *settings, const LkHost *host,
                      GError **error)
{
    g_autoptr(LkSession) session = lk_session_new(host);
    const LkPlugin *plugin = lk_plugin_open(path, error);
    g_autoptr(LkRig) rig = plugin ? lk_rig_new(plugin, settings, &session->host, error) : NULL;
    if (!rig)
        return NULL;
    g_autoptr(GPtrArray) fixtures = new_fixtures(plugin, rig);
    g_autoptr(json_t) outcomes = json_array();
    gboolean passed = TRUE;
    for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) {
        if (!(checks[i].kinds & (plugin->claim && !plugin->fit ? READERS : 1 << plugin->kind)))
            continue;
        lk_session_progress(session, plugin->name, (double)i / G_N_ELEMENTS(checks),
                            checks[i].name);
        if (run_check(&checks[i], fixtures, outcomes))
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
