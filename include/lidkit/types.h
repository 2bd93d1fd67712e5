/* The plain data that programs, the core and plugins pass to each other. */
#pragma once

#include <glib.h>
#include <stddef.h>
#include <stdint.h>

G_BEGIN_DECLS

#define LK_API __attribute__((visibility("default")))

#define LK_ERROR (lk_error_quark())
LK_API GQuark lk_error_quark(void);

typedef enum {
    LK_ERROR_CONFIG,    /* a config or an option is wrong */
    LK_ERROR_DATA,      /* a data file or a batch is wrong */
    LK_ERROR_MODEL,     /* a model file is damaged, foreign or too new */
    LK_ERROR_PLUGIN,    /* a plugin is missing or unusable */
    LK_ERROR_TRAINING,  /* a fit failed */
    LK_ERROR_LIMIT,     /* the input is past a stated limit */
    LK_ERROR_IO,        /* a file cannot be read or written */
    LK_ERROR_CANCELLED, /* the host asked to stop */
} LkErrorCode;

/* Sets an error of the domain LK_ERROR and returns FALSE. */
LK_API gboolean lk_fail(GError **error, LkErrorCode code, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* "; did you mean 'x'?" for the candidate nearest to a mistyped `name`, or "" when none is near;
 * for g_free(). `candidates` ends in NULL. */
LK_API char *lk_suggest(const char *name, const char *const *candidates);

/* The label of an item on which a model has no opinion, and its index. */
#define LK_UNDETERMINED "und"
#define LK_NO_LABEL (-1)

#define LK_MAX_LABELS 10000
#define LK_MAX_COLUMNS (1u << 30)
#define LK_MAX_TEXT_BYTES (256u << 20)

/* Borrowed bytes, with no terminating NUL. */
typedef struct {
    const char *data;
    size_t length;
} LkText;

/* What one item is. */
typedef enum {
    LK_UNIT_TEXT, /* a sentence, query or document */
    LK_UNIT_WORD, /* a word in its sentence */
} LkUnit;

/* Items to label. A batch always holds whole sentences. */
typedef struct {
    LkUnit unit;
    size_t count;
    const LkText *texts;
    const LkText *hints;            /* NULL, or one per item; an empty hint is no hint */
    const uint8_t *starts_sentence; /* a flag per item; NULL when each item stands alone */
} LkBatch;

/* One past the last item of the sentence that holds `item`. */
static inline size_t lk_sentence_end(const LkBatch *batch, size_t item)
{
    do
        item++;
    while (batch->starts_sentence && item < batch->count && !batch->starts_sentence[item]);
    return item;
}

typedef struct {
    size_t count;
    const char *const *names;
} LkLabels;

/* The index of `name` in any letter case, or LK_NO_LABEL. */
LK_API int32_t lk_labels_find(const LkLabels *labels, const char *name);

typedef enum {
    LK_SOURCE_TEXT,   /* running text or tagged words */
    LK_SOURCE_COUNTS, /* word<TAB>count: an item's weight is its count */
    LK_SOURCE_RANKED, /* words, commonest first: an item's weight follows Zipf's law */
} LkSourceKind;

/* One file that items were read from. */
typedef struct {
    const char *path;
    LkSourceKind kind;
} LkSource;

/* Labelled items. Every array but `sources` has one entry per item. */
typedef struct {
    LkBatch batch;
    const int32_t *labels;
    const float *weights;       /* how often an item counts; 0 means it is context only */
    const uint32_t *source_ids; /* indexes into `sources` */
    size_t source_count;
    const LkSource *sources;
} LkItems;

/* A row of a user's list. */
typedef struct {
    char *text;    /* a word or phrase, in NFC */
    double number; /* in the cell after it, or NAN */
    size_t line;
} LkListEntry;

/* Reads a list with an entry on each line, in any way that doc/data.md says people save one. Gives
 * an array of at least one LkListEntry, for g_array_unref(). */
LK_API GArray *lk_read_list(const char *path, GError **error);

#define LK_REPLACEMENT_CHARACTER 0xFFFD

/* The length of the UTF-8 character that `text`, which is not empty, starts with. A stray byte is
 * LK_REPLACEMENT_CHARACTER, of length 1. Nothing is read past the first byte that does not fit. */
static inline size_t lk_read_character(LkText text, uint32_t *character)
{
    const uint8_t *bytes = (const uint8_t *)text.data;
    uint32_t lead = *character = bytes[0];
    if (lead < 0x80)
        return 1;
    *character = LK_REPLACEMENT_CHARACTER;
    /* Without its top bit, a byte that continues a character is below 0x40. */
    if (G_UNLIKELY(lead < 0xC2 || text.length < 2 || (bytes[1] ^ 0x80) >= 0x40))
        return 1;
    uint32_t code = (lead & 0x1F) << 6 | (bytes[1] ^ 0x80);
    if (lead < 0xE0) {
        *character = code;
        return 2;
    }
    /* These two beginnings are of overlong forms and of surrogates. */
    if (G_UNLIKELY(code < 0x20 || code >> 5 == 0x1B || text.length < 3 ||
                   (bytes[2] ^ 0x80) >= 0x40))
        return 1;
    code = code << 6 | (bytes[2] ^ 0x80);
    if (G_LIKELY(lead < 0xF0)) {
        *character = code;
        return 3;
    }
    if (G_UNLIKELY(code < 0x10400 || code >= 0x14400 || text.length < 4 ||
                   (bytes[3] ^ 0x80) >= 0x40))
        return 1;
    *character = (code & 0xFFFF) << 6 | (bytes[3] ^ 0x80);
    return 4;
}

/* Whether a character is written without spaces around it, as in Chinese and Thai. */
LK_API gboolean lk_is_unspaced(uint32_t character);

/* What a punctuation mark shows of the address that it is in. */
typedef enum {
    LK_LINK_NONE,
    LK_LINK_SCHEME, /* the colon of "://" */
    LK_LINK_WWW,    /* the dot of "www." */
    LK_LINK_AT,     /* the "@" of an e-mail address or a handle, but not of "amig@s" */
    LK_LINK_DOMAIN, /* the dot before a usual ending, such as "com" or "de/" */
} LkLinkMark;

/* `at` points to a byte of `text`. */
LK_API LkLinkMark lk_link_mark(LkText text, const char *at);

/* Cuts raw text, which may hold any bytes, into words, numbers, links, handles and punctuation.
 * Appends to `words`, an array of LkText, spans that point into `text`. */
LK_API void lk_split_words(LkText text, GArray *words);

/* Appends to `spans`, an array of LkText, the stretches of `text` that lie between its markup and
 * are not blank. Markup is HTML's tags, comments, scripts and styles, BBCode, and code in backticks
 * or <code>. Where that leaves no word, backticks and a tag such as "<no subject>" are prose. */
LK_API void lk_find_prose(LkText text, GArray *spans);

/* The length of the character reference, such as "&auml;" or "&#228;", that `text` starts with, or
 * 0 if it starts with none. */
LK_API size_t lk_read_reference(LkText text, uint32_t *character);

G_END_DECLS
