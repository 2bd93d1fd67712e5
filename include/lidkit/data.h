/* Data sets: read from files or built in memory. Include <lidkit/lidkit.h>, not this file. */
#pragma once

#include <lidkit/types.h>

G_BEGIN_DECLS

/* How to read a file. A NULL member takes its default; doc/data.md describes each. */
typedef struct {
    const char *format;
    const char *unit; /* "word" or "text" */
    const char *encoding;
    const char *text_column;
    const char *label_column;
    const char *hint_column;
    const char *sentence_end; /* "" for none */
    const char *label_from;   /* "file", "folder" or "path" */
    gboolean skip_bad_rows;
    /* Is told, once for each file, of text that is not UTF-8, and at its end of doubtful rows. */
    void (*warn)(void *data, const char *message);
    void *warn_data;
} LkReadOptions;

/* The values of LkReadOptions.format, ending in NULL. */
LK_API const char *const *lk_data_formats(void);

/* A longer sentence is cut into pieces of this many words. */
#define LK_MAX_SENTENCE_WORDS 2000
#define LK_MAX_LABEL_BYTES 200

/* ASCII white space, which readers remove from around each text. */
static inline gboolean lk_is_space_byte(char byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static inline LkText lk_text_trim(LkText text)
{
    while (text.length && lk_is_space_byte(text.data[text.length - 1]))
        text.length--;
    for (; text.length && lk_is_space_byte(text.data[0]); text.length--)
        text.data++;
    return text;
}

/* ---- Whole data sets ---- */

/* Labelled items that own their text. Counted by reference; safe to share once complete. */
typedef struct LkData LkData;

/* Reads files and folders, given as a list that ends in NULL, into one set. "-" is stdin. */
LK_API LkData *lk_data_read(const char *const *paths, const LkReadOptions *options, GError **error);

LK_API LkData *lk_data_new(LkUnit unit);
/* Copies one item, without the white space around it. `hint` may be NULL. */
LK_API gboolean lk_data_add(LkData *data, LkText text, const char *label, const char *hint,
                            GError **error);
/* Makes the next word start a new sentence. */
LK_API void lk_data_end_sentence(LkData *data);

/* The items, whose labels index lk_data_labels(). Labels that differ only in letter case, or as "1"
 * and "1.0" do, are one label, in its commonest spelling. Both views last until the set changes. */
LK_API LkItems lk_data_items(const LkData *data);
LK_API LkLabels lk_data_labels(const LkData *data);

LK_API LkData *lk_data_ref(LkData *data);
LK_API void lk_data_unref(LkData *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LkData, lk_data_unref)

/* ---- Reading a file block by block ---- */

typedef enum {
    LK_READ_LABELS = 1 << 0,        /* every item must have a label */
    LK_READ_ANY_BYTES = 1 << 1,     /* let text through that is not UTF-8; plain lines imply it */
    LK_READ_BY_LABEL = 1 << 2,      /* the file is in a folder, and its path may be its label */
    LK_READ_WORD_HEADER = 1 << 3,   /* a file of no known format is CSV if it starts with "Word" */
    LK_READ_LINES_OR_WARC = 1 << 4, /* without a format, no other is known by its name */
} LkReadFlags;

/* The places, counted from 0, of a table's columns; -1 for one that it lacks. */
typedef struct {
    int text, label, hint, sentence_id;
    LkUnit unit;
} LkColumns;

/* Chooses among `names`, which ends in NULL, as a reader does among those of a header. */
LK_API gboolean lk_find_columns(const char *const *names, const LkReadOptions *options,
                                LkReadFlags flags, LkColumns *columns, GError **error);

/* What a reader found at the top of its file. */
typedef struct {
    const char *name;   /* of the file, for messages */
    const char *format; /* one of lk_data_formats() */
    LkUnit unit;
    char separator;             /* between a table's cells; 0 in other formats */
    LkText header;              /* a table's lines up to its header's last cell; may be empty */
    size_t column_count;        /* of a table; WARC has the columns url, id and date */
    const char *const *columns; /* the header's cells or the first object's keys, ending in NULL */
    int text_column;            /* of a table, counted from 0 */
} LkLayout;

/* A line, the lines of one CSV row, or a WARC record. */
typedef struct {
    LkText bytes; /* as in the file, up to the line ending, or NUL, that follows them */
    size_t line;  /* counted from 1 */
    LkText label;
    float weight;
    int32_t missing_cells; /* against the header; below 0 when it has empty cells to spare */
    uint8_t is_item;       /* or else blank, a comment, a repeated header or a record of no text */
    uint8_t is_blank;      /* or has only empty cells */
    uint8_t lacks_tab;     /* the rows above have tabs, but this one was cut at spaces */
} LkRow;

/* Consecutive rows that hold whole sentences. Each row that is an item has the next item of
 * `batch`. Unlabelled plain lines have no `rows`: every line is an item, untrimmed. */
typedef struct {
    LkBatch batch;
    size_t row_count;
    const LkRow *rows;
    size_t bytes; /* how much of the input it holds */
} LkBlock;

typedef struct LkReader LkReader;

/* Opens a file, or stdin for "-". `options` may be NULL; its strings must outlive the reader. */
LK_API LkReader *lk_reader_open(const char *path, const LkReadOptions *options, LkReadFlags flags,
                                GError **error);
LK_API const LkLayout *lk_reader_layout(const LkReader *reader);
/* Moves the next rows into `block`, waiting for no more input than one row or sentence needs.
 * Returns FALSE on an error and, without one, at the end. One thread may call it at a time. */
LK_API gboolean lk_reader_next(LkReader *reader, LkBlock *block, GError **error);
/* Takes all the remaining bytes as one item, in the place of lk_reader_next(). */
LK_API gboolean lk_reader_rest(LkReader *reader, LkBlock *block, GError **error);
/* How many bad rows it has skipped, in the blocks that are parsed. */
LK_API size_t lk_reader_bad_rows(LkReader *reader);
/* The share of its file that it has read; 0 for a pipe. Any thread may ask. */
LK_API double lk_reader_progress(const LkReader *reader);
/* Once every block is parsed: fails if all the rows were skipped, or none had the hint's key. */
LK_API gboolean lk_reader_finish(const LkReader *reader, GError **error);
LK_API void lk_reader_free(LkReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LkReader, lk_reader_free)

LK_API LkBlock *lk_block_new(void);
/* Sets the members of a block that a reader has filled; threads may parse different blocks at
 * once. After an error the block holds the rows above the bad one. With skip_bad_rows, it
 * lacks the bad ones. */
LK_API gboolean lk_block_parse(LkBlock *block, GError **error);
/* The cells of a row of a table: `column_count` of them, which last until the next call. */
LK_API const LkText *lk_block_cells(LkBlock *block, const LkRow *row);
/* Where a row of JSON Lines has the string that is its text, quotes included. */
LK_API LkText lk_block_json_text(LkBlock *block, const LkRow *row);
LK_API void lk_block_free(LkBlock *block);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LkBlock, lk_block_free)

G_END_DECLS
