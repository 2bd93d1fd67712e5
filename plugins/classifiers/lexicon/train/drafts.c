/* Entries on their way into the tables. */
#include "compile.h"

Compiler *compiler_new(Training *training, unsigned script)
{
    Compiler *compiler = g_new(Compiler, 1);
    *compiler = (Compiler){.training = training,
                           .script_id = script,
                           .script = &training->model.scripts[script],
                           .rows = g_byte_array_new()};
    add_row(compiler); /* an offset of 0 means no row */
    return compiler;
}

void compiler_free(Compiler *compiler)
{
    g_byte_array_unref(compiler->rows);
    g_free(compiler);
}

void compiler_close_rows(Compiler *compiler)
{
    Script *script = compiler->script;
    size_t bytes = compiler->rows->len;
    compiler->closed_rows =
        lk_fit_array(compiler->training->fit, script_array("rows", compiler->script_id).text, LK_U8,
                     bytes + MOST_LANES);
    memcpy(compiler->closed_rows, compiler->rows->data, bytes);
    script->words.rows = script->grams.rows = compiler->closed_rows;
    script->words.last_row = script->grams.last_row = bytes;
}

Bucket *add_buckets(const Compiler *compiler, const char *kind, size_t count, Table *table)
{
    Bucket *buckets =
        lk_fit_array(compiler->training->fit, script_array(kind, compiler->script_id).text, LK_U8,
                     (count + 1) * sizeof(Bucket));
    table->buckets = buckets;
    table->bucket_count = count;
    return buckets;
}

uint32_t add_row(Compiler *compiler)
{
    uint32_t row = compiler->rows->len, width = compiler->script->width;
    g_byte_array_set_size(compiler->rows, row + width);
    memset(compiler->rows->data + row, 0, width);
    return row;
}

void draft_point_to_row(Draft *draft, uint32_t row)
{
    uint32_t head = GUINT32_TO_LE(row / LANE_BLOCK << 8 | ROW_MARKER);
    memcpy(draft->cells, &head, sizeof head);
    draft->cell_count = ROW_CELLS;
}

static int compare_drafts(const void *left, const void *right)
{
    const Draft *a = left, *b = right;
    return (a->worth < b->worth) - (a->worth > b->worth);
}

void sort_drafts(GArray *drafts)
{
    g_array_sort(drafts, compare_drafts);
}

void bucket_add(Bucket *bucket, const Draft *draft)
{
    size_t slot = 0, used = 0;
    for (; slot < BUCKET_SLOTS && bucket->ends[slot]; slot++) {
        if (bucket->fingerprints[slot] == (uint16_t)draft->hash)
            return;
        used = cells_end(bucket->ends[slot]);
    }
    size_t count = MIN(draft->cell_count, BUCKET_CELLS - used);
    size_t least = draft->cells[0].lane == ROW_MARKER ? ROW_CELLS : (draft->cell_count + 1U) / 2;
    if (slot == BUCKET_SLOTS || count < MAX(least, 1))
        return;
    bucket->fingerprints[slot] = (uint16_t)draft->hash;
    bucket->ends[slot] = draft->band << END_BITS | (used + count);
    memcpy(bucket->cells + used, draft->cells, count * sizeof(Cell));
}

void store_lists(const Compiler *compiler, GArray *const *lists)
{
    LkFit *fit = compiler->training->fit;
    Script *script = compiler->script;
    if (script->codes == 0)
        return;
    size_t rows = row_count(compiler);
    uint32_t *starts =
        lk_fit_array(fit, script_array("list starts", compiler->script_id).text, LK_U32, rows + 2);
    for (size_t row = 0; row <= rows; row++)
        starts[row + 1] = starts[row] + (row < rows && lists[row] ? lists[row]->len : 0);
    Cell *cells =
        lk_fit_array(fit, script_array("lists", compiler->script_id).text, LK_U16, starts[rows]);
    for (size_t row = 0; row < rows; row++)
        if (starts[row + 1] > starts[row])
            memcpy(cells + starts[row], lists[row]->data, lists[row]->len * sizeof *cells);
    script->list_starts = starts;
    script->lists = cells;
    script->list_cells = starts[rows];
}
