/* What one library call works with: the host, its threads and its warnings. */
#pragma once

#include "json.h"
#include "workers.h"

#include <lidkit/lidkit.h>
#include <pthread.h>

typedef struct {
    LkHost host;
    LkWorkers *workers;
    GPtrArray *warnings;
    pthread_mutex_t lock;
    const LkPlugin *const *given_plugins; /* NULL, or found before any module; ends in NULL */
    GData *found_plugins; /* by name, so that editing a file changes no call under way */
} LkSession;

LkSession *lk_session_new(const LkHost *host);
void lk_session_free(LkSession *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LkSession, lk_session_free)

void lk_session_progress(LkSession *session, const char *step, double done, const char *note);
/* Passes each distinct warning on once. */
void lk_session_warn(LkSession *session, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The same, as LkReadOptions.warn. */
static inline void lk_session_pass_warning(void *session, const char *message)
{
    lk_session_warn(session, "%s", message);
}
/* The warnings so far, as an array of strings. */
json_t *lk_session_warnings(LkSession *session);
gboolean lk_session_continues(LkSession *session, GError **error);

static inline double lk_seconds(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

/* The processor time that the calling thread has used. */
double lk_thread_seconds(void);
