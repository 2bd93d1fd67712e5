/* Keeps each lane's log prior up to date with the call's weights and the item's hint. */
#include "detect.h"

#include <math.h>

static void set_biases(const Lexicon *lexicon, Workspace *space, const Script *lanes)
{
    float *biases = space->biases + lanes->offset;
    for (unsigned lane = 0; lane < lanes->width; lane++)
        biases[lane] = EXCLUDED;
    for (unsigned lane = 0; lane < lanes->count; lane++) {
        const Variety *variety = &lanes->varieties[lane];
        float weight = space->weights[variety->label] / space->weight_sum;
        if (weight > 0)
            biases[lane] = logf(weight * variety->share);
        if (weight > 0 && lanes->count > 1 && lexicon->noise > 0)
            biases[lanes->count] = logf((float)lexicon->noise);
    }
}

void set_weights(const Lexicon *lexicon, Workspace *space, const float *weights)
{
    size_t bytes = lexicon->labels->count * sizeof *weights;
    if (!space->weights) {
        space->weights = g_malloc(bytes);
        space->biases = g_new(float, lexicon->lane_count);
        space->row = g_malloc(bytes);
        space->totals = g_new0(double, lexicon->lane_count);
    } else if (memcmp(space->weights, weights, bytes) == 0) {
        return;
    }
    memcpy(space->weights, weights, bytes);
    space->weight_sum = 0;
    space->restricted = FALSE;
    space->hinted = LK_NO_LABEL;
    for (size_t label = 0; label < lexicon->labels->count; label++) {
        space->weight_sum += weights[label];
        space->restricted |= weights[label] == 0;
    }
    for (size_t script = 0; script < SCRIPT_COUNT; script++)
        set_biases(lexicon, space, &lexicon->scripts[script]);
}

void set_hint(const Lexicon *lexicon, Workspace *space, int32_t label)
{
    if (label != LK_NO_LABEL && space->weights[label] == 0)
        label = LK_NO_LABEL;
    if (label == space->hinted)
        return;
    float odds = hint_odds(lexicon);
    for (size_t i = 0; i < lexicon->variety_count; i++) {
        const Variety *variety = &lexicon->varieties[i];
        if ((int32_t)variety->label != label && (int32_t)variety->label != space->hinted)
            continue;
        const Script *lanes = &lexicon->scripts[variety->script];
        float weight = space->weights[variety->label] / space->weight_sum +
                       ((int32_t)variety->label == label ? odds : 0);
        space->biases[lanes->offset + (variety - lanes->varieties)] = logf(weight * variety->share);
    }
    space->hinted = label;
}
