#pragma once

#include <lidkit/plugin.h>

/* Asking how much memory there is costs more than a smaller block. */
#define LK_UNCHECKED_BYTES (4 << 20)

/* Every array of a model starts on a cache line. */
#define LK_ALIGNMENT 64

/* Zeroed, aligned bytes, which `*contents` may fill until they are shared. */
GBytes *lk_aligned_bytes(size_t size, void **contents);
