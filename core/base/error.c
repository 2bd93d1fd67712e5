#include <lidkit/types.h>

GQuark lk_error_quark(void)
{
    return g_quark_from_static_string("lidkit-error");
}

gboolean lk_fail(GError **error, LkErrorCode code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(LK_ERROR, (int)code, format, arguments));
    va_end(arguments);
    return FALSE;
}
