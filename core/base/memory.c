#include "memory.h"

#include <config.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_PAGE_BYTES (2u << 20)

GBytes *lk_aligned_bytes(size_t size, void **contents)
{
    /* calloc leaves fresh pages untouched, where an aligned allocator would write zeros to them. */
    char *block = g_malloc0(size + LK_ALIGNMENT);
    lk_prefer_huge_pages(block, size + LK_ALIGNMENT);
    *contents = block + -(uintptr_t)block % LK_ALIGNMENT;
    return g_bytes_new_with_free_func(*contents, size, g_free, block);
}

void lk_prefer_huge_pages(G_GNUC_UNUSED const void *block, G_GNUC_UNUSED size_t size)
{
#if HAVE_DECL_MADV_HUGEPAGE
    if (size < HUGE_PAGE_BYTES)
        return;
    size_t into_page = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)block - into_page, size + into_page, MADV_HUGEPAGE);
#endif
}
