/* What fitting and loading both work out about the languages. */
#include "lexicon.h"

size_t lay_out_scripts(Script *scripts, const Variety *varieties, const Profile *profiles,
                       size_t count)
{
    size_t offset = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t dense = 0;
        for (; end < count && varieties[end].script == varieties[first].script; end++)
            dense += !profiles || profiles[end].is_dense;
        Script *lanes = &scripts[varieties[first].script];
        *lanes = (Script){.varieties = varieties + first,
                          .profiles = profiles ? profiles + first : NULL,
                          .count = dense,
                          .total = end - first,
                          .width = (dense + LANE_BLOCK) / LANE_BLOCK * LANE_BLOCK,
                          .offset = offset,
                          .first = first};
        offset += lanes->width;
    }
    return offset;
}

void apply_popularity(const LkList *popularity, const LkLabels *labels, float *weights)
{
    for (size_t i = 0; i < popularity->count; i++) {
        int32_t label = lk_labels_find(labels, popularity->names[i]);
        if (label != LK_NO_LABEL)
            weights[label] = (float)popularity->numbers[i];
    }
}

ArrayName script_array(const char *kind, unsigned script)
{
    ArrayName name;
    g_snprintf(name.text, sizeof name.text, "%s %u", kind, script);
    return name;
}
