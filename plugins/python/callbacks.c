/* The callbacks of every Python plugin. Each calls the method of its name in an Adapter. */
#include "adapter.h"

/* An Adapter with the instance's options. `shape` is a new reference. */
static PyObject *new_adapter(const Instance *instance, PyObject *shape)
{
    return PyObject_CallMethod(instance->class->definition, "new_adapter", "NN",
                               wrap_options(instance), shape);
}

static gboolean check(const void *self, size_t input_count, GError **error)
{
    VISIT(((const Instance *)self)->class);
    g_autoptr(PyObject) adapter = new_adapter(self, Py_NewRef(Py_None));
    g_autoptr(PyObject) result =
        adapter ? PyObject_CallMethod(adapter, "check", "n", (Py_ssize_t)input_count) : NULL;
    return result || take_exception(error);
}

static PyObject *run_fit(const Instance *instance, LkFit *fitting)
{
    unsigned takes = instance->class->plugin->takes;
    PyObject *shape = handle_new(fitting->shape, SHAPE_HANDLE);
    PyObject *handle = handle_new(fitting, FIT_HANDLE);
    g_autoptr(PyObject) adapter = new_adapter(instance, wrap_shape(fitting->shape, shape));
    Watcher *watcher = watcher_new(fitting);
    PyObject *result = adapter ? PyObject_CallMethod(adapter, "fit", "ONNII", handle,
                                                     wrap_examples(fitting->train, takes),
                                                     wrap_examples(fitting->dev, takes),
                                                     fitting->seed, fitting->threads)
                               : NULL;
    watcher_free(watcher);
    handle_revoke(handle);
    handle_revoke(shape);
    return result;
}

static gboolean fit(const void *self, LkFit *fitting, GError **error)
{
    VISIT(((const Instance *)self)->class);
    /* It may have waited long for its turn. */
    if (!lk_fit_continues(fitting, error))
        return FALSE;
    g_autoptr(PyObject) result = run_fit(self, fitting);
    if (!lk_fit_continues(fitting, error)) {
        PyErr_Clear();
        return FALSE;
    }
    return (result && unwrap_arrays(PyTuple_GetItem(result, 0), fitting) &&
            unwrap_report(PyTuple_GetItem(result, 1), fitting->report)) ||
           take_exception(error);
}

static gboolean load(void *self, LkLoad *loading, GError **error)
{
    Instance *instance = self;
    VISIT(instance->class);
    instance->shape = handle_new(loading->shape, SHAPE_HANDLE);
    instance->adapter = new_adapter(instance, wrap_shape(loading->shape, instance->shape));
    if (!instance->adapter)
        return take_exception(error);
    PyObject *handle = handle_new(loading, LOAD_HANDLE);
    g_autoptr(PyObject) columns = PyObject_CallMethod(
        instance->adapter, "load", "(O)", instance->class->plugin->fit ? handle : Py_None);
    handle_revoke(handle);
    loading->columns = columns ? PyLong_AsSize_t(columns) : 0;
    return !PyErr_Occurred() || take_exception(error);
}

static void clear(void *self)
{
    Instance *instance = self;
    if (!Py_IsInitialized())
        return;
    VISIT(NULL);
    Py_DecRef(instance->adapter);
    handle_revoke(instance->shape);
}

/* ---- Batches ---- */

static PyObject *run_batch(const Instance *instance, const char *method, const LkCall *call)
{
    return PyObject_CallMethod(instance->adapter, method, "(N)",
                               wrap_input(&call->input, instance->class->plugin->takes));
}

static gboolean preprocess(const void *self, const LkCall *call, LkTexts *out, GError **error)
{
    VISIT(((const Instance *)self)->class);
    g_autoptr(PyObject) list = run_batch(self, "preprocess", call);
    g_autoptr(GArray) texts = g_array_new(FALSE, FALSE, sizeof(LkText));
    if (!unwrap_texts(list, texts))
        return take_exception(error);
    for (guint i = 0; i < texts->len; i++)
        lk_texts_add(out, g_array_index(texts, LkText, i));
    return TRUE;
}

static gboolean featurize(const void *self, const LkCall *call, LkRows *out, GError **error)
{
    VISIT(((const Instance *)self)->class);
    g_autoptr(PyObject) rows = run_batch(self, "featurize", call);
    return unwrap_rows(rows, out) || take_exception(error);
}

static gboolean predict(const void *self, const LkCall *call, LkScores *out, GError **error)
{
    VISIT(((const Instance *)self)->class);
    g_autoptr(PyObject) scores = run_batch(self, "predict", call);
    return unwrap_scores(scores, call, out) || take_exception(error);
}

static gboolean evaluate(const void *self, const LkOutcome *outcome, LkReport *out, GError **error)
{
    const Instance *instance = self;
    VISIT(instance->class);
    g_autoptr(PyObject) report =
        PyObject_CallMethod(instance->adapter, "evaluate", "(N)", wrap_outcome(outcome));
    return unwrap_report(report, out) || take_exception(error);
}

/* ---- Explanations, which cannot fail, and so show an exception in place of their result ---- */

static void report_exception(LkReport *out)
{
    g_autoptr(GError) error = NULL;
    take_exception(&error);
    lk_table_string(lk_report_table(out, "Error", LK_TABLE_PLAIN, LK_COLUMNS("message")),
                    error->message);
}

static void describe(const void *self, LkReport *out)
{
    const Instance *instance = self;
    VISIT(instance->class);
    g_autoptr(PyObject) report = PyObject_CallMethod(instance->adapter, "describe", NULL);
    if (!unwrap_report(report, out))
        report_exception(out);
}

static void explain(const void *self, const LkCall *call, const LkScores *scores, size_t item,
                    LkReport *out)
{
    const Instance *instance = self;
    VISIT(instance->class);
    g_autoptr(PyObject) report =
        PyObject_CallMethod(instance->adapter, "explain", "NNn",
                            wrap_input(&call->input, instance->class->plugin->takes),
                            wrap_scores(scores), (Py_ssize_t)item);
    if (!unwrap_report(report, out))
        report_exception(out);
}

static void name_column(const void *self, uint32_t column, GString *name)
{
    const Instance *instance = self;
    VISIT(instance->class);
    g_autoptr(PyObject) result = PyObject_CallMethod(instance->adapter, "name_column", "I", column);
    const char *text = result ? PyUnicode_AsUTF8AndSize(result, NULL) : NULL;
    g_autoptr(GError) error = NULL;
    if (!text)
        take_exception(&error);
    g_string_append(name, text ? text : error->message);
}

const LkPlugin all_callbacks = {
    .check = check,
    .fit = fit,
    .load = load,
    .clear = clear,
    .preprocess = preprocess,
    .featurize = featurize,
    .predict = predict,
    .evaluate = evaluate,
    .describe = describe,
    .explain = explain,
    .name_column = name_column,
};
