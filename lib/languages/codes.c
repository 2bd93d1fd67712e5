/* Spells labels in the codes that other tools use. */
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
    const char *given =
        is_respelled && codes == LK_CODES_NAME ? lk_languages_given_name(languages, label) : NULL;
    if (given) {
        g_string_append(out, given);
        return;
    }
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
