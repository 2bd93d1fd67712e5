#include "arrays.h"

static const struct {
    const char *name;
    size_t size;
} types[] = {
    [LK_U8] = {"u8", 1},   [LK_U16] = {"u16", 2}, [LK_U32] = {"u32", 4}, [LK_U64] = {"u64", 8},
    [LK_I32] = {"i32", 4}, [LK_F32] = {"f32", 4}, [LK_F64] = {"f64", 8},
};

size_t lk_type_size(LkType type)
{
    return type < G_N_ELEMENTS(types) ? types[type].size : 0;
}

const char *lk_type_name(LkType type)
{
    return types[type].name;
}

static void free_array(void *data)
{
    LkArray *array = data;
    g_free(array->name);
    g_bytes_unref(array->bytes);
    g_free(array);
}

GPtrArray *lk_arrays_new(void)
{
    return g_ptr_array_new_with_free_func(free_array);
}

void lk_arrays_add(GPtrArray *arrays, const char *name, LkType type, GBytes *bytes)
{
    LkArray array = {.name = g_strdup(name), .type = type, .bytes = bytes};
    g_ptr_array_add(arrays, g_memdup2(&array, sizeof array));
}

const LkArray *lk_arrays_find(const GPtrArray *arrays, const char *name)
{
    for (guint i = 0; i < arrays->len; i++)
        if (g_str_equal(((const LkArray *)arrays->pdata[i])->name, name))
            return arrays->pdata[i];
    return NULL;
}
