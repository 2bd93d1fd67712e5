/* Imports a plugin's file and makes the descriptor of its class. Both last until the process ends,
 * so the descriptor borrows its strings from Python. */
#include "adapter.h"

/* The package beside the bridge suits it, whichever lidkit the environment may have installed.
 * No bytecode is written there, as uninstalling would leave it behind. */
static const char importer[] =
    "import sys\n"
    "sys.modules.setdefault(host.__name__, host)\n"
    "sys.path.insert(0, folder)\n"
    "before, sys.dont_write_bytecode = sys.dont_write_bytecode, True\n"
    "try:\n"
    "    from lidkit_plugin._definition import Definition\n"
    "except ImportError as error:\n"
    "    raise ImportError(f'needs NumPy in {sys.executable}: {error}')\n"
    "finally:\n"
    "    sys.path.remove(folder)\n"
    "    sys.dont_write_bytecode = before\n"
    "definition = Definition(path, name)\n";

static PyObject *import_definition(const char *path, const char *name, const char *folder)
{
    g_autoptr(PyObject) names = Py_BuildValue(
        "{sN sN sN sN}", "host", host_module_new(), "folder", PyUnicode_DecodeFSDefault(folder),
        "path", PyUnicode_DecodeFSDefault(path), "name", PyUnicode_DecodeFSDefault(name));
    g_autoptr(PyObject) code = names ? Py_CompileString(importer, "<lidkit>", Py_file_input) : NULL;
    g_autoptr(PyObject) result = code ? PyEval_EvalCode(code, names, names) : NULL;
    return result ? PyMapping_GetItemString(names, "definition") : NULL;
}

static gboolean read_option(PyObject *fields, LkOption *option)
{
    PyObject *names;
    if (!PyArg_ParseTuple(fields, "ssizddppO", &option->name, &option->help, &option->type,
                          &option->default_value, &option->min, &option->max, &option->above_min,
                          &option->required, &names))
        return FALSE;
    Py_ssize_t count = PyTuple_Size(names);
    const char **choices = count > 0 ? g_new0(const char *, count + 1) : NULL;
    option->choices = choices;
    for (Py_ssize_t i = 0; i < count; i++)
        if (!PyArg_Parse(PyTuple_GetItem(names, i), "s", &choices[i]))
            return FALSE;
    return TRUE;
}

static gboolean read_descriptor(Class *class, LkPlugin *plugin)
{
    g_autoptr(PyObject) fields = PyObject_GetAttrString(class->definition, "descriptor");
    PyObject *table;
    int checks, fits, explains, names_columns;
    if (!fields || !PyArg_ParseTuple(fields, "isszIiIpO(pppp)", &plugin->kind, &plugin->name,
                                     &plugin->summary, &plugin->version, &plugin->takes,
                                     &plugin->gives, &plugin->flags, &class->is_thread_safe, &table,
                                     &checks, &fits, &explains, &names_columns))
        return FALSE;
    plugin->check = checks ? plugin->check : NULL;
    plugin->fit = fits ? plugin->fit : NULL;
    plugin->explain = explains ? plugin->explain : NULL;
    plugin->name_column = names_columns ? plugin->name_column : NULL;

    Py_ssize_t count = PyList_Size(table);
    LkOption *options = g_new0(LkOption, count + 1);
    plugin->options = options;
    plugin->instance_size = sizeof(Instance);
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!read_option(PyList_GetItem(table, i), &options[i]))
            return FALSE;
        options[i].offset = plugin->instance_size;
        plugin->instance_size += sizeof(OptionValue);
    }
    return TRUE;
}

const LkPlugin *adapt_plugin(const char *path, const char *name, const char *package_folder,
                             GError **error)
{
    /* Taking the turn keeps an import from disturbing the globals of a plugin at work. */
    Class class = {0};
    VISIT(&class);
    LkPlugin plugin = all_callbacks;
    plugin.abi_version = LK_ABI_VERSION;
    plugin.size = sizeof plugin;
    class.definition = import_definition(path, name, package_folder);
    if (!class.definition || !read_descriptor(&class, &plugin)) {
        take_exception(error);
        return NULL;
    }
    Instance *initial = g_malloc0(plugin.instance_size);
    plugin.initial_instance = initial;
    class.plugin = g_memdup2(&plugin, sizeof plugin);
    initial->class = g_memdup2(&class, sizeof class);
    return class.plugin;
}
