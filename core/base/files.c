#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdlib.h>

gboolean lk_fail_on_file(GError **error, const char *action, const char *path)
{
    return lk_fail(error, LK_ERROR_IO, "cannot %s %s: %s", action, path, g_strerror(errno));
}

GBytes *lk_map_file(const char *path, GError **error)
{
    GStatBuf status;
    if (g_stat(path, &status) != 0) {
        lk_fail_on_file(error, "read", path);
        return NULL;
    }
    if (!S_ISREG(status.st_mode)) {
        lk_fail(error, LK_ERROR_IO, "cannot read %s: it is not a regular file", path);
        return NULL;
    }
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    return file ? g_mapped_file_get_bytes(file) : NULL;
}

gboolean lk_is_same_file(const char *path, const char *other)
{
    GStatBuf first;
    GStatBuf second;
    return g_stat(path, &first) == 0 && g_stat(other, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static gboolean is_inside(const char *path, const char *folder)
{
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *inner = realpath(path, NULL);
    if (!inner)
        inner = realpath(parent, NULL);
    g_autofree char *outer =
        g_file_test(folder, G_FILE_TEST_IS_DIR) ? realpath(folder, NULL) : NULL;
    return inner && outer && g_str_has_prefix(inner, outer) && strchr("/", inner[strlen(outer)]);
}

const char *lk_paths_covering(const LkList *paths, const char *path)
{
    for (size_t i = 0; i < paths->count; i++)
        if (lk_is_same_file(path, paths->names[i]) || is_inside(path, paths->names[i]))
            return paths->names[i];
    return NULL;
}

static gboolean write_in_place(const char *path, const void *contents, size_t length,
                               GError **error)
{
    FILE *file = fopen(path, "we");
    if (!file)
        return lk_fail_on_file(error, "write", path);
    gboolean written = fwrite(contents, 1, length, file) == length;
    return (fclose(file) == 0 && written) || lk_fail_on_file(error, "write", path);
}

gboolean lk_write_file(const char *path, const void *contents, size_t length, GError **error)
{
    /* A rename would replace a device, a pipe or a link itself rather than write through it. */
    GStatBuf status;
    gboolean exists = g_stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode))
        return write_in_place(path, contents, length, error);
    g_autofree char *target = realpath(path, NULL);

    g_autoptr(GError) cause = NULL;
    if (g_file_set_contents_full(target ? target : path, contents, (gssize)length,
                                 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                 exists ? (int)(status.st_mode & 0777) : 0666, &cause))
        return TRUE;
    return lk_fail(error, LK_ERROR_IO, "cannot write %s: %s", path, cause->message);
}
