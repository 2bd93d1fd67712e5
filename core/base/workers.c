#include "workers.h"

#include <lidkit/lidkit.h>

/* POSIX locks here and throughout the core, because ThreadSanitizer cannot see GLib's. */
#include <pthread.h>
#include <stdatomic.h>

/* A training loop starts its next parallel step within microseconds: too soon to fall asleep. */
#define SPIN_MICROSECONDS 50

typedef struct Loop {
    LkTask task;
    void *data;
    size_t count;
    atomic_size_t next;
    unsigned helpers;
    const struct Loop *outer;
} Loop;

struct LkWorkers {
    unsigned count;
    unsigned started;
    atomic_uint named;
    pthread_t *threads;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_uint changes;
    GPtrArray *loops;
    gboolean stopping;
};

typedef struct {
    const LkWorkers *workers;
    unsigned thread;
    const Loop *loop;
} Position;

static _Thread_local Position position;

static void announce(LkWorkers *workers)
{
    workers->changes++;
    pthread_cond_broadcast(&workers->changed);
}

static void await_change(LkWorkers *workers)
{
    unsigned seen = workers->changes;
    pthread_mutex_unlock(&workers->lock);
    gint64 deadline = g_get_monotonic_time() + SPIN_MICROSECONDS;
    while (workers->changes == seen && g_get_monotonic_time() < deadline)
        ;
    pthread_mutex_lock(&workers->lock);
    while (workers->changes == seen)
        pthread_cond_wait(&workers->changed, &workers->lock);
}

static void take_indexes(Loop *loop)
{
    const Loop *outer = position.loop;
    position.loop = loop;
    for (size_t index; (index = loop->next++) < loop->count;)
        loop->task(loop->data, index, position.thread);
    position.loop = outer;
}

static gboolean is_inside(const Loop *loop, const Loop *outer)
{
    while (loop && loop != outer)
        loop = loop->outer;
    return loop == outer;
}

/* Helps until `awaited` ends or, without one, until the pool stops. A waiting thread joins only
 * loops inside its own, since any other might need a lock that it holds. */
static void help(LkWorkers *workers, const Loop *awaited)
{
    while (awaited ? awaited->helpers > 0 : !workers->stopping) {
        Loop *open = NULL;
        for (guint i = 0; !open && i < workers->loops->len; i++) {
            Loop *loop = workers->loops->pdata[i];
            if (loop->next < loop->count && is_inside(loop, awaited))
                open = loop;
        }
        if (!open) {
            await_change(workers);
            continue;
        }
        open->helpers++;
        pthread_mutex_unlock(&workers->lock);
        take_indexes(open);
        pthread_mutex_lock(&workers->lock);
        open->helpers--;
        announce(workers);
    }
}

static void *serve(void *data)
{
    LkWorkers *workers = data;
    position = (Position){.workers = workers, .thread = ++workers->named};
    pthread_mutex_lock(&workers->lock);
    help(workers, NULL);
    pthread_mutex_unlock(&workers->lock);
    return NULL;
}

/* If the system refuses a thread, the others do its share. */
static void start_threads(LkWorkers *workers, size_t tasks)
{
    for (size_t i = 1; i < tasks && workers->started + 1 < workers->count; i++)
        if (pthread_create(&workers->threads[workers->started], NULL, serve, workers) == 0)
            workers->started++;
}

LkWorkers *lk_workers_new(unsigned threads)
{
    LkWorkers *workers = g_new0(LkWorkers, 1);
    workers->count = MIN(threads ? threads : lk_core_count(), LK_MAX_THREADS);
    workers->threads = g_new(pthread_t, workers->count);
    workers->loops = g_ptr_array_new();
    pthread_mutex_init(&workers->lock, NULL);
    pthread_cond_init(&workers->changed, NULL);
    return workers;
}

void lk_workers_free(LkWorkers *workers)
{
    pthread_mutex_lock(&workers->lock);
    workers->stopping = TRUE;
    announce(workers);
    pthread_mutex_unlock(&workers->lock);
    for (unsigned i = 0; i < workers->started; i++)
        pthread_join(workers->threads[i], NULL);
    g_ptr_array_unref(workers->loops);
    g_free(workers->threads);
    g_free(workers);
}

unsigned lk_workers_count(const LkWorkers *workers)
{
    return workers->count;
}

void lk_workers_run(LkWorkers *workers, size_t count, LkTask task, void *data)
{
    Position before = position;
    if (position.workers != workers)
        position = (Position){.workers = workers};
    Loop loop = {.task = task, .data = data, .count = count, .outer = position.loop};

    gboolean shared = workers->count > 1 && count > 1;
    if (shared) {
        pthread_mutex_lock(&workers->lock);
        start_threads(workers, count);
        g_ptr_array_add(workers->loops, &loop);
        announce(workers);
        pthread_mutex_unlock(&workers->lock);
    }
    take_indexes(&loop);
    if (shared) {
        pthread_mutex_lock(&workers->lock);
        g_ptr_array_remove(workers->loops, &loop);
        help(workers, &loop);
        pthread_mutex_unlock(&workers->lock);
    }
    position = before;
}

typedef struct {
    LkFallibleTask task;
    void *data;
    _Atomic(GError *) error;
} Attempt;

static void attempt_task(void *data, size_t index, unsigned thread)
{
    Attempt *attempt = data;
    GError *error = NULL;
    GError *none = NULL;
    if (!attempt->error && !attempt->task(attempt->data, index, thread, &error) &&
        !atomic_compare_exchange_strong(&attempt->error, &none, error))
        g_error_free(error);
}

gboolean lk_workers_try(LkWorkers *workers, size_t count, LkFallibleTask task, void *data,
                        GError **error)
{
    Attempt attempt = {.task = task, .data = data};
    lk_workers_run(workers, count, attempt_task, &attempt);
    if (!attempt.error)
        return TRUE;
    g_propagate_error(error, attempt.error);
    return FALSE;
}
