#include "given-names.h"

#include "core/pipeline/model.h"

/* A name is written wherever a label is. */
static gboolean is_sound(const char *name)
{
    return name && *name && strlen(name) <= LK_MAX_LABEL_BYTES && g_utf8_validate(name, -1, NULL) &&
           !strpbrk(name, "\t\r\n");
}

GStrv lk_split_given_name(const char *item)
{
    g_auto(GStrv) pair = g_strsplit(item, "=", 2);
    gboolean is_pair = pair[0] && pair[1] && *g_strstrip(pair[0]) && is_sound(g_strstrip(pair[1]));
    return is_pair ? g_steal_pointer(&pair) : NULL;
}

const char *lk_given_name(const LkModel *model, const char *label)
{
    for (; model; model = model->base) {
        const json_t *name = json_object_get(json_object_get(model->about, "names"), label);
        if (is_sound(json_string_value(name)))
            return json_string_value(name);
    }
    return NULL;
}
