#include "repeated-flags.h"

#include <string.h>

typedef struct {
    const GOptionEntry *flag;
    GStrv values;
} Gathered;

static void free_gathered(void *data)
{
    g_strfreev(((Gathered *)data)->values);
    g_free(data);
}

GPtrArray *repeated_flags_new(void)
{
    return g_ptr_array_new_with_free_func(free_gathered);
}

static gboolean takes_list(const GOptionEntry *flag)
{
    return strchr(flag->arg_description, ',') != NULL;
}

static gboolean takes_file(const GOptionEntry *flag)
{
    return g_strv_contains((const char *[]){"FILE", "FILE|NAME", "DIR", "PATH", "MODEL", NULL},
                           flag->arg_description);
}

void add_flags(GOptionContext *parser, const GOptionEntry *flags, GPtrArray *repeated)
{
    for (; flags && flags->long_name; flags++) {
        GOptionEntry entries[] = {*flags, {0}};
        if (flags->arg == G_OPTION_ARG_FILENAME && (takes_list(flags) || takes_file(flags))) {
            Gathered *gathered = g_memdup2(&(Gathered){.flag = flags}, sizeof *gathered);
            g_ptr_array_add(repeated, gathered);
            entries->arg = G_OPTION_ARG_FILENAME_ARRAY;
            entries->arg_data = &gathered->values;
        }
        g_option_context_add_main_entries(parser, entries, NULL);
    }
}

gboolean settle_repeated_flags(const GPtrArray *repeated, GError **error)
{
    for (guint i = 0; i < repeated->len; i++) {
        const Gathered *gathered = repeated->pdata[i];
        GStrv values = gathered->values;
        if (!values)
            continue;
        if (values[1] && !takes_list(gathered->flag)) {
            g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                        "--%s can be given only once, but names '%s' and '%s'",
                        gathered->flag->long_name, values[0], values[1]);
            return FALSE;
        }
        *(char **)gathered->flag->arg_data = g_strjoinv(",", values);
    }
    return TRUE;
}
