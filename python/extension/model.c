/* The type behind lidkit.Model: loading, saving and describing. */
#include "extension.h"

static PyObject *list_names(const LkLabels *labels)
{
    g_autoptr(PyObject) names = PyTuple_New((Py_ssize_t)labels->count + 1);
    for (size_t i = 0; names && i <= labels->count; i++) {
        PyObject *name = PyUnicode_InternFromString(i ? labels->names[i - 1] : LK_UNDETERMINED);
        if (!name)
            return NULL;
        PyTuple_SET_ITEM(names, i, name);
    }
    return g_steal_pointer(&names);
}

PyObject *wrap_model(PyTypeObject *type, LkModel *model, PyObject *plugin_path)
{
    g_autoptr(LkModel) owned = model;
    g_autoptr(PyObject) object = type->tp_alloc(type, 0);
    Model *self = (Model *)object;
    if (!self || !(self->names = list_names(lk_model_labels(model))))
        return NULL;
    self->certain_answers = g_new0(PyObject *, lk_model_labels(model)->count);
    self->languages = lk_languages_of_model(model);
    self->model = g_steal_pointer(&owned);
    self->plugin_path = Py_NewRef(plugin_path);
    return g_steal_pointer(&object);
}

static void free_model(PyObject *object)
{
    Model *self = (Model *)object;
    for (size_t i = 0; self->model && i < lk_model_labels(self->model)->count; i++)
        Py_XDECREF(self->certain_answers[i]);
    g_free(self->certain_answers);
    g_clear_pointer(&self->languages, lk_languages_free);
    g_clear_pointer(&self->model, lk_model_unref);
    Py_XDECREF(self->names);
    Py_XDECREF(self->plugin_path);
    Py_XDECREF(self->last_languages);
    Py_XDECREF(self->last_thresholds);
    Py_TYPE(object)->tp_free(object);
}

/* `source` is a path as a str, the contents of a file as bytes, or None for the ready model. */
static PyObject *open_model(PyObject *type, PyObject *arguments)
{
    PyObject *source;
    PyObject *plugin_path;
    g_auto(GStrv) folders = NULL;
    g_autoptr(PyObject) path = NULL;
    if (!PyArg_ParseTuple(arguments, "OO", &source, &plugin_path) ||
        !convert_paths(plugin_path, &folders) ||
        (source != Py_None && !PyBytes_Check(source) && !PyUnicode_FSConverter(source, &path)))
        return NULL;

    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    LkHost host = {
        .plugin_path = (const char *const *)folders, .warn = keep_warning, .data = warnings};
    g_autoptr(GError) error = NULL;
    g_autoptr(LkModel) model = NULL;
    if (PyBytes_Check(source)) {
        g_autoptr(GBytes) bytes = g_bytes_new(PyBytes_AS_STRING(source), PyBytes_GET_SIZE(source));
        WITHOUT_GIL(model = lk_model_from_bytes(bytes, &host, &error));
    } else {
        const char *file = path ? PyBytes_AS_STRING(path) : NULL;
        WITHOUT_GIL(model = lk_model_open(file, &host, &error));
    }
    if (!model)
        return raise_error(error);
    if (!issue_warnings(warnings))
        return NULL;
    return wrap_model((PyTypeObject *)type, g_steal_pointer(&model), plugin_path);
}

static PyObject *save(PyObject *self, PyObject *argument)
{
    g_autoptr(PyObject) path = NULL;
    if (!PyUnicode_FSConverter(argument, &path))
        return NULL;
    const char *file = PyBytes_AS_STRING(path);
    g_autoptr(GError) error = NULL;
    gboolean saved;
    WITHOUT_GIL(saved = lk_model_save(((Model *)self)->model, file, &error));
    return saved ? Py_NewRef(Py_None) : raise_error(error);
}

static PyObject *copy_bytes(GBytes *bytes)
{
    return PyBytes_FromStringAndSize(g_bytes_get_data(bytes, NULL),
                                     (Py_ssize_t)g_bytes_get_size(bytes));
}

static PyObject *to_bytes(PyObject *self, G_GNUC_UNUSED PyObject *nothing)
{
    return copy_bytes(lk_model_bytes(((Model *)self)->model));
}

static PyObject *to_whole_bytes(PyObject *self, G_GNUC_UNUSED PyObject *nothing)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) bytes = lk_model_whole_bytes(((Model *)self)->model, &error);
    return bytes ? copy_bytes(bytes) : raise_error(error);
}

static PyObject *describe(PyObject *self, G_GNUC_UNUSED PyObject *nothing)
{
    return take_json(lk_model_describe(((Model *)self)->model), NULL);
}

static PyObject *describe_languages(PyObject *self, PyObject *argument)
{
    const char *search;
    if (!PyArg_Parse(argument, "z", &search))
        return NULL;
    return take_json(lk_languages_describe(((Model *)self)->languages, search), NULL);
}

/* ---- The type ---- */

static PyObject *get_labels(PyObject *self, G_GNUC_UNUSED void *closure)
{
    return PyTuple_GetSlice(((Model *)self)->names, 1, PY_SSIZE_T_MAX);
}

static PyObject *get_unit(PyObject *self, G_GNUC_UNUSED void *closure)
{
    gboolean of_words = lk_model_unit(((Model *)self)->model) == LK_UNIT_WORD;
    return PyUnicode_FromString(of_words ? "word" : "text");
}

static PyObject *get_plugin_path(PyObject *self, G_GNUC_UNUSED void *closure)
{
    return Py_NewRef(((Model *)self)->plugin_path);
}

static PyGetSetDef properties[] = {
    {"labels", get_labels, .doc = "The labels that the model knows, sorted."},
    {"unit", get_unit, .doc = "What the model was trained on: 'text' or 'word'."},
    {"plugin_path", get_plugin_path, .doc = "The folders that were searched first for plugins."},
    {0},
};

#define OPTIONS                                                                                    \
    "languages=None, hint=None, min_confidence=0, codes=None, threads=0, "                         \
    "keep_prior=False)\n--\n\n"

static PyMethodDef methods[] = {
    {"_open", open_model, METH_VARARGS | METH_CLASS, NULL},
    {"save", save, METH_O, "save($self, path, /)\n--\n\nReplaces the file in one step."},
    {"_to_whole_bytes", to_whole_bytes, METH_NOARGS, NULL},
    {"to_bytes", to_bytes, METH_NOARGS, "to_bytes($self)\n--\n\nThe contents of the model's file."},
    {"describe", describe, METH_NOARGS, "describe($self)\n--\n\nWhat `lidkit inspect` shows."},
    {"_describe_languages", describe_languages, METH_O, NULL},
    KEYWORD_METHOD("_detect_arrays", model_detect_arrays, NULL),
    KEYWORD_METHOD("detect", model_detect,
                   "detect($self, text, *, " OPTIONS
                   "The Answer for a text, or a list of them for many texts."),
    KEYWORD_METHOD("rank", model_rank,
                   "rank($self, text, top=3, *, " OPTIONS
                   "The likeliest Answers for a text, best first, or such a list for each text."),
    KEYWORD_METHOD("shares", model_shares,
                   "shares($self, text, *, " OPTIONS
                   "A document's Shares by language, largest first, or such a list for each."),
    KEYWORD_METHOD("spans", model_spans,
                   "spans($self, text, *, " OPTIONS
                   "A document's Spans in one language each, or such a list for each."),
    KEYWORD_METHOD("tag", model_tag,
                   "tag($self, text, *, " OPTIONS
                   "A Word for each word of a text, or such a list for each text."),
    KEYWORD_METHOD("tag_words", model_tag_words,
                   "tag_words($self, sentences, *, " OPTIONS
                   "An Answer for each word of each sentence, which is a list of words."),
    KEYWORD_METHOD("explain", model_explain,
                   "explain($self, text, top=3, *, " OPTIONS "What `lidkit explain` shows."),
    {0},
};

PyTypeObject model_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "lidkit._lidkit.Model",
    .tp_basicsize = sizeof(Model),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
    .tp_dealloc = free_model,
    .tp_methods = methods,
    .tp_getset = properties,
};
