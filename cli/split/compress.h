/* Compresses rows into a member that can be appended to a file of others. */
#pragma once

#include <lidkit/lidkit.h>

typedef struct {
    const char *name, *suffix;
    /* Returns NULL when memory runs out. It is not for two threads at once. */
    GBytes *(*pack)(LkText rows);
} Compression;

/* "zstd", "gzip" or "none", which NULL means too. Returns NULL for any other name. */
const Compression *find_compression(const char *name);
