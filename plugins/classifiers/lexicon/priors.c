/* Keeps each lane's log prior up to date with the call's weights and the item's hint. */
#include "workspace.h"

#include <math.h>

float log_prior_of(const Lexicon *lexicon, const Priors *priors, uint32_t label, float share)
{
    /* With probability hint_trust a text is in the hinted language, and otherwise in any. */
    float hint = (float)(lexicon->hint_trust / (1 - lexicon->hint_trust));
    float prior = priors->weights[label] / priors->weight_sum;
    return logf((prior + (priors->hinted == (int32_t)label ? hint : 0)) * share);
}

static void set_script(const Lexicon *lexicon, Priors *priors, unsigned index)
{
    const Script *script = &lexicon->scripts[index];
    float best_sparse = EXCLUDED, best = EXCLUDED, log_outside = logf(OUTSIDE_CHANCE);
    for (size_t i = script->offset; i < script->offset + script->width + script->codes; i++) {
        const Slot *slot = &lexicon->slots[i];
        priors->allowed[i] = priors->outside[i] = EXCLUDED;
        if (!slot->lane)
            continue;
        if (priors->is_usual)
            priors->allowed[i] = slot->log_prior;
        else if (priors->weights[slot->lane->label] / priors->weight_sum > 1e-30F)
            priors->allowed[i] =
                log_prior_of(lexicon, priors, slot->lane->label, slot->lane->share);
        else
            priors->outside[i] = log_outside + slot->log_prior;
        best = MAX(best, priors->allowed[i]);
        best_sparse = slot->lane->is_dense ? best_sparse : MAX(best_sparse, priors->allowed[i]);
    }
    priors->best_sparse[index] = priors->hinted_sparse[index] = best_sparse;
    if (best > EXCLUDED && lexicon->noise > 0 && script->grams.buckets)
        priors->allowed[script->offset + noise_slot(script)] = logf((float)lexicon->noise);
}

void set_weights(const Lexicon *lexicon, Workspace *space, const float *weights)
{
    Priors *priors = &space->priors;
    size_t bytes = lexicon->labels->count * sizeof *weights;
    if (!priors->weights) {
        priors->weights = g_malloc(bytes);
        priors->allowed = g_new(float, lexicon->slot_count + 1);
        priors->outside = g_new(float, lexicon->slot_count + 1);
    } else if (weights ? !priors->is_usual && memcmp(priors->weights, weights, bytes) == 0
                       : priors->is_usual) {
        return;
    }
    memcpy(priors->weights, weights ? weights : lexicon->popularities, bytes);
    priors->is_usual = !weights;
    priors->is_restricted = FALSE;
    priors->hinted = LK_NO_LABEL;
    priors->weight_sum = 0;
    /* A label that was only taught leaves the others' priors as they were. */
    for (size_t label = 0; label < lexicon->labels->count; label++)
        if (lexicon->popularities[label] > 0) {
            priors->weight_sum += priors->weights[label];
            priors->is_restricted |= priors->weights[label] == 0;
        }
    priors->weight_sum = priors->weight_sum > 0 ? priors->weight_sum : 1;
    for (unsigned script = 0; script < SCRIPT_COUNT; script++)
        if (lexicon->scripts[script].total)
            set_script(lexicon, priors, script);
}

void set_call_weights(const Lexicon *lexicon, Workspace *space, const LkCall *call)
{
    size_t count = call->label_weights && call->keeps_prior ? lexicon->labels->count : 0;
    g_autofree float *scaled = g_new(float, count);
    for (size_t label = 0; label < count; label++) {
        float popularity = lexicon->popularities[label];
        scaled[label] = call->label_weights[label] * (popularity > 0 ? popularity : 1);
    }
    set_weights(lexicon, space, scaled ? scaled : call->label_weights);
}

static void update_label(const Lexicon *lexicon, Priors *priors, int32_t label)
{
    if (label == LK_NO_LABEL)
        return;
    for (size_t i = lexicon->label_starts[label]; i < lexicon->label_starts[label + 1]; i++) {
        const Lane *lane = lexicon->slots[lexicon->label_slots[i]].lane;
        float prior = log_prior_of(lexicon, priors, label, lane->share);
        priors->allowed[lexicon->label_slots[i]] = prior;
        if (!lane->is_dense)
            priors->hinted_sparse[lane->script] = MAX(priors->best_sparse[lane->script], prior);
    }
}

void set_hint(const Lexicon *lexicon, Workspace *space, const LkBatch *batch, size_t item)
{
    Priors *priors = &space->priors;
    int32_t old = priors->hinted,
            label = batch->hints ? lk_languages_find(lexicon->languages, batch->hints[item])
                                 : LK_NO_LABEL;
    if (label != LK_NO_LABEL && !priors->is_usual &&
        !(priors->weights[label] / priors->weight_sum > 1e-30F))
        label = LK_NO_LABEL;
    if (label == old)
        return;
    priors->hinted = label;
    update_label(lexicon, priors, old);
    update_label(lexicon, priors, label);
}

void workspace_clear(void *scratch)
{
    Workspace *space = scratch;
    prose_clear(&space->prose);
    g_free(space->priors.weights);
    g_free(space->priors.allowed);
    g_free(space->priors.outside);
    g_free(space->votes);
    g_free(space->taught_scores);
    g_free(space->folded);
    g_clear_pointer(&space->old_entries, g_byte_array_unref);
}
