/* Checks a lexicon's arrays, which are then used where they lie. */
#include "lexicon.h"

static gboolean damaged(const char *part, GError **error)
{
    return lk_fail(error, LK_ERROR_MODEL, "the lexicon's %s is damaged", part);
}

static gboolean is_share(float value)
{
    return value >= 0 && value <= 1;
}

static gboolean load_profiles(Lexicon *lexicon, LkLoad *load, GError **error)
{
    size_t numbers = lexicon->variety_count * sizeof(Profile) / sizeof(uint32_t), slots;
    if (!(lexicon->profiles = lk_load_array(load, "profiles", LK_U32, numbers, error)) ||
        !(lexicon->spellings = lk_load_list(load, "spellings", LK_U16, &slots, error)))
        return FALSE;
    for (size_t i = 0, buckets = 0; i < lexicon->variety_count; i++) {
        const Profile *profile = &lexicon->profiles[i];
        const Speller *speller = &profile->speller;
        gboolean follows_sparse = i > 0 && !profile[-1].is_dense &&
                                  lexicon->varieties[i].script == lexicon->varieties[i - 1].script;
        if (profile->is_dense > !follows_sparse || profile->kin >= MOST_DENSE_LANES ||
            !is_share(profile->unseen) || !is_share(profile->mixing) ||
            !is_share(profile->overlap) || !is_share(speller->letter_cost / 100) ||
            speller->bucket_count == 0 ||
            (buckets += speller->bucket_count) > slots / SPELLER_SLOTS ||
            (size_t)speller->first_bucket + speller->bucket_count > slots / SPELLER_SLOTS)
            return damaged("list of languages", error);
    }
    return TRUE;
}

static gboolean load_varieties(Lexicon *lexicon, LkLoad *load, GError **error)
{
    size_t numbers;
    const Variety *varieties = lk_load_list(load, "varieties", LK_U32, &numbers, error);
    if (!varieties)
        return FALSE;
    size_t count = numbers * sizeof(uint32_t) / sizeof *varieties;
    for (size_t i = 0; i < count; i++)
        if (varieties[i].label >= lexicon->labels->count || varieties[i].script >= SCRIPT_COUNT ||
            !(varieties[i].share > 1e-6F && varieties[i].share < 2) ||
            (i > 0 && varieties[i].script < varieties[i - 1].script))
            return damaged("list of scripts", error);
    lexicon->varieties = varieties;
    lexicon->variety_count = count;
    if (lexicon->capitals && !load_profiles(lexicon, load, error))
        return FALSE;
    lexicon->lane_count = lay_out_scripts(lexicon->scripts, varieties, lexicon->profiles, count);
    for (const Script *lanes = lexicon->scripts; lanes < lexicon->scripts + SCRIPT_COUNT; lanes++)
        if (lanes->count > MOST_DENSE_LANES || lanes->total > LK_MAX_LABELS)
            return damaged("list of scripts", error);
    return TRUE;
}

static void group_by_label(Lexicon *lexicon)
{
    uint32_t *starts = lexicon->label_starts = g_new0(uint32_t, lexicon->labels->count + 1);
    lexicon->label_varieties = g_new(uint32_t, lexicon->variety_count + 1);
    for (size_t i = 0; i < lexicon->variety_count; i++)
        starts[lexicon->varieties[i].label]++;
    for (size_t label = 0; label < lexicon->labels->count; label++)
        starts[label + 1] += starts[label];
    for (size_t i = lexicon->variety_count; i-- > 0;)
        lexicon->label_varieties[--starts[lexicon->varieties[i].label]] = i;
}

static gboolean load_popularities(Lexicon *lexicon, LkLoad *load, GError **error)
{
    size_t count = lexicon->labels->count;
    const float *stored = NULL;
    if (lexicon->profiles && !(stored = lk_load_array(load, "popularity", LK_F32, count, error)))
        return FALSE;
    lexicon->popularities = g_new(float, count);
    for (size_t label = 0; label < count; label++) {
        lexicon->popularities[label] = stored ? stored[label] : 1;
        if (!(lexicon->popularities[label] > 1e-12F && lexicon->popularities[label] < 1e12F))
            return damaged("popularity", error);
    }
    if (!stored)
        apply_popularity(&lexicon->popularity, lexicon->labels, lexicon->popularities);
    return TRUE;
}

static gboolean load_table(Table *table, const char *name, const char *rows, LkLoad *load,
                           GError **error)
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

static gboolean load_index(Index *index, unsigned script, LkLoad *load, GError **error)
{
    size_t starts;
    if (!(index->starts =
              lk_load_list(load, script_array("index", script).text, LK_U32, &starts, error)) ||
        !(index->postings = lk_load_list(load, script_array("postings", script).text, LK_U32,
                                         &index->posting_count, error)))
        return FALSE;
    index->bucket_count = starts - 1;
    if (starts < 2 || starts > UINT32_MAX)
        return damaged("index", error);
    index->filters =
        lk_load_array(load, script_array("filters", script).text, LK_U32, starts - 1, error);
    return index->filters != NULL;
}

static gboolean load_script(Script *lanes, unsigned script, LkLoad *load, GError **error)
{
    /* In release 0.1.0 all scripts shared their tables, and a lone lane had nothing in them. */
    if (!lanes->profiles)
        return lanes->count <= 1 || (load_table(&lanes->words, "words", "rows", load, error) &&
                                     load_table(&lanes->grams, "n-grams", "rows", load, error));
    ArrayName rows = script_array("rows", script);
    return load_table(&lanes->words, script_array("words", script).text, rows.text, load, error) &&
           load_table(&lanes->grams, script_array("n-grams", script).text, rows.text, load,
                      error) &&
           (lanes->total == lanes->count || load_index(&lanes->index, script, load, error));
}

gboolean lexicon_load(void *self, LkLoad *load, GError **error)
{
    Lexicon *lexicon = self;
    lexicon->labels = load->shape->labels;
    lexicon->languages = lk_languages_new(lexicon->labels);
    lexicon->capitals = lk_load_array(load, "capitals", LK_U8, CASED_CHARACTERS, NULL);
    if (!alphabet_load(&lexicon->alphabet, load, error) || !load_varieties(lexicon, load, error) ||
        !load_popularities(lexicon, load, error))
        return FALSE;
    group_by_label(lexicon);
    for (unsigned script = 0; script < SCRIPT_COUNT; script++)
        if (!load_script(&lexicon->scripts[script], script, load, error))
            return FALSE;
    return TRUE;
}

void lexicon_clear(void *self)
{
    Lexicon *lexicon = self;
    g_clear_pointer(&lexicon->languages, lk_languages_free);
    g_free(lexicon->popularities);
    g_free(lexicon->label_starts);
    g_free(lexicon->label_varieties);
}
