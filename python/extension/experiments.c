/* Configs, data, training and experiments. Configs and data travel in capsules. */
#include "extension.h"

#define CONFIG "lidkit config"
#define DATA "lidkit data"

/* ---- Capsules ---- */

static void free_config(PyObject *capsule)
{
    lk_config_free(PyCapsule_GetPointer(capsule, CONFIG));
}

static void free_data(PyObject *capsule)
{
    lk_data_unref(PyCapsule_GetPointer(capsule, DATA));
}

static int convert_config(PyObject *capsule, void *config)
{
    return (*(LkConfig **)config = PyCapsule_GetPointer(capsule, CONFIG)) != NULL;
}

static int convert_data(PyObject *capsule, void *data)
{
    return (*(LkData **)data = PyCapsule_GetPointer(capsule, DATA)) != NULL;
}

/* ---- Configs ---- */

/* From its text, or else from its path, or else the default evaluators. */
static PyObject *new_config(G_GNUC_UNUSED PyObject *module, PyObject *arguments)
{
    const char *text;
    const char *path = NULL;
    if (!PyArg_ParseTuple(arguments, "z|y", &text, &path))
        return NULL;
    g_autoptr(GError) error = NULL;
    LkConfig *config = text   ? lk_config_parse(text, &error)
                       : path ? lk_config_read(path, &error)
                              : lk_config_read_default_evaluators(&error);
    return config ? PyCapsule_New(config, CONFIG, free_config) : raise_error(error);
}

static PyObject *set_value(G_GNUC_UNUSED PyObject *module, PyObject *arguments)
{
    LkConfig *config;
    const char *assignment;
    if (!PyArg_ParseTuple(arguments, "O&y", convert_config, &config, &assignment))
        return NULL;
    g_autoptr(GError) error = NULL;
    return lk_config_set(config, assignment, &error) ? Py_NewRef(Py_None) : raise_error(error);
}

static PyObject *get_value(G_GNUC_UNUSED PyObject *module, PyObject *arguments)
{
    LkConfig *config;
    const char *section, *key;
    if (!PyArg_ParseTuple(arguments, "O&ss", convert_config, &config, &section, &key))
        return NULL;
    g_autofree char *value = lk_config_get(config, section, key);
    return Py_BuildValue("z", value);
}

static PyObject *set_data(G_GNUC_UNUSED PyObject *module, PyObject *arguments)
{
    LkConfig *config;
    const char *key;
    LkData *data;
    if (!PyArg_ParseTuple(arguments, "O&sO&", convert_config, &config, &key, convert_data, &data))
        return NULL;
    g_autoptr(GError) error = NULL;
    return lk_config_set_data(config, key, data, &error) ? Py_NewRef(Py_None) : raise_error(error);
}

/* ---- Data ---- */

static gboolean add_item(LkData *data, const LkBatch *batch, size_t item, PyObject *label)
{
    const char *name;
    if (!PyUnicode_Check(label)) {
        PyErr_Format(PyExc_TypeError, "a label must be str, not %s", Py_TYPE(label)->tp_name);
        return FALSE;
    }
    if (!PyArg_Parse(label, "s", &name))
        return FALSE;
    if (batch->starts_sentence && batch->starts_sentence[item])
        lk_data_end_sentence(data);
    g_autofree char *hint =
        batch->hints ? g_strndup(batch->hints[item].data, batch->hints[item].length) : NULL;
    g_autoptr(GError) error = NULL;
    if (lk_data_add(data, batch->texts[item], name, hint, &error))
        return TRUE;
    g_prefix_error(&error, "item %zu: ", item);
    return !!raise_error(error);
}

/* `labels` is a tuple with one for each item, even where the texts are sentences of words. */
static PyObject *new_data(G_GNUC_UNUSED PyObject *module, PyObject *arguments)
{
    PyObject *texts;
    PyObject *labels;
    PyObject *hints;
    int of_words;
    g_auto(Items) items = {.needs_all = TRUE};
    if (!PyArg_ParseTuple(arguments, "OO!Op", &texts, &PyTuple_Type, &labels, &hints, &of_words) ||
        !(of_words ? items_from_sentences : items_from_texts)(&items, texts, hints))
        return NULL;
    if ((size_t)PyTuple_GET_SIZE(labels) != items.batch.count)
        return PyErr_Format(PyExc_ValueError, "there are %zd labels for %zu texts",
                            PyTuple_GET_SIZE(labels), items.batch.count);
    g_autoptr(LkData) data = lk_data_new(items.batch.unit);
    for (size_t item = 0; item < items.batch.count; item++)
        if (!add_item(data, &items.batch, item, PyTuple_GET_ITEM(labels, item)))
            return NULL;
    return PyCapsule_New(g_steal_pointer(&data), DATA, free_data);
}

#define COLUMN_OPTIONS "unit", "text_column", "label_column", "hint_column"

/* The places of the texts, labels, hints and sentence ids, and whether the texts are words. */
static PyObject *find_columns(G_GNUC_UNUSED PyObject *module, PyObject *arguments,
                              PyObject *keywords)
{
    static char *names[] = {"", "", COLUMN_OPTIONS, NULL};
    g_auto(GStrv) header = NULL;
    int is_labelled;
    LkReadOptions options = {0};
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O&p|$zzzz", names, convert_paths,
                                     &header, &is_labelled, &options.unit, &options.text_column,
                                     &options.label_column, &options.hint_column))
        return NULL;
    g_autoptr(GError) error = NULL;
    LkColumns found;
    if (!lk_find_columns((const char *const *)header, &options, is_labelled ? LK_READ_LABELS : 0,
                         &found, &error))
        return raise_error(error);
    return Py_BuildValue("iiiiN", found.text, found.label, found.hint, found.sentence_id,
                         PyBool_FromLong(found.unit == LK_UNIT_WORD));
}

static PyObject *read_data(G_GNUC_UNUSED PyObject *module, PyObject *arguments, PyObject *keywords)
{
    static char *names[] = {"",           COLUMN_OPTIONS,  "format", "encoding", "sentence_end",
                            "label_from", "skip_bad_rows", NULL};
    g_auto(GStrv) paths = NULL;
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    LkReadOptions options = {.warn = keep_warning, .warn_data = warnings};
    if (!PyArg_ParseTupleAndKeywords(
            arguments, keywords, "O&|$zzzzzzzzp", names, convert_paths, &paths, &options.unit,
            &options.text_column, &options.label_column, &options.hint_column, &options.format,
            &options.encoding, &options.sentence_end, &options.label_from, &options.skip_bad_rows))
        return NULL;
    g_autoptr(GError) error = NULL;
    g_autoptr(LkData) data = NULL;
    WITHOUT_GIL(data = lk_data_read((const char *const *)paths, &options, &error));
    if (!issue_warnings(warnings))
        return NULL;
    return data ? PyCapsule_New(g_steal_pointer(&data), DATA, free_data) : raise_error(error);
}

/* ---- The host ---- */

/* From a lidkit._types.Host. */
typedef struct {
    LkHost host;
    GStrv folders;
    PyObject *plugin_path, *progress, *warn;
    PyObject *stop; /* a bytearray of one flag, which is read without the GIL */
} Host;

static void clear_host(Host *host)
{
    g_strfreev(host->folders);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Host, clear_host)

static void finish_callback(PyObject *callback, PyObject *result, PyGILState_STATE state)
{
    if (!result)
        PyErr_WriteUnraisable(callback);
    Py_XDECREF(result);
    PyGILState_Release(state);
}

static void pass_progress(void *data, const char *step, double done, const char *note)
{
    PyObject *callback = ((Host *)data)->progress;
    PyGILState_STATE state = PyGILState_Ensure();
    finish_callback(callback, PyObject_CallFunction(callback, "sdz", step, done, note), state);
}

static void pass_warning(void *data, const char *message)
{
    PyObject *callback = ((Host *)data)->warn;
    PyGILState_STATE state = PyGILState_Ensure();
    finish_callback(
        callback, PyObject_CallFunction(callback, "N", PyUnicode_DecodeFSDefault(message)), state);
}

static gboolean is_stopped(void *data)
{
    return __atomic_load_n(PyByteArray_AS_STRING(((Host *)data)->stop), __ATOMIC_RELAXED);
}

static int convert_host(PyObject *tuple, void *data)
{
    Host *host = data;
    if (!PyArg_ParseTuple(tuple, "IOOOY", &host->host.threads, &host->plugin_path, &host->progress,
                          &host->warn, &host->stop) ||
        !convert_paths(host->plugin_path, &host->folders))
        return FALSE;
    host->host.plugin_path = (const char *const *)host->folders;
    host->host.progress = host->progress == Py_None ? NULL : pass_progress;
    host->host.warn = pass_warning;
    host->host.cancelled = is_stopped;
    host->host.data = host;
    return TRUE;
}

/* ---- Calls that take a host ---- */

static PyObject *train(G_GNUC_UNUSED PyObject *module, PyObject *arguments)
{
    g_auto(Host) host = {0};
    LkConfig *config;
    PyTypeObject *type;
    if (!PyArg_ParseTuple(arguments, "O&O&O!", convert_host, &host, convert_config, &config,
                          &PyType_Type, &type))
        return NULL;
    if (!PyType_IsSubtype(type, &model_type))
        return PyErr_Format(PyExc_TypeError, "%s is not a kind of Model", type->tp_name);
    g_autoptr(GError) error = NULL;
    LkModel *model;
    WITHOUT_GIL(model = lk_train(config, &host.host, &error));
    return model ? wrap_model(type, model, host.plugin_path) : raise_error(error);
}

static PyObject *run(G_GNUC_UNUSED PyObject *module, PyObject *arguments)
{
    g_auto(Host) host = {0};
    LkConfig *config;
    LkRunOptions options = {0};
    if (!PyArg_ParseTuple(arguments, "O&O&|y", convert_host, &host, convert_config, &config,
                          &options.folder))
        return NULL;
    g_autoptr(GError) error = NULL;
    char *json;
    WITHOUT_GIL(json = lk_run(config, &options, &host.host, &error));
    return take_json(json, error);
}

static PyObject *evaluate(G_GNUC_UNUSED PyObject *module, PyObject *arguments)
{
    g_auto(Host) host = {0};
    Model *model;
    LkData *data;
    LkConfig *evaluators;
    PyObject *languages;
    LkRequest request = {0};
    g_autoptr(PyObject) weights = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O!O&O&Op", convert_host, &host, &model_type, &model,
                          convert_data, &data, convert_config, &evaluators, &languages,
                          &request.keeps_prior) ||
        !weigh_labels(model, languages, &request, &weights))
        return NULL;
    g_autoptr(GError) error = NULL;
    char *json;
    WITHOUT_GIL(json = lk_evaluate(model->model, data, evaluators, &request, &host.host, &error));
    return take_json(json, error);
}

static PyObject *describe_plugins(G_GNUC_UNUSED PyObject *module, PyObject *plugin_path)
{
    g_auto(GStrv) folders = NULL;
    if (!convert_paths(plugin_path, &folders))
        return NULL;
    g_autoptr(GError) error = NULL;
    LkHost host = {.plugin_path = (const char *const *)folders};
    char *json = lk_plugins_describe(NULL, &host, &error);
    return take_json(json, error);
}

PyMethodDef experiment_functions[] = {
    {"new_config", new_config, METH_VARARGS, NULL},
    {"set_value", set_value, METH_VARARGS, NULL},
    {"get_value", get_value, METH_VARARGS, NULL},
    {"set_data", set_data, METH_VARARGS, NULL},
    {"new_data", new_data, METH_VARARGS, NULL},
    KEYWORD_METHOD("find_columns", find_columns, NULL),
    KEYWORD_METHOD("read_data", read_data, NULL),
    {"train", train, METH_VARARGS, NULL},
    {"run", run, METH_VARARGS, NULL},
    {"evaluate", evaluate, METH_VARARGS, NULL},
    {"describe_plugins", describe_plugins, METH_O, NULL},
    {0},
};
