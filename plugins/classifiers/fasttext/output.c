#include "output.h"

#include <math.h>
#include <stdlib.h>

/* A panel holds the weights of PANEL rows, dimension by dimension. */
enum { PANEL = 16, TILE_TEXTS = 6, TILE_PANELS = 4 };

/* ---- Setting up ---- */

static int compare_name(const void *name, const void *entry)
{
    return strcmp(name, *(const char *const *)entry);
}

static gboolean place_labels(Output *output, const ModelFile *file, const LkLabels *labels,
                             GError **error)
{
    g_auto(GStrv) names = model_file_labels(file);
    g_autofree uint8_t *is_taken = g_new0(uint8_t, labels->count);
    output->labels = g_new0(int32_t, file->label_count);
    for (size_t i = 0; i < file->label_count; i++) {
        const char *const *found =
            bsearch(names[i], labels->names, labels->count, sizeof *found, compare_name);
        if (!found || labels->count != file->label_count || is_taken[found - labels->names]++)
            return lk_fail(error, LK_ERROR_MODEL, "its labels are not the model's");
        output->labels[i] = (int32_t)(found - labels->names);
    }
    return TRUE;
}

/* Huffman's tree. The file lists the commonest label first, and a fork goes before an equal leaf.
 */
static void build_tree(Output *output, const ModelFile *file)
{
    size_t leaves = output->label_count;
    g_autofree uint64_t *counts = g_new0(uint64_t, 2 * leaves);
    const char *cursor = file->labels;
    for (size_t i = 0; i < leaves; i++)
        counts[i] = take_entry(&cursor).count;

    output->forks = g_malloc_n(leaves, sizeof *output->forks);
    size_t leaves_left = leaves, next_fork = leaves;
    for (size_t node = leaves; node < 2 * leaves - 1; node++) {
        for (size_t side = 0; side < 2; side++) {
            gboolean takes_leaf = leaves_left > 0 && (next_fork == node ||
                                                      counts[leaves_left - 1] < counts[next_fork]);
            size_t child = takes_leaf ? --leaves_left : next_fork++;
            output->forks[node - leaves][side] = child;
            counts[node] += counts[child];
        }
    }
}

gboolean output_init(Output *output, const ModelFile *file, const LkLabels *labels, GError **error)
{
    const size_t unit = PANEL * TILE_PANELS, dimensions = file->dimensions;
    *output = (Output){.loss = file->loss,
                       .dimensions = dimensions,
                       .label_count = file->label_count,
                       .stride = (file->label_count + unit - 1) / unit * unit};
    if (!place_labels(output, file, labels, error))
        return FALSE;

    gboolean is_tree = file->loss == LOSS_HIERARCHICAL;
    output->rows = matrix_expand(&file->output);
    output->panels = g_aligned_alloc0(output->stride, dimensions * sizeof(float), CACHE_LINE);
    for (size_t row = 0; row < output->label_count; row++) {
        size_t place = is_tree ? row : (size_t)output->labels[row];
        float *lane = output->panels + place / PANEL * PANEL * dimensions + place % PANEL;
        for (size_t k = 0; k < dimensions; k++)
            lane[k * PANEL] = output->rows[row * dimensions + k];
    }
    if (is_tree)
        build_tree(output, file);
    else
        g_clear_pointer(&output->rows, g_aligned_free);
    return TRUE;
}

void output_clear(Output *output)
{
    g_free(output->labels);
    g_aligned_free(output->rows);
    g_aligned_free(output->panels);
    g_free(output->forks);
}

/* ---- Logits ---- */

/* With a constant size, the tile stays in registers. Every size adds in the same order, so a text's
 * logits do not depend on its batch. */
INLINE void multiply_tile(const Output *output, const float *vectors, size_t texts, size_t first,
                          size_t panels, float *logits)
{
    size_t dimensions = output->dimensions;
    const float *weights = output->panels + first * dimensions;
    float sums[TILE_TEXTS][PANEL] = {0};
    for (size_t k = 0; k < dimensions; k++) {
#pragma GCC unroll 6
        for (size_t i = 0; i < texts * panels; i++)
#pragma omp simd
            for (size_t j = 0; j < PANEL; j++)
                sums[i][j] += vectors[i / panels * dimensions + k] *
                              weights[(i % panels * dimensions + k) * PANEL + j];
    }
#pragma GCC unroll 6
    for (size_t i = 0; i < texts * panels; i++)
#pragma omp simd
        for (size_t j = 0; j < PANEL; j++)
            logits[i / panels * output->stride + first + i % panels * PANEL + j] = sums[i][j];
}

LK_VECTORIZED static void multiply(const Output *output, const float *vectors, size_t count,
                                   float *logits)
{
    size_t dimensions = output->dimensions, stride = output->stride;
    size_t tiled = count - count % TILE_TEXTS;
    for (size_t band = 0; band < stride; band += PANEL * TILE_PANELS) {
        for (size_t first = band; first < band + PANEL * TILE_PANELS; first += PANEL)
            for (size_t text = 0; text < tiled; text += TILE_TEXTS)
                multiply_tile(output, vectors + text * dimensions, TILE_TEXTS, first, 1,
                              logits + text * stride);
        for (size_t text = tiled; text < count; text++)
            multiply_tile(output, vectors + text * dimensions, 1, band, TILE_PANELS,
                          logits + text * stride);
    }
}

/* ---- The losses. Each scores one text. ---- */

void abstain(LkScores *scores, size_t item)
{
    memset(lk_scores_row(scores, item), 0, scores->labels->count * sizeof(float));
    scores->decisions[item] = LK_NO_LABEL;
    scores->confidences[item] = 0;
}

/* fastText reads the sigmoid from a table, in steps of 1/32 between -8 and 8, and reports 1e-5
 * more. */
LK_VECTORIZED static void tabled_sigmoids(float *values, size_t count)
{
    const float bound = 8, steps = 32, floor = 1e-5F;
    for (size_t i = 0; i < count; i++) {
        float x = values[i], bounded = x > -bound ? x : -bound;
        bounded = bounded < bound ? bounded : bound;
        float step = (float)(int32_t)((bounded + bound) * steps) / steps - bound;
        float sigmoid = 1 / (1 + lk_exp(-step));
        values[i] = (x > bound ? 1 : x >= -bound ? sigmoid : 0) + floor;
    }
}

/* The table makes ties common, and fastText gives them to the last label of its file. */
static void score_one_vs_all(const Output *output, float *logits, const float *weights,
                             LkScores *one)
{
    tabled_sigmoids(logits, output->label_count);
    memcpy(one->probabilities, logits, output->label_count * sizeof *logits);
    lk_scores_normalize(one, weights);
    if (*one->decisions == LK_NO_LABEL)
        return;
    size_t last = output->label_count - 1;
    while (last > 0 &&
           one->probabilities[output->labels[last]] < one->probabilities[*one->decisions])
        last--;
    *one->decisions = output->labels[last];
    *one->confidences = MIN(logits[*one->decisions], 1);
}

/* A fork's logit is the log odds of its second child. Doubles keep the labels apart when `weights`
 * leave only unlikely ones. */
LK_VECTORIZED static void score_whole_tree(const Output *output, float *logits, double *reach,
                                           const float *weights, LkScores *one)
{
    size_t leaves = output->label_count;
    for (size_t fork = 0; fork + 1 < leaves; fork++)
        logits[fork] = lk_exp(MAX(-logits[fork], -80));
    reach[2 * leaves - 2] = 1;
    for (size_t fork = leaves - 1; fork-- > 0;) {
        double second = reach[leaves + fork] * (1 / (1 + logits[fork]));
        reach[output->forks[fork][0]] = second * logits[fork];
        reach[output->forks[fork][1]] = second;
    }
    double total = 0;
    for (size_t leaf = 0; leaf < leaves; leaf++)
        total += reach[leaf] *= weights ? weights[output->labels[leaf]] : 1;
    double scale = 1 / total;
    for (size_t leaf = 0; leaf < leaves; leaf++)
        one->probabilities[output->labels[leaf]] = (float)(reach[leaf] * scale);
    lk_scores_normalize(one, NULL);
}

typedef struct Branch {
    uint32_t node;
    float probability;
} Branch;

/* Follows the likelier child first, and comes back only to branches that could still win. */
LK_VECTORIZED static void search_tree(const Output *output, const float *vector, Branch *waiting,
                                      LkScores *one)
{
    size_t leaves = output->label_count, count = 0;
    Branch best = {0};
    waiting[count++] = (Branch){2 * leaves - 2, 1};
    while (count > 0) {
        Branch branch = waiting[--count];
        while (branch.node >= leaves && branch.probability > best.probability) {
            const uint32_t *children = output->forks[branch.node - leaves];
            const float *row = output->rows + (branch.node - leaves) * output->dimensions;
            float logit = 0;
#pragma omp simd reduction(+ : logit)
            for (size_t k = 0; k < output->dimensions; k++)
                logit += row[k] * vector[k];
            float odds = lk_exp(-fabsf(logit)), likelier = branch.probability / (1 + odds);
            waiting[count++] = (Branch){children[!(logit > 0)], likelier * odds};
            branch = (Branch){children[logit > 0], likelier};
        }
        if (branch.probability > best.probability)
            best = branch;
    }
    *one->decisions = output->labels[best.node];
    *one->confidences = best.probability;
}

/* ---- A group of texts ---- */

void output_buffers_clear(OutputBuffers *buffers)
{
    g_aligned_free(buffers->logits);
    g_free(buffers->reach);
    g_free(buffers->branches);
}

void output_score(const Output *output, OutputBuffers *buffers, const float *vectors,
                  const LkCall *call, LkScores *out)
{
    if (!buffers->logits)
        *buffers = (OutputBuffers){
            .logits = g_aligned_alloc(GROUP_TEXTS, output->stride * sizeof(float), CACHE_LINE),
            .reach = g_new(double, 2 * output->label_count),
            .branches = g_new(Branch, output->label_count)};
    const float *weights = call->label_weights;
    gboolean searches = output->loss == LOSS_HIERARCHICAL && call->best_only && !weights;
    if (!searches)
        multiply(output, vectors, out->count, buffers->logits);

    for (size_t item = 0; item < out->count; item++) {
        float *logits = buffers->logits + item * output->stride;
        /* Scores that nobody reads stay where they are, in the cache. */
        LkScores one = {.count = 1,
                        .labels = out->labels,
                        .probabilities = lk_scores_row(out, call->best_only ? 0 : item),
                        .decisions = out->decisions + item,
                        .confidences = out->confidences + item};
        if (searches) {
            search_tree(output, vectors + item * output->dimensions, buffers->branches, &one);
        } else if (output->loss == LOSS_HIERARCHICAL) {
            score_whole_tree(output, logits, buffers->reach, weights, &one);
        } else if (output->loss == LOSS_SOFTMAX) {
            memcpy(one.probabilities, logits, output->label_count * sizeof *logits);
            lk_scores_softmax(&one, weights);
        } else {
            score_one_vs_all(output, logits, weights, &one);
        }
    }
}
