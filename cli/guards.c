#include "guards.h"

#include <config.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef HAVE_MALLOPT
#include <malloc.h>
#endif

enum { SAMPLE_COUNT = 16, SAMPLE_BYTES = 64 };

/* Bytes from all over a file. Those at its start hold the checksum of a lidkit model. */
typedef struct {
    char bytes[SAMPLE_COUNT][SAMPLE_BYTES];
} Samples;

/* A command maps at most one model. */
static const LkHost *model_host;
static GBytes *model_bytes;
static Samples model_samples;
static int model_file = -1;
static struct stat model_status;
static char change_message[PATH_MAX + 128];

static G_NORETURN void stop(const char *message)
{
    const char *pieces[] = {"lidkit: ", message, "\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(pieces); i++)
        if (write(STDERR_FILENO, pieces[i], strlen(pieces[i])) < 0)
            break;
    _exit(1);
}

/* Renaming another file over the model changes neither its size nor its time. */
static gboolean model_may_have_changed(struct stat *now)
{
    return model_bytes && fstat(model_file, now) == 0 &&
           (now->st_size != model_status.st_size ||
            now->st_mtim.tv_sec != model_status.st_mtim.tv_sec ||
            now->st_mtim.tv_nsec != model_status.st_mtim.tv_nsec);
}

static Samples take_samples(void)
{
    Samples samples = {0};
    for (int i = 0; i < SAMPLE_COUNT; i++)
        if (pread(model_file, samples.bytes[i], SAMPLE_BYTES,
                  model_status.st_size / SAMPLE_COUNT * i) < 0)
            break;
    return samples;
}

/* The samples tell it from another model, and loading it again from a damaged one. */
static gboolean was_only_touched(const struct stat *now)
{
    Samples samples = take_samples();
    if (now->st_size != model_status.st_size ||
        memcmp(&samples, &model_samples, sizeof samples) != 0)
        return FALSE;
    g_autoptr(LkModel) again = lk_model_from_bytes(model_bytes, model_host, NULL);
    return again != NULL;
}

gboolean check_model_unchanged(GError **error)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    struct stat now;
    gboolean is_in_doubt = model_may_have_changed(&now);
    gboolean has_changed = is_in_doubt && !was_only_touched(&now);
    if (is_in_doubt && !has_changed)
        model_status = now;
    pthread_mutex_unlock(&lock);
    return !has_changed || lk_fail(error, LK_ERROR_IO, "%s", change_message);
}

static struct sigaction former_actions[NSIG];

/* A fault of any other cause recurs on return, and then takes its usual course. */
static void on_fault(int number)
{
    if (model_may_have_changed(&(struct stat){0}))
        stop(change_message);
    sigaction(number, &former_actions[number], NULL);
}

static GBytes *map_model(G_GNUC_UNUSED void *data, const char *path, GError **error)
{
    model_file = open(path, O_RDONLY | O_CLOEXEC);
    if (model_file < 0 || fstat(model_file, &model_status) != 0) {
        lk_fail(error, LK_ERROR_IO, "cannot read %s: %s", path, g_strerror(errno));
        return NULL;
    }
    g_snprintf(change_message, sizeof change_message,
               "%s was overwritten while in use; the answers so far are the old model's. To "
               "replace a model in use, rename the new one over it",
               path);
    sigaction(SIGBUS, &(struct sigaction){.sa_handler = on_fault}, &former_actions[SIGBUS]);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_fault}, &former_actions[SIGSEGV]);
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(model_file, FALSE, error);
    if (!file)
        return NULL;
    model_samples = take_samples();
    model_bytes = g_mapped_file_get_bytes(file);
    return g_bytes_ref(model_bytes);
}

void guard_model(LkHost *host)
{
    model_host = host;
    host->read_model = map_model;
}

static char memory_message[128] = "out of memory; use less data or fewer threads";

/* GLib reports a failed allocation as a fatal message, and then traps. */
static void on_fatal_message(const char *domain, GLogLevelFlags level, const char *text, void *data)
{
    if (strstr(text, "failed to allocate"))
        stop(memory_message);
    g_log_default_handler(domain, level, text, data);
}

void install_guards(void)
{
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL | G_LOG_FLAG_RECURSION,
                      on_fatal_message, NULL);
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return;
    snprintf(
        memory_message, sizeof memory_message,
        "out of memory: `ulimit -v` allows %.0f MB; raise it, or use less data or fewer threads",
        (double)limit.rlim_cur / 1e6);
#ifdef M_ARENA_MAX
    /* Each thread's own arena would take 64 MB of the limit, and leave none to report the end in.
     */
    mallopt(M_ARENA_MAX, 1);
#endif
}
