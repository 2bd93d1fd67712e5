#include "binary.h"
#include "core/base/span.h"

enum {
    MIN_SAMPLE_BYTES = 128,
    MAX_SAMPLE_BYTES = 4096,
    /* Compressed bytes have a control character in ten, of 26 kinds. A log has few kinds. */
    BYTES_PER_CONTROL = 20,
    MIN_CONTROL_KINDS = 10,
};

#define AT(offset, bytes) offset, sizeof(bytes) - 1, bytes
#define UNPACK "; unpack it first"
#define EXPORT "; export its text as CSV or JSON Lines"
#define EXTRACT "; extract its text first"

/* Each is long enough that no text starts with it. */
static const struct {
    size_t offset, length;
    const char *bytes;
    const char *description;
} signatures[] = {
    {AT(0, "PK\x03\x04"),
     "a zip archive or a spreadsheet's own file; unpack it, or save it as CSV"},
    {AT(0, "\xD0\xCF\x11\xE0"), "an Excel or Word file; save it as CSV or plain text"},
    {AT(257, "ustar\0"), "a tar archive" UNPACK},
    {AT(257, "ustar  \0"), "a tar archive" UNPACK},
    {AT(0, "7z\xBC\xAF\x27\x1C"), "a 7z archive" UNPACK},
    {AT(0, "Rar!\x1A\x07"), "a RAR archive" UNPACK},
    {AT(4, "1AY&SY"), "compressed with bzip2" UNPACK},
    {AT(0, "\x04\x22\x4D\x18"), "compressed with LZ4" UNPACK},
    {AT(0, "LZIP\x01"), "compressed with lzip" UNPACK},
    {AT(0, "\xFF\x06\0\0sNaPpY"), "compressed with Snappy" UNPACK},
    {AT(0, "\x1F\x8B\x08"), "compressed twice" UNPACK},
    {AT(0, "PAR1\x15"), "a Parquet file" EXPORT ", or read it in Python"},
    {AT(0, "ARROW1\0"), "an Arrow file" EXPORT ", or read it in Python"},
    {AT(0, "Obj\x01"), "an Avro file" EXPORT},
    {AT(0, "SQLite format 3\0"), "an SQLite database" EXPORT},
    {AT(0, "\x89HDF\r\n"), "an HDF5 file" EXPORT},
    {AT(0, "\x93NUMPY"), "a NumPy array" EXPORT},
    {AT(0, "\x80\x04\x95"), "a Python pickle" EXPORT},
    {AT(0, "\x80\x05\x95"), "a Python pickle" EXPORT},
    {AT(0, "%PDF-1."), "a PDF document" EXTRACT},
    {AT(0, "%PDF-2."), "a PDF document" EXTRACT},
    {AT(0, "\x89PNG\r\n"), "a PNG image, not text"},
    {AT(6, "JFIF\0"), "a JPEG image, not text"},
    {AT(6, "Exif\0"), "a JPEG image, not text"},
    {AT(0, "\177ELF"), "a program, not text"},
};

gboolean lk_check_signature(const char *name, LkText start, GError **error)
{
    for (size_t index = 0; index < G_N_ELEMENTS(signatures); index++) {
        size_t offset = signatures[index].offset, length = signatures[index].length;
        if (start.length >= offset + length &&
            memcmp(start.data + offset, signatures[index].bytes, length) == 0)
            return lk_fail(error, LK_ERROR_DATA, "%s is %s", name, signatures[index].description);
    }
    return TRUE;
}

gboolean lk_check_control_bytes(const char *name, LkText start, GError **error)
{
    start.length = MIN(start.length, MAX_SAMPLE_BYTES);
    size_t controls = 0, zeros = 0;
    uint32_t kinds = 0;
    for (const char *at = start.data; at < lk_span_end(start); at++) {
        if ((guchar)*at >= ' ' || lk_is_space_byte(*at) || *at == '\033')
            continue;
        controls++;
        zeros += !*at;
        kinds |= UINT32_C(1) << *at;
    }
    gboolean is_varied = __builtin_popcount(kinds) >= MIN_CONTROL_KINDS &&
                         BYTES_PER_CONTROL * controls > start.length;
    return start.length < MIN_SAMPLE_BYTES || (!is_varied && 2 * zeros < start.length) ||
           lk_fail(error, LK_ERROR_DATA,
                   "%s is a binary file, not text; if it is UTF-16, set encoding (--encoding)",
                   name);
}
