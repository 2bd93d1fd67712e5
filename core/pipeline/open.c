/* Opens models for programs. */
#include "open.h"

#include "core/base/files.h"
#include "core/base/names.h"
#include "core/base/sized.h"
#include "core/plugin/loader.h"
#include "saved-model.h"

LkModel *lk_model_load_named(GBytes *bytes, const char *name, LkSession *session, GError **error)
{
    LkModel *model = lk_model_load(bytes, &lk_saved_model, session, error);
    if (!model)
        g_prefix_error(error, "%s ", name);
    return model;
}

#undef lk_model_from_bytes
LkModel *lk_model_from_bytes(GBytes *bytes, const LkHost *host, GError **error)
{
    g_autoptr(LkSession) session = lk_session_new(host);
    return lk_model_load_named(bytes, "the model", session, error);
}

/* A file of that name comes before an installed model. */
static char *locate(const char *path)
{
    if (path && (!lk_is_name(path) || g_file_test(path, G_FILE_TEST_EXISTS)))
        return g_strdup(path);
    g_autofree char *installed = lk_installed_model_path(path ? path : LK_READY_MODEL);
    return g_strdup(!path || g_file_test(installed, G_FILE_TEST_EXISTS) ? installed : path);
}

#undef lk_model_open
LkModel *lk_model_open(const char *path, const LkHost *host, GError **error)
{
    LkHost given = lk_host_given(host);
    g_autofree char *file = locate(path);
    g_autoptr(GBytes) bytes = given.read_model && g_file_test(file, G_FILE_TEST_IS_REGULAR)
                                  ? given.read_model(given.data, file, error)
                                  : lk_read_file(file, error);
    if (!bytes && !path)
        g_prefix_error(error, "the ready model is not installed, so name a model file: ");
    g_autoptr(LkSession) session = lk_session_new(host);
    return bytes ? lk_model_load_named(bytes, file, session, error) : NULL;
}
