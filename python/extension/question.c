/* The arguments of a call that labels text, and the library's answers to it. */
#include "extension.h"

/* For one text shorter than this, taking the GIL back could cost more than the work. */
#define SHORT_TEXT_BYTES 2048

void clear_question(Question *question)
{
    Py_XDECREF(question->weights);
    Py_XDECREF(question->thresholds);
    items_clear(&question->items);
    g_free(question->answers);
}

/* ---- Arguments ---- */

static gboolean fail_on_value(const char *message)
{
    PyErr_SetString(PyExc_ValueError, message);
    return FALSE;
}

static gboolean read_min_confidence(Question *question, PyObject *value)
{
    LkRequest *request = &question->request;
    if (!value)
        return TRUE;
    if (!PyNumber_Check(value))
        return !!(request->least_confidences =
                      parse_thresholds(question->model, value, &question->thresholds));
    return PyArg_Parse(value, "f", &request->min_confidence) &&
           ((request->min_confidence >= 0 && request->min_confidence <= 1) ||
            fail_on_value("min_confidence must be from 0 to 1"));
}

static gboolean read_codes(Question *question, const char *name)
{
    const char *const *names = lk_codes_names();
    while (name && names[question->codes] && strcmp(names[question->codes], name) != 0)
        question->codes++;
    if (names[question->codes])
        return TRUE;
    g_autofree char *choices = g_strjoinv(", ", (char **)names);
    return !!PyErr_Format(PyExc_ValueError, "codes must be one of %s", choices);
}

/* One hint for all is typed by hand, whereas a column may hold any locale. */
static gboolean check_hint(const Question *question)
{
    Py_ssize_t length;
    if (!question->hint || !PyUnicode_Check(question->hint))
        return TRUE;
    const char *hint = PyUnicode_AsUTF8AndSize(question->hint, &length);
    return hint &&
           (!length ||
            lk_languages_find(question->model->languages, (LkText){hint, length}) != LK_NO_LABEL ||
            PyErr_WarnFormat(PyExc_UserWarning, 1, "the hint %R names none of the model's labels",
                             question->hint) == 0);
}

#define OPTION_NAMES "languages", "hint", "min_confidence", "codes", "threads", "keep_prior", NULL

gboolean read_question(Question *question, const char *input_name, PyObject *arguments,
                       PyObject *keywords)
{
    char *plain[] = {(char *)input_name, OPTION_NAMES};
    char *ranked[] = {(char *)input_name, "top", OPTION_NAMES};
    LkRequest *request = &question->request;
    PyObject *languages = NULL, *min_confidence = NULL;
    const char *codes = NULL;
    int top = (int)request->top, threads = 0;
    if (top > 1 ? !PyArg_ParseTupleAndKeywords(
                      arguments, keywords, "O|i$OOOzip", ranked, &question->input, &top, &languages,
                      &question->hint, &min_confidence, &codes, &threads, &request->keeps_prior)
                : !PyArg_ParseTupleAndKeywords(
                      arguments, keywords, "O|$OOOzip", plain, &question->input, &languages,
                      &question->hint, &min_confidence, &codes, &threads, &request->keeps_prior))
        return FALSE;
    if (top < 1 && request->top)
        return fail_on_value("top must be 1 or more");
    if (threads < 0)
        return fail_on_value("threads must be 0 or more");
    request->top = MIN((size_t)top, lk_model_labels(question->model->model)->count);
    request->threads = threads;
    return read_min_confidence(question, min_confidence) && read_codes(question, codes) &&
           check_hint(question) &&
           weigh_labels(question->model, languages, request, &question->weights);
}

/* ---- Answers ---- */

void respell(const Question *question, LkAnswer *answer, LkText text, GString *scratch)
{
    if (question->codes == LK_CODES_LABEL || answer->index == LK_NO_LABEL)
        return;
    g_string_truncate(scratch, 0);
    lk_languages_spell(question->model->languages, answer->index, question->codes, text, scratch);
    answer->label = g_intern_string(scratch->str);
    answer->index = RESPELLED;
}

gboolean label_batch(const Question *question, const LkBatch *batch, LkAnswer *answers,
                     GError **error)
{
    if (!lk_model_label(question->model->model, batch, &question->request, answers, error))
        return FALSE;
    if (question->codes == LK_CODES_LABEL)
        return TRUE;
    g_autoptr(GString) scratch = g_string_new(NULL);
    for (size_t top = question->request.top, i = 0; i < batch->count * top; i++)
        respell(question, &answers[i], batch->texts[i / top], scratch);
    return TRUE;
}

gboolean ask(const Question *question, const LkBatch *batch, LkAnswer *answers)
{
    g_autoptr(GError) error = NULL;
    gboolean answered;
    if (batch->count == 1 && batch->texts->length < SHORT_TEXT_BYTES)
        answered = label_batch(question, batch, answers, &error);
    else
        WITHOUT_GIL(answered = label_batch(question, batch, answers, &error));
    return answered || raise_error(error);
}
