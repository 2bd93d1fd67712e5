#include "label-weights.h"

#include "core/config/options.h"

#include <math.h>

static gboolean select_label(const LkLabels *labels, const char *name, uint8_t *selected,
                             GError **error)
{
    int32_t label = lk_labels_find(labels, name);
    if (label != LK_NO_LABEL)
        return selected[label] = TRUE;
    return lk_fail(error, LK_ERROR_CONFIG,
                   "the model has no label '%s'; `lidkit languages` lists them", name);
}

float *lk_weigh_labels(const LkLabels *labels, const char *list, LkSelectLabels select, void *data,
                       GError **error)
{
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
    g_autofree uint8_t *is_named = g_new0(uint8_t, labels->count);
    float rest = 0;
    for (size_t i = 0; i < given.count; i++) {
        float weight = (float)(given.numbers[i] / most);
        g_autofree uint8_t *selected = g_new0(uint8_t, labels->count);
        if (g_str_equal(given.names[i], "*") && lk_labels_find(labels, "*") == LK_NO_LABEL)
            rest = weight;
        else if (select ? !select(data, given.names[i], selected, error)
                        : !select_label(labels, given.names[i], selected, error))
            return NULL;
        /* "pt-BR,pt=0.9" names one label twice. */
        for (size_t label = 0; label < labels->count; label++) {
            weights[label] = MAX(weights[label], selected[label] * weight);
            is_named[label] |= selected[label];
        }
    }
    for (size_t label = 0; label < labels->count; label++)
        weights[label] = is_named[label] ? weights[label] : rest;
    return g_steal_pointer(&weights);
}
