#include "unpack.h"

#include <archive.h>

struct LkUnpacker {
    struct archive *archive;
    LkPackedSource source;
    void *data;
    gboolean is_started;
};

static la_ssize_t read_source(G_GNUC_UNUSED struct archive *archive, void *data, const void **bytes)
{
    const LkUnpacker *unpacker = data;
    return unpacker->source(unpacker->data, bytes);
}

static LkUnpacker *open_unpacker(LkPackedSource source, void *data)
{
    LkUnpacker *unpacker = g_new(LkUnpacker, 1);
    *unpacker = (LkUnpacker){.archive = archive_read_new(), .source = source, .data = data};
    return unpacker;
}

/* A libarchive that lacks a format offers, with a warning, to run a program for it. */
static gboolean start(LkUnpacker *unpacker)
{
    struct archive *archive = unpacker->archive;
    struct archive_entry *entry;
    unpacker->is_started = TRUE;
    return archive_read_support_filter_zstd(archive) == ARCHIVE_OK &&
           archive_read_support_filter_xz(archive) == ARCHIVE_OK &&
           archive_read_support_format_raw(archive) == ARCHIVE_OK &&
           archive_read_support_format_empty(archive) == ARCHIVE_OK &&
           archive_read_open(archive, unpacker, NULL, read_source, NULL) == ARCHIVE_OK &&
           archive_read_next_header(archive, &entry) >= ARCHIVE_OK;
}

static gssize read_unpacked(LkUnpacker *unpacker, char *bytes, size_t room, const char **cause)
{
    struct archive *archive = unpacker->archive;
    gssize got = -1;
    if (unpacker->is_started || start(unpacker))
        got = archive_format(archive) == ARCHIVE_FORMAT_EMPTY
                  ? 0
                  : archive_read_data(archive, bytes, room);
    *cause = archive_error_string(archive);
    return MAX(got, -1);
}

static void close_unpacker(LkUnpacker *unpacker)
{
    archive_read_free(unpacker->archive);
    g_free(unpacker);
}

LK_API const LkUnpackModule lk_unpack_module = {open_unpacker, read_unpacked, close_unpacker};
