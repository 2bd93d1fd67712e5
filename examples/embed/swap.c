/* Swaps in new models while other threads keep answering, as a server would.
 *
 *     swap MODEL TEXT
 *
 * The threads label TEXT over and over, and each prints its answer when that changes. Every line
 * on stdin makes the main thread open MODEL again. The end of stdin ends the program. */
#include <lidkit/lidkit.h>

#include <stdatomic.h>
#include <stdio.h>

enum { THREADS = 4, PAUSE_MICROSECONDS = 1000 };

typedef struct {
    GMutex lock; /* held only while `model` is read or replaced */
    LkModel *model;
    const char *text;
    atomic_bool is_closing;
} Service;

/* The reference keeps this model alive, even if another replaces it meanwhile. */
static LkModel *current_model(Service *service)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&service->lock);
    return lk_model_ref(service->model);
}

/* Opens the file outside the lock. If it is bad, the old model stays. */
static gboolean swap_model(Service *service, const char *path)
{
    g_autoptr(GError) error = NULL;
    LkModel *fresh = lk_model_open(path, NULL, &error);
    if (!fresh) {
        fprintf(stderr, "swap: %s\n", error->message);
        return FALSE;
    }
    g_mutex_lock(&service->lock);
    g_autoptr(LkModel) old = service->model;
    service->model = fresh;
    g_mutex_unlock(&service->lock);
    return TRUE;
}

static void *serve(void *data)
{
    Service *service = data;
    g_autofree char *last = NULL;
    for (; !service->is_closing; g_usleep(PAUSE_MICROSECONDS)) {
        g_autoptr(LkModel) model = current_model(service);
        g_autoptr(GError) error = NULL;
        LkAnswer answer;
        /* The label belongs to the model, so it is used or copied before that is released. */
        const char *reply =
            lk_model_detect(model, service->text, &answer, &error) ? answer.label : error->message;
        if (g_strcmp0(reply, last) != 0) {
            g_free(last);
            last = g_strdup(reply);
            puts(reply);
            fflush(stdout);
        }
    }
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: swap MODEL TEXT\n", stderr);
        return 2;
    }
    static Service service;
    service.text = argv[2];
    if (!swap_model(&service, argv[1]))
        return 1;

    GThread *threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        threads[i] = g_thread_new("serve", serve, &service);
    for (int byte; (byte = getchar()) != EOF;)
        if (byte == '\n')
            swap_model(&service, argv[1]);

    service.is_closing = TRUE;
    for (int i = 0; i < THREADS; i++)
        g_thread_join(threads[i]);
    lk_model_unref(service.model);
    return 0;
}
