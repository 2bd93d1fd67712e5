/* Least confidences by language and script. */
#include "thresholds.h"

#include "core/config/options.h"
#include "core/pipeline/answers.h"
#include "labels.h"
#include "scripts.h"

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
    char *list;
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

static LkThresholds *read_list(LkLanguages *languages, const char *list, GPtrArray *unknown,
                               GError **error)
{
    static const LkOption option = {.type = LK_OPTION_REAL, .max = 1};
    const LkLabels *labels = lk_languages_labels(languages);
    Table *table = g_malloc0(sizeof *table + labels->count * sizeof *table->labels);
    *table = (Table){{lk_thresholds_accept}, g_strdup(list), labels->count};
    g_autoptr(LkThresholds) thresholds = &table->view;
    g_autoptr(GPtrArray) allocations = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) items = lk_value_split(list, ',');
    for (char **item = items; *item; item++) {
        char *equals = strrchr(*item, '=');
        g_autofree char *name = equals ? g_strchomp(g_strndup(*item, equals - *item)) : NULL;
        double least;
        if (!lk_option_parse(&option, equals ? equals + 1 : *item, ".", &least, allocations, error))
            return NULL;
        for (size_t label = 0; !name && label < labels->count; label++)
            set_least(&table->labels[label], FOR_THE_REST, (float)least);
        if (!name || add_name(table, languages, name, (float)least, unknown ? NULL : error))
            continue;
        if (!unknown)
            return NULL;
        g_ptr_array_add(unknown, g_steal_pointer(&name));
    }
    return g_steal_pointer(&thresholds);
}

LkThresholds *lk_thresholds_new(const LkModel *model, const char *list, GPtrArray *unknown,
                                GError **error)
{
    static const LkLabels none;
    g_autoptr(LkLanguages) languages =
        model ? lk_languages_of_model(model) : lk_languages_new(&none);
    return read_list(languages, list, unknown, error);
}

LkThresholds *lk_thresholds_for_labels(const LkThresholds *thresholds, const LkLabels *labels,
                                       GPtrArray *unknown)
{
    g_autoptr(LkLanguages) languages = lk_languages_new(labels);
    return read_list(languages, ((const Table *)thresholds)->list, unknown, NULL);
}

void lk_thresholds_free(LkThresholds *thresholds)
{
    Table *table = (Table *)thresholds;
    for (size_t label = 0; label < table->count; label++)
        g_clear_pointer(&table->labels[label].by_script, g_array_unref);
    g_free(table->list);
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
