/* An evaluator's options that list labels. */
#pragma once

#include <lidkit/plugin.h>

/* A mistyped label would change the scores unnoticed. */
static inline gboolean check_label_option(const char *key, const LkList *names,
                                          const LkShape *shape, GError **error)
{
    const LkLabels *labels = shape->scored_labels;
    for (size_t i = 0; labels && i < names->count; i++) {
        if (lk_labels_find(labels, names->names[i]) != LK_NO_LABEL)
            continue;
        g_autofree const char **candidates = g_new0(const char *, labels->count + 1);
        memcpy(candidates, labels->names, labels->count * sizeof *candidates);
        g_autofree char *suggestion = lk_suggest(names->names[i], candidates);
        return lk_fail(error, LK_ERROR_CONFIG,
                       "%s: neither the model nor the data has a label '%s'%s", key,
                       names->names[i], suggestion);
    }
    return TRUE;
}
