/* Memory for a solver's large tables. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <sys/mman.h>

/* Uninitialised and aligned to a cache line, for g_aligned_free(). It asks for huge pages, without
 * which nearly every access to a large table would also miss the TLB. */
static inline void *table_new(size_t count, size_t size)
{
    enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };
    char *table = g_aligned_alloc(count, size, CACHE_LINE);
    size_t before = -(uintptr_t)table % HUGE_PAGE;
    if (count * size >= before + HUGE_PAGE)
        madvise(table + before, (count * size - before) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    return table;
}
