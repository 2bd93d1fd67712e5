/* Reads lists of languages with a weight each. */
#include "core/base/span.h"
#include "core/pipeline/label-weights.h"

#include <lidkit/lidkit.h>

static gboolean select_languages(void *languages, const char *name, uint8_t *selected,
                                 GError **error)
{
    return lk_languages_select(languages, name, selected, error);
}

float *lk_model_weigh_labels(const LkModel *model, const char *list, GError **error)
{
    g_autoptr(LkLanguages) languages = lk_languages_of_model(model);
    /* HTTP's Accept-Language writes "en;q=0.5", and may have empty items. */
    g_autoptr(GString) plain = g_string_new(NULL);
    for (LkText rest = lk_span_of(list); rest.length;) {
        LkText item = lk_text_trim(lk_span_take_until(&rest, ',')), weight = item;
        LkText name = lk_span_take_until(&weight, ';');
        gboolean has_weight = lk_span_is(lk_text_trim(lk_span_take_until(&weight, '=')), "q");
        if (item.length && plain->len)
            g_string_append_c(plain, ',');
        g_string_append_len(plain, item.data, (gssize)(has_weight ? name : item).length);
        if (has_weight)
            g_string_append_printf(plain, "=%.*s", (int)weight.length, weight.data);
    }
    return lk_weigh_labels(lk_model_labels(model), plain->str, select_languages, languages, error);
}
