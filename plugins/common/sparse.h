/* Whole-matrix operations on sparse rows. */
#pragma once

#include <lidkit/plugin.h>

static inline size_t sparse_row_length(const LkRows *rows, size_t row)
{
    return rows->starts[row + 1] - rows->starts[row];
}

/* dense += scale * row */
static inline void sparse_add_row(const LkRows *rows, size_t row, double scale, double *dense)
{
    for (size_t entry = rows->starts[row]; entry < rows->starts[row + 1]; entry++)
        dense[rows->indices[entry]] += scale * rows->values[entry];
}

/* An empty matrix with room for `count` rows and `entries` entries. */
LkRows sparse_new(size_t count, size_t columns, size_t entries);
void sparse_clear(LkRows *rows);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LkRows, sparse_clear)

/* A copy of the `count` listed rows, in the order of the list. */
LkRows sparse_select(const LkRows *rows, const uint32_t *list, size_t count);
/* Sorts a list of row numbers, shortest row first. Loops over such rows predict well. */
void sparse_sort_by_length(const LkRows *rows, uint32_t *list, size_t count);
/* The transposed matrix. The indices in each of its rows ascend. */
LkRows sparse_transpose(const LkRows *rows);

double sparse_squared_norm(const LkRows *rows, size_t row);
