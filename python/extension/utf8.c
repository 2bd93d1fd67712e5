/* Python's strings as UTF-8. Python's own conversion needs the GIL, costs a quarter as much as
 * labelling does, and leaves a copy attached to each of the caller's strings. */
#include "extension.h"

#include <lidkit/vector.h>

enum { RUN = 16, SPARE_BYTES = 4, PREFETCH_AHEAD = 8, PREFETCH_BYTES = 320, CACHE_LINE = 64 };

/* These are compiled once for each width of character, `kind`. */
#define SPECIALISED static inline __attribute__((always_inline))

/* Each character's bytes and their number, in a loop without branches that becomes vector code.
 * A lone surrogate becomes "?". */
SPECIALISED void spell_run(int kind, const void *data, Py_ssize_t count, uint32_t *bytes,
                           uint32_t *sizes)
{
    for (Py_ssize_t i = 0; i < count; i++) {
        uint32_t c = PyUnicode_READ(kind, data, i);
        c = c >> 11 == 0xD800 >> 11 ? '?' : c;
        uint32_t tail = (c >> 6 & 0x3F) | (c & 0x3F) << 8;
        uint32_t two = 0x80C0 | tail;
        uint32_t three = 0x8080E0 | c >> 12 | tail << 8;
        uint32_t four = 0x808080F0 | c >> 18 | (c >> 12 & 0x3F) << 8 | tail << 16;
        bytes[i] = GUINT32_TO_LE(c < 0x80 ? c : c < 0x800 ? two : c < 0x10000 ? three : four);
        sizes[i] = 1 + (c >= 0x80) + (c >= 0x800) + (c >= 0x10000);
    }
}

/* Puts the characters from `first` up to `count`. It may write SPARE_BYTES past its end. */
SPECIALISED char *put_run(char *out, int kind, const void *data, Py_ssize_t first, Py_ssize_t count)
{
    uint32_t bytes[RUN];
    uint32_t sizes[RUN];
    spell_run(kind, data, count, bytes, sizes);
    for (Py_ssize_t i = first; i < count; i++) {
        memcpy(out, &bytes[i], sizeof *bytes);
        out += sizes[i];
    }
    return out;
}

SPECIALISED gboolean is_ascii_run(int kind, const char *data)
{
    uint64_t high_bits = kind == 1   ? 0x8080808080808080
                         : kind == 2 ? 0xFF80FF80FF80FF80
                                     : 0xFFFFFF80FFFFFF80;
    uint64_t bits = 0;
    for (int at = 0; at < RUN * kind; at += sizeof bits) {
        uint64_t word;
        memcpy(&word, data + at, sizeof word);
        bits |= word;
    }
    return (bits & high_bits) == 0;
}

SPECIALISED char *put_ascii_run(char *restrict out, int kind, const void *restrict data)
{
    for (int i = 0; i < RUN; i++)
        out[i] = (char)PyUnicode_READ(kind, data, i);
    return out + RUN;
}

SPECIALISED char *put_string(char *out, int kind, const char *data, Py_ssize_t length)
{
    if (length < RUN)
        return put_run(out, kind, data, 0, length);
    const char *last = data + (length - RUN) * kind;
    for (; data < last; data += RUN * kind)
        out = is_ascii_run(kind, data) ? put_ascii_run(out, kind, data)
                                       : put_run(out, kind, data, 0, RUN);
    /* The last run overlaps the one before it. */
    return put_run(out, kind, last, (data - last) / kind, RUN);
}

static size_t most_bytes(PyObject *text)
{
    if (PyBytes_Check(text) || PyUnicode_IS_ASCII(text))
        return 0;
    return text_length(text) * MIN(PyUnicode_KIND(text) + 1, 4);
}

LK_VECTORIZED static LkText encode_text(PyObject *text, char **storage)
{
    if (PyBytes_Check(text))
        return (LkText){PyBytes_AS_STRING(text), text_length(text)};
    const void *data = PyUnicode_DATA(text);
    Py_ssize_t length = PyUnicode_GET_LENGTH(text);
    if (PyUnicode_IS_ASCII(text))
        return (LkText){data, length};
    char *start = *storage;
    int kind = PyUnicode_KIND(text);
    *storage = kind == 1   ? put_string(start, 1, data, length)
               : kind == 2 ? put_string(start, 2, data, length)
                           : put_string(start, 4, data, length);
    return (LkText){start, *storage - start};
}

/* Reading a large list's strings is otherwise mostly a wait for memory. */
static void prefetch_text(const PyObject *text)
{
    for (int offset = 0; offset < PREFETCH_BYTES; offset += CACHE_LINE)
        __builtin_prefetch((const char *)text + offset);
}

char *encode_texts(PyObject *const *strings, size_t count, LkText *texts)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        size += most_bytes(strings[i]);
        prefetch_text(strings[MIN(i + PREFETCH_AHEAD, count - 1)]);
    }
    char *storage = size ? g_malloc(size + SPARE_BYTES) : NULL;
    char *at = storage;
    for (size_t i = 0; i < count; i++)
        texts[i] = encode_text(strings[i], &at);
    return storage;
}
