#include "arrays.h"

gboolean lexicon_damaged(const char *part, GError **error)
{
    return lk_fail(error, LK_ERROR_MODEL, "the lexicon's %s is damaged", part);
}

gboolean load_table(Table *table, const char *name, const char *rows, LkLoad *load, GError **error)
{
    size_t bucket_bytes, row_bytes;
    if (!(table->buckets = lk_load_list(load, name, LK_U8, &bucket_bytes, error)) ||
        !(table->rows = lk_load_list(load, rows, LK_U8, &row_bytes, error)))
        return FALSE;
    if (bucket_bytes < 2 * sizeof(Bucket) || bucket_bytes > UINT32_MAX || row_bytes < MOST_LANES ||
        row_bytes > UINT32_MAX)
        return lk_fail(error, LK_ERROR_MODEL, "the table of %s has an impossible size", name);
    table->bucket_count = bucket_bytes / sizeof(Bucket) - 1;
    table->last_row = row_bytes - MOST_LANES;
    return TRUE;
}

static gboolean is_share(float value)
{
    return value >= 0 && value <= 1;
}

static gboolean lane_is_sound(const Lane *lane, size_t label_count, size_t speller_buckets)
{
    return lane->label < label_count && lane->script < SCRIPT_COUNT && lane->share > 1e-6F &&
           lane->share < 2 && lane->is_dense <= 1 && is_share(lane->unseen) &&
           is_share(lane->mixing) && is_share(lane->overlap) && lane->kin < MOST_DENSE_LANES &&
           ABS(lane->bias) < 100 && ABS(lane->relatives) < 100 &&
           (lane->is_dense || speller_fits(&lane->speller, speller_buckets));
}

static gboolean check_lanes(Lexicon *lexicon, size_t label_count, size_t speller_buckets)
{
    size_t used = 0;
    for (Lane *lane = lexicon->lanes; lane < lexicon->lanes + lexicon->lane_count; lane++)
        if (!lane_is_sound(lane, label_count, speller_buckets) ||
            (used += lane->is_dense ? 0 : lane->speller.bucket_count) > speller_buckets ||
            (lane > lexicon->lanes &&
             (lane->script == lane[-1].script ? lane->is_dense > lane[-1].is_dense
                                              : lane->script < lane[-1].script)))
            return FALSE;
    lay_out_scripts(lexicon);
    for (const Script *script = lexicon->scripts; script < lexicon->scripts + SCRIPT_COUNT;
         script++) {
        if (script->dense > MOST_DENSE_LANES || script->total > LK_MAX_LABELS)
            return FALSE;
        for (size_t lane = 0; lane < script->total; lane++)
            if (script->lanes[lane].kin >= script->width)
                return FALSE;
    }
    return TRUE;
}

gboolean load_common_arrays(Lexicon *lexicon, LkLoad *load, gboolean is_complete, GError **error)
{
    size_t count = load->shape->labels->count, slots = 0;
    const float *stored = NULL;
    if (!alphabet_load(&lexicon->alphabet, load, error) ||
        (is_complete &&
         (!(stored = lk_load_array(load, "popularity", LK_F32, count, error)) ||
          !(lexicon->spellings = lk_load_list(load, "spellings", LK_U16, &slots, error)))))
        return FALSE;
    lexicon->popularities = g_new(float, count);
    for (size_t label = 0; label < count; label++)
        lexicon->popularities[label] = stored ? stored[label] : 1;
    if (!check_lanes(lexicon, count, slots / SPELLER_SLOTS))
        return lexicon_damaged("list of languages", error);
    for (size_t label = 0; label < count; label++)
        if (!(lexicon->popularities[label] >= 0 && lexicon->popularities[label] < 1e12F))
            return lexicon_damaged("popularity", error);
    for (size_t i = 0; i < lexicon->lane_count; i++)
        if (lexicon->popularities[lexicon->lanes[i].label] < 1e-12F)
            return lexicon_damaged("popularity", error);
    return TRUE;
}
