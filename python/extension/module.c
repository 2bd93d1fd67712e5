/* The module itself. */
#include "extension.h"

/* A Python function in between would cost a short text a tenth of its time. */
static PyObject *detect(G_GNUC_UNUSED PyObject *module, PyObject *arguments, PyObject *keywords)
{
    static PyObject *ready;
    if (!ready && !(ready = call_python("lidkit._model", "ready_model", "()")))
        return NULL;
    return model_detect(ready, arguments, keywords);
}

static PyMethodDef functions[] = {
    KEYWORD_METHOD("detect", detect,
                   "detect(text, *, languages=None, hint=None, min_confidence=0, codes=None, "
                   "threads=0, keep_prior=False)\n--\n\n"
                   "The ready model's Answer for a text, or a list of them for many texts."),
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "lidkit._lidkit", .m_size = -1,
                                 .m_methods = functions};

PyMODINIT_FUNC PyInit__lidkit(void);

PyMODINIT_FUNC PyInit__lidkit(void)
{
    if (!find_record_types())
        return NULL;
    g_autoptr(PyObject) module = PyModule_Create(&definition);
    if (!module || PyModule_AddType(module, &model_type) != 0 ||
        PyModule_AddFunctions(module, experiment_functions) != 0 ||
        PyModule_AddStringConstant(module, "version", lk_version()) != 0)
        return NULL;
    return g_steal_pointer(&module);
}
