#include "session.h"

#include "sized.h"

#include <config.h>

const char *lk_version(void)
{
    return PACKAGE_VERSION;
}

LkSession *lk_session_new(const LkHost *host)
{
    LkSession *session = g_new0(LkSession, 1);
    session->host = lk_host_given(host);
    session->workers = lk_workers_new(session->host.threads);
    session->warnings = g_ptr_array_new_with_free_func(g_free);
    pthread_mutex_init(&session->lock, NULL);
    return session;
}

void lk_session_free(LkSession *session)
{
    lk_workers_free(session->workers);
    g_ptr_array_unref(session->warnings);
    g_datalist_clear(&session->found_plugins);
    g_free(session);
}

void lk_session_progress(LkSession *session, const char *step, double done, const char *note)
{
    if (!session->host.progress)
        return;
    pthread_mutex_lock(&session->lock);
    session->host.progress(session->host.data, step, done, note);
    pthread_mutex_unlock(&session->lock);
}

void lk_session_warn(LkSession *session, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    pthread_mutex_lock(&session->lock);
    if (!g_ptr_array_find_with_equal_func(session->warnings, message, g_str_equal, NULL)) {
        if (session->host.warn)
            session->host.warn(session->host.data, message);
        g_ptr_array_add(session->warnings, g_steal_pointer(&message));
    }
    pthread_mutex_unlock(&session->lock);
}

json_t *lk_session_warnings(LkSession *session)
{
    pthread_mutex_lock(&session->lock);
    json_t *warnings =
        lk_json_strings((const char *const *)session->warnings->pdata, session->warnings->len);
    pthread_mutex_unlock(&session->lock);
    return warnings;
}

gboolean lk_session_continues(LkSession *session, GError **error)
{
    if (session->host.cancelled && session->host.cancelled(session->host.data))
        return lk_fail(error, LK_ERROR_CANCELLED, "cancelled");
    return TRUE;
}

double lk_thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
