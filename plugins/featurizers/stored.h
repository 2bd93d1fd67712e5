/* The arrays of keys and of strings that several featurizers store. */
#pragma once

#include "plugins/common/key-index.h"

#include <lidkit/plugin.h>

static inline void store_keys(const KeyIndex *index, LkFit *fit, const char *name)
{
    uint64_t *keys = lk_fit_array(fit, name, LK_U64, index->count);
    for (size_t slot = 0; slot < index->capacity; slot++)
        if (index->slots[slot].number_after)
            keys[index->slots[slot].number_after - 1] = index->slots[slot].key;
}

/* Numbers the keys of an array in a zeroed index, in their order. */
static inline gboolean load_keys(KeyIndex *index, LkLoad *load, const char *name, GError **error)
{
    size_t count;
    const uint64_t *keys = lk_load_list(load, name, LK_U64, &count, error);
    if (!keys)
        return FALSE;
    for (size_t i = 0; i < count; i++)
        key_index_add(index, keys[i]);
    return index->count == count || lk_fail(error, LK_ERROR_MODEL, "a key is repeated");
}

/* Points to the strings of an array in which each ends in NUL. */
static inline GPtrArray *load_strings(LkLoad *load, const char *name, GError **error)
{
    size_t size;
    const char *joined = lk_load_list(load, name, LK_U8, &size, error);
    if (!joined)
        return NULL;
    g_autoptr(GPtrArray) strings = g_ptr_array_new();
    for (const char *string = joined, *end; string < joined + size; string = end + 1) {
        end = memchr(string, '\0', joined + size - string);
        if (!end || !g_utf8_validate(string, -1, NULL)) {
            lk_fail(error, LK_ERROR_MODEL, "its %s are not text", name);
            return NULL;
        }
        g_ptr_array_add(strings, (char *)string);
    }
    return g_steal_pointer(&strings);
}
