/* Least confidences by language and script. */
#include "thresholds.h"

#include "core/base/names.h"
#include "core/config/options.h"
#include "core/pipeline/answers.h"
#include "labels.h"
#include "scripts.h"

#include <math.h>

/* A more particular name wins, wherever it is in the list. */
typedef enum { FOR_THE_REST, FOR_A_LANGUAGE, FOR_A_SCRIPT } Reach;

typedef struct {
    char script[5];
    float least;
} ScriptThreshold;

typedef struct {
    float least;
    Reach reach;
    LkLanguage language;
    GArray *by_script; /* NULL, or the thresholds that depend on the text */
} LabelThreshold;

typedef struct {
    LkThresholds view; /* first, so that either pointer is the other */
    GPtrArray *items;  /* such as "en=0.8" */
    size_t count;
    LabelThreshold labels[];
} Table;

static float least_for_text(const LabelThreshold *label, LkText text)
{
    char script[5];
    lk_find_script(text, label->language, script);
    float least = label->least;
    for (guint i = 0; label->by_script && i < label->by_script->len; i++) {
        const ScriptThreshold *each = &g_array_index(label->by_script, ScriptThreshold, i);
        least = lk_script_covers(each->script, script) ? each->least : least;
    }
    return least;
}

gboolean lk_thresholds_accept(const LkThresholds *thresholds, int32_t label, float confidence,
                              LkText text)
{
    const LabelThreshold *own = &((const Table *)thresholds)->labels[label];
    gboolean passes = confidence >= own->least;
    /* Finding the script takes time, and most answers pass or fail in any. */
    for (guint i = 0; own->by_script && i < own->by_script->len; i++)
        if (passes != (confidence >= g_array_index(own->by_script, ScriptThreshold, i).least))
            return confidence >= least_for_text(own, text);
    return passes;
}

static void set_least(LabelThreshold *label, Reach reach, float least)
{
    if (reach >= label->reach) {
        label->least = least;
        label->reach = reach;
    }
}

/* Returns FALSE if the label has another script than the name. */
static gboolean set_named(LabelThreshold *label, const LkTag *own, const LkTag *name, float least)
{
    if (!name->names_script || !own->language || lk_script_covers(name->script, own->script)) {
        set_least(label, name->names_script ? FOR_A_SCRIPT : FOR_A_LANGUAGE, least);
        return TRUE;
    }
    if (*own->script && !lk_script_covers(own->script, name->script))
        return FALSE;
    ScriptThreshold added = {.least = least};
    memcpy(added.script, name->script, sizeof added.script);
    if (!label->by_script)
        label->by_script = g_array_new(FALSE, FALSE, sizeof added);
    g_array_append_val(label->by_script, added);
    label->language = own->language;
    return TRUE;
}

static gboolean add_name(Table *table, LkLanguages *languages, const char *name, float least,
                         GError **error)
{
    g_autofree uint8_t *selected = g_new0(uint8_t, table->count);
    if (!lk_languages_select(languages, name, selected, error))
        return FALSE;
    LkTag tag = lk_tag_parse(lk_span_of(name));
    gboolean is_set = FALSE;
    for (size_t label = 0; label < table->count; label++)
        is_set |=
            selected[label] && set_named(&table->labels[label],
                                         lk_languages_tag(languages, (int32_t)label), &tag, least);
    return is_set || lk_fail(error, LK_ERROR_CONFIG,
                             "the model has the language of '%s' only in another script", name);
}

/* "en=0.8", or a bare number for the rest. A name that is not the model's goes to `unknown`, unless
 * that is NULL. */
static gboolean add_item(Table *table, LkLanguages *languages, const char *item, GPtrArray *unknown,
                         GError **error)
{
    static const LkOption option = {.type = LK_OPTION_REAL, .max = 1};
    g_autoptr(GPtrArray) allocations = g_ptr_array_new_with_free_func(g_free);
    const char *equals = strrchr(item, '=');
    g_autofree char *name = equals ? g_strchomp(g_strndup(item, equals - item)) : NULL;
    double least;
    if (!lk_option_parse(&option, equals ? equals + 1 : item, ".", &least, allocations, error))
        return FALSE;
    g_ptr_array_add(table->items, g_strdup(item));
    for (size_t label = 0; !name && label < table->count; label++)
        set_least(&table->labels[label], FOR_THE_REST, (float)least);
    if (!name || add_name(table, languages, name, (float)least, unknown ? NULL : error))
        return TRUE;
    if (unknown)
        g_ptr_array_add(unknown, g_steal_pointer(&name));
    return unknown != NULL;
}

/* A row of a file as an item of a list. The cells of a table may also be divided by spaces. */
static char *spell_row(const LkListEntry *row)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    if (!isnan(row->number)) /* after "en=0" it is a decimal comma's, and so stays a fault */
        return g_strconcat(row->text, strchr(row->text, '=') ? "," : "=",
                           g_ascii_formatd(number, sizeof number, "%.9g", row->number), NULL);
    char *item = g_strdup(row->text), *space = strrchr(item, ' ');
    if (space && !strchr(item, '=') && !g_ascii_isalpha(space[1]))
        *space = '=';
    return item;
}

static gboolean add_file(Table *table, LkLanguages *languages, const char *path, GPtrArray *unknown,
                         GError **error)
{
    g_autoptr(GArray) rows = lk_read_list(path, error);
    gboolean has_begun = FALSE;
    unsigned bare_numbers = 0;
    for (guint i = 0; rows && i < rows->len; i++) {
        const LkListEntry *row = &g_array_index(rows, LkListEntry, i);
        g_autofree char *item = spell_row(row);
        gboolean is_heading = !has_begun && i + 1 < rows->len && !strchr(item, '=') &&
                              g_ascii_isalpha(*item) &&
                              lk_languages_find(languages, lk_span_of(item)) == LK_NO_LABEL;
        if (*item == '#' || is_heading)
            continue;
        has_begun = TRUE;
        bare_numbers += !strchr(item, '=');
        if (!add_item(table, languages, item, unknown, error) ||
            (bare_numbers > 1 &&
             !lk_fail(error, LK_ERROR_CONFIG, "a second number has no label"))) {
            g_prefix_error(error, "%s:%zu: ", path, row->line);
            return FALSE;
        }
    }
    return rows != NULL;
}

static Table *new_table(size_t count)
{
    Table *table = g_malloc0(sizeof *table + count * sizeof *table->labels);
    *table = (Table){{lk_thresholds_accept}, g_ptr_array_new_with_free_func(g_free), count};
    return table;
}

LkThresholds *lk_thresholds_new(const LkModel *model, const char *list, char **warning,
                                GError **error)
{
    static const LkLabels none;
    g_autoptr(LkLanguages) languages =
        model ? lk_languages_of_model(model) : lk_languages_new(&none);
    Table *table = new_table(lk_languages_labels(languages)->count);
    g_autoptr(LkThresholds) thresholds = &table->view;
    g_autoptr(GPtrArray) unknown = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) items = lk_value_split(list, ',');
    for (char **item = items; *item; item++)
        if (**item == '@' ? !add_file(table, languages, *item + 1, unknown, error)
                          : !add_item(table, languages, *item, model ? NULL : unknown, error))
            return NULL;
    g_autofree char *names = lk_list_some_labels(unknown);
    if (warning && unknown->len)
        *warning = g_strdup_printf("%u of the thresholds %s for labels that the model lacks: %s",
                                   unknown->len, unknown->len == 1 ? "is" : "are", names);
    return g_steal_pointer(&thresholds);
}

LkThresholds *lk_thresholds_for_labels(const LkThresholds *thresholds, const LkLabels *labels,
                                       GPtrArray *unknown)
{
    g_autoptr(LkLanguages) languages = lk_languages_new(labels);
    const GPtrArray *items = ((const Table *)thresholds)->items;
    Table *table = new_table(labels->count);
    for (guint i = 0; i < items->len; i++)
        add_item(table, languages, items->pdata[i], unknown, NULL);
    return &table->view;
}

void lk_thresholds_free(LkThresholds *thresholds)
{
    Table *table = (Table *)thresholds;
    for (size_t label = 0; label < table->count; label++)
        g_clear_pointer(&table->labels[label].by_script, g_array_unref);
    g_ptr_array_unref(table->items);
    g_free(table);
}

float *lk_model_thresholds(const LkModel *model, const char *list, GError **error)
{
    g_autoptr(LkThresholds) thresholds = lk_thresholds_new(model, list, NULL, error);
    const Table *table = (const Table *)thresholds;
    float *numbers = table ? g_new(float, table->count) : NULL;
    for (size_t label = 0; table && label < table->count; label++) {
        const LabelThreshold *own = &table->labels[label];
        numbers[label] = own->by_script ? least_for_text(own, lk_span_of("")) : own->least;
    }
    return numbers;
}
