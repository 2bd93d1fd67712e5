#include "files.h"

#include "memory.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>

gboolean lk_fail_on_file(GError **error, const char *action, const char *path)
{
    return lk_fail(error, LK_ERROR_IO, "cannot %s %s: %s", action, path, g_strerror(errno));
}

static gboolean check_regular(const char *path, size_t *size, GError **error)
{
    GStatBuf status;
    if (g_stat(path, &status) != 0)
        return lk_fail_on_file(error, "read", path);
    *size = (size_t)status.st_size;
    return S_ISREG(status.st_mode) ||
           lk_fail(error, LK_ERROR_IO, "cannot read %s: it is not a regular file", path);
}

GBytes *lk_map_file(const char *path, GError **error)
{
    g_autoptr(GMappedFile) file =
        check_regular(path, &(size_t){0}, error) ? g_mapped_file_new(path, FALSE, error) : NULL;
    return file ? g_mapped_file_get_bytes(file) : NULL;
}

GBytes *lk_read_file(const char *path, GError **error)
{
    size_t size = 0;
    if (!check_regular(path, &size, error))
        return NULL;
    if (!lk_check_memory((double)size, "a model is held in memory whole", error)) {
        g_prefix_error(error, "cannot read %s: ", path);
        return NULL;
    }
    void *contents;
    g_autoptr(GBytes) bytes = lk_aligned_bytes(size, &contents);
    FILE *file = fopen(path, "re");
    size_t length = file ? fread(contents, 1, size, file) : 0;
    gboolean is_read = (file && !ferror(file)) || lk_fail_on_file(error, "read", path);
    if (file)
        fclose(file);
    return is_read ? g_bytes_new_from_bytes(bytes, 0, length) : NULL;
}

gboolean lk_is_same_file(const char *path, const char *other)
{
    GStatBuf first;
    GStatBuf second;
    return g_stat(path, &first) == 0 && g_stat(other, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

gboolean lk_is_inside(const char *path, const char *folder)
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
        if (lk_is_same_file(path, paths->names[i]) || lk_is_inside(path, paths->names[i]))
            return paths->names[i];
    return NULL;
}
