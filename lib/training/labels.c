#include "labels.h"

#include "core/base/names.h"

LkLabelTable *lk_label_table_new(void)
{
    LkLabelTable *table = g_new0(LkLabelTable, 1);
    table->names = g_ptr_array_new_with_free_func(g_free);
    table->indexes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return table;
}

void lk_label_table_free(LkLabelTable *table)
{
    g_ptr_array_unref(table->names);
    g_hash_table_unref(table->indexes);
    g_free(table);
}

int32_t lk_label_table_add(LkLabelTable *table, const char *name)
{
    g_autofree char *key = lk_label_key(name);
    int32_t number = GPOINTER_TO_INT(g_hash_table_lookup(table->indexes, key));
    if (number == 0) {
        g_ptr_array_add(table->names, g_strdup(name));
        number = (int32_t)table->names->len;
        g_hash_table_insert(table->indexes, g_steal_pointer(&key), GINT_TO_POINTER(number));
        table->all = (LkLabels){table->names->len, (const char *const *)table->names->pdata};
        table->known.names = table->all.names;
    }
    return number - 1;
}

void lk_label_table_close(LkLabelTable *table)
{
    g_ptr_array_sort(table->names, lk_compare_names);
    for (guint i = 0; i < table->names->len; i++)
        g_hash_table_insert(table->indexes, lk_label_key(table->names->pdata[i]),
                            GUINT_TO_POINTER(i + 1));
    table->known = table->all;
}

int32_t *lk_label_table_map(LkLabelTable *table, const LkLabels *labels)
{
    int32_t *map = g_new(int32_t, labels->count);
    for (size_t i = 0; i < labels->count; i++)
        map[i] = lk_label_table_add(table, labels->names[i]);
    return map;
}

gboolean lk_is_list_of_labels(const char *text, const LkLabelTable *table)
{
    g_auto(GStrv) parts = g_strsplit_set(text, ",;|", -1);
    for (char **part = parts; *part; part++) {
        g_autofree char *key = lk_label_key(g_strstrip(*part));
        if (!g_hash_table_contains(table->indexes, key))
            return FALSE;
    }
    return g_strv_length(parts) > 1;
}
