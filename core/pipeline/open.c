/* Opens models for programs. */
#include "core/base/files.h"
#include "core/plugin/loader.h"
#include "saved-model.h"

static LkModel *load_named(GBytes *bytes, const char *name, const LkHost *host, GError **error)
{
    g_autoptr(LkSession) session = lk_session_new(host);
    LkModel *model = lk_model_load(bytes, &lk_saved_model, session, error);
    if (!model)
        g_prefix_error(error, "%s ", name);
    return model;
}

LkModel *lk_model_from_bytes(GBytes *bytes, const LkHost *host, GError **error)
{
    return load_named(bytes, "the model", host, error);
}

LkModel *lk_model_open(const char *path, const LkHost *host, GError **error)
{
    g_autofree char *file = path ? g_strdup(path) : lk_installed_model_path(LK_READY_MODEL);
    g_autoptr(GBytes) bytes = lk_map_file(file, error);
    if (!bytes && !path)
        g_prefix_error(error, "the ready model is not installed, so name a model file: ");
    return bytes ? load_named(bytes, file, host, error) : NULL;
}
