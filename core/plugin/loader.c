#include "loader.h"

#include "checksum.h"
#include "core/base/names.h"
#include "descriptor.h"

#include <config.h>
#include <dlfcn.h>
#include <inttypes.h>
#include <ltdl.h>
#include <stdlib.h>

#define MODULE_SUFFIX "so"

/* libltdl is not thread-safe. */
static pthread_mutex_t loader_lock = PTHREAD_MUTEX_INITIALIZER;
static GHashTable *opened_plugins;
static lt_dladvise advice;
static char *library_folder;

/* Runs as the library loads, since its path may be relative to the current directory. */
__attribute__((constructor)) static void find_library_folder(void)
{
    Dl_info library;
    g_autofree char *path =
        dladdr(&library_folder, &library) ? realpath(library.dli_fname, NULL) : NULL;
    library_folder = g_path_get_dirname(path ? path : "/");
}

char *lk_installed_path(const char *name)
{
    return g_build_filename(library_folder, "lidkit-" G_STRINGIFY(LK_ABI_VERSION), name, NULL);
}

char *lk_installed_model_path(const char *name)
{
    g_autofree char *file = g_strconcat(name, ".lidkit", NULL);
    return lk_installed_path(file);
}

GStrv lk_plugin_folders(const LkHost *host)
{
    g_autoptr(GStrvBuilder) folders = g_strv_builder_new();
    if (host->plugin_path)
        g_strv_builder_addv(folders, (const char **)host->plugin_path);
    const char *variable = g_getenv("LIDKIT_PLUGIN_PATH");
    g_auto(GStrv) listed = g_strsplit(variable ? variable : "", G_SEARCHPATH_SEPARATOR_S, -1);
    for (GStrv folder = listed; *folder; folder++)
        if (**folder)
            g_strv_builder_add(folders, *folder);
    g_autofree char *installed = lk_installed_path(NULL);
    g_strv_builder_add(folders, installed);
    return g_strv_builder_end(folders);
}

/* The suffixes of plugins' files: a module's, then that of each bridge. */
static GStrv list_suffixes(void)
{
    g_autoptr(GStrvBuilder) suffixes = g_strv_builder_new();
    g_strv_builder_add(suffixes, MODULE_SUFFIX);
    g_autofree char *path = lk_installed_path("bridges");
    g_autoptr(GDir) bridges = g_dir_open(path, 0, NULL);
    for (const char *suffix; bridges && (suffix = g_dir_read_name(bridges));)
        g_strv_builder_add(suffixes, suffix);
    return g_strv_builder_end(suffixes);
}

/* The file's name up to its last dot; `suffix` points past that dot. */
static char *split_file_name(const char *path, const char **suffix)
{
    char *name = g_path_get_basename(path);
    char *dot = strrchr(name, '.');
    *suffix = dot ? dot + 1 : "";
    if (dot)
        *dot = '\0';
    return name;
}

/* The distinct names of the modules in the folders, sorted. */
static GStrv list_names(GStrv folders)
{
    g_auto(GStrv) suffixes = list_suffixes();
    GPtrArray *names = g_ptr_array_new();
    for (; *folders; folders++) {
        g_autoptr(GDir) folder = g_dir_open(*folders, 0, NULL);
        for (const char *file; folder && (file = g_dir_read_name(folder));) {
            const char *suffix;
            g_autofree char *name = split_file_name(file, &suffix);
            if (g_strv_contains((const char *const *)suffixes, suffix) && lk_is_name(name) &&
                !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
                g_ptr_array_add(names, g_steal_pointer(&name));
        }
    }
    g_ptr_array_sort(names, lk_compare_names);
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, FALSE);
}

char *lk_plugin_locate(const LkHost *host, const char *name, GError **error)
{
    /* A config or a model must not be able to name a path. */
    if (!lk_is_name(name)) {
        lk_fail(error, LK_ERROR_PLUGIN,
                "'%s' is not a plugin's name, which has only letters, digits, '-' and '_'; give "
                "its folder with --plugin-path",
                name);
        return NULL;
    }
    g_auto(GStrv) folders = lk_plugin_folders(host);
    g_auto(GStrv) suffixes = list_suffixes();
    for (GStrv folder = folders; *folder; folder++) {
        for (GStrv suffix = suffixes; **folder && *suffix; suffix++) {
            g_autofree char *path = g_strconcat(*folder, "/", name, ".", *suffix, NULL);
            if (g_file_test(path, G_FILE_TEST_EXISTS))
                return g_steal_pointer(&path);
        }
    }
    g_auto(GStrv) names = list_names(folders);
    g_autofree char *suggestion = lk_suggest(name, (const char *const *)names);
    lk_fail(error, LK_ERROR_PLUGIN, "unknown plugin '%s'%s", name, suggestion);
    return NULL;
}

GPtrArray *lk_plugin_modules(const LkHost *host)
{
    g_auto(GStrv) folders = lk_plugin_folders(host);
    g_auto(GStrv) names = list_names(folders);
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (GStrv name = names; *name; name++) {
        char *path = lk_plugin_locate(host, *name, NULL);
        if (path)
            g_ptr_array_add(paths, path);
    }
    return paths;
}

gboolean lk_plugin_is_module(const char *path)
{
    return g_str_has_suffix(path, "." MODULE_SUFFIX);
}

static void *find_export(const char *path, const char *symbol, GError **error)
{
    /* libltdl binds lazily and calls every failure "file not found". Binding at once gives the
     * true cause, and finds a missing function before it is called. */
    if (!dlopen(path, RTLD_NOW | RTLD_LOCAL)) {
        lk_fail(error, LK_ERROR_PLUGIN, "cannot be linked: %s", dlerror());
        return NULL;
    }
    pthread_mutex_lock(&loader_lock);
    if (!advice) {
        lt_dlinit();
        lt_dladvise_init(&advice);
        lt_dladvise_resident(&advice);
    }
    lt_dlhandle module = lt_dlopenadvise(path, advice);
    void *exported = module ? lt_dlsym(module, symbol) : NULL;
    pthread_mutex_unlock(&loader_lock);
    if (!exported)
        lk_fail(error, LK_ERROR_PLUGIN, "is not a lidkit plugin: it has no LK_PLUGIN()");
    return exported;
}

/* No lock is held here, since a bridge runs code that may itself open plugins. */
static LkPlugin *open_file(const char *path, GError **error)
{
    const char *suffix;
    g_autofree char *name = split_file_name(path, &suffix);
    g_autofree char *relative = g_strconcat("bridges/", suffix, "/bridge." MODULE_SUFFIX, NULL);
    g_autofree char *bridge_path = lk_installed_path(relative);
    const LkPlugin *exported;
    if (g_file_test(bridge_path, G_FILE_TEST_EXISTS)) {
        LkBridge *bridge = (LkBridge *)find_export(bridge_path, "lk_bridge", error);
        exported = bridge ? bridge(path, name, error) : NULL;
    } else {
        exported = find_export(path, "lk_plugin", error);
    }
    return exported ? lk_descriptor_adopt(exported, name, error) : NULL;
}

/* Returns the plugin that is kept under `key`. If there is none, that becomes `offered`. */
static const LkPlugin *keep(const char *key, LkPlugin *offered)
{
    pthread_mutex_lock(&loader_lock);
    if (!opened_plugins)
        opened_plugins = g_hash_table_new(g_str_hash, g_str_equal);
    const LkPlugin *kept = g_hash_table_lookup(opened_plugins, key);
    if (kept)
        g_free(offered);
    else if ((kept = offered))
        g_hash_table_insert(opened_plugins, g_strdup(key), offered);
    pthread_mutex_unlock(&loader_lock);
    return kept;
}

const LkPlugin *lk_plugin_open(const char *path, GError **error)
{
    g_autofree char *full_path = g_canonicalize_filename(path, NULL);
    /* A bridge is asked again about a plugin that has been edited. */
    uint64_t checksum = lk_plugin_is_module(path) ? 0 : lk_checksum_sources(full_path);
    g_autofree char *key = g_strdup_printf("%s %" PRIu64, full_path, checksum);
    const LkPlugin *plugin = keep(key, NULL);
    if (plugin)
        return plugin;
    LkPlugin *opened = open_file(full_path, error);
    if (!opened)
        g_prefix_error(error, "%s ", path);
    return opened ? keep(key, opened) : NULL;
}

const LkPlugin *lk_plugin_find(const LkSession *session, const char *name, GError **error)
{
    for (const LkPlugin *const *given = session->given_plugins; given && *given; given++)
        if (g_str_equal((*given)->name, name))
            return *given;
    GData **found = (GData **)&session->found_plugins;
    const LkPlugin *plugin = g_datalist_get_data(found, name);
    if (plugin)
        return plugin;

    g_autoptr(GError) cause = NULL;
    g_autofree char *path = lk_plugin_locate(&session->host, name, &cause);
    if (path && (plugin = lk_plugin_open(path, &cause))) {
        g_datalist_set_data(found, name, (void *)plugin);
    } else {
        g_auto(GStrv) folders = lk_plugin_folders(&session->host);
        g_autofree char *searched = g_strjoinv(", ", folders);
        lk_fail(error, LK_ERROR_PLUGIN, "%s (searched %s)", cause ? cause->message : name,
                searched);
    }
    return plugin;
}
