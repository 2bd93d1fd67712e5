/* Word frequencies backed by a character model, compiled into a table that is used as mapped. */
#include "detect.h"

static const LkOption options[] = {
    {LK_FIELD(Lexicon, megabytes),
     .help = "the most that the table may take; the words that matter least are left out",
     .type = LK_OPTION_REAL, .default_value = "30", .min = 0.1, .max = 250},
    SPELLING_OPTIONS(Lexicon, "20"),
    SOURCE_WEIGHTS_OPTION(Lexicon, source_weights),
    {LK_FIELD(Lexicon, bare_share),
     .help = "how often words in Latin letters are typed without their accents",
     .type = LK_OPTION_REAL, .default_value = "0.05", .min = 0, .max = 1},
    {LK_FIELD(Lexicon, loan_share),
     .help = "how often a word is borrowed from another language, by popularity",
     .type = LK_OPTION_REAL, .default_value = "0.015", .min = 0, .max = 1},
    {LK_FIELD(Lexicon, popularity),
     .help = "the prior when no languages are asked for: en=100, de=20; other labels weigh 1",
     .type = LK_OPTION_WEIGHTS, .min = 1e-6, .max = 1e9},
    {LK_FIELD(Lexicon, noise),
     .help = "the prior that a text is random letters, which get no label", .type = LK_OPTION_REAL,
     .default_value = "0", .min = 0, .max = 1},
    {LK_FIELD(Lexicon, hint_trust),
     .help = "how often a hint is taken to be right before the text is read",
     .type = LK_OPTION_REAL, .default_value = "0.5", .min = 0, .max = 0.99},
    {LK_FIELD(Lexicon, temperature),
     .help = "divides the evidence; raise it if confidences are too high", .type = LK_OPTION_REAL,
     .default_value = "1.2", .min = 0.1, .max = 100},
    {0},
};

static gboolean load_varieties(Lexicon *lexicon, LkLoad *load, GError **error)
{
    size_t numbers;
    const Variety *varieties = lk_load_list(load, "varieties", LK_U32, &numbers, error);
    if (!varieties)
        return FALSE;
    size_t count = numbers * sizeof(uint32_t) / sizeof *varieties;
    for (size_t i = 0; i < count; i++)
        if (varieties[i].label >= lexicon->labels->count || varieties[i].script >= SCRIPT_COUNT ||
            !(varieties[i].share > 1e-3F && varieties[i].share < 2) ||
            (i > 0 && varieties[i].script < varieties[i - 1].script) ||
            (i >= MOST_VARIETIES && varieties[i].script == varieties[i - MOST_VARIETIES].script))
            return lk_fail(error, LK_ERROR_MODEL, "the lexicon's list of scripts is damaged");
    lexicon->varieties = varieties;
    lexicon->variety_count = count;
    lexicon->lane_count = lay_out_scripts(lexicon->scripts, varieties, count);
    return TRUE;
}

static gboolean load_table(Table *table, const char *name, LkLoad *load, GError **error)
{
    size_t bucket_bytes, row_bytes;
    if (!(table->buckets = lk_load_list(load, name, LK_U8, &bucket_bytes, error)) ||
        !(table->rows = lk_load_list(load, "rows", LK_U8, &row_bytes, error)))
        return FALSE;
    if (bucket_bytes < 2 * sizeof(Bucket) || bucket_bytes > UINT32_MAX || row_bytes < MOST_LANES ||
        row_bytes > UINT32_MAX)
        return lk_fail(error, LK_ERROR_MODEL, "the table of %s has an impossible size", name);
    table->bucket_count = bucket_bytes / sizeof(Bucket) - 1;
    table->last_row = row_bytes - MOST_LANES;
    return TRUE;
}

static gboolean load(void *self, LkLoad *load, GError **error)
{
    Lexicon *lexicon = self;
    lexicon->labels = load->shape->labels;
    lexicon->popularities = weigh_popularity(&lexicon->popularity, lexicon->labels);
    return alphabet_load(&lexicon->alphabet, load, error) && load_varieties(lexicon, load, error) &&
           load_table(&lexicon->words, "words", load, error) &&
           load_table(&lexicon->grams, "n-grams", load, error);
}

static void clear(void *self)
{
    g_free(((Lexicon *)self)->popularities);
}

static void clear_scratch(void *scratch)
{
    Workspace *space = scratch;
    g_free(space->weights);
    g_free(space->biases);
    g_free(space->totals);
    g_free(space->row);
}

static gboolean predict(const void *self, const LkCall *call, LkScores *out,
                        GError **error G_GNUC_UNUSED)
{
    const Lexicon *lexicon = self;
    const LkBatch *batch = &call->input.batch;
    const float *weights = call_weights(lexicon, call);
    if (batch->unit == LK_UNIT_WORD)
        tag_sentences(lexicon, call->scratch, batch, weights, out);
    else
        detect_items(lexicon, call->scratch, batch, weights, call->best_only, out);
    return TRUE;
}

static double count_entries(const Table *table)
{
    size_t count = 0;
    for (size_t i = 0; i < table->bucket_count; i++)
        for (size_t slot = 0; slot < BUCKET_SLOTS; slot++)
            count += table->buckets[i].ends[slot] != 0;
    return (double)count;
}

static void describe(const void *self, LkReport *out)
{
    const Lexicon *lexicon = self;
    lk_report_metric(out, "words", count_entries(&lexicon->words));
    lk_report_metric(out, "ngrams", count_entries(&lexicon->grams));

    LkTable *table =
        lk_report_table(out, "Scripts", LK_TABLE_PLAIN, LK_COLUMNS("script", "count", "labels"));
    for (unsigned script = 0; script < SCRIPT_COUNT; script++) {
        const Script *lanes = &lexicon->scripts[script];
        if (lanes->count == 0)
            continue;
        uint32_t code = GUINT32_TO_BE(g_unicode_script_to_iso15924((GUnicodeScript)script));
        g_autoptr(GString) names = g_string_new(NULL);
        for (unsigned lane = 0; lane < lanes->count; lane++)
            g_string_append_printf(names, lane ? " %s" : "%s",
                                   lexicon->labels->names[lanes->varieties[lane].label]);
        lk_table_text(table, (LkText){(const char *)&code, code ? sizeof code : 0});
        lk_table_count(table, lanes->count);
        lk_table_string(table, names->str);
    }
}

LK_PLUGIN(.kind = LK_CLASSIFIER, .name = "lexicon",
          .summary = "word frequencies backed by a character model, in one fast table",
          .takes = LK_FLOW_TEXT, .flags = LK_READS_RAW_BYTES, .options = options,
          .instance_size = sizeof(Lexicon), .scratch_size = sizeof(Workspace), .fit = lexicon_fit,
          .load = load, .clear = clear, .clear_scratch = clear_scratch, .predict = predict,
          .describe = describe, .explain = lexicon_explain);
