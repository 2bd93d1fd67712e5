/* Accuracy by text length and by hint, and how often the hint is the gold label. */
#include "plugins/common/hint.h"

enum { MEASURE_CHARACTERS, MEASURE_WORDS };
enum { MAX_OTHER_HINTS = 100 };

typedef struct {
    LkList lengths;
    int measure;
} Breakdown;

static const LkOption options[] = {
    {LK_FIELD(Breakdown, lengths),
     .help = "the greatest length of each group, in rising order; longer texts make a last group",
     .type = LK_OPTION_INTS, .default_value = "5, 10, 20, 40, 80, 160", .min = 1,
     .max = LK_MAX_TEXT_BYTES},
    {LK_FIELD(Breakdown, measure), .help = "what a length counts", .type = LK_OPTION_CHOICE,
     .default_value = "characters", .choices = LK_CHOICES("characters", "words")},
    {0},
};

typedef struct {
    size_t items, correct, hinted_right;
} Group;

static gboolean check(const void *self, G_GNUC_UNUSED size_t input_count, GError **error)
{
    const LkList *lengths = &((const Breakdown *)self)->lengths;
    for (size_t i = 1; i < lengths->count; i++)
        if (lengths->numbers[i] <= lengths->numbers[i - 1])
            return lk_fail(error, LK_ERROR_CONFIG, "lengths: each must be greater than the last");
    return TRUE;
}

static void count_item(Group *group, const LkOutcome *outcome, size_t item)
{
    group->items++;
    group->correct += outcome->predicted[item] == outcome->items.labels[item];
}

static void add_group(LkTable *table, const char *name, const Group *group)
{
    lk_table_string(table, name);
    lk_table_count(table, group->items);
    lk_table_real(table, (double)group->correct / group->items);
}

/* ---- By length ---- */

static size_t measure_text(LkText text, int measure)
{
    size_t length = 0;
    for (size_t i = 0; i < text.length; i++)
        if (measure == MEASURE_CHARACTERS)
            length += (text.data[i] & 0xc0) != 0x80;
        else
            length += !g_ascii_isspace(text.data[i]) && (!i || g_ascii_isspace(text.data[i - 1]));
    return length;
}

static char *name_length_group(const LkList *lengths, size_t group)
{
    double shortest = group ? lengths->numbers[group - 1] + 1 : 1;
    if (group == lengths->count)
        return g_strdup_printf("%.0f+", shortest);
    if (shortest == lengths->numbers[group])
        return g_strdup_printf("%.0f", shortest);
    return g_strdup_printf("%.0f-%.0f", shortest, lengths->numbers[group]);
}

static void report_lengths(const Breakdown *breakdown, const LkOutcome *outcome, LkReport *out)
{
    const LkList *lengths = &breakdown->lengths;
    g_autofree Group *groups = g_new0(Group, lengths->count + 1);
    for (size_t item = 0; item < outcome->items.batch.count; item++) {
        size_t length = measure_text(outcome->items.batch.texts[item], breakdown->measure);
        size_t group = 0;
        while (group < lengths->count && length > lengths->numbers[group])
            group++;
        count_item(&groups[group], outcome, item);
    }

    const char *unit = breakdown->measure == MEASURE_WORDS ? "words" : "characters";
    LkTable *table =
        lk_report_table(out, "By length", LK_TABLE_BARS, LK_COLUMNS(unit, "items", "accuracy"));
    for (size_t group = 0; group <= lengths->count; group++) {
        g_autofree char *name = name_length_group(lengths, group);
        if (groups[group].items)
            add_group(table, name, &groups[group]);
    }
}

/* ---- By hint ---- */

static int compare_names(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
    return g_strcmp0(left, right);
}

/* Hints that name one label are one group; a hint that names none stands for itself. */
static Group *find_hint_group(GTree *groups, const LkLabels *labels, LkText hint, int32_t label)
{
    g_autofree char *name = label != LK_NO_LABEL ? g_strdup(labels->names[label])
                            : hint.length        ? g_strndup(hint.data, hint.length)
                                                 : g_strdup("(none)");
    Group *group = g_tree_lookup(groups, name);
    if (!group && label == LK_NO_LABEL && hint.length &&
        (size_t)g_tree_nnodes(groups) > labels->count + MAX_OTHER_HINTS)
        return find_hint_group(groups, &(LkLabels){1, LK_COLUMNS("(the rest)")}, hint, 0);
    if (!group)
        g_tree_insert(groups, g_steal_pointer(&name), group = g_new0(Group, 1));
    return group;
}

static void report_hints(const LkOutcome *outcome, LkReport *out)
{
    const LkBatch *batch = &outcome->items.batch;
    g_autoptr(GTree) groups = g_tree_new_full(compare_names, NULL, g_free, g_free);
    size_t hinted = 0, hinted_right = 0;
    for (size_t item = 0; batch->hints && item < batch->count; item++) {
        int32_t label = find_hinted_label(outcome->labels, batch->hints[item]);
        Group *group = find_hint_group(groups, outcome->labels, batch->hints[item], label);
        count_item(group, outcome, item);
        group->hinted_right += label == outcome->items.labels[item];
        hinted_right += label == outcome->items.labels[item];
        hinted += batch->hints[item].length > 0;
    }
    if (!hinted)
        return;

    lk_report_metric(out, "hint_equals_label", (double)hinted_right / hinted);
    LkTable *table = lk_report_table(out, "By hint", LK_TABLE_BARS,
                                     LK_COLUMNS("hint", "items", "accuracy", "hint equals label"));
    for (GTreeNode *node = g_tree_node_first(groups); node; node = g_tree_node_next(node)) {
        const Group *group = g_tree_node_value(node);
        add_group(table, g_tree_node_key(node), group);
        lk_table_real(table, (double)group->hinted_right / group->items);
    }
}

static gboolean evaluate(const void *self, const LkOutcome *outcome, LkReport *out,
                         G_GNUC_UNUSED GError **error)
{
    report_hints(outcome, out);
    report_lengths(self, outcome, out);
    return TRUE;
}

LK_PLUGIN(.kind = LK_EVALUATOR, .name = "breakdown",
          .summary = "accuracy by hint and by text length, and how often the hint is the label",
          .options = options, .instance_size = sizeof(Breakdown), .check = check,
          .evaluate = evaluate);
