/* Borrows the strings of an Arrow column, which need no Python object each and no encoding. This is
 * Arrow's C data interface, whose structs every user declares for itself. */
#include "extension.h"

typedef struct ArrowSchema {
    const char *format, *name, *metadata;
    int64_t flags, n_children;
    struct ArrowSchema **children, *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
} ArrowSchema;

typedef struct ArrowArray {
    int64_t length, null_count, offset, n_buffers, n_children;
    const void **buffers;
    struct ArrowArray **children, *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
} ArrowArray;

typedef struct ArrowStream {
    int (*get_schema)(struct ArrowStream *, ArrowSchema *out);
    int (*get_next)(struct ArrowStream *, ArrowArray *out);
    const char *(*get_last_error)(struct ArrowStream *);
    void (*release)(struct ArrowStream *);
    void *private_data;
} ArrowStream;

/* A string of up to 12 bytes follows its length; a longer one lies in another buffer. */
typedef struct {
    int32_t length;
    char start[4];
    int32_t buffer, offset;
} View;

enum { VALIDITY, VALUES, BYTES };

static gboolean is_null(const ArrowArray *array, int64_t at)
{
    const uint8_t *validity = array->buffers[VALIDITY];
    return validity && !(validity[at / 8] >> at % 8 & 1);
}

/* `type` is the format of an integer. A dictionary's index is never negative. */
static size_t integer_at(const void *values, char type, int64_t at)
{
    switch (g_ascii_tolower(type)) {
    case 'c':
        return ((const uint8_t *)values)[at];
    case 's':
        return ((const uint16_t *)values)[at];
    case 'i':
        return ((const uint32_t *)values)[at];
    default:
        return ((const uint64_t *)values)[at];
    }
}

static LkText text_at(const ArrowSchema *schema, const ArrowArray *array, int64_t at)
{
    char type = schema->format[0];
    at += array->offset;
    if (type == 'n' || is_null(array, at))
        return (LkText){"", 0};
    const void *values = array->buffers[VALUES];
    if (schema->dictionary)
        return text_at(schema->dictionary, array->dictionary,
                       (int64_t)integer_at(values, type, at));
    if (type == 'v') {
        const View *view = (const View *)values + at;
        gboolean is_inline = (size_t)view->length <= sizeof *view - sizeof view->length;
        return (LkText){is_inline
                            ? (const char *)view + sizeof view->length
                            : (const char *)array->buffers[BYTES + view->buffer] + view->offset,
                        view->length};
    }
    char width = type < 'a' ? 'l' : 'i';
    size_t start = integer_at(values, width, at),
           length = integer_at(values, width, at + 1) - start;
    return (LkText){length ? (const char *)array->buffers[BYTES] + start : "", length};
}

static void release_chunk(gpointer chunk)
{
    ((ArrowArray *)chunk)->release(chunk);
}

static gboolean fail_on_stream(ArrowStream *stream)
{
    const char *cause = stream->get_last_error(stream);
    return !!PyErr_Format(PyExc_ValueError, "cannot read the column: %s", cause ? cause : "");
}

static gboolean read_chunks(Column *column, ArrowStream *stream, const ArrowSchema *schema)
{
    static const char *const formats[] = {"u", "U", "vu", "z", "Z", "vz", "n", NULL};
    const char *format = schema->dictionary ? schema->dictionary->format : schema->format;
    if (!g_strv_contains(formats, format))
        return TRUE;
    column->is_binary = strpbrk(format, "zZ") != NULL;
    column->chunks = g_array_new(FALSE, FALSE, sizeof(ArrowArray));
    g_array_set_clear_func(column->chunks, release_chunk);
    for (ArrowArray chunk; stream->get_next(stream, &chunk) == 0;) {
        if (chunk.release) {
            g_array_append_val(column->chunks, chunk);
            column->count += chunk.length;
            continue;
        }
        LkText *text = column->texts = g_new(LkText, column->count + 1);
        for (guint index = 0; index < column->chunks->len; index++) {
            const ArrowArray *array = &g_array_index(column->chunks, ArrowArray, index);
            for (int64_t at = 0; at < array->length; at++)
                *text++ = text_at(schema, array, at);
        }
        return TRUE;
    }
    return fail_on_stream(stream);
}

gboolean borrow_arrow_column(Column *column, PyObject *object)
{
    if (PyList_CheckExact(object) || !PyObject_HasAttrString(object, "__arrow_c_stream__"))
        return TRUE;
    g_autoptr(PyObject) capsule = PyObject_CallMethod(object, "__arrow_c_stream__", NULL);
    ArrowStream *stream = capsule ? PyCapsule_GetPointer(capsule, "arrow_array_stream") : NULL;
    ArrowSchema schema;
    if (!stream || (stream->get_schema(stream, &schema) != 0 && !fail_on_stream(stream)))
        return FALSE;
    gboolean is_read = read_chunks(column, stream, &schema);
    schema.release(&schema);
    return is_read;
}
