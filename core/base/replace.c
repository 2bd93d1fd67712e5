/* Replaces a file in one step. GLib's way leaves its temporary file behind when it is killed, and
 * lets the umask take permissions from the file. */
#include "files.h"

#include <config.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static gboolean write_all(int file, const char *contents, size_t length)
{
    for (ssize_t written = 0; length > 0; contents += MAX(written, 0), length -= MAX(written, 0))
        if ((written = write(file, contents, length)) < 0 && errno != EINTR)
            return FALSE;
    return TRUE;
}

/* A file without a name vanishes with its process. Not every file system has them. */
static int open_nameless(G_GNUC_UNUSED const char *folder)
{
#if HAVE_DECL_O_TMPFILE
    if (access("/proc/self/fd", F_OK) == 0)
        return open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
#endif
    return -1;
}

/* Elsewhere, every save of a path uses one name, and so clears up after one that was killed. */
static int open_named(const char *name)
{
    for (;;) {
        struct stat opened, named;
        int file = open(name, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
        if (file < 0 || flock(file, LOCK_EX) != 0 || fstat(file, &opened) != 0 ||
            (lstat(name, &named) == 0 && named.st_ino == opened.st_ino))
            return file;
        close(file); /* another save has just renamed it */
    }
}

static gboolean give_name(int file, const char *name)
{
    g_autofree char *own = g_strdup_printf("/proc/self/fd/%d", file);
    return linkat(AT_FDCWD, own, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

static gboolean take_permissions(int file, const struct stat *old)
{
    /* One who is not in the old file's group must not give its rights to their own. */
    gboolean keeps_group = fchown(file, (uid_t)-1, old->st_gid) == 0;
    mode_t mode = old->st_mode & (keeps_group ? 0777 : 0707 | (old->st_mode & 07) << 3);
    return fchmod(file, mode) == 0 || errno == EPERM;
}

static gboolean replace(const char *path, const struct stat *old, const void *contents,
                        size_t length)
{
    g_autofree char *folder = g_path_get_dirname(path);
    int file = open_nameless(folder);
    gboolean is_nameless = file >= 0;
    g_autofree char *name = is_nameless ? g_strdup_printf("%s.%08x", path, g_random_int())
                                        : g_strconcat(path, ".lidkit-partial", NULL);
    if (!is_nameless && (file = open_named(name)) < 0)
        return FALSE;
    gboolean is_written = ftruncate(file, 0) == 0 && (!old || take_permissions(file, old)) &&
                          write_all(file, contents, length) && fsync(file) == 0;
    gboolean has_name = !is_nameless || (is_written && give_name(file, name));
    gboolean done = is_written && has_name && rename(name, path) == 0;
    int cause = errno;
    if (!done && has_name)
        unlink(name);
    close(file);
    if (done && (file = open(folder, O_RDONLY | O_CLOEXEC)) >= 0) {
        fsync(file);
        close(file);
    }
    errno = cause;
    return done;
}

static gboolean write_in_place(const char *path, const void *contents, size_t length)
{
    int file = open(path, O_WRONLY | O_CLOEXEC);
    gboolean written = file >= 0 && write_all(file, contents, length);
    return file >= 0 && close(file) == 0 && written;
}

gboolean lk_write_file(const char *path, const void *contents, size_t length, GError **error)
{
    /* A rename would replace a device, a pipe or a link itself rather than write through it. */
    struct stat status;
    gboolean exists = stat(path, &status) == 0;
    g_autofree char *target = realpath(path, NULL);
    gboolean done =
        exists && !S_ISREG(status.st_mode)
            ? write_in_place(path, contents, length)
            : replace(target ? target : path, exists ? &status : NULL, contents, length);
    return done || lk_fail_on_file(error, "write", path);
}
