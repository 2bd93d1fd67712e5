#include "rig.h"

#include "core/base/files.h"
#include "core/pipeline/saved-model.h"
#include "core/plugin/descriptor.h"
#include "lib/experiments/run.h"
#include "probes.h"
#include "samples.h"

#include <glib/gstdio.h>

struct LkRig {
    const LkPlugin *plugin;
    const LkPlugin *plugins[7];
    LkHost host;
    LkConfig *config;
    char *folder;
    char *helper_path; /* a saved model, for a subject that asks one */
    char *words_path;  /* a word list, for a subject that needs a file */
    char *saved_path;
};

static LkSession *new_session(const LkRig *rig, unsigned threads)
{
    LkHost host = rig->host;
    host.threads = threads;
    LkSession *session = lk_session_new(&host);
    session->given_plugins = rig->plugins;
    return session;
}

/* ---- The config ---- */

#define GUESS(name, salt) "[classifier " name "]\nplugin = probe-guess\nsalt = " salt "\n"

/* Appends the sections that feed the subject, and returns their names. */
static const char *append_inputs(GString *text, const LkPlugin *plugin)
{
    switch (lk_input_flow(plugin)) {
    case LK_FLOW_ROWS:
        g_string_append(text, "[featurizer bytes]\nplugin = probe-rows\n");
        return "bytes";
    case LK_FLOW_SEQUENCES:
        g_string_append(text, "[featurizer bytes]\nplugin = probe-sequence\n");
        return "bytes";
    case LK_FLOW_SCORES:
        g_string_append(text, GUESS("first", "1") GUESS("second", "2"));
        if (plugin->kind != LK_FEATURIZER)
            return "first, second";
        g_string_append(text, "[model helper]\n");
        return "first, second, helper";
    case LK_FLOW_MODELS:
        g_string_append(text, "[model helper]\n");
        return "helper";
    default:
        return NULL;
    }
}

/* The section that reads the subject. */
static const char *reader_of(const LkPlugin *plugin)
{
    if (plugin->kind == LK_PREPROCESSOR)
        return GUESS("last", "0") "preprocess = " LK_SUBJECT "\n";
    if (plugin->kind == LK_EVALUATOR)
        return GUESS("last", "0");
    if (plugin->gives == LK_FLOW_ROWS)
        return "[classifier last]\nplugin = probe-after-rows\nfeatures = " LK_SUBJECT "\n";
    if (plugin->gives == LK_FLOW_SEQUENCES)
        return "[classifier last]\nplugin = probe-after-sequence\nfeatures = " LK_SUBJECT "\n";
    return "";
}

static char *make_up_value(const LkRig *rig, const LkOption *option)
{
    switch (option->type) {
    case LK_OPTION_BOOL:
        return g_strdup("true");
    case LK_OPTION_CHOICE:
        return g_strdup(option->choices[0]);
    case LK_OPTION_STRING:
    case LK_OPTION_NAMES:
    case LK_OPTION_WEIGHTS:
        return g_strdup("es");
    case LK_OPTION_PATHS:
        return g_strdup(rig->words_path);
    default:
        break;
    }
    double number = MAX(1, option->min + option->above_min);
    if (option->min != 0 || option->max != 0)
        number = MIN(number, option->max);
    return g_ascii_dtostr(g_malloc(G_ASCII_DTOSTR_BUF_SIZE), G_ASCII_DTOSTR_BUF_SIZE, number);
}

static char *write_config(const LkRig *rig)
{
    const LkPlugin *plugin = rig->plugin;
    GString *text = g_string_new(plugin->fit ? "[data own]\n" : "");
    const char *inputs = append_inputs(text, plugin);
    if (inputs && strstr(inputs, "helper"))
        g_string_append_printf(text, "path = %s\n", rig->helper_path);
    g_string_append_printf(text, "[%s " LK_SUBJECT "]\nplugin = %s\n", lk_kind_name(plugin->kind),
                           plugin->name);
    if (inputs)
        g_string_append_printf(text, "%s = %s\n", lk_input_key(plugin), inputs);
    for (const LkOption *option = plugin->options; option && option->name; option++) {
        g_autofree char *value = option->required ? make_up_value(rig, option) : NULL;
        if (value)
            g_string_append_printf(text, "%s = %s\n", option->name, value);
    }
    g_string_append(text, reader_of(plugin));
    return g_string_free(text, FALSE);
}

static gboolean configure(LkRig *rig, const char *const *settings, GError **error)
{
    g_autofree char *text = write_config(rig);
    if (!(rig->config = lk_config_parse_from((LkText){text, strlen(text)}, "check", ".", error)))
        return FALSE;
    for (; settings && *settings; settings++) {
        g_autofree char *assignment = g_strconcat(LK_SUBJECT ".", *settings, NULL);
        if (!lk_config_set(rig->config, assignment, error))
            return FALSE;
    }
    return TRUE;
}

/* ---- The files ---- */

static gboolean write_files(const LkRig *rig, GError **error)
{
    static const char words[] = "thing\nwaer\nlación\n";
    g_autoptr(LkData) data = lk_samples_new(LK_UNIT_TEXT, 2, 2, 0);
    g_autoptr(LkConfig) config = lk_config_parse(GUESS("helper", "3"), NULL);
    lk_config_set_data(config, "data.train", data, NULL);
    g_autoptr(LkSession) session = new_session(rig, 1);
    g_autoptr(LkModel) helper = lk_train_in(session, config, error);
    return helper && lk_model_save(helper, rig->helper_path, error) &&
           lk_write_file(rig->words_path, words, strlen(words), error);
}

LkRig *lk_rig_new(const LkPlugin *plugin, const char *const *settings, const LkHost *host,
                  GError **error)
{
    char *folder = g_dir_make_tmp("lidkit-check-XXXXXX", error);
    if (!folder)
        return NULL;
    g_autoptr(LkRig) rig = g_new(LkRig, 1);
    *rig = (LkRig){.plugin = plugin,
                   .plugins = {plugin, &lk_probe_rows, &lk_probe_sequence, &lk_probe_guess,
                               &lk_probe_after_rows, &lk_probe_after_sequence},
                   .folder = folder,
                   .helper_path = g_build_filename(folder, "helper.lidkit", NULL),
                   .words_path = g_build_filename(folder, "es.txt", NULL),
                   .saved_path = g_build_filename(folder, "saved.lidkit", NULL)};
    rig->host = (LkHost){.cancelled = host->cancelled, .data = host->data};
    return write_files(rig, error) && configure(rig, settings, error) ? g_steal_pointer(&rig)
                                                                      : NULL;
}

void lk_rig_free(LkRig *rig)
{
    char *paths[] = {rig->helper_path, rig->words_path, rig->saved_path, rig->folder};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_remove(paths[i]);
        g_free(paths[i]);
    }
    g_clear_pointer(&rig->config, lk_config_free);
    g_free(rig);
}

/* ---- Running ---- */

static LkConfig *config_with_data(const LkRig *rig, const LkRigRun *run)
{
    LkConfig *config = lk_config_copy(rig->config);
    lk_config_set_data(config, "data.train", run->train, NULL);
    if (run->test)
        lk_config_set_data(config, "data.test", run->test, NULL);
    if (rig->plugin->fit)
        lk_config_set_data(config, "own.train", run->own ? run->own : run->train, NULL);
    if (rig->plugin->fit && run->own)
        lk_config_set(config, LK_SUBJECT ".data=own", NULL);
    return config;
}

gboolean lk_rig_check(const LkRig *rig, GError **error)
{
    g_autoptr(LkSession) session = new_session(rig, 1);
    g_autoptr(GPtrArray) problems = lk_problems_new();
    lk_graph_free(lk_graph_new(rig->config, &lk_saved_model, session, problems));
    return lk_problems_check(problems, error);
}

LkModel *lk_rig_train(const LkRig *rig, const LkRigRun *run, GError **error)
{
    g_autoptr(LkSession) session = new_session(rig, run->threads);
    g_autoptr(LkConfig) config = config_with_data(rig, run);
    return lk_train_in(session, config, error);
}

json_t *lk_rig_evaluate(const LkRig *rig, const LkRigRun *run, GError **error)
{
    g_autoptr(LkSession) session = new_session(rig, run->threads);
    g_autoptr(LkConfig) config = config_with_data(rig, run);
    g_autofree char *text = lk_run_in(session, config, &(LkRunOptions){0}, error);
    if (!text)
        return NULL;
    g_autoptr(json_t) results = json_loads(text, JSON_ALLOW_NUL, NULL);
    json_t *report = NULL;
    json_unpack(results, "{s[{s[O]}]}", "results", "evaluators", &report);
    return report;
}

LkModel *lk_rig_reload(const LkRig *rig, const LkModel *model, GError **error)
{
    g_autoptr(LkSession) session = new_session(rig, 1);
    g_autoptr(GBytes) bytes =
        lk_model_save(model, rig->saved_path, error) ? lk_map_file(rig->saved_path, error) : NULL;
    return bytes ? lk_model_load(bytes, &lk_saved_model, session, error) : NULL;
}
