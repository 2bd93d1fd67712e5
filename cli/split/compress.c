#include "compress.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

enum { GZIP_WINDOW = MAX_WBITS + 16, GZIP_MEMORY_LEVEL = 8 };

static GBytes *pack_nothing(LkText rows)
{
    return g_bytes_new_static(rows.data, rows.length);
}

static GBytes *pack_zstd(LkText rows)
{
    static ZSTD_CCtx *context;
    if (!context && !(context = ZSTD_createCCtx()))
        return NULL;
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, TRUE);
    size_t room = ZSTD_compressBound(rows.length);
    g_autofree char *packed = g_malloc(room);
    size_t length = ZSTD_compress2(context, packed, room, rows.data, rows.length);
    return ZSTD_isError(length) ? NULL : g_bytes_new_take(g_steal_pointer(&packed), length);
}

static GBytes *pack_gzip(LkText rows)
{
    z_stream stream = {.next_in = (const Bytef *)rows.data, .avail_in = rows.length};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, GZIP_MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return NULL;
    stream.avail_out = deflateBound(&stream, rows.length);
    Bytef *packed = stream.next_out = g_malloc(stream.avail_out);
    deflate(&stream, Z_FINISH); /* which cannot fail, given that much room */
    deflateEnd(&stream);
    return g_bytes_new_take(packed, stream.total_out);
}

const Compression *find_compression(const char *name)
{
    static const Compression compressions[] = {
        {"none", "", pack_nothing}, {"zstd", ".zst", pack_zstd}, {"gzip", ".gz", pack_gzip}};
    for (size_t i = 0; i < G_N_ELEMENTS(compressions); i++)
        if (!name || g_str_equal(name, compressions[i].name))
            return &compressions[i];
    return NULL;
}
