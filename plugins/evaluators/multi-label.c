/* Scores for items with several right labels. A label such as "EN-GB,EN-US" is read as a set, and
 * each of its members is a question of yes or no. An abstention is the empty set. */
#include <lidkit/plugin.h>

typedef struct {
    const char *separators;
} MultiLabel;

static const LkOption options[] = {
    {LK_FIELD(MultiLabel, separators), .help = "the characters that may stand between labels",
     .type = LK_OPTION_STRING, .default_value = ",;|"},
    {0},
};

typedef struct {
    char *name;
    LkTally tally;
    gboolean is_averaged;
} Member;

typedef struct {
    const char *separators;
    const LkOutcome *outcome;
    GHashTable *members; /* by their names, case folded */
    GHashTable *sets;    /* an array of members for each label that has been met */
} Sets;

static gboolean check(const void *self, G_GNUC_UNUSED size_t input_count, GError **error)
{
    const char *separators = ((const MultiLabel *)self)->separators;
    return (separators && *separators && g_str_is_ascii(separators)) ||
           lk_fail(error, LK_ERROR_CONFIG, "separators: takes one or more ASCII characters");
}

static void free_member(void *member)
{
    g_free(((Member *)member)->name);
    g_free(member);
}

static Member *find_member(const Sets *sets, const char *name)
{
    g_autofree char *key = g_utf8_casefold(name, -1);
    Member *member = g_hash_table_lookup(sets->members, key);
    if (!member) {
        member = g_memdup2(&(Member){.name = g_strdup(name)}, sizeof *member);
        g_hash_table_insert(sets->members, g_steal_pointer(&key), member);
    }
    return member;
}

static GPtrArray *find_set(const Sets *sets, int32_t label)
{
    GPtrArray *set = g_hash_table_lookup(sets->sets, GINT_TO_POINTER(label));
    if (set)
        return set;
    set = g_ptr_array_new();
    g_hash_table_insert(sets->sets, GINT_TO_POINTER(label), set);
    g_auto(GStrv) names = g_strsplit_set(sets->outcome->labels->names[label], sets->separators, -1);
    for (char **name = names; *name; name++) {
        if (!*g_strstrip(*name) || g_ascii_strcasecmp(*name, LK_UNDETERMINED) == 0)
            continue;
        Member *member = find_member(sets, *name);
        member->is_averaged |= sets->outcome->averaged[label];
        if (!g_ptr_array_find(set, member, NULL))
            g_ptr_array_add(set, member);
    }
    return set;
}

/* Returns whether the two sets are the same. */
static gboolean count_item(GPtrArray *gold, const GPtrArray *predicted)
{
    size_t correct = 0;
    for (guint i = 0; i < gold->len; i++)
        ((Member *)gold->pdata[i])->tally.gold++;
    for (guint i = 0; i < predicted->len; i++) {
        Member *member = predicted->pdata[i];
        gboolean is_right = g_ptr_array_find(gold, member, NULL);
        member->tally.predicted++;
        member->tally.correct += is_right;
        correct += is_right;
    }
    return correct == gold->len && correct == predicted->len;
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const Member *)left)->name, ((const Member *)right)->name);
}

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

static void report_members(const GList *members, LkReport *out)
{
    LkTable *table = lk_report_table(out, "Per label, read as sets", LK_TABLE_BARS,
                                     LK_COLUMNS("label", "precision", "recall", "f1", "items"));
    LkTally all = {0};
    double averaged = 0, sum = 0, weighted_sum = 0;
    for (; members; members = members->next) {
        const Member *member = members->data;
        LkTally tally = member->tally;
        all.gold += tally.gold;
        all.predicted += tally.predicted;
        all.correct += tally.correct;
        if (!member->is_averaged)
            continue;
        averaged++;
        sum += lk_tally_f1(tally);
        weighted_sum += lk_tally_f1(tally) * tally.gold;
        lk_table_string(table, member->name);
        lk_table_real(table, ratio(tally.correct, tally.predicted));
        lk_table_real(table, ratio(tally.correct, tally.gold));
        lk_table_real(table, lk_tally_f1(tally));
        lk_table_count(table, tally.gold);
    }
    lk_report_metric(out, "multilabel_macro_f1", ratio(sum, averaged));
    lk_report_metric(out, "multilabel_weighted_f1", ratio(weighted_sum, all.gold));
    lk_report_metric(out, "multilabel_micro_f1", lk_tally_f1(all));
}

static gboolean evaluate(const void *self, const LkOutcome *outcome, LkReport *out,
                         G_GNUC_UNUSED GError **error)
{
    g_autoptr(GHashTable) members =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_member);
    g_autoptr(GHashTable) by_label =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    Sets sets = {((const MultiLabel *)self)->separators, outcome, members, by_label};
    size_t exact = 0;
    for (size_t item = 0; item < outcome->items.batch.count; item++) {
        GPtrArray *gold = find_set(&sets, outcome->items.labels[item]);
        exact += count_item(gold, find_set(&sets, outcome->predicted[item]));
    }
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_values(members), by_name);
    report_members(sorted, out);
    lk_report_metric(out, "exact_match", ratio(exact, outcome->items.batch.count));
    return TRUE;
}

LK_PLUGIN(.kind = LK_EVALUATOR, .name = "multi-label",
          .summary = "F1 and exact matches where a label lists several right ones, as in en,de",
          .flags = LK_READS_LABEL_SETS | LK_SKIPS_SCORE_ROWS, .options = options,
          .instance_size = sizeof(MultiLabel), .check = check, .evaluate = evaluate);
