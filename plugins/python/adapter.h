/* The adapter serves a plugin's callbacks by calling lidkit_plugin._adapter, which wraps what it is
 * given in NumPy arrays and checks what the plugin returns. Python gets copies, which it may keep.
 * These functions need the GIL, which VISIT() takes, and fail with a Python exception. */
#pragma once

#define Py_LIMITED_API 0x030A0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <lidkit/plugin.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PyObject, Py_DecRef)

typedef struct {
    const LkPlugin *plugin;
    PyObject *definition; /* a lidkit_plugin._definition.Definition */
    gboolean is_thread_safe;
} Class;

typedef union {
    int whole;
    double real;
    const char *text;
    LkRange range;
    LkList list;
} OptionValue;

typedef struct {
    const Class *class;
    PyObject *adapter; /* a lidkit_plugin._adapter.Adapter, once loaded */
    PyObject *shape;   /* the handle that `adapter` holds */
    OptionValue options[];
} Instance;

/* ---- interpreter.c ---- */

typedef struct {
    PyGILState_STATE state;
    gboolean has_turn;
} Visit;

Visit visit_begin(const Class *class);
void visit_end(Visit *visit);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Visit, visit_end)

/* Holds the GIL until the end of the block, and the one turn unless `class` is NULL or thread-safe.
 * It must come before any g_autoptr(PyObject). */
#define VISIT(class) G_GNUC_UNUSED g_auto(Visit) visit = visit_begin(class)

/* Moves the exception to `error`, and returns FALSE. */
gboolean take_exception(GError **error);

/* While it lives, cancelling the fit raises KeyboardInterrupt in the thread that made it. */
typedef struct Watcher Watcher;
Watcher *watcher_new(LkFit *fit);
void watcher_free(Watcher *watcher);

/* ---- inputs.c ---- */

PyObject *wrap_options(const Instance *instance);
PyObject *wrap_shape(const LkShape *shape, PyObject *handle);
PyObject *wrap_scores(const LkScores *scores);
PyObject *wrap_input(const LkInput *input, unsigned takes);
PyObject *wrap_examples(const LkExamples *examples, unsigned takes);
PyObject *wrap_outcome(const LkOutcome *outcome);
PyObject *wrap_bytes(const void *data, size_t size);
PyObject *wrap_text(LkText text);
/* The list of strings for the texts or hints of wrap_input(). */
PyObject *unpack_texts(LkText bytes, const size_t *lengths, size_t count);

/* ---- outputs.c; each fails if `value` is NULL ---- */

gboolean unwrap_texts(PyObject *value, GArray *texts);
gboolean unwrap_rows(PyObject *value, LkRows *out);
gboolean unwrap_scores(PyObject *value, const LkCall *call, LkScores *out);
gboolean unwrap_arrays(PyObject *value, LkFit *fit);
gboolean unwrap_report(PyObject *value, LkReport *out);

/* ---- host.c ---- */

/* Makes the module lidkit_plugin._host. */
PyObject *host_module_new(void);

/* Lends Python a pointer, for the functions of that module. */
#define FIT_HANDLE "fit"
#define LOAD_HANDLE "load"
#define SHAPE_HANDLE "step"
PyObject *handle_new(const void *pointer, const char *kind);
/* Drops the reference, and makes useless any that Python has kept. */
void handle_revoke(PyObject *handle);

/* ---- callbacks.c ---- */

/* Every callback; a descriptor leaves out those that its class lacks. */
extern const LkPlugin all_callbacks;

/* ---- descriptor.c ---- */

/* For bridge.c. `package_folder` holds lidkit_plugin. */
LK_API const LkPlugin *adapt_plugin(const char *path, const char *name, const char *package_folder,
                                    GError **error);
