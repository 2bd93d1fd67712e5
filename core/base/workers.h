/* The threads of one library call. Parallel loops nest, and a waiting thread joins inner loops. */
#pragma once

#include <lidkit/plugin.h>

#define LK_MAX_THREADS 1024u

typedef struct LkWorkers LkWorkers;

/* `threads` counts the caller; 0 means every core. None starts before there is work for it. */
LkWorkers *lk_workers_new(unsigned threads);
void lk_workers_free(LkWorkers *workers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LkWorkers, lk_workers_free)

unsigned lk_workers_count(const LkWorkers *workers);

/* Starts the indexes in order; see lk_fit_parallel(). */
void lk_workers_run(LkWorkers *workers, size_t count, LkTask task, void *data);

/* The same for tasks that can fail. After a failure no further task starts. */
typedef gboolean (*LkFallibleTask)(void *data, size_t index, unsigned thread, GError **error);
gboolean lk_workers_try(LkWorkers *workers, size_t count, LkFallibleTask task, void *data,
                        GError **error);
