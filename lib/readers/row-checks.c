#include "row-checks.h"
#include "lib/languages/tags.h"
#include "schema.h"

#include <math.h>

#define MAX_UNTABBED_LABELS 1000
#define MAX_COLUMN_NAME_BYTES 24
#define MIN_ITEMS_PER_RECURRING_LABEL 3
#define NO_TAB                                                                                     \
    "no tab between the text and its label; remove the line if it is a title or a comment"

typedef struct {
    int32_t label;
    size_t line;
} Untabbed;

LkRowChecks lk_row_checks_new(const LkData *data, const LkLayout *layout)
{
    return (LkRowChecks){.name = layout->name,
                         .data = data,
                         .has_counts = strcmp(layout->format, "counts") == 0,
                         .is_conll = strcmp(layout->format, "conll") == 0,
                         .lacks_header = layout->separator && !layout->columns,
                         .first_item = lk_data_items(data).batch.count,
                         .known_labels = lk_data_labels(data).count,
                         .untabbed = g_array_new(FALSE, FALSE, sizeof(Untabbed))};
}

void lk_row_checks_clear(LkRowChecks *checks)
{
    g_array_unref(checks->untabbed);
}

/* A row with spaces for its tab looks like one that has lost its label and has a word in the
 * label's place. So a label that such a row brings is in doubt until a row with a tab has it. */
static void note_tab(LkRowChecks *checks, const LkRow *row)
{
    LkItems items = lk_data_items(checks->data);
    Untabbed untabbed = {items.labels[items.batch.count - 1], row->line};
    if (row->lacks_tab && checks->last_label_is_new)
        g_array_append_val(checks->untabbed, untabbed);
    for (guint index = 0; !row->lacks_tab && index < checks->untabbed->len; index++)
        if (g_array_index(checks->untabbed, Untabbed, index).label == untabbed.label)
            g_array_remove_index(checks->untabbed, index);
}

static gboolean check_tabs(const LkRowChecks *checks, guint allowed, GError **error)
{
    return checks->untabbed->len <= allowed ||
           lk_fail(error, LK_ERROR_DATA, "%s:%zu: " NO_TAB, checks->name,
                   g_array_index(checks->untabbed, Untabbed, 0).line);
}

gboolean lk_row_checks_foresee(const LkRowChecks *checks, const LkRow *row, GError **error)
{
    if (!row->lacks_tab)
        return TRUE;
    LkLabels labels = lk_data_labels(checks->data);
    g_autofree char *label = g_strndup(row->label.data, row->label.length);
    return lk_labels_find(&labels, label) != LK_NO_LABEL || lk_fail(error, LK_ERROR_DATA, NO_TAB);
}

/* 12.765 may be a fraction or twelve thousand. Any other fraction in the file settles it. */
static void note_count(LkRowChecks *checks, const LkRow *row)
{
    LkText line = lk_text_trim(row->bytes);
    gboolean has_three_decimals = line.length > 4 && lk_span_end(line)[-4] == '.' &&
                                  g_ascii_isdigit(lk_span_end(line)[-3]) &&
                                  g_ascii_isdigit(lk_span_end(line)[-2]);
    if (has_three_decimals && row->weight >= 1 && row->weight < 1000)
        checks->grouped_line = checks->grouped_line ? checks->grouped_line : row->line;
    else if (row->weight == floorf(row->weight))
        checks->has_whole_counts = TRUE;
    else
        checks->has_fractions = TRUE;
}

static gboolean check_counts(const LkRowChecks *checks, GError **error)
{
    return !checks->grouped_line || !checks->has_whole_counts || checks->has_fractions ||
           lk_fail(error, LK_ERROR_DATA,
                   "%s:%zu: the count's point may mark thousands or decimals; write whole counts "
                   "without it",
                   checks->name, checks->grouped_line);
}

static gboolean last_weight_sums_the_rest(LkItems items, size_t first)
{
    double sum = 0;
    for (size_t item = first; item + 1 < items.batch.count; item++)
        sum += items.weights[item];
    return fabs(items.weights[items.batch.count - 1] - sum) <= 1e-4 * sum;
}

/* A spreadsheet's last row may be "Total" and a number, which would pass for a count or a label. */
static gboolean check_total(const LkRowChecks *checks, GError **error)
{
    LkItems items = lk_data_items(checks->data);
    if (items.batch.count < checks->first_item + 3)
        return TRUE;
    LkText text = items.batch.texts[items.batch.count - 1];
    text.length -= text.data[text.length - 1] == ':';
    if (!lk_span_is(text, "total") && !lk_span_is(text, "grand total") && !lk_span_is(text, "sum"))
        return TRUE;
    const char *label = lk_data_labels(checks->data).names[items.labels[items.batch.count - 1]];
    gboolean is_total = checks->has_counts ? last_weight_sums_the_rest(items, checks->first_item)
                                           : checks->last_label_is_new && g_ascii_isdigit(*label);
    return !is_total ||
           lk_fail(error, LK_ERROR_DATA, "%s:%zu: this row is a total of the others; remove it",
                   checks->name, checks->last_line);
}

static gboolean could_name_a_column(LkText text)
{
    for (size_t at = 0; at < text.length; at++)
        if (!g_ascii_isalnum(text.data[at]) && !strchr("_- ", text.data[at]))
            return FALSE;
    return text.length <= MAX_COLUMN_NAME_BYTES && g_ascii_isalpha(*text.data);
}

static gboolean names_column(LkText text)
{
    static const char *const names[] = {"form",    "content", "lid",      "langid",
                                        "lang_id", "class",   "category", NULL};
    return lk_span_is_one_of(text, names) || lk_is_usual_column_name(text);
}

/* CoNLL seldom has a header, so it takes a known name. Nearly any three letters are some
 * language's code, "lid" included; few pairs of letters are. */
static gboolean could_be_header(const LkRowChecks *checks, LkText text, LkText label)
{
    if (!could_name_a_column(text) || (label.length == 2 && lk_tag_parse(label).language))
        return FALSE;
    return !checks->is_conll || names_column(text) || names_column(label);
}

/* A header with unknown names passes for a row, but for a label that no other row has. That is odd
 * where it is a column's name, where the other labels recur, or where none of them is as long. */
static gboolean check_first_row(const LkRowChecks *checks, GError **error)
{
    LkItems items = lk_data_items(checks->data);
    LkLabels labels = lk_data_labels(checks->data);
    size_t first = checks->first_item, count = items.batch.count - first;
    if (!checks->lacks_header || count < 3)
        return TRUE;
    LkText text = items.batch.texts[first];
    const char *label = labels.names[items.labels[first]];
    if (!could_be_header(checks, text, lk_span_of(label)))
        return TRUE;
    gboolean is_odd = TRUE;
    for (size_t item = 0; item < items.batch.count; item++) {
        if (item != first && items.labels[item] == items.labels[first])
            return TRUE;
        is_odd &= item <= first || strlen(labels.names[items.labels[item]]) != strlen(label);
    }
    is_odd |= names_column(lk_span_of(label));
    return (!is_odd && count < MIN_ITEMS_PER_RECURRING_LABEL * labels.count) ||
           lk_fail(error, LK_ERROR_DATA,
                   "%s:%zu: if this is a header, set text_column to \"%.*s\" and label_column to "
                   "\"%s\" (--text-column, --label-column); if it is a row, put a header above it",
                   checks->name, checks->first_line, (int)text.length, text.data, label);
}

gboolean lk_row_checks_note(LkRowChecks *checks, const LkRow *row, GError **error)
{
    size_t labels = lk_data_labels(checks->data).count;
    checks->last_label_is_new = labels > checks->known_labels;
    checks->known_labels = labels;
    checks->first_line = checks->first_line ? checks->first_line : row->line;
    checks->last_line = row->line;
    if (checks->has_counts)
        note_count(checks, row);
    if (row->lacks_tab || checks->untabbed->len)
        note_tab(checks, row);
    return check_tabs(checks, MAX_UNTABBED_LABELS, error);
}

gboolean lk_row_checks_finish(const LkRowChecks *checks, GError **error)
{
    return check_tabs(checks, 0, error) && check_counts(checks, error) &&
           check_total(checks, error) && check_first_row(checks, error);
}
