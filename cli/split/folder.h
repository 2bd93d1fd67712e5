/* The files of a folder that `detect --split` fills, kept safe from a kill at any moment.
 *
 * INCOMPLETE is there until the end, and lists each file before it is made. A hidden summary has
 * the files' sizes after the last finished input, to which a resumed run cuts them back. A file is
 * hidden while it grows, so one that shows holds only whole rows. */
#pragma once

#include "cli/cli.h"

typedef struct {
    const char *path;
    int descriptor; /* locked */
} Folder;

/* Makes the folder, or takes an empty one or, if it `resumes`, one that a split has begun. Then
 * `summary` is set to that split's. */
gboolean folder_open(Folder *folder, const char *path, gboolean resumes, json_t **summary,
                     GError **error);
/* Leaves only the `files` of a summary, at its sizes. */
gboolean folder_roll_back(const Folder *folder, const json_t *files, GError **error);
/* Adds all of `bytes`, or none, to a file of `size` bytes. With a size of 0 it makes the file. */
gboolean folder_append(const Folder *folder, const char *name, size_t size, GBytes *bytes,
                       GError **error);
/* Waits until a file is on the disk. */
gboolean folder_sync(const Folder *folder, const char *name, GError **error);
gboolean folder_save_summary(const Folder *folder, const json_t *summary, GError **error);
gboolean folder_mark_complete(const Folder *folder, GError **error);
void folder_close(Folder *folder);
