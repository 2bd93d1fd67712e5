/* Numbers by label: the weights of `languages` and the thresholds of `min_confidence`. */
#include "extension.h"

/* Gives a capsule. */
typedef PyObject *ListParser(const LkModel *model, const char *list);

static void free_weights(PyObject *capsule)
{
    g_free(PyCapsule_GetPointer(capsule, NULL));
}

static PyObject *make_weights(const LkModel *model, const char *list)
{
    g_autoptr(GError) error = NULL;
    float *weights = lk_model_weigh_labels(model, list, &error);
    return weights ? PyCapsule_New(weights, NULL, free_weights) : raise_error(error);
}

static void free_thresholds(PyObject *capsule)
{
    lk_thresholds_free(PyCapsule_GetPointer(capsule, NULL));
}

static PyObject *make_thresholds(const LkModel *model, const char *list)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *warning = NULL;
    LkThresholds *thresholds = lk_thresholds_new(model, list, &warning, &error);
    if (warning && PyErr_WarnEx(PyExc_UserWarning, warning, 1) != 0) {
        lk_thresholds_free(thresholds);
        return NULL;
    }
    return thresholds ? PyCapsule_New(thresholds, NULL, free_thresholds) : raise_error(error);
}

/* The pair of a copy of `value` and its capsule. */
static PyObject *parse_list(const Model *self, PyObject *value, ListParser *parse)
{
    g_autoptr(PyObject) copy = call_python("lidkit._types", "copy_languages", "(O)", value);
    g_autoptr(PyObject) list = copy ? call_python("lidkit._types", "spell", "(O)", copy) : NULL;
    const char *text;
    if (!list || !PyArg_Parse(list, "s", &text))
        return NULL;
    return Py_BuildValue("ON", copy, parse(self->model, text));
}

/* Parsing takes longer than labelling a sentence does, so the last result is remembered. */
static const void *recall_list(const Model *self, PyObject *value, ListParser *parse,
                               PyObject **remembered, PyObject **kept)
{
    *kept = Py_XNewRef(*remembered);
    PyObject *last = *kept ? PyTuple_GET_ITEM(*kept, 0) : NULL;
    int is_same =
        last && Py_TYPE(last) == Py_TYPE(value) ? PyObject_RichCompareBool(last, value, Py_EQ) : 0;
    if (is_same != 1) {
        Py_XSETREF(*kept, is_same == 0 ? parse_list(self, value, parse) : NULL);
        if (!*kept)
            return NULL;
        Py_XSETREF(*remembered, Py_NewRef(*kept));
    }
    return PyCapsule_GetPointer(PyTuple_GET_ITEM(*kept, 1), NULL);
}

gboolean weigh_labels(Model *self, PyObject *languages, LkRequest *request, PyObject **kept)
{
    return !languages || languages == Py_None ||
           (request->label_weights =
                recall_list(self, languages, make_weights, &self->last_languages, kept));
}

const LkThresholds *parse_thresholds(Model *self, PyObject *value, PyObject **kept)
{
    return recall_list(self, value, make_thresholds, &self->last_thresholds, kept);
}
