#pragma once

#include <lidkit/lidkit.h>
#include <lidkit/options.h>

/* Fails with "cannot ACTION PATH: " and the cause in errno. */
gboolean lk_fail_on_file(GError **error, const char *action, const char *path);

/* Maps a regular file read-only: what is written into the file shows. */
GBytes *lk_map_file(const char *path, GError **error);
/* An aligned copy of a regular file, which nothing that happens to the file can change. */
GBytes *lk_read_file(const char *path, GError **error);

/* Whether both paths lead to one existing file, whatever links lie between. */
gboolean lk_is_same_file(const char *path, const char *other);

/* Whether `path`, with its links followed, lies below `folder`. It need not exist. */
gboolean lk_is_inside(const char *path, const char *folder);
/* The first of `paths` that is `path` or a folder around it, or NULL. `path` need not exist. */
const char *lk_paths_covering(const LkList *paths, const char *path);
