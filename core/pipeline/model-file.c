#include "model-file.h"

#include "core/base/files.h"
#include "core/base/memory.h"

#include <config.h>
#include <inttypes.h>
#include <stdio.h>
#ifdef HAVE_XXH_X86DISPATCH_H
#include <xxh_x86dispatch.h>
#else
#include <xxhash.h>
#endif

#define MAX_ARRAYS 100000

static const char magic[8] = {'L', 'I', 'D', 'K', 'I', 'T', '\x1A', '\n'};

typedef struct {
    char magic[8];
    uint32_t format;
    uint32_t array_count;
    uint64_t length;
    uint64_t checksum;
} Header;

/* Offsets count from the start of the file. */
typedef struct {
    uint64_t offset;
    uint64_t count;
    uint32_t type;
    uint32_t name_offset;
} Entry;

static uint64_t checksum(const Header *header)
{
    return XXH3_64bits_withSeed(header + 1, header->length - sizeof *header, header->array_count);
}

/* Equal arrays, such as one saved model in several sections, are stored once. */
static size_t place_arrays(const GPtrArray *arrays, Entry *entries)
{
    size_t length = sizeof(Header) + arrays->len * sizeof(Entry);
    for (guint i = 0; i < arrays->len; i++) {
        entries[i].name_offset = (uint32_t)length;
        length += strlen(((const LkArray *)arrays->pdata[i])->name) + 1;
    }
    for (guint i = 0; i < arrays->len; i++) {
        const LkArray *array = arrays->pdata[i];
        guint twin = 0;
        while (twin < i && !g_bytes_equal(array->bytes, ((LkArray *)arrays->pdata[twin])->bytes))
            twin++;
        entries[i].type = array->type;
        entries[i].count = g_bytes_get_size(array->bytes) / lk_type_size(array->type);
        entries[i].offset = twin < i ? entries[twin].offset : length + -length % LK_ALIGNMENT;
        length = MAX(length, entries[i].offset + g_bytes_get_size(array->bytes));
    }
    return length;
}

GBytes *lk_model_file_pack(const GPtrArray *arrays, uint32_t format, GError **error)
{
    g_autofree Entry *entries = g_new0(Entry, arrays->len);
    size_t length = place_arrays(arrays, entries);
    if (length > LK_UNCHECKED_BYTES &&
        !lk_check_memory((double)length, "that is the size of the model", error))
        return NULL;
    void *contents;
    GBytes *file = lk_aligned_bytes(length, &contents);

    Header *header = contents;
    *header = (Header){.format = format, .array_count = arrays->len, .length = length};
    memcpy(header->magic, magic, sizeof magic);
    memcpy(header + 1, entries, arrays->len * sizeof *entries);
    for (guint i = 0; i < arrays->len; i++) {
        const LkArray *array = arrays->pdata[i];
        memcpy((char *)contents + entries[i].name_offset, array->name, strlen(array->name));
        if (entries[i].count > 0)
            memcpy((char *)contents + entries[i].offset, g_bytes_get_data(array->bytes, NULL),
                   g_bytes_get_size(array->bytes));
    }
    header->checksum = checksum(header);
    return file;
}

gboolean lk_model_file_is_own(GBytes *file)
{
    size_t length;
    const void *start = g_bytes_get_data(file, &length);
    return length == 0 || memcmp(start, magic, MIN(length, sizeof magic)) == 0;
}

static const Header *own_header(GBytes *file)
{
    gboolean has_header = g_bytes_get_size(file) >= sizeof(Header) && lk_model_file_is_own(file);
    return has_header ? g_bytes_get_data(file, NULL) : NULL;
}

uint32_t lk_model_file_format(GBytes *file)
{
    return own_header(file) ? own_header(file)->format : LK_FORMAT_PLAIN;
}

char *lk_model_file_checksum(GBytes *file)
{
    const Header *header = own_header(file);
    return g_strdup_printf(
        "%016" PRIx64, header ? header->checksum
                              : XXH3_64bits(g_bytes_get_data(file, NULL), g_bytes_get_size(file)));
}

gboolean lk_model_file_check_replaceable(const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return TRUE;
    FILE *file = fopen(path, "re");
    if (!file)
        return lk_fail_on_file(error, "read", path);
    char start[sizeof magic];
    size_t length = fread(start, 1, sizeof start, file);
    gboolean is_empty = length == 0 && !ferror(file);
    fclose(file);
    return is_empty || (length == sizeof magic && memcmp(start, magic, sizeof magic) == 0) ||
           lk_fail(error, LK_ERROR_IO,
                   "will not write over %s: it is not a lidkit model; remove it first", path);
}

static gboolean check_header(const Header *header, size_t length, GError **error)
{
    if (length == 0)
        return lk_fail(error, LK_ERROR_MODEL, "is empty, so it is not a lidkit model");
    if (length < sizeof *header)
        return lk_fail(error, LK_ERROR_MODEL, "is truncated: it has only %zu bytes", length);
    if (header->format > 0 && GUINT32_SWAP_LE_BE(header->format) <= LK_NEWEST_FORMAT)
        return lk_fail(error, LK_ERROR_MODEL, "was saved on a machine of the other byte order");
    if (header->format > LK_NEWEST_FORMAT)
        return lk_fail(
            error, LK_ERROR_MODEL,
            "has format version %u, which is newer than this lidkit's %d: upgrade lidkit",
            header->format, LK_NEWEST_FORMAT);
    if (header->length != length)
        return lk_fail(error, LK_ERROR_MODEL, "is %s: it has %zu bytes and should have %zu",
                       length < header->length ? "truncated" : "damaged", length,
                       (size_t)header->length);
    if (header->format == 0 || header->checksum != checksum(header))
        return lk_fail(error, LK_ERROR_MODEL, "is damaged: its checksum does not match");
    if (header->array_count > MIN(MAX_ARRAYS, (length - sizeof *header) / sizeof(Entry)))
        return lk_fail(error, LK_ERROR_MODEL, "is damaged: it lists too many arrays");
    return TRUE;
}

static gboolean is_sound(const Entry *entry, const char *contents, size_t length)
{
    const size_t longest_name = 8192;
    size_t size = lk_type_size(entry->type);
    return size > 0 && entry->offset % LK_ALIGNMENT == 0 && entry->offset <= length &&
           entry->count <= (length - entry->offset) / size && entry->name_offset < length &&
           memchr(contents + entry->name_offset, '\0',
                  MIN(length - entry->name_offset, longest_name));
}

GPtrArray *lk_model_file_unpack(GBytes *file, GError **error)
{
    size_t length;
    const Header *header = g_bytes_get_data(file, &length);
    if (!check_header(header, length, error))
        return NULL;

    const char *contents = (const char *)header;
    const Entry *entries = (const Entry *)(header + 1);
    g_autoptr(GPtrArray) arrays = lk_arrays_new();
    size_t name_bytes = 0;
    for (uint32_t i = 0; i < header->array_count; i++) {
        const Entry *entry = &entries[i];
        if (!is_sound(entry, contents, length)) {
            lk_fail(error, LK_ERROR_MODEL, "is damaged: array %u lies outside it", i);
            return NULL;
        }
        /* Names are copied, so shared ones would take far more memory than the file. */
        if ((name_bytes += strlen(contents + entry->name_offset)) > length) {
            lk_fail(error, LK_ERROR_MODEL, "is damaged: the names of its arrays overlap");
            return NULL;
        }
        size_t size = entry->count * lk_type_size(entry->type);
        lk_arrays_add(arrays, contents + entry->name_offset, entry->type,
                      g_bytes_new_from_bytes(file, entry->offset, size));
    }
    return g_steal_pointer(&arrays);
}
