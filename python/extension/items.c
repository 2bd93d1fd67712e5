/* Turns Python's strings into batches. A batch holds its strings itself, since another thread could
 * change the caller's list while the GIL is released. */
#include "extension.h"

enum { PREFETCH_AHEAD = 32 };

/* One pass does all that needs the strings themselves, since each is likely to miss the cache. */
static gboolean hold_strings(Items *items, PyObject *strings)
{
    g_autoptr(PyObject) given = is_text(strings)             ? PyTuple_Pack(1, strings)
                                : PyList_CheckExact(strings) ? Py_NewRef(strings)
                                                             : PySequence_Tuple(strings);
    if (!given)
        return FALSE;
    PyObject *const *all = PySequence_Fast_ITEMS(given);
    size_t count = PySequence_Fast_GET_SIZE(given);
    items->strings = g_new(PyObject *, count);
    items->lengths = g_new(uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(all[MIN(i + PREFETCH_AHEAD, count - 1)]);
        if (!check_text(all[i]))
            return FALSE;
        items->strings[items->string_count++] = Py_NewRef(all[i]);
        items->lengths[i] = MIN(text_length(all[i]), UINT32_MAX);
    }
    items->batch.count = count;
    return TRUE;
}

static gboolean encode_strings(Items *items)
{
    LkText *texts = g_new(LkText, items->batch.count);
    items->batch.texts = texts;
    items->storage = encode_texts(items->strings, items->batch.count, texts);
    return TRUE;
}

static gboolean read_hints(Items *items, PyObject *hint)
{
    if (!hint || hint == Py_None)
        return TRUE;
    size_t count = items->group_ends ? items->group_count : items->batch.count;
    if (!(items->hints = is_text(hint) ? PyTuple_Pack(1, hint) : PySequence_Tuple(hint)))
        return FALSE;
    if (!is_text(hint) && (size_t)PyTuple_GET_SIZE(items->hints) != count)
        return !!PyErr_Format(PyExc_ValueError, "there are %zd hints for %zu texts",
                              PyTuple_GET_SIZE(items->hints), count);

    LkText *hints = g_new(LkText, items->batch.count);
    items->batch.hints = hints;
    for (size_t group = 0, item = 0; group < count; group++) {
        const char *own;
        if (!PyArg_Parse(PyTuple_GET_ITEM(items->hints, is_text(hint) ? 0 : group), "z:hint", &own))
            return FALSE;
        while (item < (items->group_ends ? items->group_ends[group] : group + 1))
            hints[item++] = own ? (LkText){own, strlen(own)} : (LkText){"", 0};
    }
    return TRUE;
}

gboolean items_hold_texts(Items *items, PyObject *texts, PyObject *hint)
{
    return hold_strings(items, texts) && read_hints(items, hint);
}

gboolean items_from_texts(Items *items, PyObject *texts, PyObject *hint)
{
    return items_hold_texts(items, texts, hint) && encode_strings(items);
}

static void mark_sentences(Items *items)
{
    uint8_t *starts = g_new0(uint8_t, items->batch.count);
    for (size_t group = 0, first = 0; group < items->group_count; group++) {
        for (; first < items->group_ends[group]; first += LK_MAX_SENTENCE_WORDS)
            starts[first] = TRUE;
        first = items->group_ends[group];
    }
    items->batch.unit = LK_UNIT_WORD;
    items->batch.starts_sentence = starts;
}

gboolean items_from_sentences(Items *items, PyObject *sentences, PyObject *hint)
{
    g_autoptr(PyObject) all = PySequence_Tuple(sentences);
    g_autoptr(PyObject) words = all ? PyList_New(0) : NULL;
    if (!words)
        return FALSE;
    items->group_count = PyTuple_GET_SIZE(all);
    items->group_ends = g_new(size_t, items->group_count + 1);
    for (size_t i = 0; i < items->group_count; i++) {
        PyObject *sentence = PyTuple_GET_ITEM(all, i);
        if (is_text(sentence)) {
            PyErr_SetString(PyExc_TypeError, "each sentence must be a list of words, not a text");
            return FALSE;
        }
        if (PyList_SetSlice(words, PY_SSIZE_T_MAX, PY_SSIZE_T_MAX, sentence) != 0)
            return FALSE;
        items->group_ends[i] = PyList_GET_SIZE(words);
    }
    if (!hold_strings(items, words) || !encode_strings(items))
        return FALSE;
    mark_sentences(items);
    return read_hints(items, hint);
}

void items_clear(Items *items)
{
    g_free((void *)items->batch.texts);
    g_free((void *)items->batch.hints);
    g_free((void *)items->batch.starts_sentence);
    g_free(items->group_ends);
    for (size_t i = 0; i < items->string_count; i++) {
        __builtin_prefetch(items->strings[MIN(i + PREFETCH_AHEAD, items->string_count - 1)]);
        Py_DECREF(items->strings[i]);
    }
    g_free(items->strings);
    g_free(items->lengths);
    Py_XDECREF(items->hints);
    g_free(items->storage);
}
