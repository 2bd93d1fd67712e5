/* Unicode's quick check finds the few places that need utf8proc's normaliser, which is slow. */
#include "nfc.h"

#include <stdatomic.h>
#include <string.h>
#include <utf8proc.h>

/* Bounding a run of marks, as stream-safe text does, keeps their sorting linear. */
#define MAX_RUN 32
#define MAX_DECOMPOSITION 4
#define FIRST_MARK 0x300
#define CACHED_CHARACTERS 0x30000
#define NFC (UTF8PROC_STABLE | UTF8PROC_COMPOSE)

/* A character's class is its combining class, or this when normalising may change it. */
#define UNSTABLE 254

typedef struct {
    utf8proc_int32_t characters[MAX_RUN * MAX_DECOMPOSITION + 1];
} Buffer;

static LkText normalize(const char *start, const char *end, Buffer *buffer)
{
    utf8proc_ssize_t count =
        utf8proc_decompose((const utf8proc_uint8_t *)start, end - start, buffer->characters,
                           MAX_RUN * MAX_DECOMPOSITION, NFC);
    return (LkText){(const char *)buffer->characters,
                    (size_t)utf8proc_reencode(buffer->characters, count, NFC)};
}

/* Apart from the general accents and Hangul, a mark composes only within its own block. */
static gboolean composes_backwards(gunichar character)
{
    if (character <= 0x36F || (character >= 0x1161 && character <= 0x11C2))
        return TRUE;
    gunichar composed;
    for (gunichar low = 0; low <= 0xFF && g_unichar_ismark(character); low++)
        if (g_unichar_compose((character & ~0xFFu) | low, character, &composed))
            return TRUE;
    return FALSE;
}

static unsigned find_class(gunichar character)
{
    char bytes[6];
    size_t length = (size_t)g_unichar_to_utf8(character, bytes);
    Buffer buffer;
    LkText normal = normalize(bytes, bytes + length, &buffer);
    if (normal.length != length || memcmp(normal.data, bytes, length) != 0 ||
        composes_backwards(character))
        return UNSTABLE;
    return (unsigned)utf8proc_get_property((utf8proc_int32_t)character)->combining_class;
}

static unsigned class_of(gunichar character)
{
    static _Atomic uint8_t class_plus_one[CACHED_CHARACTERS];
    if (character < FIRST_MARK || character >= CACHED_CHARACTERS)
        return 0;
    unsigned known = atomic_load_explicit(&class_plus_one[character], memory_order_relaxed);
    if (!known)
        class_plus_one[character] = known = find_class(character) + 1;
    return known - 1;
}

/* The length of the character at `at`, or 0 for a stray byte or NUL. */
static size_t read_class(const char *at, const char *end, unsigned *class)
{
    uint32_t character;
    size_t length = lk_read_character((LkText){at, end - at}, &character);
    if (character == 0 || (length == 1 && character == LK_REPLACEMENT_CHARACTER))
        return 0;
    *class = class_of(character);
    return length;
}

static const char *skip_ascii(const char *at, const char *end)
{
    const uint64_t ones = UINT64_MAX / 255;
    for (uint64_t eight; end - at >= 8; at += 8) {
        memcpy(&eight, at, 8);
        if ((eight | (eight - ones)) & ones << 7)
            break;
    }
    while (at < end && (signed char)*at > 0)
        at++;
    return at;
}

/* Finds the first stray byte, or the first base character whose marks may not be in NFC. */
static const char *find_doubt(const char *at, const char *end)
{
    const char *base = at;
    unsigned previous = 0;
    while (at < end) {
        if ((signed char)*at > 0) {
            at = skip_ascii(at, end);
            base = at - 1;
            previous = 0;
            continue;
        }
        unsigned class;
        size_t length = read_class(at, end, &class);
        if (length == 0)
            return at;
        if (class == UNSTABLE || (class && class < previous))
            return base;
        if (class == 0)
            base = at;
        previous = class;
        at += length;
    }
    return end;
}

/* The end of the character at `at` and of the marks that follow it. */
static const char *skip_run(const char *at, const char *end)
{
    for (unsigned count = 0, class; at < end && count < MAX_RUN; count++) {
        size_t length = read_class(at, end, &class);
        if (length == 0 || (count > 0 && class == 0))
            break;
        at += length;
    }
    return at;
}

gboolean lk_clean_text(LkText text, GString *clean)
{
    if (text.length == 0)
        return FALSE;
    const char *end = text.data + text.length;
    const char *copied = text.data;
    for (const char *at = text.data; (at = find_doubt(at, end)) < end;) {
        Buffer buffer;
        const char *run_end = skip_run(at, end);
        LkText normal = run_end > at ? normalize(at, run_end, &buffer) : (LkText){"\uFFFD", 3};
        run_end = MAX(run_end, at + 1);
        if (normal.length != (size_t)(run_end - at) ||
            memcmp(normal.data, at, normal.length) != 0) {
            g_string_append_len(clean, copied, at - copied);
            g_string_append_len(clean, normal.data, (gssize)normal.length);
            copied = run_end;
        }
        at = run_end;
    }
    if (copied == text.data)
        return FALSE;
    g_string_append_len(clean, copied, end - copied);
    return TRUE;
}
