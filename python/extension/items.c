/* Turns Python's strings into batches. A batch holds its strings itself, since another thread could
 * change the caller's list while the GIL is released. */
#include "extension.h"

#include <math.h>

enum { PREFETCH_AHEAD = 32 };

/* ---- Columns ---- */

/* None, NaN or pandas.NA. */
static gboolean is_missing(PyObject *object)
{
    return object == Py_None || (PyFloat_Check(object) && isnan(PyFloat_AS_DOUBLE(object))) ||
           g_str_has_suffix(Py_TYPE(object)->tp_name, "NAType");
}

static gboolean fail_on_missing(size_t item)
{
    g_autoptr(GError) error = NULL;
    lk_fail(&error, LK_ERROR_DATA, "item %zu: no text", item);
    return !!raise_error(error);
}

/* One pass does all that needs the strings themselves, since each is likely to miss the cache. */
static gboolean hold_strings(Column *column, PyObject *sequence, gboolean needs_all)
{
    g_autoptr(PyObject) empty = PyUnicode_New(0, 0);
    PyObject *const *all = PySequence_Fast_ITEMS(sequence);
    size_t count = PySequence_Fast_GET_SIZE(sequence);
    column->strings = g_new(PyObject *, count + 1);
    column->lengths = g_new(uint32_t, count + 1);
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(all[MIN(i + PREFETCH_AHEAD, count - 1)]);
        PyObject *string = all[i];
        if (!is_text(string) && is_missing(string)) {
            if (needs_all)
                return fail_on_missing(i);
            string = empty;
        }
        if (!check_text(string))
            return FALSE;
        column->strings[column->count++] = Py_NewRef(string);
        column->lengths[i] = MIN(text_length(string), UINT32_MAX);
    }
    return TRUE;
}

/* `given` is one text, or many in any form that lidkit._frames knows. */
static gboolean hold_column(Column *column, PyObject *given, gboolean needs_all)
{
    if (PyList_CheckExact(given) || PyTuple_CheckExact(given))
        return hold_strings(column, given, needs_all);
    g_autoptr(PyObject) values = is_text(given)
                                     ? PyTuple_Pack(1, given)
                                     : call_python("lidkit._frames", "open_column", "(O)", given);
    if (!values || !borrow_arrow_column(column, values))
        return FALSE;
    if (column->texts)
        return TRUE;
    if (!is_text(given))
        Py_SETREF(values, call_python("lidkit._frames", "list_values", "(O)", values));
    return values && hold_strings(column, values, needs_all);
}

static const LkText *encode_column(Column *column)
{
    if (!column->texts) {
        column->texts = g_new(LkText, column->count + 1);
        column->storage = encode_texts(column->strings, column->count, column->texts);
    }
    return column->texts;
}

static void clear_column(Column *column)
{
    for (size_t i = 0; column->strings && i < column->count; i++) {
        __builtin_prefetch(column->strings[MIN(i + PREFETCH_AHEAD, column->count - 1)]);
        Py_DECREF(column->strings[i]);
    }
    g_free(column->strings);
    g_free(column->lengths);
    g_free(column->texts);
    g_free(column->storage);
    g_clear_pointer(&column->chunks, g_array_unref);
}

/* ---- Items ---- */

static gboolean read_hints(Items *items, PyObject *hint)
{
    items->batch.count = items->texts.count;
    if (!hint || is_missing(hint))
        return TRUE;
    size_t count = items->group_ends ? items->group_count : items->batch.count;
    if (!hold_column(&items->hints, hint, FALSE))
        return FALSE;
    if (!is_text(hint) && items->hints.count != count)
        return !!PyErr_Format(PyExc_ValueError, "there are %zu hints for %zu texts",
                              items->hints.count, count);

    const LkText *given = encode_column(&items->hints);
    LkText *hints = g_new(LkText, items->batch.count);
    items->batch.hints = hints;
    for (size_t group = 0, item = 0; group < count; group++)
        while (item < (items->group_ends ? items->group_ends[group] : group + 1))
            hints[item++] = given[is_text(hint) ? 0 : group];
    return TRUE;
}

gboolean items_hold_texts(Items *items, PyObject *texts, PyObject *hint)
{
    if (!hold_column(&items->texts, texts, items->needs_all))
        return FALSE;
    items->batch.texts = items->texts.texts;
    return read_hints(items, hint);
}

gboolean items_from_texts(Items *items, PyObject *texts, PyObject *hint)
{
    return items_hold_texts(items, texts, hint) &&
           (items->batch.texts = encode_column(&items->texts));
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
    g_autoptr(PyObject) all = call_python("lidkit._frames", "list_values", "(O)", sentences);
    g_autoptr(PyObject) words = all ? PyList_New(0) : NULL;
    if (!words)
        return FALSE;
    items->group_count = PyList_GET_SIZE(all);
    items->group_ends = g_new(size_t, items->group_count + 1);
    for (size_t i = 0; i < items->group_count; i++) {
        PyObject *sentence = PyList_GET_ITEM(all, i);
        if (is_text(sentence)) {
            PyErr_SetString(PyExc_TypeError, "each sentence must be a list of words, not a text");
            return FALSE;
        }
        if (!is_missing(sentence) &&
            PyList_SetSlice(words, PY_SSIZE_T_MAX, PY_SSIZE_T_MAX, sentence) != 0)
            return FALSE;
        items->group_ends[i] = PyList_GET_SIZE(words);
    }
    if (!items_from_texts(items, words, NULL))
        return FALSE;
    mark_sentences(items);
    return read_hints(items, hint);
}

void items_clear(Items *items)
{
    if (!items->texts.strings && !items->texts.chunks && !items->group_ends)
        return; /* as for one text, where every nanosecond shows */
    clear_column(&items->texts);
    clear_column(&items->hints);
    g_free((void *)items->batch.hints);
    g_free((void *)items->batch.starts_sentence);
    g_free(items->group_ends);
}
