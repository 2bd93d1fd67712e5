/* Labels a list of texts in pieces. Every thread encodes and labels pieces without the GIL, and the
 * calling thread takes it now and then to turn the finished ones into Python's objects. So no stage
 * keeps the other cores waiting, and Ctrl-C is noticed. */
#include "extension.h"

#include <stdatomic.h>

#define PART_CHARACTERS (64u << 10)
#define PART_TEXTS 4096u
/* A busy Python thread holds on to the GIL for 5 ms, so it is not worth asking much more often. */
#define DELIVERY_MICROSECONDS 25000

typedef struct {
    size_t first, end;
    gpointer results;
    GError *error;
    atomic_bool is_done;
} Piece;

typedef struct {
    const Question *question;
    const BatchWork *kind;
    Piece *pieces;
    size_t count;
    atomic_size_t taken;
    size_t delivered;
    void *target;
} Work;

static void cut_into_pieces(Work *work)
{
    GArray *pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
    const Column *texts = &work->question->items.texts;
    size_t count = texts->count;
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (size_t size = 0; end < MIN(count, first + PART_TEXTS) && size < PART_CHARACTERS; end++)
            size += texts->strings ? texts->lengths[end] : texts->texts[end].length;
        g_array_append_vals(pieces, &(Piece){.first = first, .end = end}, 1);
    }
    work->count = pieces->len;
    work->pieces = (Piece *)g_array_free(pieces, FALSE);
}

/* FALSE when no piece is left. */
static gboolean label_next_piece(Work *work)
{
    size_t index = work->taken++;
    if (index >= work->count)
        return FALSE;
    Piece *piece = &work->pieces[index];
    const Items *items = &work->question->items;
    LkBatch batch = {.count = piece->end - piece->first,
                     .hints = items->batch.hints ? items->batch.hints + piece->first : NULL};
    g_autofree LkText *encoded = items->batch.texts ? NULL : g_new(LkText, batch.count);
    g_autofree char *storage =
        encoded ? encode_texts(items->texts.strings + piece->first, batch.count, encoded) : NULL;
    batch.texts = encoded ? encoded : items->batch.texts + piece->first;
    piece->results = work->kind->label(work->question, &batch, &piece->error);
    piece->is_done = TRUE;
    return TRUE;
}

static void *help(void *work)
{
    while (label_next_piece(work))
        continue;
    return NULL;
}

/* Says whether any piece is left. */
static gboolean label_for_a_while(Work *work)
{
    gint64 deadline = g_get_monotonic_time() + DELIVERY_MICROSECONDS;
    while (label_next_piece(work))
        if (g_get_monotonic_time() > deadline)
            return TRUE;
    return FALSE;
}

static gboolean answer_finished_pieces(Work *work)
{
    for (; work->delivered < work->count; work->delivered++) {
        Piece *piece = &work->pieces[work->delivered];
        if (!piece->is_done)
            break;
        if (piece->error)
            return !!raise_error(piece->error);
        if (!work->kind->deliver(work->question, work->target, piece->first, piece->end,
                                 piece->results))
            return FALSE;
        g_clear_pointer(&piece->results, work->kind->free);
    }
    return TRUE;
}

/* The collector would start every few hundred Answers, and find nothing. */
static gboolean deliver(Work *work)
{
    gboolean was_collecting = PyGC_Disable();
    gboolean is_well = answer_finished_pieces(work);
    if (was_collecting)
        PyGC_Enable();
    return is_well && PyErr_CheckSignals() == 0;
}

static void join_all(const GPtrArray *threads)
{
    for (guint i = 0; i < threads->len; i++)
        g_thread_join(threads->pdata[i]);
}

static gboolean share_out(Work *work, size_t threads)
{
    g_autoptr(GPtrArray) helpers = g_ptr_array_new();
    for (GThread *thread; helpers->len + 1 < MIN(threads, work->count) &&
                          (thread = g_thread_try_new("lidkit", help, work, NULL));)
        g_ptr_array_add(helpers, thread);

    gboolean has_more;
    gboolean is_well;
    do {
        WITHOUT_GIL(has_more = label_for_a_while(work));
        is_well = deliver(work);
    } while (has_more && is_well);
    work->taken = work->count;
    if (helpers->len > 0)
        WITHOUT_GIL(join_all(helpers));
    return is_well && deliver(work);
}

gboolean run_batch(Question *question, const BatchWork *kind, void *target)
{
    Work work = {.question = question, .kind = kind, .target = target};
    cut_into_pieces(&work);
    /* A lone piece is left to the library's own threads. */
    LkRequest *request = &question->request;
    size_t threads = work.count <= 1 ? 1 : request->threads ? request->threads : lk_core_count();
    if (work.count > 1)
        request->threads = 1;

    gboolean is_whole = share_out(&work, threads);
    for (size_t i = work.delivered; i < work.count; i++) {
        g_clear_pointer(&work.pieces[i].results, kind->free);
        g_clear_error(&work.pieces[i].error);
    }
    g_free(work.pieces);
    return is_whole;
}

PyObject *list_batch(Question *question, const BatchWork *kind)
{
    if (!items_hold_texts(&question->items, question->input, question->hint))
        return NULL;
    g_autoptr(PyObject) list = PyList_New((Py_ssize_t)question->items.batch.count);
    if (!list)
        return NULL;
    /* While the list has gaps, no other thread must find it through the collector. */
    PyObject_GC_UnTrack(list);
    gboolean is_whole = run_batch(question, kind, list);
    PyObject_GC_Track(list);
    return is_whole ? g_steal_pointer(&list) : NULL;
}
