#include "input.h"
#include "unpack.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define STAGE_BYTES (64 << 10)
#define NOT_UTF8 '\xff'

struct LkByteInput {
    const char *name;
    int descriptor;
    gboolean owns_descriptor;
    gboolean at_end; /* a terminal gives its end only once */

    char *stage;
    LkText unread;        /* what is left in `stage`, compressed or not */
    LkUnpacker *unpacker; /* or NULL */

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

/* ---- Decompressing ---- */

/* Waits only for bytes that could complete a magic number. */
static gboolean find_compression(LkByteInput *input, gboolean guesses, GError **error)
{
    input->unread.data = input->stage;
    for (gboolean needs_more = TRUE; needs_more && !input->at_end;) {
        size_t held = input->unread.length;
        gssize got = read_file(input, input->stage + held, STAGE_BYTES - held, error);
        if (got < 0)
            return FALSE;
        input->unread.length += got;
        const LkCompression *compression = lk_find_compression(input->unread, &needs_more);
        /* Of the magic numbers, only that of zstd's skippable frame could be text. */
        if (compression && (guesses || input->owns_descriptor ||
                            !g_utf8_validate_len(input->stage, MIN(input->unread.length, 4), NULL)))
            input->unpacker = lk_unpacker_new(compression, input->name);
    }
    return TRUE;
}

static gssize read_compressed(LkByteInput *input, char *bytes, size_t room, GError **error)
{
    gssize got;
    while ((got = lk_unpacker_read(input->unpacker, &input->unread, bytes, room, error)) == 0) {
        if ((got = read_file(input, input->stage, STAGE_BYTES, error)) <= 0)
            return got == 0 && lk_unpacker_check_end(input->unpacker, error) ? 0 : -1;
        input->unread = (LkText){input->stage, got};
    }
    return got;
}

static gssize read_unpacked(LkByteInput *input, char *bytes, size_t room, GError **error)
{
    if (input->unpacker)
        return read_compressed(input, bytes, room, error);
    size_t waiting = MIN(input->unread.length, room);
    if (!waiting)
        return read_file(input, bytes, room, error);
    memcpy(bytes, input->unread.data, waiting);
    input->unread.data += waiting;
    input->unread.length -= waiting;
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
                                gboolean guesses, GError **error)
{
    LkByteInput *input = g_new(LkByteInput, 1);
    *input =
        (LkByteInput){.name = name, .descriptor = STDIN_FILENO, .stage = g_malloc(STAGE_BYTES)};
    if (open_converter(input, encoding, error) && open_file(input, path, error) &&
        find_compression(input, guesses, error))
        return input;
    lk_byte_input_free(input);
    return NULL;
}

double lk_byte_input_progress(const LkByteInput *input)
{
    struct stat status;
    return fstat(input->descriptor, &status) == 0 && S_ISREG(status.st_mode) && status.st_size
               ? (double)lseek(input->descriptor, 0, SEEK_CUR) / (double)status.st_size
               : 0;
}

void lk_byte_input_free(LkByteInput *input)
{
    g_clear_pointer(&input->unpacker, lk_unpacker_free);
    if (input->converter)
        g_iconv_close(input->converter);
    if (input->owns_descriptor)
        close(input->descriptor);
    g_free(input->stage);
    g_free(input->encoded);
    g_free(input);
}
