/* Reads lists of languages with a number each: weights and thresholds. */
#include "core/config/options.h"
#include "core/pipeline/label-weights.h"

static gboolean select_languages(void *languages, const char *name, uint8_t *selected,
                                 GError **error)
{
    return lk_languages_select(languages, name, selected, error);
}

float *lk_model_weigh_labels(const LkModel *model, const char *list, GError **error)
{
    g_autoptr(LkLanguages) languages = lk_languages_new(lk_model_labels(model));
    /* HTTP's Accept-Language writes weights in this way. */
    g_autoptr(GString) plain = g_string_new(list);
    g_string_replace(plain, ";q=", "=", 0);
    g_string_replace(plain, "; q=", "=", 0);
    return lk_weigh_labels(lk_model_labels(model), plain->str, select_languages, languages, error);
}

float *lk_model_thresholds(const LkModel *model, const char *list, GError **error)
{
    static const LkOption option = {.type = LK_OPTION_REAL, .max = 1};
    const LkLabels *labels = lk_model_labels(model);
    g_autoptr(LkLanguages) languages = lk_languages_new(labels);
    g_autoptr(GPtrArray) allocations = g_ptr_array_new_with_free_func(g_free);
    g_autofree float *thresholds = g_new0(float, labels->count);
    g_autofree uint8_t *is_named = g_new0(uint8_t, labels->count);
    g_auto(GStrv) items = lk_value_split(list, ',');
    for (char **item = items; *item; item++) {
        char *equals = strrchr(*item, '=');
        g_autofree char *name = equals ? g_strchomp(g_strndup(*item, equals - *item)) : NULL;
        g_autofree uint8_t *selected = g_new0(uint8_t, labels->count);
        double threshold;
        if (!lk_option_parse(&option, equals ? equals + 1 : *item, ".", &threshold, allocations,
                             error) ||
            (name && !lk_languages_select(languages, name, selected, error)))
            return NULL;
        for (size_t label = 0; label < labels->count; label++) {
            if (name ? selected[label] : !is_named[label])
                thresholds[label] = (float)threshold;
            is_named[label] |= selected[label];
        }
    }
    return g_steal_pointer(&thresholds);
}
