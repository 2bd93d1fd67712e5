#include <lidkit/lidkit.h>

char *lk_plugin_check(const char *path, G_GNUC_UNUSED const LkHost *host, GError **error)
{
    lk_fail(error, LK_ERROR_PLUGIN, "cannot check %s: this build has no conformance checks", path);
    return NULL;
}
