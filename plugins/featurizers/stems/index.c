#include "index.h"

#include "plugins/featurizers/stored.h"

Index index_new(void)
{
    return (Index){g_ptr_array_new_with_free_func(g_free),
                   g_hash_table_new(g_str_hash, g_str_equal)};
}

void index_clear(Index *index)
{
    g_clear_pointer(&index->numbers, g_hash_table_unref);
    g_clear_pointer(&index->strings, g_ptr_array_unref);
}

gboolean index_find(const Index *index, const char *string, uint32_t *number)
{
    guint successor = GPOINTER_TO_UINT(g_hash_table_lookup(index->numbers, string));
    *number = successor - 1;
    return successor > 0;
}

uint32_t index_add(Index *index, const char *string)
{
    uint32_t number;
    if (index_find(index, string, &number))
        return number;
    char *copy = g_strdup(string);
    g_ptr_array_add(index->strings, copy);
    g_hash_table_insert(index->numbers, copy, GUINT_TO_POINTER(index->strings->len));
    return index->strings->len - 1;
}

void index_store(const Index *index, LkFit *fit, const char *name)
{
    g_autoptr(GString) joined = g_string_new(NULL);
    for (guint number = 0; number < index->strings->len; number++)
        g_string_append_c(g_string_append(joined, index->strings->pdata[number]), '\0');
    lk_fit_store(fit, name, LK_U8, joined->str, joined->len);
}

gboolean index_load(Index *index, LkLoad *load, const char *name, GError **error)
{
    g_autoptr(GPtrArray) strings = load_strings(load, name, error);
    if (!strings)
        return FALSE;
    *index = index_new();
    for (guint number = 0; number < strings->len; number++)
        index_add(index, strings->pdata[number]);
    return TRUE;
}
