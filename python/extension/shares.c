/* The methods of a model that find the languages of documents. */
#include "extension.h"

/* An array of LkShares. */
static gpointer share_piece(const Question *question, const LkBatch *batch, GError **error)
{
    GPtrArray *all = g_ptr_array_new_with_free_func(g_free);
    for (size_t item = 0; item < batch->count && !*error; item++)
        g_ptr_array_add(all, lk_model_shares(question->model->model, batch->texts[item],
                                             batch->hints ? batch->hints[item] : (LkText){"", 0},
                                             &question->request, error));
    return all;
}

static PyObject *list_shares(const Question *question, const LkShares *found, LkText text,
                             GString *scratch)
{
    g_autoptr(PyObject) list = PyList_New((Py_ssize_t)found->count);
    for (size_t i = 0; list && i < found->count; i++) {
        const LkShare *share = &found->shares[i];
        LkAnswer answer = {.label = share->label, .index = share->index};
        respell(question, &answer, lk_shares_text(found, text, share->index), scratch);
        if (!set_item(list, i, new_share(question->model, &answer, share->share)))
            return NULL;
    }
    return g_steal_pointer(&list);
}

static PyObject *list_spans(const Question *question, const LkShares *found, LkText text,
                            size_t item, GString *scratch)
{
    Cursor cursor = start_cursor(&question->items.texts, item, text);
    g_autoptr(PyObject) list = PyList_New((Py_ssize_t)found->span_count);
    for (size_t i = 0; list && i < found->span_count; i++) {
        LkSpan span = found->spans[i];
        LkText part = {text.data + span.start, span.end - span.start};
        respell(question, &span.answer, part, scratch);
        if (!set_item(list, i, new_part(span_type, question->model, &cursor, part, &span.answer)))
            return NULL;
    }
    return g_steal_pointer(&list);
}

static gboolean deliver_lists(const Question *question, void *list, size_t first, size_t end,
                              gpointer results)
{
    const Column *texts = &question->items.texts;
    g_autoptr(GString) scratch = g_string_new(NULL);
    for (size_t item = first; item < end; item++) {
        const LkShares *found = ((GPtrArray *)results)->pdata[item - first];
        LkText text = texts->texts ? texts->texts[item] : (LkText){"", 0};
        gboolean needs_text = question->wants_spans || question->codes != LK_CODES_LABEL;
        g_autofree char *storage =
            needs_text && !texts->texts ? encode_texts(texts->strings + item, 1, &text) : NULL;
        if (!set_item(list, item,
                      question->wants_spans ? list_spans(question, found, text, item, scratch)
                                            : list_shares(question, found, text, scratch)))
            return FALSE;
    }
    return TRUE;
}

static PyObject *find_languages(Question *question, PyObject *arguments, PyObject *keywords)
{
    if (!read_question(question, "text", arguments, keywords))
        return NULL;
    BatchWork work = {share_piece, deliver_lists, (GDestroyNotify)g_ptr_array_unref};
    g_autoptr(PyObject) list = list_batch(question, &work);
    return one_or_all(question, list);
}

PyObject *model_shares(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    g_auto(Question) question = {.model = (Model *)self};
    return find_languages(&question, arguments, keywords);
}

PyObject *model_spans(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    g_auto(Question) question = {.model = (Model *)self, .wants_spans = TRUE};
    return find_languages(&question, arguments, keywords);
}
