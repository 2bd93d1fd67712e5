/* The named tuples that answers become. */
#include "extension.h"

PyTypeObject *answer_type, *word_type, *share_type, *span_type;

static gboolean find_type(PyObject *module, const char *name, PyTypeObject **type)
{
    return (*type = (PyTypeObject *)PyObject_GetAttrString(module, name)) != NULL;
}

gboolean find_record_types(void)
{
    g_autoptr(PyObject) types = PyImport_ImportModule("lidkit._types");
    return types && find_type(types, "Answer", &answer_type) &&
           find_type(types, "Word", &word_type) && find_type(types, "Share", &share_type) &&
           find_type(types, "Span", &span_type);
}

/* Takes over the fields. They are strings and numbers, so the collector need not watch it. */
static PyObject *new_record(PyTypeObject *type, PyObject *const *fields, Py_ssize_t count)
{
    g_autoptr(PyObject) record = type->tp_alloc(type, count);
    gboolean is_whole = record != NULL;
    for (Py_ssize_t i = 0; i < count; i++) {
        is_whole &= fields[i] != NULL;
        if (record)
            PyTuple_SET_ITEM(record, i, fields[i]);
        else
            Py_XDECREF(fields[i]);
    }
    if (!is_whole)
        return NULL;
#if PY_VERSION_HEX >= 0x030E0000
    ((PyTupleObject *)record)->ob_hash = -1; /* not known yet */
#endif
    PyObject_GC_UnTrack(record);
    return g_steal_pointer(&record);
}

static PyObject *label_of(const Model *model, const LkAnswer *answer)
{
    return answer->index == RESPELLED
               ? PyUnicode_InternFromString(answer->label)
               : Py_NewRef(PyTuple_GET_ITEM(model->names, answer->index + 1));
}

PyObject *new_answer(const Model *model, const LkAnswer *answer)
{
    /* Sentences often leave no doubt, and those of one label can then share an Answer. */
    PyObject **shared = answer->confidence == 1 && answer->index >= 0
                            ? &model->certain_answers[answer->index]
                            : NULL;
    if (shared && *shared)
        return Py_NewRef(*shared);
    PyObject *fields[] = {label_of(model, answer), PyFloat_FromDouble(answer->confidence)};
    PyObject *record = new_record(answer_type, fields, G_N_ELEMENTS(fields));
    if (shared)
        Py_XSETREF(*shared, Py_XNewRef(record));
    return record;
}

PyObject *new_share(const Model *model, const LkAnswer *answer, double share)
{
    PyObject *fields[] = {label_of(model, answer), PyFloat_FromDouble(share)};
    return new_record(share_type, fields, G_N_ELEMENTS(fields));
}

Cursor start_cursor(const Column *column, size_t item, LkText text)
{
    PyObject *string = column->strings ? column->strings[item] : NULL;
    gboolean is_bytes = string ? PyBytes_Check(string) : column->is_binary;
    return (Cursor){.string = is_bytes ? NULL : string, .counts_bytes = is_bytes, .at = text.data};
}

static Py_ssize_t advance(Cursor *cursor, const char *to)
{
    for (; cursor->at < to; cursor->at++)
        cursor->index += cursor->counts_bytes || (*cursor->at & 0xC0) != 0x80;
    return cursor->index;
}

PyObject *new_part(PyTypeObject *type, const Model *model, Cursor *cursor, LkText part,
                   const LkAnswer *answer)
{
    Py_ssize_t start = advance(cursor, part.data);
    Py_ssize_t end = advance(cursor, part.data + part.length);
    PyObject *fields[] = {cursor->string
                              ? PyUnicode_Substring(cursor->string, start, end)
                              : PyUnicode_DecodeUTF8(part.data, (Py_ssize_t)part.length, "replace"),
                          label_of(model, answer), PyFloat_FromDouble(answer->confidence),
                          PyLong_FromSsize_t(start), PyLong_FromSsize_t(end)};
    return new_record(type, fields, G_N_ELEMENTS(fields));
}
