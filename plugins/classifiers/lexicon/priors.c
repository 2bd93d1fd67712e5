/* Keeps each lane's log prior up to date with the call's weights and the item's hint. */
#include "detect.h"

#include <math.h>

/* The chance that a text is not in one of the languages that were asked for. */
#define OUTSIDE_CHANCE 0.002F

static void set_bias(const Lexicon *lexicon, Workspace *space, size_t index, float bias)
{
    const Script *lanes = &lexicon->scripts[lexicon->varieties[index].script];
    if (index - lanes->first < lanes->count)
        space->biases[lanes->offset + index - lanes->first] = bias;
    else
        space->prior_votes[index] = (int16_t)lrintf(MAX(bias, -100) * VOTES_PER_NAT);
}

static float log_prior(const Workspace *space, const Variety *variety, float extra)
{
    return logf((space->weights[variety->label] / space->weight_sum + extra) * variety->share);
}

static float *list_usual_biases(const Lexicon *lexicon)
{
    float *biases = g_new(float, lexicon->variety_count + 1), sum = 0;
    for (size_t label = 0; label < lexicon->labels->count; label++)
        sum += lexicon->popularities[label];
    for (size_t i = 0; i < lexicon->variety_count; i++)
        biases[i] = logf(lexicon->popularities[lexicon->varieties[i].label] / sum *
                         lexicon->varieties[i].share);
    return biases;
}

static void set_script(const Lexicon *lexicon, Workspace *space, unsigned script, gboolean is_usual)
{
    const Script *lanes = &lexicon->scripts[script];
    float *biases = space->biases + lanes->offset, *outside = space->outside_biases + lanes->offset;
    Allowed *allowed = &space->allowed[script];
    *allowed = (Allowed){0};
    for (unsigned lane = 0; lane < lanes->width; lane++)
        biases[lane] = outside[lane] = EXCLUDED;
    for (unsigned lane = 0; lane < lanes->total; lane++) {
        const Variety *variety = &lanes->varieties[lane];
        space->prior_votes[lanes->first + lane] = EXCLUDED_VOTES;
        float weight = space->weights[variety->label],
              usual = space->usual_biases[lanes->first + lane];
        if (weight > 0 && (is_usual || weight / space->weight_sum > 0)) {
            set_bias(lexicon, space, lanes->first + lane,
                     is_usual ? usual : log_prior(space, variety, 0));
            if (lane < lanes->count)
                allowed->dense_count++;
            else if (allowed->sparse_count++ < FEW_SPARSE_LANES)
                allowed->sparse_lanes[allowed->sparse_count - 1] = lane;
        } else if (lane < lanes->count) {
            outside[lane] = logf(OUTSIDE_CHANCE) + usual;
        }
    }
    float dense = EXCLUDED;
    for (unsigned lane = 0; lane < lanes->count; lane++)
        dense = MAX(dense, biases[lane]);
    for (unsigned i = 0; allowed->sparse_count <= FEW_SPARSE_LANES && i < allowed->sparse_count;
         i++)
        allowed->expects_sparse |= space->prior_votes[lanes->first + allowed->sparse_lanes[i]] >
                                   (dense - 1) * VOTES_PER_NAT;
    if (allowed->dense_count && has_tables(lanes) && lexicon->noise > 0)
        biases[lanes->count] = logf((float)lexicon->noise);
}

const float *call_weights(const Lexicon *lexicon, const LkCall *call)
{
    if (!call->label_weights || !call->keeps_prior)
        return call->label_weights ? call->label_weights : lexicon->popularities;
    Workspace *space = call->scratch;
    space->scaled_prior = g_renew(float, space->scaled_prior, lexicon->labels->count);
    for (size_t label = 0; label < lexicon->labels->count; label++)
        space->scaled_prior[label] = call->label_weights[label] * lexicon->popularities[label];
    return space->scaled_prior;
}

void set_weights(const Lexicon *lexicon, Workspace *space, const float *weights)
{
    size_t bytes = lexicon->labels->count * sizeof *weights;
    if (!space->weights) {
        space->weights = g_malloc(bytes);
        space->usual_biases = list_usual_biases(lexicon);
        space->biases = g_new(float, lexicon->lane_count);
        space->outside_biases = g_new(float, lexicon->lane_count);
        space->prior_votes = g_new(int16_t, lexicon->variety_count);
        space->votes = g_new0(int16_t, 1 << LANE_BITS);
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
    for (unsigned script = 0; script < SCRIPT_COUNT; script++)
        if (lexicon->scripts[script].total)
            set_script(lexicon, space, script, weights == lexicon->popularities);
}

static void set_label(const Lexicon *lexicon, Workspace *space, int32_t label, float extra)
{
    if (label == LK_NO_LABEL)
        return;
    for (size_t i = lexicon->label_starts[label]; i < lexicon->label_starts[label + 1]; i++) {
        size_t index = lexicon->label_varieties[i];
        const Variety *variety = &lexicon->varieties[index];
        size_t lane = index - lexicon->scripts[variety->script].first;
        set_bias(lexicon, space, index, log_prior(space, variety, extra));
        if (lane >= lexicon->scripts[variety->script].count)
            space->allowed[variety->script].hinted_lane = extra > 0 ? lane + 1 : 0;
    }
}

void set_hint(const Lexicon *lexicon, Workspace *space, int32_t label)
{
    if (label != LK_NO_LABEL && !(space->weights[label] / space->weight_sum > 0))
        label = LK_NO_LABEL;
    if (label == space->hinted)
        return;
    set_label(lexicon, space, space->hinted, 0);
    set_label(lexicon, space, label, hint_odds(lexicon));
    space->hinted = label;
}

void workspace_clear(void *scratch)
{
    Workspace *space = scratch;
    prose_clear(&space->prose);
    g_free(space->scaled_prior);
    g_free(space->weights);
    g_free(space->usual_biases);
    g_free(space->biases);
    g_free(space->outside_biases);
    g_free(space->prior_votes);
    g_free(space->votes);
    g_free(space->loan_penalties);
    g_free(space->totals);
}
