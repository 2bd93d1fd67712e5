/* The methods of a model that label text. */
#include "extension.h"

/* For one text shorter than this, taking the GIL back could cost more than the work. */
#define SHORT_TEXT_BYTES 2048
#define DEFAULT_TOP 3

/* One call. */
typedef struct {
    Model *model;
    PyObject *input, *hint;
    PyObject *weights;
    LkRequest request;
    LkAnswer *answers;
} Question;

static void clear_question(Question *question)
{
    Py_XDECREF(question->weights);
    g_free(question->answers);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Question, clear_question)

#define OPTION_NAMES "languages", "hint", "min_confidence", "threads", NULL

/* A question whose `top` starts above 1 takes it as an argument. */
static gboolean read_question(Question *question, const char *input_name, PyObject *arguments,
                              PyObject *keywords)
{
    char *plain[] = {(char *)input_name, OPTION_NAMES};
    char *ranked[] = {(char *)input_name, "top", OPTION_NAMES};
    LkRequest *request = &question->request;
    PyObject *languages = NULL;
    int top = (int)request->top;
    int threads = 0;
    if (top > 1 ? !PyArg_ParseTupleAndKeywords(arguments, keywords, "O|i$OOfi", ranked,
                                               &question->input, &top, &languages, &question->hint,
                                               &request->min_confidence, &threads)
                : !PyArg_ParseTupleAndKeywords(arguments, keywords, "O|$OOfi", plain,
                                               &question->input, &languages, &question->hint,
                                               &request->min_confidence, &threads))
        return FALSE;
    const char *fault = top < 1       ? "top must be 1 or more"
                        : threads < 0 ? "threads must be 0 or more"
                        : !(request->min_confidence >= 0 && request->min_confidence <= 1)
                            ? "min_confidence must be from 0 to 1"
                            : NULL;
    if (fault) {
        PyErr_SetString(PyExc_ValueError, fault);
        return FALSE;
    }
    request->top = MIN((size_t)top, lk_model_labels(question->model->model)->count);
    request->threads = threads;
    return weigh_labels(question->model, languages, request, &question->weights);
}

static gboolean ask(const Question *question, const LkBatch *batch, LkAnswer *answers)
{
    LkModel *model = question->model->model;
    g_autoptr(GError) error = NULL;
    gboolean answered;
    if (batch->count == 1 && batch->texts->length < SHORT_TEXT_BYTES)
        answered = lk_model_label(model, batch, LK_SIZED(&question->request), answers, &error);
    else
        WITHOUT_GIL(
            answered = lk_model_label(model, batch, LK_SIZED(&question->request), answers, &error));
    return answered || raise_error(error);
}

static gboolean answer_all(Question *question, const LkBatch *batch)
{
    question->answers = g_try_new(LkAnswer, batch->count * question->request.top + 1);
    return question->answers ? ask(question, batch, question->answers) : !!PyErr_NoMemory();
}

/* ---- Results ---- */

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
    PyObject_GC_UnTrack(record);
    return g_steal_pointer(&record);
}

static PyObject *label_of(const Model *model, const LkAnswer *answer)
{
    return Py_NewRef(PyTuple_GET_ITEM(model->names, answer->index + 1));
}

PyObject *new_answer(const Model *model, const LkAnswer *answer)
{
    /* Sentences often leave no doubt, and those of one label can then share an Answer. */
    PyObject **shared = answer->confidence == 1 ? &model->certain_answers[answer->index] : NULL;
    if (shared && *shared)
        return Py_NewRef(*shared);
    PyObject *fields[] = {label_of(model, answer), PyFloat_FromDouble(answer->confidence)};
    PyObject *record = new_record(answer_type, fields, G_N_ELEMENTS(fields));
    if (shared)
        Py_XSETREF(*shared, Py_XNewRef(record));
    return record;
}

static PyObject *list_answers(const Question *question, size_t first, size_t end)
{
    g_autoptr(PyObject) list = PyList_New((Py_ssize_t)(end - first));
    for (size_t i = first; list && i < end; i++)
        if (!set_item(list, i - first, new_answer(question->model, &question->answers[i])))
            return NULL;
    return g_steal_pointer(&list);
}

/* The list's one result when the question was about one text. */
static PyObject *one_or_all(const Question *question, PyObject *list)
{
    return list ? Py_NewRef(is_text(question->input) ? PyList_GET_ITEM(list, 0) : list) : NULL;
}

/* ---- Texts ---- */

static PyObject *detect_one(const Question *question)
{
    g_auto(Items) hinted = {0};
    if (question->hint ? !items_hold_texts(&hinted, question->input, question->hint)
                       : !check_text(question->input))
        return NULL;
    LkText text;
    g_autofree char *storage = encode_texts(&question->input, 1, &text);
    LkBatch batch = {.count = 1, .texts = &text, .hints = hinted.batch.hints};
    LkAnswer answer;
    return ask(question, &batch, &answer) ? new_answer(question->model, &answer) : NULL;
}

PyObject *model_detect(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    g_auto(Question) question = {.model = (Model *)self, .request.top = 1};
    if (!keywords && PyTuple_GET_SIZE(arguments) == 1)
        question.input = PyTuple_GET_ITEM(arguments, 0);
    else if (!read_question(&question, "text", arguments, keywords))
        return NULL;
    if (is_text(question.input))
        return detect_one(&question);
    g_auto(Items) texts = {0};
    return items_hold_texts(&texts, question.input, question.hint)
               ? detect_batch(question.model, &texts, &question.request)
               : NULL;
}

PyObject *model_rank(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    g_auto(Question) question = {.model = (Model *)self, .request.top = DEFAULT_TOP};
    g_auto(Items) texts = {0};
    if (!read_question(&question, "text", arguments, keywords) ||
        !items_from_texts(&texts, question.input, question.hint) ||
        !answer_all(&question, &texts.batch))
        return NULL;
    g_autoptr(PyObject) list = PyList_New((Py_ssize_t)texts.batch.count);
    for (size_t item = 0, top = question.request.top; list && item < texts.batch.count; item++) {
        size_t end = item * top;
        while (end < (item + 1) * top && question.answers[end].label)
            end++;
        if (!set_item(list, item, list_answers(&question, item * top, end)))
            return NULL;
    }
    return one_or_all(&question, list);
}

PyObject *model_explain(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    g_auto(Question) question = {.model = (Model *)self, .request.top = DEFAULT_TOP};
    g_auto(Items) texts = {0};
    g_autoptr(LkWordBatch) words = lk_word_batch_new();
    if (!read_question(&question, "text", arguments, keywords) ||
        !items_from_texts(&texts, question.input, question.hint))
        return NULL;
    LkModel *model = question.model->model;
    const LkBatch *batch = &texts.batch;
    if (lk_model_unit(model) == LK_UNIT_WORD) {
        lk_word_batch_split(words, batch);
        batch = &words->batch;
    }
    g_autoptr(GError) error = NULL;
    char *json;
    WITHOUT_GIL(json = lk_model_explain(model, batch, &question.request, &error));
    return take_json(json, error);
}

/* ---- Words ---- */

/* How far into a string a position in its bytes is. */
typedef struct {
    PyObject *string;
    const char *at;
    Py_ssize_t index;
} Cursor;

static Py_ssize_t advance(Cursor *cursor, const char *to)
{
    gboolean counts_bytes = PyBytes_Check(cursor->string);
    for (; cursor->at < to; cursor->at++)
        cursor->index += counts_bytes || (*cursor->at & 0xC0) != 0x80;
    return cursor->index;
}

static PyObject *new_word(const Model *model, Cursor *cursor, LkText word, const LkAnswer *answer)
{
    Py_ssize_t start = advance(cursor, word.data);
    Py_ssize_t end = advance(cursor, word.data + word.length);
    PyObject *fields[] = {PyBytes_Check(cursor->string)
                              ? PyUnicode_DecodeUTF8(word.data, end - start, "replace")
                              : PyUnicode_Substring(cursor->string, start, end),
                          label_of(model, answer), PyFloat_FromDouble(answer->confidence),
                          PyLong_FromSsize_t(start), PyLong_FromSsize_t(end)};
    return new_record(word_type, fields, G_N_ELEMENTS(fields));
}

static PyObject *list_words(const Question *question, const Items *texts, const LkWordBatch *words,
                            size_t text)
{
    Cursor cursor = {texts->strings[text], texts->batch.texts[text].data, 0};
    size_t first = text ? words->ends[text - 1] : 0;
    size_t end = words->ends[text];
    g_autoptr(PyObject) list = PyList_New((Py_ssize_t)(end - first));
    for (size_t i = first; list && i < end; i++)
        if (!set_item(
                list, i - first,
                new_word(question->model, &cursor, words->batch.texts[i], &question->answers[i])))
            return NULL;
    return g_steal_pointer(&list);
}

PyObject *model_tag(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    g_auto(Question) question = {.model = (Model *)self, .request.top = 1};
    g_auto(Items) texts = {0};
    g_autoptr(LkWordBatch) words = lk_word_batch_new();
    if (!read_question(&question, "text", arguments, keywords) ||
        !items_from_texts(&texts, question.input, question.hint))
        return NULL;
    WITHOUT_GIL(lk_word_batch_split(words, &texts.batch));
    if (!answer_all(&question, &words->batch))
        return NULL;
    g_autoptr(PyObject) list = PyList_New((Py_ssize_t)texts.batch.count);
    for (size_t text = 0; list && text < texts.batch.count; text++)
        if (!set_item(list, text, list_words(&question, &texts, words, text)))
            return NULL;
    return one_or_all(&question, list);
}

PyObject *model_tag_words(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    g_auto(Question) question = {.model = (Model *)self, .request.top = 1};
    g_auto(Items) words = {0};
    if (!read_question(&question, "sentences", arguments, keywords) ||
        !items_from_sentences(&words, question.input, question.hint) ||
        !answer_all(&question, &words.batch))
        return NULL;
    g_autoptr(PyObject) list = PyList_New((Py_ssize_t)words.group_count);
    for (size_t i = 0, first = 0; list && i < words.group_count; first = words.group_ends[i++])
        if (!set_item(list, i, list_answers(&question, first, words.group_ends[i])))
            return NULL;
    return g_steal_pointer(&list);
}
