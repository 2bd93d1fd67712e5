/* Memory for a solver's large tables. */
#pragma once

#include <lidkit/plugin.h>

/* Uninitialised and aligned to a cache line, for g_aligned_free(). It asks for huge pages, without
 * which nearly every access to a large table would also miss the TLB. */
static inline void *table_new(size_t count, size_t size)
{
    enum { CACHE_LINE = 64 };
    char *table = g_aligned_alloc(count, size, CACHE_LINE);
    lk_prefer_huge_pages(table, count * size);
    return table;
}
