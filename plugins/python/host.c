/* lidkit_plugin._host: what a plugin may ask of the core while it runs. */
#include "adapter.h"

/* For whatever can reach the host's callbacks or another plugin, which may need the GIL. */
#define WITHOUT_GIL(statement)                                                                     \
    do {                                                                                           \
        PyThreadState *thread = PyEval_SaveThread();                                               \
        statement;                                                                                 \
        PyEval_RestoreThread(thread);                                                              \
    } while (0)

PyObject *handle_new(const void *pointer, const char *kind)
{
    return PyCapsule_New((void *)pointer, kind, NULL);
}

void handle_revoke(PyObject *handle)
{
    if (handle)
        PyCapsule_SetName(handle, NULL);
    Py_DecRef(handle);
}

static void *open_handle(PyObject *handle, const char *kind)
{
    if (PyCapsule_IsValid(handle, kind))
        return PyCapsule_GetPointer(handle, kind);
    return PyErr_Format(PyExc_RuntimeError, "the %s that this belongs to is over", kind);
}

static PyObject *raise_error(const GError *error)
{
    return PyErr_Format(PyExc_ValueError, "%s", error->message);
}

static PyObject *progress(G_GNUC_UNUSED PyObject *module, PyObject *arguments)
{
    PyObject *handle;
    LkFit *fit;
    double done;
    const char *note;
    if (!PyArg_ParseTuple(arguments, "Odz", &handle, &done, &note) ||
        !(fit = open_handle(handle, FIT_HANDLE)))
        return NULL;
    WITHOUT_GIL(lk_fit_progress(fit, CLAMP(done, 0, 1), note));
    return Py_NewRef(Py_None);
}

static PyObject *warn(G_GNUC_UNUSED PyObject *module, PyObject *arguments)
{
    PyObject *handle;
    LkFit *fit;
    const char *message;
    if (!PyArg_ParseTuple(arguments, "Os", &handle, &message) ||
        !(fit = open_handle(handle, FIT_HANDLE)))
        return NULL;
    WITHOUT_GIL(lk_fit_warn(fit, "%s", message));
    return Py_NewRef(Py_None);
}

static PyObject *read_array(G_GNUC_UNUSED PyObject *module, PyObject *arguments)
{
    PyObject *handle;
    LkLoad *load;
    const char *name;
    int type, width;
    if (!PyArg_ParseTuple(arguments, "Osii", &handle, &name, &type, &width) ||
        !(load = open_handle(handle, LOAD_HANDLE)))
        return NULL;
    g_autoptr(GError) error = NULL;
    size_t count;
    const void *values = lk_load_list(load, name, type, &count, &error);
    return values ? wrap_bytes(values, count * width) : raise_error(error);
}

static PyObject *read_texts(G_GNUC_UNUSED PyObject *module, PyObject *arguments)
{
    const char *bytes;
    Py_ssize_t size;
    PyObject *lengths;
    if (!PyArg_ParseTuple(arguments, "y#Y", &bytes, &size, &lengths))
        return NULL;
    return unpack_texts((LkText){bytes, (size_t)size},
                        (const size_t *)PyByteArray_AsString(lengths),
                        (size_t)PyByteArray_Size(lengths) / sizeof(size_t));
}

static PyObject *name_column(G_GNUC_UNUSED PyObject *module, PyObject *arguments)
{
    PyObject *handle;
    const LkShape *shape;
    unsigned column;
    if (!PyArg_ParseTuple(arguments, "OI", &handle, &column) ||
        !(shape = open_handle(handle, SHAPE_HANDLE)))
        return NULL;
    g_autoptr(GString) name = g_string_new(NULL);
    lk_shape_name_column(shape, column, name);
    return wrap_text((LkText){name->str, name->len});
}

static PyObject *ask(G_GNUC_UNUSED PyObject *module, PyObject *arguments)
{
    PyObject *handle, *list;
    const LkShape *shape;
    unsigned member;
    g_autoptr(GArray) texts = g_array_new(FALSE, FALSE, sizeof(LkText));
    if (!PyArg_ParseTuple(arguments, "OIO", &handle, &member, &list) ||
        !(shape = open_handle(handle, SHAPE_HANDLE)) || !unwrap_texts(list, texts))
        return NULL;
    LkBatch batch = {.count = texts->len, .texts = (const LkText *)texts->data};
    const LkLabels *labels = shape->member_labels[member];
    g_autofree float *probabilities = g_new(float, batch.count * labels->count);
    g_autofree int32_t *decisions = g_new(int32_t, batch.count);
    g_autofree float *confidences = g_new(float, batch.count);
    LkScores scores = {.count = batch.count,
                       .labels = labels,
                       .probabilities = probabilities,
                       .decisions = decisions,
                       .confidences = confidences};
    g_autoptr(GError) error = NULL;
    if (batch.count > 0)
        WITHOUT_GIL(lk_shape_ask(shape, member, &batch, &scores, &error));
    return error ? raise_error(error) : wrap_scores(&scores);
}

PyObject *host_module_new(void)
{
    static PyMethodDef functions[] = {
        {"progress", progress, METH_VARARGS, NULL},
        {"warn", warn, METH_VARARGS, NULL},
        {"read_array", read_array, METH_VARARGS, NULL},
        {"read_texts", read_texts, METH_VARARGS, NULL},
        {"name_column", name_column, METH_VARARGS, NULL},
        {"ask", ask, METH_VARARGS, NULL},
        {0},
    };
    g_autoptr(PyObject) module = PyModule_New("lidkit_plugin._host");
    return module && PyModule_AddFunctions(module, functions) == 0 ? g_steal_pointer(&module)
                                                                   : NULL;
}
