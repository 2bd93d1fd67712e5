#include "split.h"

#include "guards.h"
#include "log.h"

#include <errno.h>
#include <stdio.h>

enum { MOST_FILE_BYTES = 256 << 10, MOST_WAITING_BYTES = 64 << 20 };

typedef struct {
    char *language, *path;
    GString *waiting;
    size_t rows;
    gboolean exists;
} File;

struct Split {
    char *folder;
    const char *extension;
    GString *header;
    GHashTable *by_language;
    GPtrArray *files;
    size_t waiting_bytes;
};

static void free_file(void *data)
{
    File *file = data;
    g_free(file->language);
    g_free(file->path);
    g_string_free(file->waiting, TRUE);
    g_free(file);
}

Split *split_new(const char *folder, GError **error)
{
    g_autoptr(GDir) listing =
        g_mkdir_with_parents(folder, 0777) == 0 ? g_dir_open(folder, 0, NULL) : NULL;
    if (!listing || g_dir_read_name(listing)) {
        lk_fail(error, LK_ERROR_IO, "cannot split into %s: %s", folder,
                listing ? "it holds files already; choose a new or empty folder"
                        : g_strerror(errno));
        return NULL;
    }
    Split split = {.folder = g_strdup(folder),
                   .extension = "txt",
                   .header = g_string_new(NULL),
                   .by_language = g_hash_table_new(g_str_hash, g_str_equal),
                   .files = g_ptr_array_new_with_free_func(free_file)};
    return g_memdup2(&split, sizeof split);
}

void split_free(Split *split)
{
    g_free(split->folder);
    g_string_free(split->header, TRUE);
    g_hash_table_unref(split->by_language);
    g_ptr_array_unref(split->files);
    g_free(split);
}

void split_set_layout(Split *split, const LkLayout *layout)
{
    if (!g_str_equal(layout->format, "lines"))
        split->extension = layout->format;
    if (layout->separator && layout->columns) {
        put_text(split->header, layout->header);
        end_line_like(split->header, layout->header);
    }
}

/* In a block's output a row is its language, a NUL, its length and its bytes. */
void put_split_row(GString *out, LkText row)
{
    size_t length = row.length + 1 + (row.data[row.length] == '\r');
    put_byte(out, '\0');
    put_text(out, (LkText){(const char *)&length, sizeof length});
    put_text(out, row);
    end_line_like(out, row);
}

static File *file_of(Split *split, const char *language)
{
    File *file = g_hash_table_lookup(split->by_language, language);
    if (file)
        return file;
    /* A label is anyone's text, and must not name another folder or a hidden file. */
    g_autofree char *name = g_uri_escape_string(language, " ()',+", TRUE);
    file = g_new(File, 1);
    *file = (File){.language = g_strdup(language),
                   .path = g_strdup_printf("%s/%s%s.%s", split->folder, *name == '.' ? "%2E" : "",
                                           name + (*name == '.'), split->extension),
                   .waiting = g_string_new_len(split->header->str, (gssize)split->header->len)};
    g_hash_table_insert(split->by_language, file->language, file);
    g_ptr_array_add(split->files, file);
    split->waiting_bytes += file->waiting->len;
    return file;
}

static gboolean write_waiting(Split *split, File *file, GError **error)
{
    FILE *stream = fopen(file->path, file->exists ? "ae" : "wxe");
    file->exists |= stream != NULL;
    gboolean written =
        stream && fwrite(file->waiting->str, 1, file->waiting->len, stream) == file->waiting->len;
    written = stream && fclose(stream) == 0 && written;
    if (!written)
        lk_fail(error, LK_ERROR_IO, "cannot write %s: %s", file->path, g_strerror(errno));
    split->waiting_bytes -= file->waiting->len;
    g_string_free(file->waiting, TRUE);
    file->waiting = g_string_new(NULL);
    return written;
}

gboolean split_flush(Split *split, GError **error)
{
    for (guint i = 0; i < split->files->len; i++) {
        File *file = split->files->pdata[i];
        if (file->waiting->len && !write_waiting(split, file, error))
            return FALSE;
    }
    return TRUE;
}

gboolean split_take_rows(void *data, const GString *rows, GError **error)
{
    Split *split = data;
    if (!check_model_unchanged(error))
        return FALSE;
    size_t length;
    for (const char *at = rows->str; at < rows->str + rows->len; at += length) {
        File *file = file_of(split, at);
        at += strlen(at) + 1;
        memcpy(&length, at, sizeof length);
        at += sizeof length;
        put_text(file->waiting, (LkText){at, length});
        file->rows++;
        split->waiting_bytes += length;
        if (file->waiting->len > MOST_FILE_BYTES && !write_waiting(split, file, error))
            return FALSE;
    }
    return split->waiting_bytes < MOST_WAITING_BYTES || split_flush(split, error);
}

static int most_rows_first(const void *left, const void *right)
{
    const File *first = *(File *const *)left, *second = *(File *const *)right;
    return first->rows != second->rows ? (first->rows < second->rows ? 1 : -1)
                                       : strcmp(first->language, second->language);
}

gboolean split_print_counts(const Split *split, gboolean as_json, GError **error)
{
    g_ptr_array_sort(split->files, most_rows_first);
    g_autoptr(GString) out = g_string_new(NULL);
    for (guint i = 0; i < split->files->len; i++) {
        const File *file = split->files->pdata[i];
        if (!as_json) {
            g_string_append_printf(out, "%s\t%zu\n", file->language, file->rows);
            continue;
        }
        put(out, "{\"label\": ");
        put_json_string(out, text_of(file->language));
        g_string_append_printf(out, ", \"rows\": %zu, \"file\": ", file->rows);
        put_json_string(out, text_of(file->path));
        put(out, "}\n");
    }
    return print_rows(out, error);
}
