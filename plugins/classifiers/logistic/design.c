#include "design.h"

#include "plugins/common/sparse.h"

#include <math.h>

/* Proportional columns get the same hash, and with 64 bits others as good as never do. */
static uint64_t hash_direction(const LkRows *columns, size_t column)
{
    size_t start = columns->starts[column];
    uint64_t hash = columns->values[start] == 0 ? column + 1 : 0;
    for (size_t entry = start; entry < columns->starts[column + 1]; entry++) {
        float ratio = columns->values[entry] / columns->values[start];
        uint32_t bits;
        memcpy(&bits, &ratio, sizeof bits);
        hash = (hash ^ ((uint64_t)bits << 32 | columns->indices[entry])) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 29;
    }
    return hash;
}

/* Gives each column its group's leader in `merged`, and its size relative to the leader in
 * `shares`. Lists the leaders and returns their number. */
static size_t group_columns(const LkRows *columns, Design *design, uint32_t *leaders)
{
    g_autofree uint64_t *hashes = g_new(uint64_t, columns->count);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    size_t count = 0;
    for (uint32_t column = 0; column < columns->count; column++) {
        if (!sparse_row_length(columns, column))
            continue;
        hashes[column] = hash_direction(columns, column);
        const uint64_t *found = g_hash_table_lookup(seen, &hashes[column]);
        if (found) {
            size_t leader = (size_t)(found - hashes);
            design->merged[column] = (uint32_t)leader;
            design->shares[column] =
                columns->values[columns->starts[column]] / columns->values[columns->starts[leader]];
        } else {
            g_hash_table_add(seen, &hashes[column]);
            design->merged[column] = leaders[count++] = column;
            design->shares[column] = 1;
        }
    }
    return count;
}

/* Most columns are short, and in this order a pass meets them about as they lie in memory. */
static void sort_by_first_row(const LkRows *rows, const Design *design, uint32_t *leaders)
{
    g_autofree uint8_t *listed = g_new0(uint8_t, rows->columns);
    for (size_t entry = 0; entry < rows->size; entry++) {
        uint32_t leader = design->merged[rows->indices[entry]];
        if (!listed[leader])
            *leaders++ = leader;
        listed[leader] = TRUE;
    }
}

static void add_column(LkRows *to, const LkRows *from, size_t column, float scale)
{
    for (size_t entry = from->starts[column]; entry < from->starts[column + 1]; entry++)
        lk_rows_add(to, from->indices[entry], scale * from->values[entry]);
    lk_rows_end_row(to);
}

Design design_new(const LkRows *rows)
{
    g_auto(LkRows) columns = sparse_transpose(rows);
    Design design = {.merged = g_new0(uint32_t, columns.count),
                     .shares = g_new0(float, columns.count)};
    g_autofree uint32_t *leaders = g_new(uint32_t, columns.count);
    size_t count = group_columns(&columns, &design, leaders);
    sort_by_first_row(rows, &design, leaders);
    sparse_sort_by_length(&columns, leaders, count);

    g_autofree double *squares = g_new0(double, columns.count);
    for (size_t column = 0; column < columns.count; column++)
        squares[design.merged[column]] += (double)design.shares[column] * design.shares[column];

    g_autofree uint32_t *places = g_new0(uint32_t, columns.count);
    design.by_column = sparse_new(count + 1, rows->count, columns.size + rows->count);
    for (uint32_t place = 0; place < count; place++) {
        places[leaders[place]] = place;
        add_column(&design.by_column, &columns, leaders[place], sqrtf(squares[leaders[place]]));
    }
    for (uint32_t row = 0; row < rows->count; row++)
        lk_rows_add(&design.by_column, row, 1);
    lk_rows_end_row(&design.by_column);
    design.by_row = sparse_transpose(&design.by_column);

    for (size_t column = 0; column < columns.count; column++) {
        if (design.shares[column] != 0)
            design.shares[column] /= sqrtf(squares[design.merged[column]]);
        design.merged[column] = places[design.merged[column]];
    }
    return design;
}

void design_clear(Design *design)
{
    sparse_clear(&design->by_row);
    sparse_clear(&design->by_column);
    g_free(design->merged);
    g_free(design->shares);
}
