/* zstd and xz, through libarchive. That brings in a dozen libraries, which take longer to load than
 * the rest of lidkit, so unpack.c is a module that only such a file opens. */
#pragma once

#include <lidkit/types.h>

#define LK_UNPACK_MODULE "unpack.so.0"

/* Lends the next compressed bytes. Returns 0 at the end and -1 on an error. */
typedef gssize (*LkPackedSource)(void *data, const void **bytes);

typedef struct LkUnpacker LkUnpacker;

typedef struct {
    LkUnpacker *(*open)(LkPackedSource source, void *data);
    /* Returns 0 at the end; or -1, with a `cause` that lasts until `close`. */
    gssize (*read)(LkUnpacker *unpacker, char *bytes, size_t room, const char **cause);
    void (*close)(LkUnpacker *unpacker);
} LkUnpackModule;
