/* CART, best split first. The cells are sorted once; each node owns a run of them and a run of the
 * samples, and a split partitions both runs without disturbing their order. */
#include "grow.h"

#include "plugins/common/sparse.h"
#include "split.h"

#define SPLITS_PER_REPORT 256

typedef struct {
    size_t first, count;
} Run;

typedef struct {
    Run cells, members, shares;
    int depth;
    Split split;
    uint32_t feature;
    uint32_t children; /* the child that fails the test, then the one that passes; 0 in a leaf */
} Node;

typedef struct {
    uint32_t label;
    float share;
} Share;

typedef struct {
    const Samples *samples;
    const TreeRules *rules;
    GRand *random;
    Cell *cells, *spare_cells;
    uint32_t *frequencies; /* per feature */
    uint32_t *members, *spare_members;
    uint8_t *passes; /* per sample, while its node is being split */
    GArray *nodes, *shares;
    GSequence *splittable; /* node numbers, the largest gain first */
    size_t settled;        /* samples in nodes that cannot be split */
} Grower;

static void grower_clear(Grower *grower)
{
    g_rand_free(grower->random);
    g_free(grower->cells);
    g_free(grower->spare_cells);
    g_free(grower->frequencies);
    g_free(grower->members);
    g_free(grower->spare_members);
    g_free(grower->passes);
    g_array_unref(grower->nodes);
    g_array_unref(grower->shares);
    g_sequence_free(grower->splittable);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Grower, grower_clear)

static Node *node_at(const Grower *grower, size_t number)
{
    return &g_array_index(grower->nodes, Node, number);
}

static int compare_gains(const void *left, const void *right, void *grower)
{
    double left_gain = node_at(grower, GPOINTER_TO_UINT(left))->split.gain;
    double right_gain = node_at(grower, GPOINTER_TO_UINT(right))->split.gain;
    if (left_gain != right_gain)
        return left_gain > right_gain ? -1 : 1;
    return GPOINTER_TO_UINT(left) < GPOINTER_TO_UINT(right) ? -1 : 1;
}

static int compare_shares(const void *left_share, const void *right_share)
{
    const Share *left = left_share, *right = right_share;
    if (left->share != right->share)
        return left->share > right->share ? -1 : 1;
    return left->label < right->label ? -1 : 1;
}

static Run add_shares(Grower *grower, const double *label_weights, double weight)
{
    Run run = {.first = grower->shares->len};
    for (uint32_t label = 0; label < grower->samples->label_count; label++)
        if (label_weights[label] > 0) {
            Share share = {label, (float)(label_weights[label] / weight)};
            g_array_append_val(grower->shares, share);
            run.count++;
        }
    qsort(&g_array_index(grower->shares, Share, run.first), run.count, sizeof(Share),
          compare_shares);
    return run;
}

static void add_node(Grower *grower, Run cells, Run members, int depth)
{
    g_autofree double *label_weights = g_new0(double, grower->samples->label_count);
    Population population = {.cells = grower->cells + cells.first,
                             .cell_count = cells.count,
                             .label_weights = label_weights,
                             .frequencies = grower->frequencies};
    double weight = 0;
    for (size_t i = 0; i < members.count; i++) {
        const Sample *sample = &grower->samples->all[grower->members[members.first + i]];
        label_weights[sample->label] += sample->weight;
        weight += sample->weight;
        population.items += sample->items;
    }

    Node node = {.cells = cells, .members = members, .depth = depth};
    node.shares = add_shares(grower, label_weights, weight);
    if (node.shares.count > 1 && (!grower->rules->max_depth || depth < grower->rules->max_depth))
        node.split =
            split_find(grower->samples, &population, grower->rules, g_rand_int(grower->random));
    g_array_append_val(grower->nodes, node);
    if (node.split.end)
        g_sequence_insert_sorted(grower->splittable, GUINT_TO_POINTER(grower->nodes->len - 1),
                                 compare_gains, grower);
    else
        grower->settled += members.count;
}

/* These two move what passes to the end of its run, and return how much fails. */
static size_t partition_cells(Grower *grower, Run run)
{
    Cell *cells = grower->cells + run.first, *spare = grower->spare_cells;
    const uint8_t *passes = grower->passes;
    size_t failed = 0, passed = 0;
    for (size_t i = 0; i < run.count; i++) {
        Cell cell = cells[i];
        size_t pass = passes[cell.sample];
        cells[failed] = spare[passed] = cell; /* writing both saves a branch */
        failed += 1 - pass;
        passed += pass;
    }
    memcpy(cells + failed, spare, passed * sizeof *cells);
    return failed;
}

static size_t partition_members(Grower *grower, Run run)
{
    uint32_t *members = grower->members + run.first;
    size_t failed = 0, passed = 0;
    for (size_t i = 0; i < run.count; i++) {
        uint32_t sample = members[i];
        if (grower->passes[sample])
            grower->spare_members[passed++] = sample;
        else
            members[failed++] = sample;
        grower->passes[sample] = FALSE;
    }
    memcpy(members + failed, grower->spare_members, passed * sizeof *members);
    return failed;
}

static void split_node(Grower *grower, Node *node)
{
    const Cell *tested = grower->cells + node->cells.first;
    for (size_t i = node->split.first; i < node->split.end; i++)
        grower->passes[tested[i].sample] = TRUE;
    node->feature = tested[node->split.first].feature;
    node->children = grower->nodes->len;

    Run cells = node->cells, members = node->members;
    int depth = node->depth + 1;
    size_t failed_cells = partition_cells(grower, cells);
    size_t failed = partition_members(grower, members);
    add_node(grower, (Run){cells.first, failed_cells}, (Run){members.first, failed}, depth);
    add_node(grower, (Run){cells.first + failed_cells, cells.count - failed_cells},
             (Run){members.first + failed, members.count - failed}, depth);
}

/* Each node's place in the stored order, in which a node's failing child follows it. */
static uint32_t *place_nodes(const Grower *grower)
{
    size_t count = grower->nodes->len;
    g_autofree uint32_t *sizes = g_new0(uint32_t, count);
    for (size_t number = count; number-- > 0;) {
        uint32_t children = node_at(grower, number)->children;
        sizes[number] = 1 + (children ? sizes[children] + sizes[children + 1] : 0);
    }
    uint32_t *places = g_new0(uint32_t, count);
    for (size_t number = 0; number < count; number++) {
        uint32_t children = node_at(grower, number)->children;
        if (children) {
            places[children] = places[number] + 1;
            places[children + 1] = places[children] + sizes[children];
        }
    }
    return places;
}

static void store(const Grower *grower, LkFit *fit)
{
    size_t count = grower->nodes->len;
    g_autofree uint32_t *places = place_nodes(grower);
    uint32_t *columns = lk_fit_array(fit, "columns", LK_U32, count);
    float *thresholds = lk_fit_array(fit, "thresholds", LK_F32, count);
    uint32_t *branches = lk_fit_array(fit, "branches", LK_U32, count);
    uint32_t *starts = lk_fit_array(fit, "starts", LK_U32, count + 1);
    for (size_t number = 0; number < count; number++) {
        const Node *node = node_at(grower, number);
        size_t place = places[number];
        starts[place + 1] = (uint32_t)node->shares.count;
        if (node->children) {
            columns[place] = node->feature / 2;
            thresholds[place] = node->feature % 2 ? -node->split.threshold : node->split.threshold;
            branches[place] = places[node->children + 1];
        }
    }
    for (size_t place = 0; place < count; place++)
        starts[place + 1] += starts[place];

    uint32_t *labels = lk_fit_array(fit, "labels", LK_U32, grower->shares->len);
    float *shares = lk_fit_array(fit, "shares", LK_F32, grower->shares->len);
    for (size_t number = 0; number < count; number++) {
        Run run = node_at(grower, number)->shares;
        for (size_t i = 0; i < run.count; i++) {
            Share share = g_array_index(grower->shares, Share, run.first + i);
            labels[starts[places[number]] + i] = share.label;
            shares[starts[places[number]] + i] = share.share;
        }
    }
}

static gboolean check_size(const Samples *samples, GError **error)
{
    double bytes = 2.0 * sizeof(size_t) * (double)samples->rows.columns;
    for (size_t i = 0; i < samples->count; i++)
        bytes +=
            2.0 * sizeof(Cell) * (double)sparse_row_length(&samples->rows, samples->all[i].row) +
            2.0 * sizeof(Node);
    return lk_check_memory(bytes, "set max_per_label, or use fewer or shorter n-grams", error);
}

gboolean tree_grow(LkFit *fit, const Samples *samples, const TreeRules *rules, GError **error)
{
    if (!check_size(samples, error))
        return FALSE;
    size_t cell_count;
    Cell *cells = cells_sort(samples, &cell_count);
    g_auto(Grower) grower = {.samples = samples,
                             .rules = rules,
                             .random = g_rand_new_with_seed(fit->seed),
                             .cells = cells,
                             .spare_cells = g_new(Cell, cell_count + 1),
                             .frequencies = g_new0(uint32_t, 2 * samples->rows.columns),
                             .members = g_new(uint32_t, samples->count),
                             .spare_members = g_new(uint32_t, samples->count),
                             .passes = g_new0(uint8_t, samples->count),
                             .nodes = g_array_new(FALSE, FALSE, sizeof(Node)),
                             .shares = g_array_new(FALSE, FALSE, sizeof(Share)),
                             .splittable = g_sequence_new(NULL)};
    for (size_t cell = 0; cell < cell_count; cell++)
        grower.frequencies[cells[cell].feature]++;
    for (uint32_t sample = 0; sample < samples->count; sample++)
        grower.members[sample] = sample;

    add_node(&grower, (Run){0, cell_count}, (Run){0, samples->count}, 0);
    for (int leaves = 1; leaves != rules->max_leaves && !g_sequence_is_empty(grower.splittable);
         leaves++) {
        if (!lk_fit_continues(fit, error))
            return FALSE;
        GSequenceIter *best = g_sequence_get_begin_iter(grower.splittable);
        Node *node = node_at(&grower, GPOINTER_TO_UINT(g_sequence_get(best)));
        g_sequence_remove(best);
        split_node(&grower, node);
        if (leaves % SPLITS_PER_REPORT == 0)
            lk_fit_progress(fit, (double)grower.settled / (double)samples->count, NULL);
    }
    store(&grower, fit);
    return TRUE;
}
