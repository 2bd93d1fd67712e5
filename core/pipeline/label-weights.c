/* Reads a list such as "en=3,de" against a model's labels. */
#include "core/config/options.h"

#include <math.h>

/* A tag such as pt-BR is nearest to its language, whatever its other letters resemble. */
static char *suggest_label(const LkLabels *labels, const char *name)
{
    g_autofree char *language = g_strndup(name, strcspn(name, "-_"));
    return lk_suggest(lk_labels_find(labels, language) == LK_NO_LABEL ? name : language,
                      labels->names);
}

float *lk_model_weigh_labels(const LkModel *model, const char *list, GError **error)
{
    const LkLabels *labels = lk_model_labels(model);
    static const LkOption option = {.type = LK_OPTION_WEIGHTS, .max = INFINITY, .required = TRUE};
    g_autoptr(GPtrArray) allocations = g_ptr_array_new_with_free_func(g_free);
    LkList given;
    if (!lk_option_parse(&option, list, ".", &given, allocations, error))
        return NULL;

    double most = 0;
    for (size_t i = 0; i < given.count; i++)
        most = MAX(most, given.numbers[i]);
    if (most == 0) {
        lk_fail(error, LK_ERROR_CONFIG, "'%s' gives no label a weight above 0", list);
        return NULL;
    }
    g_autofree float *weights = g_new0(float, labels->count);
    for (size_t i = 0; i < given.count; i++) {
        int32_t label = lk_labels_find(labels, given.names[i]);
        if (label == LK_NO_LABEL) {
            g_autofree char *suggestion = suggest_label(labels, given.names[i]);
            lk_fail(error, LK_ERROR_CONFIG, "the model has no label '%s'%s", given.names[i],
                    *suggestion ? suggestion : "; `lidkit inspect` lists them");
            return NULL;
        }
        weights[label] = (float)(given.numbers[i] / most);
    }
    return g_steal_pointer(&weights);
}
