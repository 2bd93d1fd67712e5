/* The bridge for NAME.py. It starts Python, unless the program is Python, and only then loads the
 * adapter, which leaves Python's functions unlinked so as to suit any version from 3.10 on. */
#include <lidkit/plugin.h>

#include <dlfcn.h>
#include <signal.h>

#define PACKAGE "lidkit_plugin"

/* Prints the interpreter, whether it is in UTF-8 mode, and where its library may be. */
static const char probe[] =
    "import sys\n"
    "sys.path[:] = filter(None, sys.path)\n" /* not the current folder */
    "if sys.version_info < (3, 10): raise SystemExit('it is before 3.10')\n"
    "from sysconfig import get_config_var as var\n"
    "if var('Py_GIL_DISABLED'):\n"
    "    raise SystemExit('it is free-threaded; use a build with the GIL')\n"
    "suffix = '.dylib' if sys.platform == 'darwin' else '.so.1.0'\n"
    "file = 'libpython' + var('LDVERSION') + suffix\n"
    "print(sys.executable, sys.flags.utf8_mode, var('LIBDIR') + '/' + file,"
    "      sys.base_prefix + '/lib/' + file, sep='\\n', end='')\n";
enum { EXECUTABLE, UTF8_MODE, FIRST_LIBRARY };

/* What a plugin prints must not mix with the program's answers. Python would take Ctrl-C over
 * whenever `signal` was first imported. */
static const char preamble[] = "import signal, sys\n"
                               "sys.stdout = sys.stderr\n"
                               "signal.signal(signal.SIGINT, signal.SIG_DFL)\n";

#define PYTHON(result, function, ...) ((result(*)(__VA_ARGS__))dlsym(RTLD_DEFAULT, #function))

static GStrv ask_active_python(GError **error)
{
    const char *environment = g_getenv("VIRTUAL_ENV");
    g_autofree char *python = environment && *environment
                                  ? g_build_filename(environment, "bin", "python3", NULL)
                                  : g_strdup("python3");
    char *command[] = {python, "-S", "-c", (char *)probe, NULL};
    g_autofree char *printed = NULL;
    g_autofree char *complaint = NULL;
    g_autoptr(GError) cause = NULL;
    if (g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &printed, &complaint,
                     NULL, &cause)) {
        g_auto(GStrv) facts = g_strsplit(printed, "\n", -1);
        if (g_strv_length(facts) > FIRST_LIBRARY)
            return g_steal_pointer(&facts);
    }
    lk_fail(error, LK_ERROR_PLUGIN, "needs Python, and %s does not run plugins: %s", python,
            cause ? cause->message : g_strchomp(complaint));
    return NULL;
}

static gboolean load_library(GStrv facts, GError **error)
{
    for (GStrv path = facts + FIRST_LIBRARY; !PYTHON(int, Py_IsInitialized, void); path++) {
        if (!*path)
            return lk_fail(error, LK_ERROR_PLUGIN,
                           "needs the shared library of %s, %s: install it, or use lidkit's "
                           "Python package, which needs none",
                           facts[EXECUTABLE], facts[FIRST_LIBRARY]);
        dlopen(*path, RTLD_NOW | RTLD_GLOBAL);
    }
    return TRUE;
}

static gboolean start_python(GError **error)
{
    int (*is_running)(void) = PYTHON(int, Py_IsInitialized, void);
    if (is_running && is_running())
        return TRUE;
    g_auto(GStrv) facts = ask_active_python(error);
    if (!facts || !load_library(facts, error))
        return FALSE;

    int *utf8_mode = dlsym(RTLD_DEFAULT, "Py_UTF8Mode");
    if (utf8_mode)
        *utf8_mode = *facts[UTF8_MODE] == '1';
    /* From the name of its program, Python finds the virtual environment. */
    static wchar_t *program;
    program = PYTHON(wchar_t *, Py_DecodeLocale, const char *, size_t *)(facts[EXECUTABLE], NULL);
    PYTHON(void, Py_SetProgramName, const wchar_t *)(program);

    struct sigaction on_interrupt;
    sigaction(SIGINT, NULL, &on_interrupt);
    PYTHON(void, Py_InitializeEx, int)(FALSE);
    PYTHON(int, PyRun_SimpleStringFlags, const char *, void *)(preamble, NULL);
    sigaction(SIGINT, &on_interrupt, NULL);
    PYTHON(void *, PyEval_SaveThread, void)();
    return TRUE;
}

static char *own_folder;

__attribute__((constructor)) static void find_own_folder(void)
{
    Dl_info module;
    own_folder = g_path_get_dirname(dladdr(&own_folder, &module) ? module.dli_fname : "/");
}

typedef const LkPlugin *Adapter(const char *path, const char *name, const char *package_folder,
                                GError **error);

static Adapter *load_adapter(GError **error)
{
    static GMutex starting;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&starting);
    if (!start_python(error))
        return NULL;
    g_autofree char *path = g_build_filename(own_folder, "adapter.so", NULL);
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!module)
        lk_fail(error, LK_ERROR_PLUGIN, "needs a module that cannot be linked: %s", dlerror());
    return module ? (Adapter *)dlsym(module, "adapt_plugin") : NULL;
}

/* A folder of plugins may hold scripts too, which listing the plugins must not run. */
static gboolean imports_package(const char *path, GError **error)
{
    g_autofree char *source = NULL;
    g_autoptr(GError) cause = NULL;
    if (!g_file_get_contents(path, &source, NULL, &cause))
        return lk_fail(error, LK_ERROR_PLUGIN, "cannot be read: %s", cause->message);
    return g_regex_match_simple("^(\xEF\xBB\xBF)?[ \t]*(from|import)[ \t][^#\n]*\\b" PACKAGE "\\b",
                                source, G_REGEX_MULTILINE | G_REGEX_RAW, 0) ||
           lk_fail(error, LK_ERROR_PLUGIN, "is not a lidkit plugin: it does not import " PACKAGE);
}

LK_API LkBridge lk_bridge;

const LkPlugin *lk_bridge(const char *path, const char *name, GError **error)
{
    Adapter *adapt = imports_package(path, error) ? load_adapter(error) : NULL;
    return adapt ? adapt(path, name, own_folder, error) : NULL;
}
