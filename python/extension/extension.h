/* lidkit._lidkit: the C library, for the Python package around it.
 * A function that returns NULL or FALSE has raised an exception. */
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <lidkit/lidkit.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PyObject, Py_DecRef)

/* A row of a method table for a function that takes keywords. */
#define KEYWORD_METHOD(name, function, help)                                                       \
    {                                                                                              \
        name, (PyCFunction)(void (*)(void))(function), METH_VARARGS | METH_KEYWORDS, help          \
    }

/* Runs a statement without the GIL. */
#define WITHOUT_GIL(statement)                                                                     \
    do {                                                                                           \
        PyThreadState *saved_state = PyEval_SaveThread();                                          \
        statement;                                                                                 \
        PyEval_RestoreThread(saved_state);                                                         \
    } while (0)

/* ---- module.c ---- */

/* The named tuples of lidkit._types. */
extern PyTypeObject *answer_type, *word_type;

/* Calls a module's function with the tuple that Py_BuildValue() makes of `format`. */
PyObject *call_python(const char *module_name, const char *function, const char *format, ...);
/* Raises the exception for the library's error. Returns NULL. */
PyObject *raise_error(const GError *error);
/* Takes over the JSON that the library returned, or raises its error. */
PyObject *take_json(char *json, const GError *error);
/* For "O&": a sequence of str, bytes or paths as a GStrv. */
int convert_paths(PyObject *sequence, void *paths);

/* ---- model.c ---- */

typedef struct {
    PyObject ob_base;
    LkModel *model;
    PyObject *names;            /* LK_UNDETERMINED, then the labels: a tuple of str */
    PyObject *plugin_path;      /* a tuple */
    PyObject *last_languages;   /* NULL, or the last `languages` with their weights */
    PyObject **certain_answers; /* for each label: NULL, or its Answer with confidence 1 */
} Model;

extern PyTypeObject model_type;

/* Takes over `model`. */
PyObject *wrap_model(PyTypeObject *type, LkModel *model, PyObject *plugin_path);
/* Sets the request's label weights, which last as long as `*kept`. `languages` may be NULL. */
gboolean weigh_labels(Model *self, PyObject *languages, LkRequest *request, PyObject **kept);

/* ---- utf8.c ---- */

static inline gboolean is_text(PyObject *object)
{
    return PyUnicode_Check(object) || PyBytes_Check(object);
}

static inline gboolean check_text(PyObject *object)
{
    if (is_text(object))
        return PyBytes_Check(object) || PyUnicode_READY(object) == 0;
    PyErr_Format(PyExc_TypeError, "a text must be str or bytes, not %s", Py_TYPE(object)->tp_name);
    return FALSE;
}

/* The next two take texts that passed check_text(), and do not need the GIL. */
static inline size_t text_length(PyObject *text)
{
    return PyBytes_Check(text) ? PyBytes_GET_SIZE(text) : PyUnicode_GET_LENGTH(text);
}

/* The `texts` point into the strings or into the result, which is for g_free(). */
char *encode_texts(PyObject *const *strings, size_t count, LkText *texts);

/* ---- items.c ---- */

/* A batch made of Python's strings. It starts zeroed. */
typedef struct {
    LkBatch batch;
    size_t string_count;
    PyObject **strings;
    uint32_t *lengths; /* of the strings, in characters */
    PyObject *hints;   /* a tuple */
    char *storage;
    size_t group_count; /* of sentences, */
    size_t *group_ends; /* and where the items of each end */
} Items;

/* `hint` is NULL, None, a string for all, or a sequence with one for each text or sentence. */
gboolean items_from_texts(Items *items, PyObject *texts, PyObject *hint);
gboolean items_from_sentences(Items *items, PyObject *sentences, PyObject *hint);
/* The same as items_from_texts(), but leaves `batch.texts` NULL. */
gboolean items_hold_texts(Items *items, PyObject *texts, PyObject *hint);
void items_clear(Items *items);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Items, items_clear)

/* ---- labelling.c ---- */

PyObject *new_answer(const Model *model, const LkAnswer *answer);

/* Fills a gap in a new list, and takes over `item`. FALSE when that is NULL. */
static inline gboolean set_item(PyObject *list, size_t index, PyObject *item)
{
    PyList_SET_ITEM(list, index, item);
    return item != NULL;
}

PyObject *model_detect(PyObject *self, PyObject *arguments, PyObject *keywords);
PyObject *model_rank(PyObject *self, PyObject *arguments, PyObject *keywords);
PyObject *model_tag(PyObject *self, PyObject *arguments, PyObject *keywords);
PyObject *model_tag_words(PyObject *self, PyObject *arguments, PyObject *keywords);
PyObject *model_explain(PyObject *self, PyObject *arguments, PyObject *keywords);

/* ---- batch.c ---- */

/* A list with the best Answer for each of the texts that `items` holds. */
PyObject *detect_batch(const Model *model, const Items *items, const LkRequest *request);

/* ---- experiments.c ---- */

extern PyMethodDef experiment_functions[];
