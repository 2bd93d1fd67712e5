/* Entering Python from any thread, and leaving it by an exception or a cancellation. */
#include "adapter.h"

#include <pthread.h>

#define WATCH_INTERVAL (50 * G_TIME_SPAN_MILLISECOND)

/* Python's libraries keep their seeds and settings in globals, so by default plugins take turns. */
static GRecMutex turn;

/* The thread that had the turn does not exist in the child. */
static void forget_turn(void)
{
    g_rec_mutex_init(&turn);
}

__attribute__((constructor)) static void prepare_for_forks(void)
{
    pthread_atfork(NULL, NULL, forget_turn);
}

Visit visit_begin(const Class *class)
{
    Visit visit = {.state = PyGILState_Ensure(), .has_turn = class && !class->is_thread_safe};
    if (visit.has_turn && !g_rec_mutex_trylock(&turn)) {
        PyThreadState *thread = PyEval_SaveThread();
        g_rec_mutex_lock(&turn);
        PyEval_RestoreThread(thread);
    }
    return visit;
}

void visit_end(Visit *visit)
{
    if (visit->has_turn)
        g_rec_mutex_unlock(&turn);
    PyGILState_Release(visit->state);
}

gboolean take_exception(GError **error)
{
    g_autoptr(PyObject) type = NULL;
    g_autoptr(PyObject) exception = NULL;
    g_autoptr(PyObject) traceback = NULL;
    PyErr_Fetch(&type, &exception, &traceback);
    PyErr_NormalizeException(&type, &exception, &traceback);
    if (PyErr_GivenExceptionMatches(type, PyExc_KeyboardInterrupt)) {
        /* A Python program is to get its Ctrl-C once the library has returned. */
        PyErr_SetInterrupt();
        return lk_fail(error, LK_ERROR_CANCELLED, "cancelled");
    }
    g_autoptr(PyObject) text = PyObject_Str(exception);
    g_autoptr(PyObject) message =
        text ? PyUnicode_AsEncodedString(text, "utf-8", "backslashreplace") : NULL;
    PyErr_Clear();
    gboolean is_refusal = PyObject_HasAttrString(exception, "blames_config");
    return lk_fail(error, is_refusal ? LK_ERROR_CONFIG : LK_ERROR_PLUGIN, "%s",
                   message ? PyBytes_AsString(message) : "Python failed");
}

struct Watcher {
    LkFit *fit;
    unsigned long watched;
    gboolean is_over; /* guarded by the GIL */
    GAsyncQueue *wake;
    GThread *thread;
};

static void *watch(void *data)
{
    Watcher *watcher = data;
    while (lk_fit_continues(watcher->fit, NULL))
        if (g_async_queue_timeout_pop(watcher->wake, WATCH_INTERVAL))
            return NULL;
    VISIT(NULL);
    if (!watcher->is_over)
        PyThreadState_SetAsyncExc(watcher->watched, PyExc_KeyboardInterrupt);
    return NULL;
}

Watcher *watcher_new(LkFit *fit)
{
    Watcher *watcher = g_new(Watcher, 1);
    *watcher =
        (Watcher){.fit = fit, .watched = PyThread_get_thread_ident(), .wake = g_async_queue_new()};
    watcher->thread = g_thread_try_new("lidkit", watch, watcher, NULL);
    return watcher;
}

void watcher_free(Watcher *watcher)
{
    watcher->is_over = TRUE;
    PyThreadState_SetAsyncExc(watcher->watched, NULL);
    g_async_queue_push(watcher->wake, watcher);
    PyThreadState *thread = PyEval_SaveThread();
    if (watcher->thread)
        g_thread_join(watcher->thread);
    PyEval_RestoreThread(thread);
    g_async_queue_unref(watcher->wake);
    g_free(watcher);
}
