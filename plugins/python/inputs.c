/* What a plugin reads, as tuples of strings and bytes; lidkit_plugin._batches names their parts. */
#include "adapter.h"

typedef PyObject *WrapItem(const void *items, size_t index);

static PyObject *wrap_list(const void *items, size_t count, WrapItem *wrap)
{
    g_autoptr(PyObject) list = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; list && i < count; i++) {
        PyObject *item = wrap(items, i);
        if (!item || PyList_SetItem(list, (Py_ssize_t)i, item) != 0)
            return NULL;
    }
    return g_steal_pointer(&list);
}

PyObject *wrap_bytes(const void *data, size_t size)
{
    return PyByteArray_FromStringAndSize(data, data ? (Py_ssize_t)size : 0);
}

#define WRAP_ARRAY(values, count) wrap_bytes(values, (count) * sizeof *(values))

PyObject *wrap_text(LkText text)
{
    return PyUnicode_DecodeUTF8(text.data, (Py_ssize_t)text.length, "replace");
}

/* Their bytes and their lengths. Making strings would take most of the time of a call that reads
 * none, as a ranking metric's thousand calls often do. */
static PyObject *pack_texts(const LkText *texts, size_t count)
{
    if (!texts)
        return Py_NewRef(Py_None);
    size_t size = 0;
    g_autofree size_t *lengths = g_new(size_t, count);
    for (size_t i = 0; i < count; i++)
        size += lengths[i] = texts[i].length;
    PyObject *bytes = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)size);
    char *end = bytes ? PyBytes_AsString(bytes) : NULL;
    for (size_t i = 0; end && i < count; end += lengths[i++])
        if (lengths[i] > 0)
            memcpy(end, texts[i].data, lengths[i]);
    return Py_BuildValue("NN", bytes, WRAP_ARRAY(lengths, count));
}

PyObject *unpack_texts(LkText bytes, const size_t *lengths, size_t count)
{
    g_autoptr(PyObject) list = PyList_New((Py_ssize_t)count);
    for (size_t i = 0, start = 0; list && i < count; start += lengths[i++]) {
        if (lengths[i] > bytes.length - start)
            return PyErr_Format(PyExc_ValueError, "the texts are shorter than their lengths");
        PyObject *text = wrap_text((LkText){bytes.data + start, lengths[i]});
        if (!text || PyList_SetItem(list, (Py_ssize_t)i, text) != 0)
            return NULL;
    }
    return g_steal_pointer(&list);
}

static PyObject *name_at(const void *names, size_t index)
{
    const char *name = ((const char *const *)names)[index];
    return PyUnicode_DecodeUTF8(name, (Py_ssize_t)strlen(name), "surrogateescape");
}

static PyObject *wrap_labels(const LkLabels *labels)
{
    return wrap_list(labels->names, labels->count, name_at);
}

/* ---- What a step is made with ---- */

static PyObject *option_at(const void *data, size_t index)
{
    const Instance *instance = data;
    const OptionValue *value = &instance->options[index];
    switch (instance->class->plugin->options[index].type) {
    case LK_OPTION_BOOL:
    case LK_OPTION_INT:
    case LK_OPTION_CHOICE:
        return PyLong_FromLong(value->whole);
    case LK_OPTION_REAL:
        return PyFloat_FromDouble(value->real);
    case LK_OPTION_STRING:
        return value->text ? name_at(&value->text, 0) : PyUnicode_FromString("");
    case LK_OPTION_RANGE:
        return Py_BuildValue("ii", value->range.min, value->range.max);
    default:
        return Py_BuildValue("NN", wrap_list(value->list.names, value->list.count, name_at),
                             WRAP_ARRAY(value->list.numbers, value->list.count));
    }
}

PyObject *wrap_options(const Instance *instance)
{
    size_t count = 0;
    while (instance->class->plugin->options[count].name)
        count++;
    return wrap_list(instance, count, option_at);
}

static PyObject *labels_at(const void *tables, size_t index)
{
    return wrap_labels(((const LkLabels *const *)tables)[index]);
}

PyObject *wrap_shape(const LkShape *shape, PyObject *handle)
{
    return Py_BuildValue("OsNnNN", handle, shape->unit == LK_UNIT_WORD ? "word" : "text",
                         wrap_labels(shape->labels), (Py_ssize_t)shape->columns,
                         wrap_list(shape->member_names, shape->member_count, name_at),
                         wrap_list(shape->member_labels, shape->member_count, labels_at));
}

/* ---- Batches ---- */

static PyObject *wrap_rows(const LkRows *rows)
{
    if (!rows)
        return Py_NewRef(Py_None);
    size_t first = rows->starts[0];
    size_t size = rows->starts[rows->count] - first;
    return Py_BuildValue(
        "nNNN", (Py_ssize_t)rows->columns, WRAP_ARRAY(rows->starts, rows->count + 1),
        WRAP_ARRAY(rows->indices + first, size), WRAP_ARRAY(rows->values + first, size));
}

PyObject *wrap_scores(const LkScores *scores)
{
    size_t width = scores->labels->count;
    return Py_BuildValue("nNNN", (Py_ssize_t)width,
                         WRAP_ARRAY(scores->probabilities, scores->count * width),
                         WRAP_ARRAY(scores->decisions, scores->count),
                         WRAP_ARRAY(scores->confidences, scores->count));
}

static PyObject *scores_at(const void *members, size_t index)
{
    return wrap_scores((const LkScores *)members + index);
}

PyObject *wrap_input(const LkInput *input, unsigned takes)
{
    const LkBatch *batch = &input->batch;
    return Py_BuildValue("nNNNNN", (Py_ssize_t)batch->count,
                         pack_texts(takes & LK_FLOW_TEXT ? batch->texts : NULL, batch->count),
                         pack_texts(batch->hints, batch->count),
                         WRAP_ARRAY(batch->starts_sentence, batch->count), wrap_rows(input->rows),
                         wrap_list(input->members, input->member_count, scores_at));
}

PyObject *wrap_examples(const LkExamples *examples, unsigned takes)
{
    if (!examples)
        return Py_NewRef(Py_None);
    const LkItems *items = &examples->items;
    return Py_BuildValue("NNN", wrap_input(&examples->input, takes),
                         WRAP_ARRAY(items->labels, items->batch.count),
                         WRAP_ARRAY(items->weights, items->batch.count));
}

PyObject *wrap_outcome(const LkOutcome *outcome)
{
    LkExamples examples = {.input.batch = outcome->items.batch, .items = outcome->items};
    return Py_BuildValue(
        "NNNNNNi", wrap_examples(&examples, LK_FLOW_TEXT), wrap_labels(outcome->labels),
        WRAP_ARRAY(outcome->predicted, outcome->items.batch.count), wrap_scores(outcome->scores),
        WRAP_ARRAY(outcome->averaged, outcome->labels->count),
        WRAP_ARRAY(outcome->unseen, outcome->items.batch.count), outcome->lacks_probabilities);
}
