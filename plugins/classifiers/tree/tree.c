/* A decision tree over sparse rows. grow.h describes its arrays. */
#include "grow.h"

#include <math.h>

/* A row passes when its value times `sign` is above `threshold`. Every row passes a leaf's test, so
 * the loop over failed tests needs no other way out. */
typedef struct {
    uint32_t column;
    float sign, threshold;
    uint32_t branch;
} Test;

typedef struct {
    TreeRules rules;
    LkList class_weights;

    const LkShape *shape;
    size_t node_count;
    Test *tests;
    const uint32_t *starts, *labels;
    const float *shares;
} Tree;

typedef struct {
    float *values; /* one row, dense; all zeros between rows */
} Scratch;

static const LkOption options[] = {
    {.name = "criterion",
     .help = "the impurity that splits reduce",
     .type = LK_OPTION_CHOICE,
     .offset = offsetof(Tree, rules.criterion),
     .default_value = "gini",
     .choices = LK_CHOICES("gini", "entropy")},
    {.name = "max_depth",
     .help = "the most tests on a path; 0 for no limit",
     .type = LK_OPTION_INT,
     .offset = offsetof(Tree, rules.max_depth),
     .default_value = "0",
     .max = 1e9},
    {.name = "max_leaves",
     .help = "the most leaves, reached by making the best splits first; 0 for no limit",
     .type = LK_OPTION_INT,
     .offset = offsetof(Tree, rules.max_leaves),
     .default_value = "0",
     .max = 1e9},
    {.name = "min_leaf",
     .help = "the fewest training items in a leaf, whatever their weights",
     .type = LK_OPTION_INT,
     .offset = offsetof(Tree, rules.min_leaf),
     .default_value = "1",
     .min = 1,
     .max = 1e9},
    CLASS_WEIGHTS_OPTION(Tree),
    {0},
};

static gboolean fit(const void *self, LkFit *fitting, GError **error)
{
    const Tree *tree = self;
    g_autoptr(Samples) samples = samples_merge(fitting, &tree->class_weights, error);
    return samples && tree_grow(fitting, samples, &tree->rules, error);
}

static gboolean load_tests(Tree *tree, LkLoad *loading, GError **error)
{
    const uint32_t *columns = lk_load_list(loading, "columns", LK_U32, &tree->node_count, error);
    size_t count = tree->node_count;
    const float *thresholds;
    const uint32_t *branches;
    if (!columns || !(thresholds = lk_load_array(loading, "thresholds", LK_F32, count, error)) ||
        !(branches = lk_load_array(loading, "branches", LK_U32, count, error)))
        return FALSE;
    if (!count)
        return lk_fail(error, LK_ERROR_MODEL, "the tree has no nodes");

    tree->tests = g_new(Test, count);
    for (size_t node = 0; node < count; node++) {
        if (!branches[node]) {
            tree->tests[node] = (Test){.threshold = -1};
            continue;
        }
        if (branches[node] <= node || branches[node] >= count ||
            columns[node] >= tree->shape->columns)
            return lk_fail(error, LK_ERROR_MODEL, "node %zu points outside the tree", node);
        tree->tests[node] = (Test){.column = columns[node],
                                   .sign = copysignf(1, thresholds[node]),
                                   .threshold = fabsf(thresholds[node]),
                                   .branch = branches[node]};
    }
    return TRUE;
}

static gboolean load_shares(Tree *tree, LkLoad *loading, GError **error)
{
    tree->starts = lk_load_array(loading, "starts", LK_U32, tree->node_count + 1, error);
    if (!tree->starts)
        return FALSE;
    size_t count = tree->starts[tree->node_count];
    if (!(tree->labels = lk_load_array(loading, "labels", LK_U32, count, error)) ||
        !(tree->shares = lk_load_array(loading, "shares", LK_F32, count, error)))
        return FALSE;

    for (size_t node = 0; node < tree->node_count; node++)
        if (tree->starts[node] >= tree->starts[node + 1])
            return lk_fail(error, LK_ERROR_MODEL, "node %zu has no label", node);
    for (size_t i = 0; i < count; i++)
        if (tree->labels[i] >= tree->shape->labels->count ||
            !(tree->shares[i] >= 0 && tree->shares[i] <= 1))
            return lk_fail(error, LK_ERROR_MODEL, "a node has an impossible label or share");
    return TRUE;
}

static gboolean load(void *self, LkLoad *loading, GError **error)
{
    Tree *tree = self;
    tree->shape = loading->shape;
    return load_tests(tree, loading, error) && load_shares(tree, loading, error);
}

static void clear(void *self)
{
    g_free(((Tree *)self)->tests);
}

static void clear_scratch(void *scratch)
{
    g_free(((Scratch *)scratch)->values);
}

static float *dense_row(const Tree *tree, Scratch *scratch)
{
    if (!scratch->values)
        scratch->values = g_new0(float, tree->shape->columns + 1);
    return scratch->values;
}

static inline void spread_row(const LkRows *rows, size_t item, float *values)
{
    for (size_t entry = rows->starts[item]; entry < rows->starts[item + 1]; entry++)
        values[rows->indices[entry]] += rows->values[entry];
}

static inline void erase_row(const LkRows *rows, size_t item, float *values)
{
    for (size_t entry = rows->starts[item]; entry < rows->starts[item + 1]; entry++)
        values[rows->indices[entry]] = 0;
}

static inline gboolean fails(const Test *test, const float *values)
{
    return values[test->column] * test->sign <= test->threshold;
}

/* The child that a row goes to, or 0 from a leaf. */
static size_t next_node(const Tree *tree, size_t node, const float *values)
{
    return fails(&tree->tests[node], values) ? node + 1 : tree->tests[node].branch;
}

static inline size_t find_leaf(const Tree *tree, const float *values)
{
    for (const Test *test = tree->tests;; test = &tree->tests[test->branch]) {
#pragma GCC unroll 4
        for (gboolean failed = fails(test, values); failed;)
            failed = fails(++test, values);
        if (!test->branch)
            return (size_t)(test - tree->tests);
    }
}

/* A leaf may hold only excluded labels; the last node on the path with another answers for it. */
static size_t find_allowed_node(const Tree *tree, const float *values, const float *label_weights)
{
    size_t found = 0;
    for (size_t node = 0; (node = next_node(tree, node, values)); found = node) {
        size_t i = tree->starts[node];
        while (i < tree->starts[node + 1] && label_weights[tree->labels[i]] == 0)
            i++;
        if (i == tree->starts[node + 1])
            break;
    }
    return found;
}

static gboolean predict(const void *self, const LkCall *call, LkScores *out,
                        G_GNUC_UNUSED GError **error)
{
    const Tree *tree = self;
    const float *label_weights = call->label_weights;
    gboolean needs_shares = !call->best_only || label_weights;
    float *values = dense_row(tree, call->scratch);
    if (needs_shares)
        memset(out->probabilities, 0, out->count * out->labels->count * sizeof(float));

    g_autofree size_t *nodes = g_new(size_t, out->count);
    for (size_t item = 0; item < out->count; item++) {
        spread_row(call->input.rows, item, values);
        nodes[item] = label_weights ? find_allowed_node(tree, values, label_weights)
                                    : find_leaf(tree, values);
        erase_row(call->input.rows, item, values);
    }
    /* In a loop of their own, these cache misses overlap. */
    for (size_t item = 0; item < out->count; item++) {
        const uint32_t *start = tree->starts + nodes[item];
        out->decisions[item] = (int32_t)tree->labels[*start];
        out->confidences[item] = tree->shares[*start];
        for (size_t i = start[0]; needs_shares && i < start[1]; i++)
            lk_scores_row(out, item)[tree->labels[i]] = tree->shares[i];
    }
    if (label_weights)
        lk_scores_normalize(out, label_weights);
    return TRUE;
}

static void describe(const void *self, LkReport *out)
{
    const Tree *tree = self;
    g_autofree uint32_t *depths = g_new0(uint32_t, tree->node_count);
    size_t leaves = 0, depth = 0;
    for (size_t node = 0; node < tree->node_count; node++) {
        uint32_t branch = tree->tests[node].branch;
        if (branch)
            depths[node + 1] = depths[branch] = depths[node] + 1;
        leaves += !branch;
        depth = MAX(depth, depths[node]);
    }
    lk_report_metric(out, "leaves", (double)leaves);
    lk_report_metric(out, "depth", (double)depth);
}

static void explain(const void *self, const LkCall *call, G_GNUC_UNUSED const LkScores *scores,
                    size_t item, LkReport *out)
{
    const Tree *tree = self;
    float *values = dense_row(tree, call->scratch);
    spread_row(call->input.rows, item, values);

    LkTable *table = lk_report_table(
        out, "Path", LK_TABLE_PLAIN,
        LK_COLUMNS("feature", "value", "is", "threshold", "leading label", "share"));
    g_autoptr(GString) name = g_string_new(NULL);
    for (size_t node = 0, next; (next = next_node(tree, node, values)); node = next) {
        const Test *test = &tree->tests[node];
        lk_shape_name_column(tree->shape, test->column, g_string_truncate(name, 0));
        lk_table_text(table, (LkText){name->str, name->len});
        lk_table_real(table, values[test->column]);
        if (test->sign > 0)
            lk_table_string(table, fails(test, values) ? "at most" : "above");
        else
            lk_table_string(table, fails(test, values) ? "at least" : "below");
        lk_table_real(table, test->sign * test->threshold);
        lk_table_string(table, tree->shape->labels->names[tree->labels[tree->starts[next]]]);
        lk_table_real(table, tree->shares[tree->starts[next]]);
    }
    erase_row(call->input.rows, item, values);
}

LK_PLUGIN(.kind = LK_CLASSIFIER, .name = "tree",
          .summary = "a decision tree (CART); the pipeline's seed chooses among equal splits",
          .takes = LK_FLOW_ROWS, .flags = LK_ADDS_REPEATED_COLUMNS | LK_IGNORES_CONTEXT,
          .options = options, .instance_size = sizeof(Tree), .scratch_size = sizeof(Scratch),
          .fit = fit, .load = load, .clear = clear, .clear_scratch = clear_scratch,
          .predict = predict, .describe = describe, .explain = explain);
