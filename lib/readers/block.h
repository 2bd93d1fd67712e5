/* A block as the reader fills it. */
#pragma once

#include "schema.h"

#define LK_BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef struct {
    LkBlock view; /* first, so that either pointer is the other */
    const LkSchema *schema;
    GString *bytes;
    size_t first_line, line_count;
    gboolean is_parsed;

    size_t capacity; /* of each of the four arrays */
    LkText *texts, *hints;
    uint8_t *starts_sentence;
    LkRow *rows;
    size_t complete_rows, complete_items; /* up to the last end of a sentence */
    LkCells cells;
} LkFilledBlock;

/* Fails, naming the line, unless `text` is UTF-8 or the schema takes any bytes. */
gboolean lk_check_utf8(const LkSchema *schema, LkText text, size_t first_line, GError **error);
/* Makes all the block's bytes one item. */
void lk_block_take_as_one_item(LkFilledBlock *block);
