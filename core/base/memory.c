#include "memory.h"

#include <sys/mman.h>
#include <sys/resource.h>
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

void lk_prefer_huge_pages(void *block, size_t size)
{
    if (size < 2 * HUGE_PAGE_BYTES)
        return;
    size_t into_page = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)block - into_page, size + into_page, MADV_HUGEPAGE);
}

/* The first number in a file of the kernel's, or 0. */
static double read_number(const char *path)
{
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_ascii_strtod(text, NULL) : 0;
}

static double available_bytes(void)
{
    double page = (double)sysconf(_SC_PAGESIZE);
    double available = page * (double)sysconf(_SC_PHYS_PAGES);
    double container = read_number("/sys/fs/cgroup/memory.max");
    if (container > 0)
        available = MIN(available, container);
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
        double left = (double)limit.rlim_cur - page * read_number("/proc/self/statm");
        available = CLAMP(left, 0, available);
    }
    return available;
}

gboolean lk_check_memory(double bytes, const char *advice, GError **error)
{
    double available = available_bytes();
    if (bytes <= available)
        return TRUE;
    return lk_fail(error, LK_ERROR_LIMIT,
                   "this needs %.0f MB of memory and %.0f MB is available; %s", bytes / 1e6,
                   available / 1e6, advice);
}
