#include "sparse.h"

LkRows sparse_new(size_t count, size_t columns, size_t entries)
{
    /* The spare entry keeps the arrays of an empty matrix from being NULL. */
    return (LkRows){.columns = columns,
                    .starts = g_new0(size_t, count + 1),
                    .indices = g_new(uint32_t, entries + 1),
                    .values = g_new(float, entries + 1),
                    .capacity = entries + 1};
}

void sparse_clear(LkRows *rows)
{
    g_free(rows->starts);
    g_free(rows->indices);
    g_free(rows->values);
    *rows = (LkRows){0};
}

LkRows sparse_select(const LkRows *rows, const uint32_t *list, size_t count)
{
    size_t entries = 0;
    for (size_t i = 0; i < count; i++)
        entries += sparse_row_length(rows, list[i]);

    LkRows selected = sparse_new(count, rows->columns, entries);
    for (size_t i = 0; i < count; i++) {
        for (size_t entry = rows->starts[list[i]]; entry < rows->starts[list[i] + 1]; entry++) {
            selected.indices[selected.size] = rows->indices[entry];
            selected.values[selected.size++] = rows->values[entry];
        }
        lk_rows_end_row(&selected);
    }
    return selected;
}

void sparse_sort_by_length(const LkRows *rows, uint32_t *list, size_t count)
{
    size_t longest = 0;
    for (size_t i = 0; i < count; i++)
        longest = MAX(longest, sparse_row_length(rows, list[i]));

    g_autofree uint32_t *places = g_new0(uint32_t, longest + 2);
    for (size_t i = 0; i < count; i++)
        places[sparse_row_length(rows, list[i]) + 1]++;
    for (size_t length = 0; length < longest; length++)
        places[length + 1] += places[length];
    g_autofree uint32_t *unsorted = g_memdup2(list, count * sizeof *list);
    for (size_t i = 0; i < count; i++)
        list[places[sparse_row_length(rows, unsorted[i])]++] = unsorted[i];
}

LkRows sparse_transpose(const LkRows *rows)
{
    size_t first = rows->starts[0], end = rows->starts[rows->count];
    LkRows transposed = sparse_new(rows->columns, rows->count, end - first);
    transposed.count = rows->columns;
    transposed.size = end - first;

    /* Each start begins as its row's end, and moves back as the row fills. */
    for (size_t entry = first; entry < end; entry++)
        transposed.starts[rows->indices[entry]]++;
    for (size_t column = 0; column < rows->columns; column++)
        transposed.starts[column + 1] += transposed.starts[column];
    for (size_t row = rows->count; row-- > 0;)
        for (size_t entry = rows->starts[row]; entry < rows->starts[row + 1]; entry++) {
            size_t place = --transposed.starts[rows->indices[entry]];
            transposed.indices[place] = (uint32_t)row;
            transposed.values[place] = rows->values[entry];
        }
    return transposed;
}

double sparse_squared_norm(const LkRows *rows, size_t row)
{
    double sum = 0;
    for (size_t entry = rows->starts[row]; entry < rows->starts[row + 1]; entry++)
        sum += (double)rows->values[entry] * rows->values[entry];
    return sum;
}
