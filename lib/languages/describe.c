/* Lists and searches labels with all that is known of them. */
#include "core/pipeline/model.h"
#include "core/plugin/report.h"
#include "labels.h"

static json_t *describe_fact(LkLanguage language, LkLanguageFact fact)
{
    return language ? lk_json_text(lk_language_fact(language, fact)) : json_null();
}

static void select_by_other_names(LkLanguages *languages, const char *word, uint8_t *selected)
{
    LkText name;
    for (const char *cursor = NULL; lk_take_other_name(&cursor, &name);) {
        g_autofree char *copy = g_strndup(name.data, name.length);
        if (g_str_match_string(word, copy, TRUE))
            lk_languages_select(languages, copy, selected, NULL);
    }
}

/* The rows of the table "Labels" that the model's output may describe, as objects by label. */
static json_t *describe_learning(const LkModel *model)
{
    json_t *by_label = json_object();
    const LkStep *step = model ? lk_model_output(model) : NULL;
    if (!step || !step->plugin->describe)
        return by_label;
    g_autoptr(LkReport) report = lk_report_new(step->node->name, step->plugin->name);
    step->plugin->describe(step->instance, report);
    size_t index, number, column;
    json_t *table, *row, *heading;
    json_array_foreach (json_object_get(report->json, "tables"), index, table) {
        if (!g_str_equal(json_string_value(json_object_get(table, "title")), "Labels"))
            continue;
        json_array_foreach (json_object_get(table, "rows"), number, row) {
            json_t *facts = json_object();
            json_array_foreach (json_object_get(table, "columns"), column, heading)
                json_object_set(facts, json_string_value(heading), json_array_get(row, column));
            json_object_set_new(by_label, json_string_value(json_object_get(facts, "label")),
                                facts);
        }
    }
    return by_label;
}

static json_t *describe_label(LkLanguages *languages, int32_t label, const json_t *learning)
{
    const char *own = lk_languages_labels(languages)->names[label];
    const char *given = lk_languages_given_name(languages, label);
    LkLanguage language = lk_languages_tag(languages, label)->language;
    json_t *entry = json_pack(
        "{ss so so so}", "label", own, "iso639-3", describe_fact(language, LK_LANGUAGE_ISO639_3),
        "name", given ? json_string(given) : describe_fact(language, LK_LANGUAGE_NAME), "scripts",
        describe_fact(language, LK_LANGUAGE_SCRIPTS));
    const json_t *facts = json_object_get(learning, own);
    if (json_string_length(json_object_get(entry, "scripts")) == 0 &&
        json_string_length(json_object_get(facts, "scripts")) > 0)
        json_object_set(entry, "scripts", json_object_get(facts, "scripts"));
    if (facts) {
        json_object_set(entry, "learned_from", json_object_get(facts, "learned from"));
        json_object_set(entry, "words", json_object_get(facts, "words"));
    }
    return entry;
}

static gboolean has_in_name(LkLanguages *languages, int32_t label, const char *word)
{
    const char *given = lk_languages_given_name(languages, label);
    LkLanguage language = lk_languages_tag(languages, label)->language;
    LkText name = language ? lk_language_fact(language, LK_LANGUAGE_NAME)
                           : lk_span_of(lk_languages_labels(languages)->names[label]);
    g_autofree char *searched = g_strndup(name.data, name.length);
    return g_str_match_string(word, searched, TRUE) ||
           (given && g_str_match_string(word, given, TRUE));
}

char *lk_languages_describe(LkLanguages *languages, const char *search)
{
    const LkLabels *labels = lk_languages_labels(languages);
    g_autofree uint8_t *selected = g_new0(uint8_t, labels->count);
    g_autofree char *word = search ? g_utf8_make_valid(search, -1) : NULL;
    gboolean is_code =
        word && strlen(word) <= 3 && lk_languages_select(languages, word, selected, NULL);
    if (word && !is_code) {
        lk_languages_select(languages, word, selected, NULL);
        select_by_other_names(languages, word, selected);
    }
    g_autoptr(json_t) learning = describe_learning(lk_languages_model(languages));
    json_t *list = json_array();
    for (int32_t label = 0; (size_t)label < labels->count; label++)
        if (!word || selected[label] || (!is_code && has_in_name(languages, label, word)))
            json_array_append_new(list, describe_label(languages, label, learning));
    g_autoptr(json_t) document = json_pack("{so}", "languages", list);
    return lk_json_dump(document);
}
