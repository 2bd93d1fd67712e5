#include "matrix.h"

#include <dnnl.h>

/* From the OpenMP library that oneDNN runs on. The compiler's <omp.h> may belong to another. */
int omp_get_max_threads(void);
void omp_set_num_threads(int count);

void matrix_multiply(Matrix out, Matrix left, Matrix right, unsigned flags)
{
    size_t depth = flags & PRODUCT_TRANSPOSE_LEFT ? left.rows : left.columns;
    if (depth == 0 && !(flags & PRODUCT_ADD))
        for (size_t row = 0; row < out.rows; row++)
            memset(matrix_row(out, row), 0, out.columns * sizeof(float));
    if (depth == 0 || out.rows == 0)
        return;

    /* The core owns the threads. This setting is the calling thread's alone. */
    int threads = omp_get_max_threads();
    omp_set_num_threads(1);
    dnnl_status_t status = dnnl_sgemm(
        flags & PRODUCT_TRANSPOSE_LEFT ? 'T' : 'N', flags & PRODUCT_TRANSPOSE_RIGHT ? 'T' : 'N',
        out.rows, out.columns, depth, 1, left.values, left.stride, right.values, right.stride,
        flags & PRODUCT_ADD ? 1 : 0, out.values, out.stride);
    omp_set_num_threads(threads);
    if (status != dnnl_success) /* out of memory, which ends the process in GLib too */
        g_error("a matrix product failed with oneDNN status %d", status);
}

void matrix_transpose(Matrix out, Matrix in)
{
    enum { BAND = 8 }; /* rows read side by side, so that each write fills part of a cache line */
    size_t row = 0;
    for (; row + BAND <= in.rows; row += BAND)
        for (size_t column = 0; column < in.columns; column++)
            for (size_t i = row; i < row + BAND; i++)
                matrix_row(out, column)[i] = matrix_row(in, i)[column];
    for (; row < in.rows; row++)
        for (size_t column = 0; column < in.columns; column++)
            matrix_row(out, column)[row] = matrix_row(in, row)[column];
}

typedef struct {
    void *memory;
    size_t bytes;
} Buffer;

static void clear_buffer(void *buffer)
{
    g_aligned_free(((Buffer *)buffer)->memory);
}

void *workspace_take(Workspace *workspace, size_t bytes)
{
    if (!workspace->buffers) {
        workspace->buffers = g_array_new(FALSE, TRUE, sizeof(Buffer));
        g_array_set_clear_func(workspace->buffers, clear_buffer);
    }
    if (workspace->taken == workspace->buffers->len)
        g_array_set_size(workspace->buffers, workspace->taken + 1);
    Buffer *buffer = &g_array_index(workspace->buffers, Buffer, workspace->taken++);
    if (buffer->bytes <= bytes) {
        size_t lines = (bytes + bytes / 2) / 64 + 1;
        clear_buffer(buffer);
        *buffer = (Buffer){.memory = g_aligned_alloc(lines, 64, 64), .bytes = lines * 64};
    }
    return buffer->memory;
}

Matrix workspace_matrix(Workspace *workspace, size_t rows, size_t columns)
{
    return matrix_view(workspace_take(workspace, rows * columns * sizeof(float)), rows, columns);
}

Matrix workspace_zeros(Workspace *workspace, size_t rows, size_t columns)
{
    Matrix matrix = workspace_matrix(workspace, rows, columns);
    memset(matrix.values, 0, rows * columns * sizeof(float));
    return matrix;
}

void workspace_rewind(Workspace *workspace)
{
    workspace->taken = 0;
}

void workspace_clear(Workspace *workspace)
{
    g_clear_pointer(&workspace->buffers, g_array_unref);
}
