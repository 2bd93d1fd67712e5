/* No language's imports are parsed. A file of the plugin's suffix counts if it lies in the plugin's
 * folder or below, and the files that count so far have each part of its path as a word. That also
 * finds an import inside a function, or by a string. */
#include "checksum.h"

#include "core/base/files.h"

#include <string.h>
#include <xxhash.h>

enum { DEEPEST = 8 }; /* links can make a loop */

typedef struct {
    const char *suffix;
    GHashTable *words, *paths;
    uint64_t sum; /* so the order of a folder's files does not matter */
} Sources;

static void add_words(Sources *sources, const char *at, const char *end)
{
    while (at < end) {
        const char *word = at;
        while (at < end && (g_ascii_isalnum(*at) || *at == '_' || (guchar)*at >= 0x80))
            at++;
        if (at > word)
            g_hash_table_add(sources->words, g_strndup(word, at - word));
        else
            at++;
    }
}

static void add_file(Sources *sources, const char *path)
{
    g_autoptr(GBytes) contents = lk_read_file(path, NULL);
    size_t size = 0;
    const char *bytes = contents ? g_bytes_get_data(contents, &size) : NULL;
    sources->sum += XXH3_64bits(bytes, size);
    if (size)
        add_words(sources, bytes, bytes + size);
}

/* A package's own files, such as "__init__.py", are read without being named. */
static void add_folder(Sources *sources, const char *path, unsigned depth)
{
    g_autoptr(GDir) folder = depth < DEEPEST ? g_dir_open(path, 0, NULL) : NULL;
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *stem = g_strndup(name, strcspn(name, "."));
        if (!g_hash_table_contains(sources->words, stem) && !(depth && *name == '_'))
            continue;
        g_autofree char *inner = g_build_filename(path, name, NULL);
        if (g_str_equal(name, stem))
            add_folder(sources, inner, depth + 1);
        else if (g_str_has_suffix(name, sources->suffix) &&
                 g_hash_table_add(sources->paths, g_strdup(inner)))
            add_file(sources, inner);
    }
}

uint64_t lk_checksum_sources(const char *path)
{
    g_autoptr(GHashTable) words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Sources sources = {strrchr(path, '.'), words, paths, 0};
    g_autofree char *folder = g_path_get_dirname(path);
    g_hash_table_add(paths, g_strdup(path));
    add_file(&sources, path);
    for (guint known = 0; known < g_hash_table_size(words);) {
        known = g_hash_table_size(words);
        add_folder(&sources, folder, 0);
    }
    return sources.sum;
}
