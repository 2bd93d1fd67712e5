/* Swaps in new models while other threads keep answering, as a server would.
 *
 *     swap MODEL TEXT...
 *
 * Each thread labels the batch over and over, and prints its labels when they change. Every line
 * on stdin makes the main thread open MODEL again. The end of stdin ends the program. */
#include <lidkit/lidkit.h>

#include <stdatomic.h>
#include <stdio.h>

enum { THREADS = 4, PAUSE_MICROSECONDS = 1000 };

typedef struct {
    GMutex lock; /* held only while `model` is read or replaced */
    LkModel *model;
    LkBatch batch;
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

/* Labels belong to their model, so they are copied before it is released. */
static char *answer(Service *service)
{
    g_autoptr(LkModel) model = current_model(service);
    g_autofree LkAnswer *answers = g_new(LkAnswer, service->batch.count);
    g_autoptr(GError) error = NULL;
    if (!lk_model_label(model, &service->batch, &(LkRequest){.threads = 1}, answers, &error))
        return g_strdup(error->message);
    GString *reply = g_string_new(NULL);
    for (size_t i = 0; i < service->batch.count; i++)
        g_string_append_printf(reply, i ? " %s" : "%s", answers[i].label);
    return g_string_free(reply, FALSE);
}

static void *serve(void *data)
{
    Service *service = data;
    char *last = NULL;
    for (; !service->is_closing; g_usleep(PAUSE_MICROSECONDS)) {
        char *reply = answer(service);
        if (g_strcmp0(reply, last) != 0) {
            puts(reply);
            fflush(stdout);
        }
        g_free(last);
        last = reply;
    }
    g_free(last);
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("usage: swap MODEL TEXT...\n", stderr);
        return 2;
    }
    static Service service;
    g_autofree LkText *texts = g_new(LkText, argc - 2);
    for (int i = 2; i < argc; i++)
        texts[i - 2] = (LkText){argv[i], strlen(argv[i])};
    service.batch = (LkBatch){.count = argc - 2, .texts = texts};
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
