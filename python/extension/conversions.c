/* Calls, errors, JSON and paths, between C and Python. */
#include "extension.h"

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

void keep_warning(void *warnings, const char *message)
{
    g_ptr_array_add(warnings, g_utf8_make_valid(message, -1));
}

gboolean issue_warnings(const GPtrArray *warnings)
{
    for (guint i = 0; i < warnings->len; i++)
        if (PyErr_WarnEx(PyExc_UserWarning, warnings->pdata[i], 2) != 0)
            return FALSE;
    return TRUE;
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
