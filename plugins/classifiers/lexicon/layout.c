/* What fitting and loading both work out about the lanes. */
#include "v1/v1.h"

#include <math.h>

static unsigned round_to_blocks(unsigned count)
{
    return (count + LANE_BLOCK - 1) / LANE_BLOCK * LANE_BLOCK;
}

void lay_out_scripts(Lexicon *lexicon)
{
    const Lane *lanes = lexicon->lanes;
    lexicon->slot_count = 0;
    for (size_t first = 0, end = 0; first < lexicon->lane_count; first = end) {
        Script *script = &lexicon->scripts[lanes[first].script];
        for (script->dense = 0;
             end < lexicon->lane_count && lanes[end].script == lanes[first].script;)
            script->dense += lanes[end++].is_dense;
        script->lanes = lanes + first;
        script->total = end - first;
        script->width = round_to_blocks(owner_slot(script) + 1);
        script->codes = round_to_blocks(code_of_sparse_lane(script->total - script->dense));
        for (script->code_mask = 0; (script->code_mask + 1) << 8 < script->codes;)
            script->code_mask = 2 * script->code_mask + 1;
        script->offset = lexicon->slot_count;
        lexicon->slot_count += script->width + script->codes;
    }
}

static void describe_slots(Lexicon *lexicon, const Script *script, float popularity_sum)
{
    Slot *slots = lexicon->slots + script->offset;
    for (unsigned i = 0; i < script->total; i++) {
        const Lane *lane = &script->lanes[i];
        unsigned slot = slot_of_lane(script, i);
        slots[slot] =
            (Slot){lane, logf(lexicon->popularities[lane->label] / popularity_sum * lane->share),
                   logf((float)lane->word_count + 1), logf(MAX(lane->unseen, 1e-6F)),
                   logf(MAX(lane->overlap, 1e-6F))};
        lexicon->biases[script->offset + slot] = lane->bias;
        if (i > 0 && lane->mixing > 0)
            lexicon->loan_penalties[script->offset + slot] = LOAN_PENALTY * STEPS_PER_NAT;
    }
    for (unsigned slot = 0; slot < script->width; slot++) {
        float lag = script->old_index
                        ? SPELLED_LEAD - OLD_SPELLED_LEAD
                        : LENDING_TRUST * (slots[slot].log_prior - slots[0].log_prior);
        lexicon->lending[script->offset + slot] =
            (int16_t)(slots[slot].lane ? CLAMP(lag, -WORD_CAP, 0) * STEPS_PER_NAT : INT16_MIN / 2);
    }
}

static void group_slots_by_label(Lexicon *lexicon)
{
    uint32_t *starts = lexicon->label_starts = g_new0(uint32_t, lexicon->labels->count + 1);
    lexicon->label_slots = g_new(uint32_t, lexicon->lane_count + 1);
    for (size_t i = 0; i < lexicon->lane_count; i++)
        starts[lexicon->lanes[i].label]++;
    for (size_t label = 0; label < lexicon->labels->count; label++)
        starts[label + 1] += starts[label];
    for (size_t slot = 0; slot < lexicon->slot_count; slot++)
        if (lexicon->slots[slot].lane)
            lexicon->label_slots[--starts[lexicon->slots[slot].lane->label]] = slot;
}

static void forget_prepared(Lexicon *lexicon)
{
    g_free(lexicon->slots);
    g_free(lexicon->biases);
    g_free(lexicon->lending);
    g_free(lexicon->loan_penalties);
    g_free(lexicon->label_starts);
    g_free(lexicon->label_slots);
}

void lexicon_prepare(Lexicon *lexicon, const LkLabels *labels)
{
    forget_prepared(lexicon);
    lexicon->labels = labels;
    lexicon->moves = lexicon->old_moves ? *lexicon->old_moves : USUAL_MOVES;
    lexicon->slots = g_new0(Slot, lexicon->slot_count + 1);
    lexicon->biases = g_new0(float, lexicon->slot_count + 1);
    lexicon->lending = g_new0(int16_t, lexicon->slot_count + 1);
    lexicon->loan_penalties = g_new0(int16_t, lexicon->slot_count + 1);
    float popularity_sum = 0;
    for (size_t label = 0; label < labels->count; label++)
        popularity_sum += lexicon->popularities[label];
    for (unsigned script = 0; script < SCRIPT_COUNT; script++)
        describe_slots(lexicon, &lexicon->scripts[script], popularity_sum);
    group_slots_by_label(lexicon);
    for (unsigned form = 0; form < FORMS; form++) {
        Quoting quoting = quoting_of(&lexicon->weights, form);
        long weight = lrintf(expf(quoting.log_weight) * FULL_WEIGHT);
        lexicon->discounts[form] = (Discount){(int16_t)lrintf(quoting.shift * STEPS_PER_NAT),
                                              (int16_t)MAX(weight, 1), quoting.offset};
    }
}

void lexicon_clear(void *self)
{
    Lexicon *lexicon = self;
    forget_prepared(lexicon);
    g_clear_pointer(&lexicon->languages, lk_languages_free);
    g_free(lexicon->lanes);
    g_free(lexicon->popularities);
    g_free(lexicon->old_indexes);
    g_free(lexicon->taught);
}

void apply_named_weights(const LkList *list, const LkLabels *labels, float *weights)
{
    for (size_t i = 0; i < list->count; i++) {
        int32_t label = lk_labels_find(labels, list->names[i]);
        if (label != LK_NO_LABEL)
            weights[label] = (float)list->numbers[i];
    }
}

ArrayName script_array(const char *kind, unsigned script)
{
    ArrayName name;
    g_snprintf(name.text, sizeof name.text, "%s %u", kind, script);
    return name;
}
