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
/* Adds `object` to the list `*kept`, which it makes if need be. */
gboolean keep(PyObject *object, PyObject **kept);
/* The bytes of a str or bytes. They last as long as `object` and `*kept`. */
gboolean read_text(PyObject *object, LkText *text, PyObject **kept);
/* For "O&": a sequence of str, bytes or paths as a GStrv. */
int convert_paths(PyObject *sequence, void *paths);

/* ---- model.c ---- */

typedef struct {
    PyObject ob_base;
    LkModel *model;
    PyObject *names;       /* LK_UNDETERMINED, then the labels: a tuple of str */
    PyObject *plugin_path; /* a tuple */
    PyObject *languages;   /* the last `languages` that it was asked with, */
    PyObject *weights;     /* and their label weights, as bytes */
} Model;

extern PyTypeObject model_type;

/* Takes over `model`. */
PyObject *wrap_model(PyTypeObject *type, LkModel *model, PyObject *plugin_path);
/* Sets the request's label weights, which last as long as `*kept`. `languages` may be NULL. */
gboolean weigh_labels(Model *self, PyObject *languages, LkRequest *request, PyObject **kept);

/* ---- items.c ---- */

/* A batch made of Python's strings. It starts zeroed. */
typedef struct {
    LkBatch batch;
    PyObject *strings; /* a tuple of the items' texts */
    PyObject *kept;
    size_t group_count; /* of texts cut into words, or of sentences, */
    size_t *group_ends; /* and where the items of each end */
} Items;

/* `hint` is NULL, None, a string for all, or a sequence with one for each text or sentence. */
gboolean items_from_texts(Items *items, PyObject *texts, PyObject *hint);
gboolean items_from_sentences(Items *items, PyObject *sentences, PyObject *hint);
/* Makes a batch of words from one of texts. The words borrow from `texts`. */
void items_from_splitting(Items *items, const LkBatch *texts);
void items_clear(Items *items);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Items, items_clear)

static inline gboolean is_text(PyObject *object)
{
    return PyUnicode_Check(object) || PyBytes_Check(object);
}

/* ---- labelling.c: methods of Model ---- */

PyObject *model_detect(PyObject *self, PyObject *arguments, PyObject *keywords);
PyObject *model_rank(PyObject *self, PyObject *arguments, PyObject *keywords);
PyObject *model_tag(PyObject *self, PyObject *arguments, PyObject *keywords);
PyObject *model_tag_words(PyObject *self, PyObject *arguments, PyObject *keywords);
PyObject *model_explain(PyObject *self, PyObject *arguments, PyObject *keywords);

/* ---- experiments.c ---- */

extern PyMethodDef experiment_functions[];
