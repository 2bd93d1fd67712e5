/* gzip is left to zlib, since libarchive does not check its checksum. And gzread() waits until its
 * buffer is full, so a live pipe needs inflate() itself. */
#include "input.h"
#include "core/plugin/loader.h"
#include "unpack.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define STAGE_BYTES (64 << 10)
#define GZIP_WINDOW (MAX_WBITS + 16)
#define NOT_UTF8 '\xff'

static const struct {
    const char *name, *magic;
} compressions[] = {
    {"gzip", "\x1F\x8B\x08"},
    {"zstd", "\x28\xB5\x2F\xFD"},
    {"zstd", "\x50\x2A\x4D\x18"}, /* the skippable frame that pzstd starts with */
    {"xz", "\3757zXZ"},
};

struct LkByteInput {
    const char *name;
    int descriptor;
    gboolean owns_descriptor;
    gboolean at_end; /* a terminal gives its end only once */

    z_stream stream; /* its input is what is left in `packed`, whether that is gzip or not */
    char *packed;
    const char *compression; /* or NULL */
    gboolean is_gzip, inside_member;
    const LkUnpackModule *module; /* for the other compressions */
    LkUnpacker *unpacker;
    GError *file_error; /* that the unpacker met */

    GIConv converter; /* or NULL */
    char *encoded;
    size_t encoded_length;
};

static gssize read_file(LkByteInput *input, char *bytes, size_t room, GError **error)
{
    if (input->at_end)
        return 0;
    gssize got;
    while ((got = read(input->descriptor, bytes, room)) < 0 && (errno == EINTR || errno == EAGAIN))
        poll(&(struct pollfd){.fd = input->descriptor, .events = POLLIN}, 1, -1);
    if (got < 0)
        lk_fail(error, LK_ERROR_IO, "cannot read %s: %s", input->name, g_strerror(errno));
    input->at_end = got == 0;
    return got;
}

/* Reads more of the file if `stream` has none left, and returns how much it has. */
static gssize fill_stream(LkByteInput *input, GError **error)
{
    if (input->stream.avail_in)
        return input->stream.avail_in;
    gssize got = read_file(input, input->packed, STAGE_BYTES, error);
    input->stream.next_in = (Bytef *)input->packed;
    input->stream.avail_in = MAX(got, 0);
    return got;
}

/* ---- Decompressing ---- */

/* Waits only for bytes that could complete a magic number. */
static gboolean find_compression(LkByteInput *input, GError **error)
{
    size_t length = 0;
    for (size_t index = 0; index < G_N_ELEMENTS(compressions) && !input->compression; index++) {
        const char *magic = compressions[index].magic;
        while (length < strlen(magic) && !input->at_end && !memcmp(input->packed, magic, length)) {
            gssize got = read_file(input, input->packed + length, STAGE_BYTES - length, error);
            if (got < 0)
                return FALSE;
            length += got;
        }
        if (length >= strlen(magic) && !memcmp(input->packed, magic, strlen(magic)))
            input->compression = compressions[index].name;
    }
    input->stream.next_in = (Bytef *)input->packed;
    input->stream.avail_in = length;
    return TRUE;
}

static gssize lend_packed(void *data, const void **bytes)
{
    LkByteInput *input = data;
    gssize got = input->file_error ? -1 : fill_stream(input, &input->file_error);
    *bytes = input->stream.next_in;
    input->stream.avail_in = 0;
    return got;
}

static gboolean start_decompressing(LkByteInput *input, GError **error)
{
    if (!input->compression)
        return TRUE;
    input->is_gzip = strcmp(input->compression, "gzip") == 0;
    if (input->is_gzip)
        return inflateInit2(&input->stream, GZIP_WINDOW) == Z_OK ||
               lk_fail(error, LK_ERROR_IO, "cannot decompress %s: out of memory", input->name);
    g_autofree char *path = lk_installed_path(LK_UNPACK_MODULE);
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL); /* it stays loaded, as plugins do */
    if (!module || !(input->module = dlsym(module, "lk_unpack_module")))
        return lk_fail(error, LK_ERROR_IO, "cannot decompress %s: %s", input->name, dlerror());
    input->unpacker = input->module->open(lend_packed, input);
    return TRUE;
}

static gssize fail_on_damage(const LkByteInput *input, const char *cause, GError **error)
{
    lk_fail(error, LK_ERROR_DATA, "%s: the %s data is damaged: %s", input->name, input->compression,
            cause);
    return -1;
}

static gssize read_through_module(LkByteInput *input, char *bytes, size_t room, GError **error)
{
    const char *cause;
    gssize got = input->module->read(input->unpacker, bytes, room, &cause);
    if (input->file_error)
        g_propagate_error(error, g_error_copy(input->file_error));
    else if (got < 0 && cause && strstr(cause, "too much memory"))
        lk_fail(error, LK_ERROR_LIMIT,
                "%s needs a window of over 128 MiB; pipe it through `zstd -dc --long=31`",
                input->name);
    else if (got < 0)
        fail_on_damage(input, cause ? cause : "it is cut short", error);
    return input->file_error ? -1 : got;
}

static gssize read_gzip(LkByteInput *input, char *bytes, size_t room, GError **error)
{
    z_stream *stream = &input->stream;
    stream->next_out = (Bytef *)bytes;
    stream->avail_out = room;
    for (;;) {
        for (; !input->inside_member && stream->avail_in && !*stream->next_in; stream->avail_in--)
            stream->next_in++; /* padding, as tapes and some object stores add */
        input->inside_member |= stream->avail_in > 0;
        int status = inflate(stream, Z_NO_FLUSH);
        if (status == Z_STREAM_END) {
            input->inside_member = FALSE;
            inflateReset(stream); /* another member may follow */
        } else if (status != Z_OK && status != Z_BUF_ERROR) {
            return fail_on_damage(input, stream->msg ? stream->msg : zError(status), error);
        }
        if (stream->avail_out < room)
            return (gssize)(room - stream->avail_out);
        gssize got = fill_stream(input, error);
        if (got == 0 && input->inside_member)
            return fail_on_damage(input, "it is cut short", error);
        if (got <= 0)
            return got;
    }
}

static gssize read_unpacked(LkByteInput *input, char *bytes, size_t room, GError **error)
{
    if (input->is_gzip)
        return read_gzip(input, bytes, room, error);
    if (input->unpacker)
        return read_through_module(input, bytes, room, error);
    size_t waiting = MIN(input->stream.avail_in, room);
    if (!waiting)
        return read_file(input, bytes, room, error);
    memcpy(bytes, input->stream.next_in, waiting);
    input->stream.next_in += waiting;
    input->stream.avail_in -= waiting;
    return (gssize)waiting;
}

/* ---- Converting ---- */

/* The size of the encoding's code unit, which is what a bad character is skipped by. */
static size_t code_unit_bytes(LkByteInput *input)
{
    char zeros[4] = {0}, converted[4];
    char *from = zeros, *to = converted;
    size_t left = sizeof zeros, room = 1;
    g_iconv(input->converter, &from, &left, &to, &room);
    return MAX(sizeof zeros - left, 1);
}

/* Converts as much of `encoded` as is complete and fits. */
static size_t convert(LkByteInput *input, char *bytes, size_t room)
{
    char *from = input->encoded, *to = bytes;
    size_t left = input->encoded_length;
    while (g_iconv(input->converter, &from, &left, &to, &room) == (gsize)-1 && errno == EILSEQ &&
           room) {
        size_t skipped = MIN(code_unit_bytes(input), left);
        from += skipped;
        left -= skipped;
        *to++ = NOT_UTF8;
        room--;
    }
    memmove(input->encoded, from, left);
    input->encoded_length = left;
    return to - bytes;
}

/* For Hebrew and Vietnamese, the converter holds a letter back in case a mark follows. */
static gssize finish_converting(LkByteInput *input, char *bytes, size_t room)
{
    char *to = bytes;
    g_iconv(input->converter, NULL, NULL, &to, &room);
    if (to == bytes && input->encoded_length) { /* the file ends inside a character */
        input->encoded_length = 0;
        *to++ = NOT_UTF8;
    }
    return to - bytes;
}

gssize lk_byte_input_read(LkByteInput *input, char *bytes, size_t room, GError **error)
{
    if (!input->converter)
        return read_unpacked(input, bytes, room, error);
    size_t length;
    while ((length = convert(input, bytes, room)) == 0) {
        size_t held = input->encoded_length;
        gssize got = read_unpacked(input, input->encoded + held, STAGE_BYTES - held, error);
        if (got <= 0)
            return got < 0 ? got : finish_converting(input, bytes, room);
        input->encoded_length += got;
    }
    return (gssize)length;
}

/* ---- Opening ---- */

static gboolean open_converter(LkByteInput *input, const char *encoding, GError **error)
{
    /* iconv reads an empty name as the locale's encoding. */
    if (!encoding || !*encoding)
        return TRUE;
    GIConv converter = g_iconv_open("UTF-8", encoding);
    if (converter == (GIConv)-1)
        return lk_fail(error, LK_ERROR_CONFIG, "unknown encoding \"%s\"; `iconv -l` lists them",
                       encoding);
    input->converter = converter;
    input->encoded = g_malloc(STAGE_BYTES);
    return TRUE;
}

static gboolean open_file(LkByteInput *input, const char *path, GError **error)
{
    if (strcmp(path, "-") == 0)
        return TRUE;
    input->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    input->owns_descriptor = input->descriptor >= 0;
    return input->owns_descriptor ||
           lk_fail(error, LK_ERROR_IO, "cannot open %s: %s", input->name, g_strerror(errno));
}

LkByteInput *lk_byte_input_open(const char *path, const char *name, const char *encoding,
                                GError **error)
{
    LkByteInput *input = g_new(LkByteInput, 1);
    *input =
        (LkByteInput){.name = name, .descriptor = STDIN_FILENO, .packed = g_malloc(STAGE_BYTES)};
    if (open_converter(input, encoding, error) && open_file(input, path, error) &&
        find_compression(input, error) && start_decompressing(input, error))
        return input;
    lk_byte_input_free(input);
    return NULL;
}

void lk_byte_input_free(LkByteInput *input)
{
    if (input->is_gzip)
        inflateEnd(&input->stream);
    if (input->unpacker)
        input->module->close(input->unpacker);
    g_clear_error(&input->file_error);
    if (input->converter)
        g_iconv_close(input->converter);
    if (input->owns_descriptor)
        close(input->descriptor);
    g_free(input->packed);
    g_free(input->encoded);
    g_free(input);
}
