/* A block as the reader fills it. */
#pragma once

#include "schema.h"

#define LK_BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef struct {
    LkBlock view; /* first, so that either pointer is the other */
    const LkSchema *schema;
    GString *bytes;
    size_t first_line, line_count;
    size_t first_new_line; /* those before it were parsed once already, and given back */
    gboolean is_parsed;

    size_t capacity; /* of each of the four arrays */
    LkText *texts, *hints;
    uint8_t *starts_sentence;
    LkRow *rows;
    size_t complete_rows, complete_items; /* up to the last end of a sentence */
    LkText sentence_id;                   /* the latest */
    LkCells cells;
} LkFilledBlock;

/* Sets the error for text that is not UTF-8, or has a NUL, at `bad`. */
gboolean lk_fail_on_encoding(const LkSchema *schema, const char *bad, GError **error);
/* Makes all the block's bytes one item. */
void lk_block_take_as_one_item(LkFilledBlock *block);
