#include "changes.h"

#include "core/plugin/report.h"

#include <stdlib.h>

enum { MOST_LABELS = 10 };

typedef struct {
    const char *label;
    LkTally earlier, later;
    size_t fixed, broken;
} Change;

static double gain(const Change *change)
{
    return lk_tally_f1(change->later) - lk_tally_f1(change->earlier);
}

static int by_gain(const void *left, const void *right)
{
    const Change *first = left, *second = right;
    if (gain(first) != gain(second))
        return gain(first) > gain(second) ? -1 : 1;
    return strcmp(first->label, second->label);
}

/* `sign` is 1 for the gains, which lead the sorted changes, and -1 for the losses. */
static void add_table(LkReport *report, const char *title, const Change *changes, size_t count,
                      int sign)
{
    LkTable *table = lk_report_table(
        report, title, LK_TABLE_PLAIN,
        LK_COLUMNS("label", "items", "fixed", "broken", "f1 before", "f1 after", "change"));
    for (size_t i = 0; i < MIN(count, MOST_LABELS); i++) {
        const Change *change = &changes[sign > 0 ? i : count - 1 - i];
        if (sign * gain(change) <= 0)
            break;
        lk_table_string(table, change->label);
        lk_table_count(table, (int64_t)change->later.gold);
        lk_table_count(table, (int64_t)change->fixed);
        lk_table_count(table, (int64_t)change->broken);
        lk_table_real(table, lk_tally_f1(change->earlier));
        lk_table_real(table, lk_tally_f1(change->later));
        lk_table_real(table, gain(change));
    }
}

json_t *lk_changes_new(LkData *data, const char *earlier_name, const int32_t *earlier,
                       const int32_t *later)
{
    LkLabels labels = lk_data_labels(data);
    LkItems items = lk_data_items(data);
    g_autofree Change *changes = g_new0(Change, labels.count);
    for (size_t i = 0; i < items.batch.count; i++) {
        int32_t gold = items.labels[i];
        Change *change = &changes[gold];
        change->earlier.gold = ++change->later.gold;
        change->earlier.correct += earlier[i] == gold;
        change->later.correct += later[i] == gold;
        change->fixed += earlier[i] != gold && later[i] == gold;
        change->broken += earlier[i] == gold && later[i] != gold;
        if (earlier[i] != LK_NO_LABEL)
            changes[earlier[i]].earlier.predicted++;
        if (later[i] != LK_NO_LABEL)
            changes[later[i]].later.predicted++;
    }
    json_int_t fixed = 0, broken = 0;
    for (size_t label = 0; label < labels.count; label++) {
        changes[label].label = labels.names[label];
        fixed += changes[label].fixed;
        broken += changes[label].broken;
    }
    qsort(changes, labels.count, sizeof *changes, by_gain);

    g_autoptr(LkReport) report = lk_report_new(earlier_name, "changes");
    json_object_set_new(report->json, "metrics",
                        json_pack("{sI sI}", "answers_fixed", fixed, "answers_broken", broken));
    add_table(report, "Labels that gained most", changes, labels.count, 1);
    add_table(report, "Labels that lost most", changes, labels.count, -1);
    return json_incref(report->json);
}
