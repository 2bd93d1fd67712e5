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

/* ---- conversions.c ---- */

/* Calls a module's function with the tuple that Py_BuildValue() makes of `format`. */
PyObject *call_python(const char *module_name, const char *function, const char *format, ...);
/* Raises the exception for the library's error. Returns NULL. */
PyObject *raise_error(const GError *error);
/* Gathers the library's warnings in a GPtrArray, without the GIL, to be issued afterwards. */
void keep_warning(void *warnings, const char *message);
gboolean issue_warnings(const GPtrArray *warnings);
/* Takes over the JSON that the library returned, or raises its error. */
PyObject *take_json(char *json, const GError *error);
/* For "O&": a sequence of str, bytes or paths as a GStrv. */
int convert_paths(PyObject *sequence, void *paths);

/* ---- model.c ---- */

typedef struct {
    PyObject ob_base;
    LkModel *model;
    LkLanguages *languages;
    PyObject *names;            /* LK_UNDETERMINED, then the labels: a tuple of str */
    PyObject *plugin_path;      /* a tuple */
    PyObject *last_languages;   /* NULL, or the last `languages` with their weights */
    PyObject *last_thresholds;  /* the same for `min_confidence` */
    PyObject **certain_answers; /* for each label: NULL, or its Answer with confidence 1 */
} Model;

extern PyTypeObject model_type;

/* Takes over `model`. */
PyObject *wrap_model(PyTypeObject *type, LkModel *model, PyObject *plugin_path);

/* ---- label-lists.c ---- */

/* Sets the request's label weights, which last as long as `*kept`. `languages` may be NULL. */
gboolean weigh_labels(Model *self, PyObject *languages, LkRequest *request, PyObject **kept);
/* The same for a `min_confidence` that is given by language. */
const LkThresholds *parse_thresholds(Model *self, PyObject *value, PyObject **kept);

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

/* ---- arrow.c ---- */

/* Texts that are held for a call. It starts zeroed. */
typedef struct {
    size_t count;
    LkText *texts; /* NULL until `strings` are encoded */

    PyObject **strings; /* Python's, */
    uint32_t *lengths;  /* with their lengths in characters */
    char *storage;

    GArray *chunks; /* or else Arrow's */
    gboolean is_binary;
} Column;

/* Sets `texts`, where nulls are empty, if `object` is an Arrow stream of strings. */
gboolean borrow_arrow_column(Column *column, PyObject *object);

/* ---- items.c ---- */

/* A batch made of Python's strings. It starts zeroed. */
typedef struct {
    gboolean needs_all; /* or else None and NaN are empty texts */
    LkBatch batch;
    Column texts, hints;
    size_t group_count; /* of sentences, */
    size_t *group_ends; /* and where the items of each end */
} Items;

/* `hint` is NULL, None, a string for all, or a column with one for each text or sentence. */
gboolean items_from_texts(Items *items, PyObject *texts, PyObject *hint);
gboolean items_from_sentences(Items *items, PyObject *sentences, PyObject *hint);
/* The same as items_from_texts(), but leaves `batch.texts` NULL where they need encoding. */
gboolean items_hold_texts(Items *items, PyObject *texts, PyObject *hint);
void items_clear(Items *items);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Items, items_clear)

/* ---- question.c ---- */

/* One call. */
typedef struct {
    Model *model;
    PyObject *input, *hint;
    PyObject *weights, *thresholds;
    LkRequest request;
    LkCodes codes;
    gboolean wants_spans;
    Items items;
    LkAnswer *answers;
} Question;

void clear_question(Question *question);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Question, clear_question)

/* A question whose `top` starts above 1 takes it as an argument. */
gboolean read_question(Question *question, const char *input_name, PyObject *arguments,
                       PyObject *keywords);

/* The index of an answer whose label is in the question's codes. */
#define RESPELLED (LK_NO_LABEL - 1)

/* These two do not need the GIL, and raise nothing. */
void respell(const Question *question, LkAnswer *answer, LkText text, GString *scratch);
gboolean label_batch(const Question *question, const LkBatch *batch, LkAnswer *answers,
                     GError **error);
/* Calls label_batch(), without the GIL if that pays. */
gboolean ask(const Question *question, const LkBatch *batch, LkAnswer *answers);

/* The list's one result when the question was about one text. */
static inline PyObject *one_or_all(const Question *question, PyObject *list)
{
    return list ? Py_NewRef(is_text(question->input) ? PyList_GET_ITEM(list, 0) : list) : NULL;
}

/* ---- records.c ---- */

/* The named tuples of lidkit._types. */
extern PyTypeObject *answer_type, *word_type, *share_type, *span_type;
gboolean find_record_types(void);

PyObject *new_answer(const Model *model, const LkAnswer *answer);
PyObject *new_share(const Model *model, const LkAnswer *answer, double share);

/* How far into a text a position in its bytes is. */
typedef struct {
    PyObject *string; /* NULL unless the text is a str */
    gboolean counts_bytes;
    const char *at;
    Py_ssize_t index;
} Cursor;

/* `text` is the column's item as UTF-8. */
Cursor start_cursor(const Column *column, size_t item, LkText text);
/* A Word or a Span, for a part that lies after the cursor. */
PyObject *new_part(PyTypeObject *type, const Model *model, Cursor *cursor, LkText part,
                   const LkAnswer *answer);

/* Fills a gap in a new list, and takes over `item`. FALSE when that is NULL. */
static inline gboolean set_item(PyObject *list, size_t index, PyObject *item)
{
    PyList_SET_ITEM(list, index, item);
    return item != NULL;
}

/* ---- batch.c ---- */

typedef struct {
    /* Gives the results of a piece, even after an error; on any thread, without the GIL. */
    gpointer (*label)(const Question *question, const LkBatch *batch, GError **error);
    /* Takes them, in order, to where they are wanted. */
    gboolean (*deliver)(const Question *question, void *target, size_t first, size_t end,
                        gpointer results);
    GDestroyNotify free;
} BatchWork;

/* Works through the items that the question holds. */
gboolean run_batch(Question *question, const BatchWork *kind, void *target);
/* The same for its input, with a list of as many entries for the target. */
PyObject *list_batch(Question *question, const BatchWork *kind);

/* ---- detect.c, labelling.c and shares.c ---- */

typedef PyObject *Method(PyObject *self, PyObject *arguments, PyObject *keywords);

Method model_detect, model_detect_arrays;
Method model_rank, model_tag, model_tag_words, model_explain;
Method model_shares, model_spans;

/* ---- experiments.c ---- */

extern PyMethodDef experiment_functions[];
