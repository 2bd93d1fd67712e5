/* A block as the reader fills it. */
#ifndef LIDKIT_DATA_BLOCK_H
#define LIDKIT_DATA_BLOCK_H

#include "schema.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef struct {
    LkBlock view; /* first, so that either pointer is the other */
    const Schema *schema;
    GString *bytes;
    size_t first_line, line_count;
    gboolean is_parsed;

    size_t capacity; /* of each of the four arrays */
    LkText *texts, *hints;
    uint8_t *starts_sentence;
    LkRow *rows;
    size_t complete_rows, complete_items; /* up to the last end of a sentence */
    Cells cells;
} Block;

/* Fails, naming the line, unless `text` is UTF-8 or the schema takes any bytes. */
gboolean check_utf8(const Schema *schema, LkText text, size_t first_line, GError **error);
/* Makes all the block's bytes one item. */
void block_take_as_one_item(Block *block);

#endif
