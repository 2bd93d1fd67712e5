#include "quantized.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define INLINE static inline __attribute__((always_inline))

enum {
    PANEL = QUANTIZED_PANEL,
    QUAD = 4,      /* neighbours in depth that one 32-bit lane multiplies and adds */
    TILE_ROWS = 6, /* with a panel's 4 vectors, 24 of the 32 AVX-512 registers */
    BLOCK_ROWS = 48,
    BLOCK_BYTES = TILE_ROWS * QUANTIZED_MAX_DEPTH,
    LEVELS = 127,
};

typedef struct {
    float scales[PANEL], bias[PANEL];
    int32_t totals[PANEL]; /* of each column */
    int8_t quads[][PANEL][QUAD];
} Panel;

struct QuantizedMatrix {
    Kernel kernel;
    gboolean has_bias;
    size_t depth; /* a multiple of QUAD */
    size_t panel_count;
    char *panels;
};

static size_t panel_bytes(const QuantizedMatrix *matrix)
{
    return sizeof(Panel) + matrix->depth * PANEL;
}

static Panel *panel_at(const QuantizedMatrix *matrix, size_t index)
{
    return (Panel *)(matrix->panels + index * panel_bytes(matrix));
}

/* Rounds `values` to multiples of the scale that it returns. */
INLINE float round_to_levels(int8_t *levels, const float *values, size_t count)
{
    uint32_t largest = magnitude_bits(1e-20F);
#pragma omp simd reduction(max : largest)
    for (size_t i = 0; i < count; i++)
        largest = MAX(largest, magnitude_bits(values[i]));

    const float rounder = 12582912.0F; /* 1.5 * 2^23: adding it leaves an integer in the low bits */
    float bound = (FloatBits){.bits = largest}.real, factor = LEVELS / bound;
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        levels[i] = (int8_t)(FloatBits){.real = values[i] * factor + rounder}.bits;
    return bound * (1.0F / LEVELS);
}

QuantizedMatrix *quantized_new(Matrix weights, const float *bias, Kernel kernel)
{
    QuantizedMatrix *matrix = g_new(QuantizedMatrix, 1);
    *matrix = (QuantizedMatrix){
        .kernel = kernel,
        .has_bias = bias != NULL,
        .depth = (weights.rows + QUAD - 1) / QUAD * QUAD,
        .panel_count = quantized_width(weights.columns) / PANEL,
    };
    matrix->panels = g_aligned_alloc0(matrix->panel_count, panel_bytes(matrix), 64);

    for (size_t column = 0; column < weights.columns; column++) {
        float values[QUANTIZED_MAX_DEPTH];
        int8_t levels[QUANTIZED_MAX_DEPTH];
        Panel *panel = panel_at(matrix, column / PANEL);
        size_t lane = column % PANEL;
        for (size_t k = 0; k < weights.rows; k++)
            values[k] = matrix_row(weights, k)[column];
        panel->scales[lane] = round_to_levels(levels, values, weights.rows);
        panel->bias[lane] = bias ? bias[column] : 0;
        for (size_t k = 0; k < weights.rows; k++) {
            panel->quads[k / QUAD][lane][k % QUAD] = levels[k];
            panel->totals[lane] += levels[k];
        }
    }
    return matrix;
}

void quantized_free(QuantizedMatrix *matrix)
{
    if (matrix)
        g_aligned_free(matrix->panels);
    g_free(matrix);
}

/* A tile is up to TILE_ROWS rows of `depth` levels times one panel. */
typedef void (*TileProduct)(int32_t sums[][PANEL], const int8_t *left, size_t rows, size_t depth,
                            const Panel *panel);

INLINE void multiply_with(TileProduct tile_product, Matrix out, Matrix left,
                          const QuantizedMatrix *right, gboolean backwards)
{
    _Alignas(64) int8_t levels[BLOCK_BYTES];
    _Alignas(64) int32_t sums[TILE_ROWS][PANEL];
    float row_scales[BLOCK_ROWS];
    size_t depth = right->depth, block_rows = MIN(BLOCK_ROWS, BLOCK_BYTES / depth);

    for (size_t block = 0; block < left.rows; block += block_rows) {
        size_t rows = MIN(block_rows, left.rows - block);
        for (size_t row = 0; row < rows; row++) {
            memset(levels + (row + 1) * depth - QUAD, 0, QUAD);
            row_scales[row] =
                round_to_levels(levels + row * depth, matrix_row(left, block + row), left.columns);
        }
        for (size_t turn = 0; turn < right->panel_count; turn++) {
            size_t index = backwards ? right->panel_count - 1 - turn : turn;
            const Panel *panel = panel_at(right, index);
            for (size_t tile = 0; tile < rows; tile += TILE_ROWS) {
                size_t tile_rows = MIN(TILE_ROWS, rows - tile);
                tile_product(sums, levels + tile * depth, tile_rows, depth, panel);
                for (size_t row = 0; row < tile_rows; row++) {
                    float *to = matrix_row(out, block + tile + row) + index * PANEL;
                    const float *start = right->has_bias ? panel->bias : to;
                    float scale = row_scales[tile + row];
#pragma omp simd
                    for (size_t j = 0; j < PANEL; j++)
                        to[j] = start[j] + (float)sums[row][j] * (scale * panel->scales[j]);
                }
            }
        }
    }
}

static void portable_tile(int32_t sums[][PANEL], const int8_t *left, size_t rows, size_t depth,
                          const Panel *panel)
{
    memset(sums, 0, rows * sizeof *sums);
    for (size_t row = 0; row < rows; row++)
        for (size_t k = 0; k < depth; k += QUAD) {
            const int8_t *x = left + row * depth + k;
#pragma omp simd
            for (size_t j = 0; j < PANEL; j++) {
                const int8_t *w = panel->quads[k / QUAD][j];
                sums[row][j] +=
                    (int16_t)(x[0] * w[0] + x[1] * w[1]) + (int16_t)(x[2] * w[2] + x[3] * w[3]);
            }
        }
}

#ifdef __x86_64__
#define AVX2 __attribute__((target("avx2,fma")))
#define VNNI __attribute__((target("fma,avx512f,avx512vl,avx512bw,avx512vnni")))

static inline int32_t quad_at(const int8_t *levels)
{
    int32_t quad;
    memcpy(&quad, levels, sizeof quad);
    return quad;
}

/* The instruction multiplies unsigned by signed bytes, so x * w is taken as |x| * (w * sign x). */
AVX2 INLINE void avx2_tile(int32_t sums[][PANEL], const int8_t *left, size_t rows, size_t depth,
                           const Panel *panel)
{
    for (size_t row = 0; row < rows; row++) {
        __m256i totals[PANEL / 8] = {0};
        for (size_t k = 0; k < depth; k += QUAD) {
            const __m256i *w = (const __m256i *)panel->quads[k / QUAD];
            __m256i x = _mm256_set1_epi32(quad_at(left + row * depth + k));
            for (size_t j = 0; j < PANEL / 8; j++) {
                __m256i pairs = _mm256_maddubs_epi16(_mm256_abs_epi8(x), _mm256_sign_epi8(w[j], x));
                totals[j] =
                    _mm256_add_epi32(totals[j], _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
            }
        }
        memcpy(sums[row], totals, sizeof totals);
    }
}

/* Here the bytes are made unsigned as (x + 128) * w - 128 * w. */
VNNI INLINE void vnni_rows(int32_t sums[][PANEL], const int8_t *left, size_t rows, size_t depth,
                           const Panel *panel)
{
    enum { VECTORS = PANEL / 16 };
    __v16si totals[TILE_ROWS * VECTORS];
#pragma GCC unroll 24
    for (size_t i = 0; i < rows * VECTORS; i++)
        totals[i] = -128 * (__v16si)_mm512_load_si512(panel->totals + i % VECTORS * 16);
    for (size_t k = 0; k < depth; k += QUAD) {
#pragma GCC unroll 24
        for (size_t i = 0; i < rows * VECTORS; i++) {
            __m512i x = _mm512_set1_epi32(quad_at(left + i / VECTORS * depth + k));
            __m512i w = _mm512_load_si512(panel->quads[k / QUAD][i % VECTORS * 16]);
            totals[i] =
                (__v16si)_mm512_dpbusd_epi32((__m512i)totals[i], x ^ _mm512_set1_epi8(-128), w);
        }
    }
#pragma GCC unroll 24
    for (size_t i = 0; i < rows * VECTORS; i++)
        _mm512_store_si512(&sums[i / VECTORS][i % VECTORS * 16], (__m512i)totals[i]);
}

/* With a constant number of rows, the totals stay in registers. */
VNNI INLINE void vnni_tile(int32_t sums[][PANEL], const int8_t *left, size_t rows, size_t depth,
                           const Panel *panel)
{
    if (rows == 6)
        vnni_rows(sums, left, 6, depth, panel);
    else if (rows == 5)
        vnni_rows(sums, left, 5, depth, panel);
    else if (rows == 4)
        vnni_rows(sums, left, 4, depth, panel);
    else if (rows == 3)
        vnni_rows(sums, left, 3, depth, panel);
    else if (rows == 2)
        vnni_rows(sums, left, 2, depth, panel);
    else
        vnni_rows(sums, left, 1, depth, panel);
}

AVX2 static void avx2_multiply(Matrix out, Matrix left, const QuantizedMatrix *right,
                               gboolean backwards)
{
    multiply_with(avx2_tile, out, left, right, backwards);
}

VNNI static void vnni_multiply(Matrix out, Matrix left, const QuantizedMatrix *right,
                               gboolean backwards)
{
    multiply_with(vnni_tile, out, left, right, backwards);
}
#endif

Kernel quantized_best_kernel(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512bw"))
        return KERNEL_AVX512_VNNI;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return KERNEL_AVX2;
#endif
    return KERNEL_PORTABLE;
}

void quantized_multiply(Matrix out, Matrix left, const QuantizedMatrix *right, gboolean backwards)
{
    switch (right->kernel) {
#ifdef __x86_64__
    case KERNEL_AVX512_VNNI:
        vnni_multiply(out, left, right, backwards);
        break;
    case KERNEL_AVX2:
        avx2_multiply(out, left, right, backwards);
        break;
#endif
    default:
        multiply_with(portable_tile, out, left, right, backwards);
    }
}
