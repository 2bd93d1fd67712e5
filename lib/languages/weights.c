/* Reads lists of languages with a weight each. */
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
    /* HTTP's Accept-Language writes weights in this way. */
    g_autoptr(GString) plain = g_string_new(list);
    g_string_replace(plain, ";q=", "=", 0);
    g_string_replace(plain, "; q=", "=", 0);
    return lk_weigh_labels(lk_model_labels(model), plain->str, select_languages, languages, error);
}
