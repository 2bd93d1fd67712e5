#include "problems.h"

/* Past this many, the file is probably not a config at all. */
#define MAX_PROBLEMS 50

GPtrArray *lk_problems_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

gboolean lk_problems_are_full(const GPtrArray *problems)
{
    return problems->len > MAX_PROBLEMS;
}

/* Each setting of a sweep finds the same faults again. */
static void add_once(GPtrArray *problems, const char *line)
{
    if (!lk_problems_are_full(problems) &&
        !g_ptr_array_find_with_equal_func(problems, line, g_str_equal, NULL))
        g_ptr_array_add(problems, g_strdup(line));
}

void lk_problems_add_all(GPtrArray *problems, const GPtrArray *more)
{
    for (guint i = 0; i < more->len; i++)
        add_once(problems, more->pdata[i]);
}

void lk_problem_at(GPtrArray *problems, const char *place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *line = g_strdup_printf("%s: %s", place, message);
    add_once(problems, line);
}

gboolean lk_problems_check(const GPtrArray *problems, GError **error)
{
    if (problems->len == 0)
        return TRUE;
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < problems->len; i++)
        g_string_append_printf(list, "%s%s", i ? "\n" : "",
                               i < MAX_PROBLEMS ? (char *)problems->pdata[i] : "and more");
    /* Pasted from a web page, this looks like a space and is none. */
    g_string_replace(list, "\u00A0", "<no-break space>", 0);
    return lk_fail(error, LK_ERROR_CONFIG, "%s", list->str);
}
