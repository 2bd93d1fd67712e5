#include "folder.h"

#include "cli/render/table.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define MARKER "INCOMPLETE"
#define MARKER_TEXT "# lidkit has not finished these files. Its command goes on with --resume."
#define SUMMARY ".summary.json"

static gboolean fail_on(const Folder *folder, const char *verb, const char *name, GError **error)
{
    return lk_fail(error, LK_ERROR_IO, "cannot %s %s/%s: %s", verb, folder->path, name,
                   g_strerror(errno));
}

static gboolean refuse(const Folder *folder, const char *cause, GError **error)
{
    return lk_fail(error, LK_ERROR_IO, "cannot split into %s: %s", folder->path, cause);
}

static gboolean holds(const Folder *folder, const char *name)
{
    return faccessat(folder->descriptor, name, F_OK, 0) == 0;
}

static char *name_while_growing(const char *name)
{
    return g_strconcat(".", name, ".part", NULL);
}

static gboolean append(const Folder *folder, const char *name, int flags, LkText bytes)
{
    int file = openat(folder->descriptor, name, O_WRONLY | O_APPEND | O_CLOEXEC | flags, 0666);
    FILE *stream = file < 0 ? NULL : fdopen(file, "a");
    gboolean written = stream && fwrite(bytes.data, 1, bytes.length, stream) == bytes.length;
    return stream && fclose(stream) == 0 && written;
}

static gboolean add_to_marker(const Folder *folder, const char *before, const char *line,
                              GError **error)
{
    g_autofree char *text = g_strconcat(before, line, "\n", NULL);
    return append(folder, MARKER, O_CREAT, (LkText){text, strlen(text)}) ||
           fail_on(folder, "write", MARKER, error);
}

/* ---- Opening ---- */

/* Clears up after a summary that was being saved, and says whether any file but the marker is left.
 */
static gboolean holds_files(const Folder *folder, gboolean is_ours)
{
    g_autoptr(GDir) listing = g_dir_open(folder->path, 0, NULL);
    gboolean found = FALSE;
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (is_ours && g_str_has_prefix(name, SUMMARY "."))
            unlinkat(folder->descriptor, name, 0);
        else
            found |= !g_str_equal(name, MARKER);
    return found;
}

gboolean folder_open(Folder *folder, const char *path, gboolean resumes, json_t **summary,
                     GError **error)
{
    *folder = (Folder){.path = path, .descriptor = -1};
    if (g_mkdir_with_parents(path, 0777) != 0 ||
        (folder->descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
        return refuse(folder, g_strerror(errno), error);
    /* Some clusters' file systems have no locks. */
    if (flock(folder->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return refuse(folder, "another process is writing there", error);
    gboolean is_begun = holds(folder, MARKER);
    if (is_begun && !resumes)
        return refuse(folder, "it holds an unfinished split; --resume goes on with it", error);
    if (!holds_files(folder, is_begun))
        return is_begun || add_to_marker(folder, "", MARKER_TEXT, error);
    if (!resumes || !holds(folder, SUMMARY))
        return refuse(folder, "it holds files already; choose a new or empty folder", error);
    g_autofree char *summary_path = g_build_filename(path, SUMMARY, NULL);
    json_error_t fault;
    return (*summary = json_load_file(summary_path, 0, &fault)) ||
           lk_fail(error, LK_ERROR_DATA, "cannot read %s: %s", summary_path, fault.text);
}

void folder_close(Folder *folder)
{
    if (folder->descriptor >= 0)
        close(folder->descriptor);
}

/* ---- Writing ---- */

/* Cuts a file that is hidden, and shows it again. One of no bytes goes. */
static gboolean cut_and_show(const Folder *folder, const char *name, size_t size)
{
    g_autofree char *hidden = name_while_growing(name);
    g_autofree char *path = g_build_filename(folder->path, hidden, NULL);
    if (size == 0)
        return unlink(path) == 0 || errno == ENOENT;
    return truncate(path, (off_t)size) == 0 &&
           renameat(folder->descriptor, hidden, folder->descriptor, name) == 0;
}

gboolean folder_append(const Folder *folder, const char *name, size_t size, GBytes *bytes,
                       GError **error)
{
    /* Where the file system ignores letter case, two labels may have one name. */
    if (size == 0 && holds(folder, name))
        return lk_fail(error, LK_ERROR_IO, "%s/%s exists already", folder->path, name);
    /* The line break keeps the name apart from one that was cut short. */
    if (size == 0 && !add_to_marker(folder, "\n", name, error))
        return FALSE;
    g_autofree char *hidden = name_while_growing(name);
    int at = folder->descriptor;
    LkText added = {g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)};
    if ((size == 0 || renameat(at, name, at, hidden) == 0) &&
        append(folder, hidden, size ? 0 : O_CREAT | O_EXCL, added) &&
        renameat(at, hidden, at, name) == 0)
        return TRUE;
    fail_on(folder, "write", name, error);
    cut_and_show(folder, name, size);
    return FALSE;
}

gboolean folder_sync(const Folder *folder, const char *name, GError **error)
{
    int file = openat(folder->descriptor, name, O_WRONLY | O_CLOEXEC);
    gboolean synced = file >= 0 && (fsync(file) == 0 || errno == EINVAL);
    return (file >= 0 && close(file) == 0 && synced) || fail_on(folder, "write", name, error);
}

gboolean folder_save_summary(const Folder *folder, const json_t *summary, GError **error)
{
    g_autofree char *path = g_build_filename(folder->path, SUMMARY, NULL);
    g_autofree char *text = json_dumps(summary, JSON_REAL_PRECISION(6));
    return lk_write_file(path, text, strlen(text), error);
}

gboolean folder_mark_complete(const Folder *folder, GError **error)
{
    return unlinkat(folder->descriptor, MARKER, 0) == 0 || errno == ENOENT ||
           fail_on(folder, "remove", MARKER, error);
}

/* ---- Resuming ---- */

static gboolean roll_back(const Folder *folder, const char *name, size_t size, GError **error)
{
    g_autofree char *hidden = name_while_growing(name);
    int at = folder->descriptor;
    gboolean shows = holds(folder, name);
    struct stat status = {0};
    fstatat(at, shows ? name : hidden, &status, AT_SYMLINK_NOFOLLOW);
    if (strchr(name, '/') || (size && (!S_ISREG(status.st_mode) || (size_t)status.st_size < size)))
        return lk_fail(error, LK_ERROR_DATA, "cannot resume: %s/%s has lost rows that were written",
                       folder->path, name);
    return (shows && (size_t)status.st_size == size) ||
           ((!shows || renameat(at, name, at, hidden) == 0) && cut_and_show(folder, name, size)) ||
           fail_on(folder, "write", name, error);
}

gboolean folder_roll_back(const Folder *folder, const json_t *files, GError **error)
{
    g_autoptr(GHashTable) kept = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *file = json_array_get(files, i);
        const char *name = string_at(file, "file");
        g_hash_table_add(kept, (char *)name);
        if (holds(folder, MARKER) &&
            !roll_back(folder, name, (size_t)number_at(file, "file_bytes"), error))
            return FALSE;
    }
    g_autofree char *path = g_build_filename(folder->path, MARKER, NULL), *text = NULL;
    g_auto(GStrv) made =
        g_strsplit(g_file_get_contents(path, &text, NULL, NULL) ? text : "", "\n", -1);
    for (char **name = made; *name; name++)
        if (**name && **name != '#' && !g_hash_table_contains(kept, *name) &&
            !roll_back(folder, *name, 0, error))
            return FALSE;
    return TRUE;
}
