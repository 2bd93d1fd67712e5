/* What a plugin gives, once lidkit_plugin._outputs has checked its shape and made it plain. */
#include "adapter.h"

/* The bytes of a contiguous NumPy array, which "y#" fills in. */
typedef struct {
    const void *data;
    Py_ssize_t size;
} Bytes;

/* The texts are borrowed from the list. */
gboolean unwrap_texts(PyObject *value, GArray *texts)
{
    for (Py_ssize_t i = 0; value && i < PyList_Size(value); i++) {
        Py_ssize_t length;
        const char *data = PyUnicode_AsUTF8AndSize(PyList_GetItem(value, i), &length);
        if (!data)
            return FALSE;
        g_array_append_vals(texts, &(LkText){data, (size_t)length}, 1);
    }
    return !PyErr_Occurred();
}

gboolean unwrap_rows(PyObject *value, LkRows *out)
{
    Bytes starts, indices, values;
    if (!value || !PyArg_ParseTuple(value, "y#y#y#", &starts.data, &starts.size, &indices.data,
                                    &indices.size, &values.data, &values.size))
        return FALSE;
    size_t size = (size_t)values.size / sizeof *out->values;
    lk_rows_reserve(out, size);
    memcpy(out->starts, starts.data, starts.size);
    memcpy(out->indices, indices.data, indices.size);
    memcpy(out->values, values.data, values.size);
    out->count = (size_t)starts.size / sizeof *out->starts - 1;
    out->size = size;
    return TRUE;
}

gboolean unwrap_scores(PyObject *value, const LkCall *call, LkScores *out)
{
    Bytes cells, known;
    if (!value ||
        !PyArg_ParseTuple(value, "y#y#", &cells.data, &cells.size, &known.data, &known.size))
        return FALSE;
    memcpy(out->probabilities, cells.data, cells.size);
    lk_scores_normalize(out, call->label_weights);
    for (size_t item = 0; known.size > 0 && item < out->count; item++)
        out->confidences[item] *= ((const float *)known.data)[item];
    return TRUE;
}

gboolean unwrap_arrays(PyObject *value, LkFit *fit)
{
    for (Py_ssize_t i = 0; value && i < PyList_Size(value); i++) {
        const char *name;
        int type;
        Py_ssize_t count;
        Bytes cells;
        if (!PyArg_ParseTuple(PyList_GetItem(value, i), "siny#", &name, &type, &count, &cells.data,
                              &cells.size))
            return FALSE;
        lk_fit_store(fit, name, type, cells.data, (size_t)count);
    }
    return !PyErr_Occurred();
}

/* ---- Reports ---- */

static gboolean unwrap_cell(PyObject *cell, LkTable *table)
{
    Bytes text;
    if (PyLong_Check(cell))
        lk_table_count(table, PyLong_AsLongLong(cell));
    else if (PyFloat_Check(cell))
        lk_table_real(table, PyFloat_AsDouble(cell));
    else if (PyArg_Parse(cell, "s#", &text.data, &text.size))
        lk_table_text(table, (LkText){text.data, (size_t)text.size});
    return !PyErr_Occurred();
}

static gboolean unwrap_table(PyObject *value, LkReport *out)
{
    const char *title;
    int style;
    PyObject *names, *cells;
    if (!PyArg_ParseTuple(value, "siOO", &title, &style, &names, &cells))
        return FALSE;
    g_autofree const char **columns = g_new0(const char *, PyList_Size(names) + 1);
    for (Py_ssize_t i = 0; i < PyList_Size(names); i++)
        if (!PyArg_Parse(PyList_GetItem(names, i), "s", &columns[i]))
            return FALSE;
    LkTable *table = lk_report_table(out, title, style, columns);
    for (Py_ssize_t i = 0; i < PyList_Size(cells); i++)
        if (!unwrap_cell(PyList_GetItem(cells, i), table))
            return FALSE;
    return TRUE;
}

gboolean unwrap_report(PyObject *value, LkReport *out)
{
    PyObject *metrics, *tables;
    Bytes averaged;
    if (!value ||
        !PyArg_ParseTuple(value, "OOy#", &metrics, &tables, &averaged.data, &averaged.size))
        return FALSE;
    for (Py_ssize_t i = 0; i < PyList_Size(metrics); i++) {
        const char *name;
        double number;
        if (!PyArg_ParseTuple(PyList_GetItem(metrics, i), "sd", &name, &number))
            return FALSE;
        lk_report_metric(out, name, number);
    }
    for (Py_ssize_t i = 0; i < PyList_Size(tables); i++)
        if (!unwrap_table(PyList_GetItem(tables, i), out))
            return FALSE;
    if (averaged.size > 0)
        lk_report_averaged_labels(out, averaged.data, (size_t)averaged.size);
    return TRUE;
}
