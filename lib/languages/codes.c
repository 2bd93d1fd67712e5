/* Spells labels in the codes that other tools use. */
#include "core/base/json.h"
#include "labels.h"
#include "scripts.h"

const char *const *lk_codes_names(void)
{
    static const char *const names[] = {"label", "script", "iso639-3", "fineweb", "name", NULL};
    return names;
}

/* FineWeb-2 names the characters, where BCP 47 names the writing system. */
static const char *fineweb_script(const char *script)
{
    if (g_str_equal(script, "Hans") || g_str_equal(script, "Hant"))
        return "Hani";
    return g_str_equal(script, "Kore") ? "Hang" : script;
}

void lk_languages_spell(LkLanguages *languages, int32_t label, LkCodes codes, LkText text,
                        GString *out)
{
    static const LkLanguageFact facts[] = {[LK_CODES_SCRIPT] = LK_LANGUAGE_TAG,
                                           [LK_CODES_ISO639_3] = LK_LANGUAGE_ISO639_3,
                                           [LK_CODES_FINEWEB] = LK_LANGUAGE_FINEWEB,
                                           [LK_CODES_NAME] = LK_LANGUAGE_NAME};
    gboolean is_respelled =
        label != LK_NO_LABEL && codes != LK_CODES_LABEL && codes < G_N_ELEMENTS(facts);
    LkTag tag = is_respelled ? *lk_languages_tag(languages, label) : (LkTag){0};
    if (!tag.language) {
        g_string_append(out, label == LK_NO_LABEL ? LK_UNDETERMINED
                                                  : lk_languages_labels(languages)->names[label]);
        return;
    }
    LkText code = lk_language_fact(tag.language, facts[codes]);
    g_string_append_len(out, code.data, (gssize)code.length);
    if (codes != LK_CODES_SCRIPT && codes != LK_CODES_FINEWEB)
        return;
    if (!*tag.script || g_str_equal(tag.script, "Hani"))
        lk_find_script(text, tag.language, tag.script);
    g_string_append_c(out, codes == LK_CODES_SCRIPT ? '-' : '_');
    g_string_append(out, codes == LK_CODES_SCRIPT ? tag.script : fineweb_script(tag.script));
}

static json_t *describe_fact(LkLanguage language, LkLanguageFact fact)
{
    return language ? lk_json_text(lk_language_fact(language, fact)) : json_null();
}

/* Adds the common names that the standards do not give. */
static char *searchable_names(LkLanguage language)
{
    static const char *const others[][2] = {
        {"bn", "Bengali"}, {"dv", "Dhivehi Maldivian"}, {"es", "Castilian"}, {"fa", "Farsi"},
        {"ky", "Kirghiz"}, {"my", "Myanmar"},           {"nl", "Flemish"},   {"ny", "Chichewa"},
        {"or", "Oriya"},   {"pa", "Panjabi"},           {"ro", "Moldovan"},  {"si", "Sinhalese"},
        {"sl", "Slovene"}, {"tl", "Filipino"},          {"ug", "Uighur"},    {"zh", "Mandarin"},
    };
    LkText name = lk_language_fact(language, LK_LANGUAGE_NAME),
           tag = lk_language_fact(language, LK_LANGUAGE_TAG);
    const char *other = "";
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (tag.length == strlen(others[i][0]) && memcmp(tag.data, others[i][0], tag.length) == 0)
            other = others[i][1];
    return g_strdup_printf("%.*s %s", (int)name.length, name.data, other);
}

char *lk_languages_describe(LkLanguages *languages, const char *search)
{
    const LkLabels *labels = lk_languages_labels(languages);
    g_autofree uint8_t *selected = g_new0(uint8_t, labels->count);
    g_autofree char *word = search ? g_utf8_make_valid(search, -1) : NULL;
    gboolean is_code =
        word && strlen(word) <= 3 && lk_languages_select(languages, word, selected, NULL);
    if (word && !is_code)
        lk_languages_select(languages, word, selected, NULL);
    json_t *list = json_array();
    for (size_t label = 0; label < labels->count; label++) {
        LkLanguage language = lk_languages_tag(languages, (int32_t)label)->language;
        g_autoptr(json_t) name = describe_fact(language, LK_LANGUAGE_NAME);
        g_autofree char *searched =
            language ? searchable_names(language) : g_strdup(labels->names[label]);
        if (!word || selected[label] || (!is_code && g_str_match_string(word, searched, TRUE)))
            json_array_append_new(
                list, json_pack("{ss so sO so}", "label", labels->names[label], "iso639-3",
                                describe_fact(language, LK_LANGUAGE_ISO639_3), "name", name,
                                "scripts", describe_fact(language, LK_LANGUAGE_SCRIPTS)));
    }
    g_autoptr(json_t) document = json_pack("{so}", "languages", list);
    return lk_json_dump(document);
}
