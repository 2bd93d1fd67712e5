/* The methods of a model that give one label for each text. */
#include "extension.h"

static gpointer label_piece(const Question *question, const LkBatch *batch, GError **error)
{
    LkAnswer *answers = g_new(LkAnswer, batch->count);
    label_batch(question, batch, answers, error);
    return answers;
}

static gboolean deliver_answers(const Question *question, void *list, size_t first, size_t end,
                                gpointer results)
{
    for (const LkAnswer *answer = results; first < end; first++, answer++)
        if (!set_item(list, first, new_answer(question->model, answer)))
            return FALSE;
    return TRUE;
}

static PyObject *detect_one(Question *question)
{
    if (question->hint ? !items_hold_texts(&question->items, question->input, question->hint)
                       : !check_text(question->input))
        return NULL;
    LkText text;
    g_autofree char *storage = encode_texts(&question->input, 1, &text);
    LkBatch batch = {.count = 1, .texts = &text, .hints = question->items.batch.hints};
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
    return list_batch(&question, &(BatchWork){label_piece, deliver_answers, g_free});
}

/* ---- As arrays ---- */

typedef struct {
    PyObject *names;     /* a list of the labels that occur */
    GHashTable *numbers; /* for each one's string: its place in that list, plus 1 */
    int32_t *indexes;
    float *confidences;
} Arrays;

static gboolean deliver_numbers(G_GNUC_UNUSED const Question *question, void *data, size_t first,
                                size_t end, gpointer results)
{
    Arrays *arrays = data;
    for (const LkAnswer *answer = results; first < end; first++, answer++) {
        int32_t number = GPOINTER_TO_INT(g_hash_table_lookup(arrays->numbers, answer->label));
        if (!number) {
            g_autoptr(PyObject) name = PyUnicode_FromString(answer->label);
            if (!name || PyList_Append(arrays->names, name) != 0)
                return FALSE;
            number = (int32_t)PyList_GET_SIZE(arrays->names);
            g_hash_table_insert(arrays->numbers, (char *)answer->label, GINT_TO_POINTER(number));
        }
        arrays->indexes[first] = number - 1;
        arrays->confidences[first] = answer->confidence;
    }
    return TRUE;
}

PyObject *model_detect_arrays(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    g_auto(Question) question = {.model = (Model *)self, .request.top = 1};
    if (!read_question(&question, "texts", arguments, keywords) ||
        !items_hold_texts(&question.items, question.input, question.hint))
        return NULL;
    Py_ssize_t size = (Py_ssize_t)(question.items.batch.count * sizeof(float));
    g_autoptr(PyObject) names = PyList_New(0);
    g_autoptr(PyObject) indexes = PyByteArray_FromStringAndSize(NULL, size);
    g_autoptr(PyObject) confidences = PyByteArray_FromStringAndSize(NULL, size);
    if (!names || !indexes || !confidences)
        return NULL;
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    Arrays arrays = {names, numbers, (int32_t *)PyByteArray_AS_STRING(indexes),
                     (float *)PyByteArray_AS_STRING(confidences)};
    return run_batch(&question, &(BatchWork){label_piece, deliver_numbers, g_free}, &arrays)
               ? PyTuple_Pack(3, names, indexes, confidences)
               : NULL;
}
