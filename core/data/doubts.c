#include "doubts.h"
#include "span.h"

#include <math.h>

#define MAX_UNTABBED_LABELS 1000

typedef struct {
    int32_t label;
    size_t line;
} Untabbed;

Doubts doubts_new(const LkData *data, const char *name, gboolean has_counts)
{
    return (Doubts){.name = name,
                    .data = data,
                    .has_counts = has_counts,
                    .first_item = lk_data_items(data).batch.count,
                    .known_labels = lk_data_labels(data).count,
                    .untabbed = g_array_new(FALSE, FALSE, sizeof(Untabbed))};
}

void doubts_clear(Doubts *doubts)
{
    g_array_unref(doubts->untabbed);
}

/* A row with spaces for its tab looks like one that has lost its label and has a word in the
 * label's place. So a label that such a row brings is in doubt until a row with a tab has it. */
static void note_tab(Doubts *doubts, const LkRow *row)
{
    LkItems items = lk_data_items(doubts->data);
    Untabbed untabbed = {items.labels[items.batch.count - 1], row->line};
    if (row->lacks_tab && doubts->last_label_is_new)
        g_array_append_val(doubts->untabbed, untabbed);
    for (guint index = 0; !row->lacks_tab && index < doubts->untabbed->len; index++)
        if (g_array_index(doubts->untabbed, Untabbed, index).label == untabbed.label)
            g_array_remove_index(doubts->untabbed, index);
}

static gboolean check_tabs(const Doubts *doubts, guint allowed, GError **error)
{
    return doubts->untabbed->len <= allowed ||
           lk_fail(error, LK_ERROR_DATA,
                   "%s:%zu: no tab between the text and its label; remove the line if it is a "
                   "title or a comment",
                   doubts->name, g_array_index(doubts->untabbed, Untabbed, 0).line);
}

/* 12.765 may be a fraction or twelve thousand. Any other fraction in the file settles it. */
static void note_count(Doubts *doubts, const LkRow *row)
{
    LkText line = lk_text_trim(row->bytes);
    gboolean has_three_decimals = line.length > 4 && span_end(line)[-4] == '.' &&
                                  g_ascii_isdigit(span_end(line)[-3]) &&
                                  g_ascii_isdigit(span_end(line)[-2]);
    if (has_three_decimals && row->weight >= 1 && row->weight < 1000)
        doubts->grouped_line = doubts->grouped_line ? doubts->grouped_line : row->line;
    else if (row->weight == floorf(row->weight))
        doubts->has_whole_counts = TRUE;
    else
        doubts->has_fractions = TRUE;
}

static gboolean check_counts(const Doubts *doubts, GError **error)
{
    return !doubts->grouped_line || !doubts->has_whole_counts || doubts->has_fractions ||
           lk_fail(error, LK_ERROR_DATA,
                   "%s:%zu: the count's point may mark thousands or decimals; write whole counts "
                   "without it",
                   doubts->name, doubts->grouped_line);
}

static gboolean last_weight_sums_the_rest(LkItems items, size_t first)
{
    double sum = 0;
    for (size_t item = first; item + 1 < items.batch.count; item++)
        sum += items.weights[item];
    return fabs(items.weights[items.batch.count - 1] - sum) <= 1e-4 * sum;
}

/* A spreadsheet's last row may be "Total" and a number, which would pass for a count or a label. */
static gboolean check_total(const Doubts *doubts, GError **error)
{
    LkItems items = lk_data_items(doubts->data);
    if (items.batch.count < doubts->first_item + 3)
        return TRUE;
    LkText text = items.batch.texts[items.batch.count - 1];
    text.length -= text.data[text.length - 1] == ':';
    if (!span_is(text, "total") && !span_is(text, "grand total") && !span_is(text, "sum"))
        return TRUE;
    const char *label = lk_data_labels(doubts->data).names[items.labels[items.batch.count - 1]];
    gboolean is_total = doubts->has_counts ? last_weight_sums_the_rest(items, doubts->first_item)
                                           : doubts->last_label_is_new && g_ascii_isdigit(*label);
    return !is_total ||
           lk_fail(error, LK_ERROR_DATA, "%s:%zu: this row is a total of the others; remove it",
                   doubts->name, doubts->last_line);
}

gboolean doubts_note(Doubts *doubts, const LkRow *row, GError **error)
{
    size_t labels = lk_data_labels(doubts->data).count;
    doubts->last_label_is_new = labels > doubts->known_labels;
    doubts->known_labels = labels;
    doubts->last_line = row->line;
    if (doubts->has_counts)
        note_count(doubts, row);
    if (row->lacks_tab || doubts->untabbed->len)
        note_tab(doubts, row);
    return check_tabs(doubts, MAX_UNTABBED_LABELS, error);
}

gboolean doubts_settle(const Doubts *doubts, GError **error)
{
    return check_tabs(doubts, 0, error) && check_counts(doubts, error) &&
           check_total(doubts, error);
}
