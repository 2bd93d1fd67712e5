/* The label that an item's hint names. */
#pragma once

#include <lidkit/plugin.h>
#include <string.h>

/* Tries the hint in any letter case, then with fewer and fewer subtags: "pt_BR" is "pt-BR", or
 * else "pt". Gives LK_NO_LABEL when no label matches. */
static inline int32_t find_hinted_label(const LkLabels *labels, LkText hint)
{
    char tag[128];
    if (hint.length == 0 || hint.length >= sizeof tag)
        return LK_NO_LABEL;
    memcpy(tag, hint.data, hint.length);
    tag[hint.length] = '\0';
    for (size_t end = hint.length; end > 0; end--) {
        if (tag[end] && !strchr("-_.@", tag[end]))
            continue;
        tag[end] = '\0';
        int32_t label = lk_labels_find(labels, tag);
        if (label == LK_NO_LABEL && strchr(tag, '_')) {
            char hyphenated[sizeof tag];
            memcpy(hyphenated, tag, end + 1);
            label = lk_labels_find(labels, g_strdelimit(hyphenated, "_", '-'));
        }
        if (label != LK_NO_LABEL)
            return label;
    }
    return LK_NO_LABEL;
}
