/* The methods of a model that rank labels, explain them, or label words. */
#include "extension.h"

#define DEFAULT_TOP 3

static gboolean read_texts(Question *question, PyObject *arguments, PyObject *keywords)
{
    return read_question(question, "text", arguments, keywords) &&
           items_from_texts(&question->items, question->input, question->hint);
}

static gboolean answer_all(Question *question, const LkBatch *batch)
{
    question->answers = g_try_new(LkAnswer, batch->count * question->request.top + 1);
    return question->answers ? ask(question, batch, question->answers) : !!PyErr_NoMemory();
}

static PyObject *list_answers(const Question *question, size_t first, size_t end)
{
    g_autoptr(PyObject) list = PyList_New((Py_ssize_t)(end - first));
    for (size_t i = first; list && i < end; i++)
        if (!set_item(list, i - first, new_answer(question->model, &question->answers[i])))
            return NULL;
    return g_steal_pointer(&list);
}

/* ---- Texts ---- */

PyObject *model_rank(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    g_auto(Question) question = {.model = (Model *)self, .request.top = DEFAULT_TOP};
    const LkBatch *texts = &question.items.batch;
    if (!read_texts(&question, arguments, keywords) || !answer_all(&question, texts))
        return NULL;
    g_autoptr(PyObject) list = PyList_New((Py_ssize_t)texts->count);
    for (size_t item = 0, top = question.request.top; list && item < texts->count; item++) {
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
    const LkBatch *texts = &question.items.batch;
    g_autoptr(LkWordBatch) words = lk_word_batch_new();
    if (!read_texts(&question, arguments, keywords))
        return NULL;
    LkModel *model = question.model->model;
    if (lk_model_unit(model) == LK_UNIT_WORD) {
        lk_word_batch_split(words, texts);
        texts = &words->batch;
    }
    g_autoptr(GError) error = NULL;
    char *json;
    WITHOUT_GIL(json = lk_model_explain(model, texts, &question.request, &error));
    return take_json(json, error);
}

/* ---- Words ---- */

static PyObject *list_words(const Question *question, const LkWordBatch *words, size_t text)
{
    Cursor cursor = start_cursor(&question->items.texts, text, question->items.batch.texts[text]);
    size_t first = text ? words->ends[text - 1] : 0;
    size_t end = words->ends[text];
    g_autoptr(PyObject) list = PyList_New((Py_ssize_t)(end - first));
    for (size_t i = first; list && i < end; i++)
        if (!set_item(list, i - first,
                      new_part(word_type, question->model, &cursor, words->batch.texts[i],
                               &question->answers[i])))
            return NULL;
    return g_steal_pointer(&list);
}

PyObject *model_tag(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    g_auto(Question) question = {.model = (Model *)self, .request.top = 1};
    const LkBatch *texts = &question.items.batch;
    g_autoptr(LkWordBatch) words = lk_word_batch_new();
    if (!read_texts(&question, arguments, keywords))
        return NULL;
    WITHOUT_GIL(lk_word_batch_split(words, texts));
    if (!answer_all(&question, &words->batch))
        return NULL;
    g_autoptr(PyObject) list = PyList_New((Py_ssize_t)texts->count);
    for (size_t text = 0; list && text < texts->count; text++)
        if (!set_item(list, text, list_words(&question, words, text)))
            return NULL;
    return one_or_all(&question, list);
}

PyObject *model_tag_words(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    g_auto(Question) question = {.model = (Model *)self, .request.top = 1};
    Items *words = &question.items;
    if (!read_question(&question, "sentences", arguments, keywords) ||
        !items_from_sentences(words, question.input, question.hint) ||
        !answer_all(&question, &words->batch))
        return NULL;
    g_autoptr(PyObject) list = PyList_New((Py_ssize_t)words->group_count);
    for (size_t i = 0, first = 0; list && i < words->group_count; first = words->group_ends[i++])
        if (!set_item(list, i, list_answers(&question, first, words->group_ends[i])))
            return NULL;
    return g_steal_pointer(&list);
}
