/* A file is any number of members: gzip's members, zstd's frames or xz's streams. */
#include "unpack.h"

#define ZLIB_CONST
#include <lzma.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#define GZIP_WINDOW (MAX_WBITS + 16)

struct LkUnpacker {
    const LkCompression *compression;
    const char *name;
    gboolean inside_member;
    GError *failure;

    z_stream gzip;
    ZSTD_DStream *zstd;
    lzma_stream xz;
};

struct LkCompression {
    const char *name, *magic;
    guchar free_bits; /* of the magic number's first byte */
    gboolean (*start_member)(LkUnpacker *unpacker);
    /* Returns the number of bytes decoded. May clear `inside_member` or set `failure`. */
    size_t (*decode)(LkUnpacker *unpacker, LkText *packed, char *bytes, size_t room);
};

static gboolean fail_on_damage(const LkUnpacker *unpacker, const char *cause, GError **error)
{
    return lk_fail(error, LK_ERROR_DATA, "%s: the %s data is damaged: %s", unpacker->name,
                   unpacker->compression->name, cause);
}

static void fail_on_memory(LkUnpacker *unpacker)
{
    lk_fail(&unpacker->failure, LK_ERROR_LIMIT, "cannot decompress %s: out of memory",
            unpacker->name);
}

static void take(LkText *packed, size_t count)
{
    packed->data += count;
    packed->length -= count;
}

static gboolean start_gzip(LkUnpacker *unpacker)
{
    z_stream *stream = &unpacker->gzip;
    return (stream->state ? inflateReset(stream) : inflateInit2(stream, GZIP_WINDOW)) == Z_OK;
}

static size_t decode_gzip(LkUnpacker *unpacker, LkText *packed, char *bytes, size_t room)
{
    z_stream *stream = &unpacker->gzip;
    stream->next_in = (const Bytef *)packed->data;
    stream->avail_in = packed->length;
    stream->next_out = (Bytef *)bytes;
    stream->avail_out = MIN(room, UINT_MAX);
    int status = inflate(stream, Z_NO_FLUSH);
    take(packed, packed->length - stream->avail_in);
    if (status == Z_STREAM_END)
        unpacker->inside_member = FALSE;
    else if (status != Z_OK && status != Z_BUF_ERROR)
        fail_on_damage(unpacker, stream->msg ? stream->msg : zError(status), &unpacker->failure);
    return (char *)stream->next_out - bytes;
}

static gboolean start_zstd(LkUnpacker *unpacker)
{
    return unpacker->zstd || (unpacker->zstd = ZSTD_createDStream());
}

/* A call that meets damage does not say what it wrote before. So one call, which is given no input,
 * hands over a block, and another, which is given no room, decodes the next. */
static size_t decode_zstd(LkUnpacker *unpacker, LkText *packed, char *bytes, size_t room)
{
    ZSTD_inBuffer input = {packed->data, packed->length, 0}, no_input = {packed->data, 0, 0};
    ZSTD_outBuffer output = {bytes, room, 0}, no_room = {bytes, 0, 0};
    size_t status = ZSTD_decompressStream(unpacker->zstd, &output, &no_input);
    if (!ZSTD_isError(status) && !output.pos && input.size)
        status = ZSTD_decompressStream(unpacker->zstd, &no_room, &input);
    if (status && !ZSTD_isError(status) && !output.pos)
        status = ZSTD_decompressStream(unpacker->zstd, &output, &no_input);
    take(packed, input.pos);
    if (status == 0)
        unpacker->inside_member = FALSE;
    else if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation)
        fail_on_memory(unpacker);
    else if (ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge)
        lk_fail(&unpacker->failure, LK_ERROR_LIMIT,
                "%s needs a window of over 128 MiB; pipe it through `zstd -dc --long=31`",
                unpacker->name);
    else if (ZSTD_isError(status))
        fail_on_damage(unpacker, ZSTD_getErrorName(status), &unpacker->failure);
    return output.pos;
}

static gboolean start_xz(LkUnpacker *unpacker)
{
    return lzma_stream_decoder(&unpacker->xz, UINT64_MAX, 0) == LZMA_OK;
}

static size_t decode_xz(LkUnpacker *unpacker, LkText *packed, char *bytes, size_t room)
{
    lzma_stream *stream = &unpacker->xz;
    stream->next_in = (const uint8_t *)packed->data;
    stream->avail_in = packed->length;
    stream->next_out = (uint8_t *)bytes;
    stream->avail_out = room;
    lzma_ret status = lzma_code(stream, LZMA_RUN);
    take(packed, packed->length - stream->avail_in);
    if (status == LZMA_STREAM_END)
        unpacker->inside_member = FALSE;
    else if (status == LZMA_MEM_ERROR)
        fail_on_memory(unpacker);
    else if (status != LZMA_OK && status != LZMA_BUF_ERROR)
        fail_on_damage(unpacker, status == LZMA_DATA_ERROR ? "it is corrupt" : "unknown header",
                       &unpacker->failure);
    return room - stream->avail_out;
}

static const LkCompression compressions[] = {
    {"gzip", "\x1F\x8B\x08", 0, start_gzip, decode_gzip},
    {"zstd", "\x28\xB5\x2F\xFD", 0, start_zstd, decode_zstd},
    {"zstd", "\x50\x2A\x4D\x18", 0x0F, start_zstd, decode_zstd}, /* a skippable frame */
    {"xz", "\3757zXZ", 0, start_xz, decode_xz},
};

const LkCompression *lk_find_compression(LkText start, gboolean *needs_more)
{
    *needs_more = start.length == 0;
    for (size_t index = 0; start.length && index < G_N_ELEMENTS(compressions); index++) {
        const LkCompression *compression = &compressions[index];
        const char *magic = compression->magic;
        if ((guchar)(*start.data ^ *magic) & ~compression->free_bits ||
            memcmp(start.data + 1, magic + 1, MIN(start.length, strlen(magic)) - 1) != 0)
            continue;
        *needs_more = start.length < strlen(magic);
        return *needs_more ? NULL : compression;
    }
    return NULL;
}

LkUnpacker *lk_unpacker_new(const LkCompression *compression, const char *name)
{
    LkUnpacker *unpacker = g_new(LkUnpacker, 1);
    *unpacker = (LkUnpacker){.compression = compression, .name = name};
    return unpacker;
}

/* Returns FALSE if no member starts in `packed`. */
static gboolean enter_member(LkUnpacker *unpacker, LkText *packed)
{
    while (packed->length && !*packed->data)
        take(packed, 1); /* padding, as tapes and some object stores add */
    if (packed->length &&
        !(unpacker->inside_member = unpacker->compression->start_member(unpacker)))
        fail_on_memory(unpacker);
    return unpacker->inside_member;
}

gssize lk_unpacker_read(LkUnpacker *unpacker, LkText *packed, char *bytes, size_t room,
                        GError **error)
{
    size_t length = 0;
    while (length < room && !unpacker->failure &&
           (unpacker->inside_member || enter_member(unpacker, packed))) {
        length += unpacker->compression->decode(unpacker, packed, bytes + length, room - length);
        if (!packed->length)
            break;
    }
    if (length || !unpacker->failure)
        return (gssize)length;
    g_propagate_error(error, g_error_copy(unpacker->failure));
    return -1;
}

gboolean lk_unpacker_check_end(const LkUnpacker *unpacker, GError **error)
{
    return !unpacker->inside_member || fail_on_damage(unpacker, "it is cut short", error);
}

void lk_unpacker_free(LkUnpacker *unpacker)
{
    inflateEnd(&unpacker->gzip);
    ZSTD_freeDStream(unpacker->zstd);
    lzma_end(&unpacker->xz);
    g_clear_error(&unpacker->failure);
    g_free(unpacker);
}
