/* The module itself, and conversions that its files share. */
#include "extension.h"

PyTypeObject *answer_type, *word_type, *share_type, *span_type;

PyObject *call_python(const char *module_name, const char *function, const char *format, ...)
{
    g_autoptr(PyObject) module = PyImport_ImportModule(module_name);
    g_autoptr(PyObject) callable = module ? PyObject_GetAttrString(module, function) : NULL;
    if (!callable)
        return NULL;
    va_list values;
    va_start(values, format);
    g_autoptr(PyObject) arguments = Py_VaBuildValue(format, values);
    va_end(values);
    return arguments ? PyObject_CallObject(callable, arguments) : NULL;
}

PyObject *raise_error(const GError *error)
{
    int code = error->domain == LK_ERROR       ? error->code
               : error->domain == G_FILE_ERROR ? LK_ERROR_IO
                                               : -1;
    g_autoptr(PyObject) exception = call_python("lidkit._types", "new_error", "(iN)", code,
                                                PyUnicode_DecodeFSDefault(error->message));
    if (exception)
        PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
    return NULL;
}

PyObject *take_json(char *json, const GError *error)
{
    g_autofree char *text = json;
    return text ? call_python("json", "loads", "(s)", text) : raise_error(error);
}

int convert_paths(PyObject *sequence, void *paths)
{
    g_autoptr(PyObject) items = PySequence_Tuple(sequence);
    if (!items)
        return FALSE;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(items); i++) {
        g_autoptr(PyObject) path = NULL;
        if (!PyUnicode_FSConverter(PyTuple_GET_ITEM(items, i), &path))
            return FALSE;
        g_strv_builder_add(builder, PyBytes_AS_STRING(path));
    }
    *(GStrv *)paths = g_strv_builder_end(builder);
    return TRUE;
}

/* A Python function in between would cost a short text a tenth of its time. */
static PyObject *detect(G_GNUC_UNUSED PyObject *module, PyObject *arguments, PyObject *keywords)
{
    static PyObject *ready;
    if (!ready && !(ready = call_python("lidkit._model", "ready_model", "()")))
        return NULL;
    return model_detect(ready, arguments, keywords);
}

static PyMethodDef functions[] = {
    KEYWORD_METHOD("detect", detect,
                   "detect(text, *, languages=None, hint=None, min_confidence=0, codes=None, "
                   "threads=0)\n--\n\n"
                   "The ready model's Answer for a text, or a list of them for many texts."),
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "lidkit._lidkit", .m_size = -1,
                                 .m_methods = functions};

static gboolean find_type(PyObject *module, const char *name, PyTypeObject **type)
{
    return (*type = (PyTypeObject *)PyObject_GetAttrString(module, name)) != NULL;
}

PyMODINIT_FUNC PyInit__lidkit(void);

PyMODINIT_FUNC PyInit__lidkit(void)
{
    g_autoptr(PyObject) types = PyImport_ImportModule("lidkit._types");
    if (!types || !find_type(types, "Answer", &answer_type) ||
        !find_type(types, "Word", &word_type) || !find_type(types, "Share", &share_type) ||
        !find_type(types, "Span", &span_type))
        return NULL;
    g_autoptr(PyObject) module = PyModule_Create(&definition);
    if (!module || PyModule_AddType(module, &model_type) != 0 ||
        PyModule_AddFunctions(module, experiment_functions) != 0 ||
        PyModule_AddStringConstant(module, "version", lk_version()) != 0)
        return NULL;
    return g_steal_pointer(&module);
}
