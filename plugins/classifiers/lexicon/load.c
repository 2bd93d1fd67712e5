/* Loads a lexicon's own tables, those of an older release, or those of its base. */
#include "load.h"

#include "arrays.h"
#include "taught.h"
#include "v1/v1.h"

static gboolean load_weights(Weights *weights, LkLoad *load, GError **error)
{
    size_t count = sizeof *weights / sizeof(float);
    const float *stored = lk_load_array(load, "weights", LK_F32, count, error);
    if (!stored)
        return FALSE;
    memcpy(weights, stored, sizeof *weights);
    for (size_t i = 0; i < count; i++)
        if (!(ABS(stored[i]) < 100))
            return lexicon_damaged("list of weights", error);
    return (weights->scale > 0.001F && weights->growth >= 0) ||
           lexicon_damaged("list of weights", error);
}

static gboolean load_script(Script *script, unsigned index, LkLoad *load, GError **error)
{
    ArrayName rows = script_array("rows", index);
    size_t numbers;
    if (!load_table(&script->words, script_array("words", index).text, rows.text, load, error) ||
        !load_table(&script->grams, script_array("n-grams", index).text, rows.text, load, error))
        return FALSE;
    if (script->codes == 0)
        return TRUE;
    if (!(script->list_starts = lk_load_array(load, script_array("list starts", index).text, LK_U32,
                                              script->words.last_row / script->width + 2, error)) ||
        !(script->lists =
              lk_load_list(load, script_array("lists", index).text, LK_U16, &numbers, error)))
        return FALSE;
    script->list_cells = numbers;
    return TRUE;
}

static gboolean load_own_tables(Lexicon *lexicon, LkLoad *load, GError **error)
{
    size_t numbers;
    const Lane *lanes = lk_load_list(load, "lanes", LK_U32, &numbers, NULL);
    if (!lanes)
        return load_old_lexicon(lexicon, load, error);
    lexicon->lane_count = numbers * sizeof(uint32_t) / sizeof *lanes;
    lexicon->lanes = g_memdup2(lanes, lexicon->lane_count * sizeof *lanes);
    if (!load_common_arrays(lexicon, load, TRUE, error) ||
        !load_weights(&lexicon->weights, load, error))
        return FALSE;
    for (unsigned script = 0; script < SCRIPT_COUNT; script++)
        if (lexicon->scripts[script].total &&
            !load_script(&lexicon->scripts[script], script, load, error))
            return FALSE;
    return TRUE;
}

gboolean lexicon_load(void *self, LkLoad *load, GError **error)
{
    Lexicon *lexicon = self;
    const LkLabels *labels = load->shape->labels;
    if (!(load->base ? borrow_tables(lexicon, load->base, labels, error)
                     : load_own_tables(lexicon, load, error)) ||
        !load_taught_lanes(lexicon, load, error))
        return FALSE;
    lexicon->languages = lk_languages_new(labels);
    lexicon_prepare(lexicon, labels);
    return TRUE;
}
