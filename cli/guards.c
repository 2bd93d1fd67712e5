#include "guards.h"

#include <config.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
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

typedef struct MappedModel {
    int file;
    struct stat status;
    Samples samples;
    GBytes *bytes;
    char *change_message;
    struct MappedModel *next;
} MappedModel;

/* The list only grows, so a signal handler may read it without the lock. */
static _Atomic(MappedModel *) mapped_models;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const LkHost *model_host;

static G_NORETURN void stop(const char *message)
{
    const char *pieces[] = {"lidkit: ", message, "\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(pieces); i++)
        if (write(STDERR_FILENO, pieces[i], strlen(pieces[i])) < 0)
            break;
    _exit(1);
}

/* Renaming another file over the model changes neither its size nor its time. */
static gboolean may_have_changed(const MappedModel *model, struct stat *now)
{
    return fstat(model->file, now) == 0 && (now->st_size != model->status.st_size ||
                                            now->st_mtim.tv_sec != model->status.st_mtim.tv_sec ||
                                            now->st_mtim.tv_nsec != model->status.st_mtim.tv_nsec);
}

static Samples take_samples(int file, off_t size)
{
    Samples samples = {0};
    for (int i = 0; i < SAMPLE_COUNT; i++)
        if (pread(file, samples.bytes[i], SAMPLE_BYTES, size / SAMPLE_COUNT * i) < 0)
            break;
    return samples;
}

/* The samples tell it from another model, and loading it again from a damaged one. */
static gboolean was_only_touched(const MappedModel *model, const struct stat *now)
{
    Samples samples = take_samples(model->file, now->st_size);
    if (now->st_size != model->status.st_size ||
        memcmp(&samples, &model->samples, sizeof samples) != 0)
        return FALSE;
    LkHost unguarded = {.plugin_path = model_host->plugin_path};
    g_autoptr(LkModel) again = lk_model_from_bytes(model->bytes, &unguarded, NULL);
    return again != NULL;
}

gboolean check_model_unchanged(GError **error)
{
    pthread_mutex_lock(&lock);
    MappedModel *model = mapped_models;
    for (struct stat now; model; model = model->next) {
        if (!may_have_changed(model, &now))
            continue;
        if (!was_only_touched(model, &now))
            break;
        model->status = now;
    }
    pthread_mutex_unlock(&lock);
    return !model || lk_fail(error, LK_ERROR_IO, "%s", model->change_message);
}

static struct sigaction former_actions[NSIG];

/* A fault of any other cause recurs on return, and then takes its usual course. */
static void on_fault(int number)
{
    for (const MappedModel *model = mapped_models; model; model = model->next)
        if (may_have_changed(model, &(struct stat){0}))
            stop(model->change_message);
    sigaction(number, &former_actions[number], NULL);
}

static MappedModel *add_model(int file, const struct stat *status, const char *path, GError **error)
{
    g_autoptr(GMappedFile) mapping = g_mapped_file_new_from_fd(file, FALSE, error);
    if (!mapping)
        return NULL;
    if (!mapped_models) {
        sigaction(SIGBUS, &(struct sigaction){.sa_handler = on_fault}, &former_actions[SIGBUS]);
        sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_fault}, &former_actions[SIGSEGV]);
    }
    MappedModel model = {
        .file = file,
        .status = *status,
        .samples = take_samples(file, status->st_size),
        .bytes = g_mapped_file_get_bytes(mapping),
        .change_message = g_strdup_printf(
            "%s was overwritten while in use; the answers so far are the old model's. To "
            "replace a model in use, rename the new one over it",
            path),
        .next = mapped_models};
    mapped_models = g_memdup2(&model, sizeof model);
    return mapped_models;
}

/* A sweep may open one base many times. */
static MappedModel *find_model(const struct stat *status)
{
    MappedModel *model = mapped_models;
    while (model &&
           (model->status.st_dev != status->st_dev || model->status.st_ino != status->st_ino))
        model = model->next;
    return model;
}

static GBytes *map_model(G_GNUC_UNUSED void *data, const char *path, GError **error)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0) {
        lk_fail(error, LK_ERROR_IO, "cannot read %s: %s", path, g_strerror(errno));
        return NULL;
    }
    pthread_mutex_lock(&lock);
    const MappedModel *known = find_model(&status);
    const MappedModel *model = known ? known : add_model(file, &status, path, error);
    pthread_mutex_unlock(&lock);
    if (known || !model)
        close(file);
    return model ? g_bytes_ref(model->bytes) : NULL;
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
