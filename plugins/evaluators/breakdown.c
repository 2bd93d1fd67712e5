/* Accuracy by text length and by hint, and how often the hint is the gold label. */
#include <lidkit/plugin.h>

enum { MEASURE_CHARACTERS, MEASURE_WORDS };
enum { MAX_OTHER_HINTS = 100 };

typedef struct {
    LkList lengths;
    int measure;
    LkList hint_groups;
} Breakdown;

static const LkOption options[] = {
    {LK_FIELD(Breakdown, lengths),
     .help = "the greatest length of each group, in rising order; longer texts make a last group",
     .type = LK_OPTION_INTS, .default_value = "5, 10, 20, 40, 80, 160", .min = 1,
     .max = LK_MAX_TEXT_BYTES},
    {LK_FIELD(Breakdown, measure), .help = "what a length counts", .type = LK_OPTION_CHOICE,
     .default_value = "characters", .choices = LK_CHOICES("characters", "words")},
    {LK_FIELD(Breakdown, hint_groups),
     .help = "groups of hints to compare with the rest, each a hint or NAME=HINT HINT...",
     .type = LK_OPTION_NAMES},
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
    const LkList *groups = &((const Breakdown *)self)->hint_groups;
    for (size_t i = 0; i < groups->count; i++)
        if (*groups->names[i] == '=' || g_str_has_suffix(groups->names[i], "="))
            return lk_fail(error, LK_ERROR_CONFIG, "hint_groups: '%s' needs a name and hints",
                           groups->names[i]);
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

typedef struct {
    GTree *groups;    /* by name */
    LkLabels listed;  /* the hints of `hint_groups`, */
    GPtrArray *hints; /* which this holds, */
    GPtrArray *homes; /* and the group of each */
    LkLanguages *listed_languages;
} Grouping;

static Group *group_named(GTree *groups, const char *name)
{
    Group *group = g_tree_lookup(groups, name);
    if (!group)
        g_tree_insert(groups, g_strdup(name), group = g_new0(Group, 1));
    return group;
}

/* A listed group has its row even when it is empty, so that a mistyped hint shows. */
static void start_grouping(Grouping *grouping, const LkList *listed)
{
    *grouping = (Grouping){.groups = g_tree_new_full(compare_names, NULL, g_free, g_free),
                           .hints = g_ptr_array_new_with_free_func(g_free),
                           .homes = g_ptr_array_new()};
    for (size_t i = 0; i < listed->count; i++) {
        g_auto(GStrv) sides = g_strsplit(listed->names[i], "=", 2);
        g_auto(GStrv) hints = g_strsplit_set(sides[1] ? sides[1] : sides[0], " \t", -1);
        Group *group = group_named(grouping->groups, g_strchomp(sides[0]));
        for (GStrv hint = hints; *hint; hint++) {
            if (**hint) {
                g_ptr_array_add(grouping->hints, g_strdup(*hint));
                g_ptr_array_add(grouping->homes, group);
            }
        }
    }
    grouping->listed =
        (LkLabels){grouping->hints->len, (const char *const *)grouping->hints->pdata};
    grouping->listed_languages = lk_languages_new(&grouping->listed);
}

static void clear_grouping(Grouping *grouping)
{
    lk_languages_free(grouping->listed_languages);
    g_tree_unref(grouping->groups);
    g_ptr_array_unref(grouping->hints);
    g_ptr_array_unref(grouping->homes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Grouping, clear_grouping)

/* Unless groups are listed, hints that name one label are one group, and a hint that names none
 * stands for itself. */
static Group *find_hint_group(const Grouping *grouping, const LkLabels *labels, LkText hint,
                              int32_t label)
{
    if (hint.length == 0)
        return group_named(grouping->groups, "(none)");
    if (grouping->listed.count) {
        int32_t listed = lk_languages_find(grouping->listed_languages, hint);
        return listed == LK_NO_LABEL ? group_named(grouping->groups, "(the rest)")
                                     : grouping->homes->pdata[listed];
    }
    if (label != LK_NO_LABEL)
        return group_named(grouping->groups, labels->names[label]);
    g_autofree char *name = g_strndup(hint.data, hint.length);
    gboolean has_room = (size_t)g_tree_nnodes(grouping->groups) <= labels->count + MAX_OTHER_HINTS;
    return group_named(grouping->groups,
                       has_room || g_tree_lookup(grouping->groups, name) ? name : "(the rest)");
}

static void report_hints(const Breakdown *breakdown, const LkOutcome *outcome, LkReport *out)
{
    const LkBatch *batch = &outcome->items.batch;
    g_auto(Grouping) grouping;
    start_grouping(&grouping, &breakdown->hint_groups);
    g_autoptr(LkLanguages) languages = lk_languages_new(outcome->labels);
    size_t hinted = 0, hinted_right = 0;
    for (size_t item = 0; batch->hints && item < batch->count; item++) {
        int32_t label = lk_languages_find(languages, batch->hints[item]);
        Group *group = find_hint_group(&grouping, outcome->labels, batch->hints[item], label);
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
    for (GTreeNode *node = g_tree_node_first(grouping.groups); node;
         node = g_tree_node_next(node)) {
        const Group *group = g_tree_node_value(node);
        add_group(table, g_tree_node_key(node), group);
        lk_table_real(table, (double)group->hinted_right / group->items);
    }
}

static gboolean evaluate(const void *self, const LkOutcome *outcome, LkReport *out,
                         G_GNUC_UNUSED GError **error)
{
    report_hints(self, outcome, out);
    report_lengths(self, outcome, out);
    return TRUE;
}

LK_PLUGIN(.kind = LK_EVALUATOR, .name = "breakdown",
          .summary = "accuracy by hint and by text length, and how often the hint is the label",
          .flags = LK_SKIPS_SCORE_ROWS, .options = options, .instance_size = sizeof(Breakdown),
          .check = check, .evaluate = evaluate);
