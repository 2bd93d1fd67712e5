/* With label weights w that sum to W, impurity times weight is a constant minus the purity:
 *     Gini:  sum(w^2) / W        entropy:  sum(w ln w) - W ln W
 * Each is a sum of one term per label, so moving a sample across a split updates it at once. */
#include "split.h"

#include "plugins/common/sparse.h"

#include <math.h>

typedef enum { BY_LOW_BITS, BY_HIGH_BITS, BY_FEATURE } SortKey;

static inline uint32_t sort_key(const Cell *cell, SortKey key)
{
    uint32_t bits;
    memcpy(&bits, &cell->magnitude, sizeof bits);
    return key == BY_FEATURE ? cell->feature : key == BY_HIGH_BITS ? ~bits >> 16 : ~bits & 0xffff;
}

static inline void sort_stably(const Cell *from, Cell *to, size_t count, SortKey key, size_t keys)
{
    g_autofree size_t *places = g_new0(size_t, keys + 1);
    for (size_t i = 0; i < count; i++)
        places[sort_key(&from[i], key) + 1]++;
    for (size_t i = 0; i < keys; i++)
        places[i + 1] += places[i];
    for (size_t i = 0; i < count; i++)
        to[places[sort_key(&from[i], key)]++] = from[i];
}

Cell *cells_sort(const Samples *samples, size_t *count)
{
    const LkRows *rows = &samples->rows;
    size_t room = 1;
    for (size_t sample = 0; sample < samples->count; sample++)
        room += sparse_row_length(rows, samples->all[sample].row);
    g_autofree Cell *spare = g_new(Cell, room);
    Cell *cells = g_new(Cell, room);

    size_t used = 0;
    for (uint32_t sample = 0; sample < samples->count; sample++) {
        size_t row = samples->all[sample].row;
        for (size_t entry = rows->starts[row]; entry < rows->starts[row + 1]; entry++) {
            float value = rows->values[entry];
            if (isnormal(value))
                spare[used++] = (Cell){.feature = 2 * rows->indices[entry] + (value < 0),
                                       .sample = sample,
                                       .magnitude = fabsf(value)};
        }
    }
    sort_stably(spare, cells, used, BY_LOW_BITS, 1 << 16);
    sort_stably(cells, spare, used, BY_HIGH_BITS, 1 << 16);
    sort_stably(spare, cells, used, BY_FEATURE, 2 * rows->columns);
    *count = used;
    return cells;
}

static inline double term(double weight, int criterion)
{
    if (criterion == CRITERION_GINI)
        return weight * weight;
    return weight > 0 ? weight * log(weight) : 0;
}

static inline double purity(double terms, double weight, int criterion)
{
    return criterion == CRITERION_GINI ? terms / weight : terms - term(weight, criterion);
}

static float midpoint(float high, float low)
{
    float middle = high / 2 + low / 2;
    return middle < high ? middle : low;
}

/* Of equally good tests, the one on the rarest feature diverts the fewest unseen rows. */
static uint64_t rank_feature(const Population *node, uint32_t feature, uint32_t seed)
{
    uint32_t lot = (feature ^ seed) * 0x9e3779b1U;
    return (uint64_t)node->frequencies[feature] << 32 | (uint32_t)((lot ^ lot >> 15) * 0x85ebca6bU);
}

/* A label's weight on the passing side. It counts only for the feature that last touched it, which
 * saves clearing it for each of the many short features. */
typedef struct {
    double weight;
    uint32_t feature;
} Passed;

__attribute__((always_inline)) static inline Split search(const Samples *samples,
                                                          const Population *node, size_t min_leaf,
                                                          uint32_t seed, int criterion)
{
    g_autofree Passed *passed = g_new0(Passed, samples->label_count);
    double weight = 0, terms = 0;
    for (size_t label = 0; label < samples->label_count; label++) {
        weight += node->label_weights[label];
        terms += term(node->label_weights[label], criterion);
    }

    const Cell *cells = node->cells;
    Split best = {0};
    double best_purity = -INFINITY;
    for (size_t end = 0; end < node->cell_count;) {
        size_t first = end, pass_items = 0;
        uint32_t feature = cells[first].feature;
        double pass_weight = 0, pass_terms = 0, fail_terms = terms;
        gboolean more;
        do {
            const Sample *sample = &samples->all[cells[end].sample];
            Passed *label = &passed[sample->label];
            double total = node->label_weights[sample->label];
            double before = label->feature == feature ? label->weight : 0;
            double after = before + sample->weight;
            *label = (Passed){after, feature};
            pass_terms += term(after, criterion) - term(before, criterion);
            fail_terms += term(total - after, criterion) - term(total - before, criterion);
            pass_weight += sample->weight;
            pass_items += sample->items;

            float magnitude = cells[end++].magnitude;
            more = end < node->cell_count && cells[end].feature == feature;
            float next = more ? cells[end].magnitude : 0;
            if (next == magnitude)
                continue;
            double split_purity = purity(pass_terms, pass_weight, criterion) +
                                  purity(fail_terms, weight - pass_weight, criterion);
            if (!(split_purity >= best_purity) || pass_items < min_leaf ||
                node->items - pass_items < min_leaf)
                continue;
            if (split_purity > best_purity ||
                rank_feature(node, feature, seed) <
                    rank_feature(node, cells[best.first].feature, seed)) {
                best = (Split){.first = first, .end = end, .threshold = midpoint(magnitude, next)};
                best_purity = split_purity;
            }
        } while (more);
    }
    best.gain = best_purity - purity(terms, weight, criterion);
    return best;
}

Split split_find(const Samples *samples, const Population *node, const TreeRules *rules,
                 uint32_t seed)
{
    size_t min_leaf = (size_t)rules->min_leaf;
    return rules->criterion == CRITERION_GINI
               ? search(samples, node, min_leaf, seed, CRITERION_GINI)
               : search(samples, node, min_leaf, seed, CRITERION_ENTROPY);
}
