/* What fitting and loading both work out about the languages. */
#include "lexicon.h"

size_t lay_out_scripts(Script *scripts, const Variety *varieties, size_t count)
{
    size_t offset = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && varieties[end].script == varieties[first].script)
            end++;
        Script *lanes = &scripts[varieties[first].script];
        *lanes = (Script){.varieties = varieties + first,
                          .count = end - first,
                          .width = (end - first + LANE_BLOCK) / LANE_BLOCK * LANE_BLOCK,
                          .offset = offset};
        offset += lanes->width;
    }
    return offset;
}

float *weigh_popularity(const LkList *popularity, const LkLabels *labels)
{
    float *weights = g_new(float, labels->count);
    for (size_t label = 0; label < labels->count; label++)
        weights[label] = 1;
    for (size_t i = 0; i < popularity->count; i++) {
        int32_t label = lk_labels_find(labels, popularity->names[i]);
        if (label != LK_NO_LABEL)
            weights[label] = (float)popularity->numbers[i];
    }
    return weights;
}
