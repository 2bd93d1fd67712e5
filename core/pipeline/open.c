/* Opens models for programs. */
#include "open.h"

#include "core/base/files.h"
#include "core/base/memory.h"
#include "core/base/names.h"
#include "core/base/sized.h"
#include "core/plugin/loader.h"
#include "model-file.h"
#include "saved-model.h"

static void warn_of_another_base(const LkModel *add_on, const char *name, LkSession *session)
{
    g_autofree char *checksum = lk_model_file_checksum(add_on->base->bytes);
    if (g_strcmp0(checksum, json_string_value(lk_model_base_fact(add_on, "checksum"))) != 0)
        lk_session_warn(session,
                        "%s was trained on another version of the model '%s'; it now adds to the "
                        "installed one, but is best trained again",
                        name, json_string_value(lk_model_base_fact(add_on, "name")));
}

LkModel *lk_model_load_named(GBytes *bytes, const char *name, LkSession *session, GError **error)
{
    LkModel *model = lk_model_load(bytes, &lk_saved_model, session, error);
    if (!model)
        g_prefix_error(error, "%s ", name);
    else if (lk_model_find_add_on(model))
        warn_of_another_base(lk_model_find_add_on(model), name, session);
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

/* Installers unlink a file or rename another over it, and never write into it. So an installed
 * model is safe to map, and processes share it. */
static GBytes *get_bytes(const char *file, const LkHost *host, GError **error)
{
    if (host->read_model && g_file_test(file, G_FILE_TEST_IS_REGULAR))
        return host->read_model(host->data, file, error);
    g_autofree char *installed = lk_installed_path(NULL);
    return lk_is_inside(file, installed) ? lk_map_file(file, error) : lk_read_file(file, error);
}

#undef lk_model_open
LkModel *lk_model_open(const char *path, const LkHost *host, GError **error)
{
    LkHost given = lk_host_given(host);
    g_autofree char *file = locate(path);
    g_autoptr(GBytes) bytes = get_bytes(file, &given, error);
    /* Look-ups go all over a model, which on small pages would mostly miss the TLB. */
    if (bytes)
        lk_prefer_huge_pages(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    if (!bytes && !path)
        g_prefix_error(error, "the ready model is not installed, so name a model file: ");
    g_autoptr(LkSession) session = lk_session_new(host);
    return bytes ? lk_model_load_named(bytes, file, session, error) : NULL;
}
