/* Word frequencies backed by a character model, compiled into a table that is used as mapped. */
#include "detect.h"

static const LkOption options[] = {
    {LK_FIELD(Lexicon, megabytes),
     .help = "the most that the table may take; the words that matter least are left out",
     .type = LK_OPTION_REAL, .default_value = "30", .min = 0.1, .max = 250},
    SPELLING_OPTIONS(Lexicon, "20"),
    {LK_FIELD(Lexicon, dense_labels),
     .help = "how many of a script's most popular labels are scored for every text",
     .type = LK_OPTION_INT, .default_value = "254", .min = 1, .max = MOST_DENSE_LANES},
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
    {LK_FIELD(Lexicon, popularity_files), .help = "more of the same, as rows of label<TAB>weight",
     .type = LK_OPTION_PATHS},
    {LK_FIELD(Lexicon, code_mixed),
     .help = "labels typed in Latin letters among words of the most popular label, with the share "
             "of their text that is: hi=0.2",
     .type = LK_OPTION_WEIGHTS, .min = 1e-5, .max = 1},
    {LK_FIELD(Lexicon, adaptation),
     .help = "with a base: how far its labels' priors and words move towards the training data",
     .type = LK_OPTION_REAL, .default_value = "0", .min = 0, .max = 0.999},
    {LK_FIELD(Lexicon, open_set),
     .help = "allow for languages that the model lacks, or that are not asked for",
     .type = LK_OPTION_BOOL, .default_value = "false"},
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

static gboolean predict(const void *self, const LkCall *call, LkScores *out,
                        GError **error G_GNUC_UNUSED)
{
    const Lexicon *lexicon = self;
    const LkBatch *batch = &call->input.batch;
    const float *weights = call_weights(lexicon, call);
    if (batch->unit == LK_UNIT_WORD && !lexicon->profiles)
        tag_among_all(lexicon, call->scratch, batch, weights, out);
    else if (batch->unit == LK_UNIT_WORD)
        tag_sentences(lexicon, call->scratch, batch, weights, call->best_only, out);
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
    double words = 0, grams = 0;
    const Bucket *counted = NULL; /* scripts may share their tables */
    for (const Script *lanes = lexicon->scripts; lanes < lexicon->scripts + SCRIPT_COUNT; lanes++)
        if (has_tables(lanes) && lanes->words.buckets != counted) {
            words += count_entries(&lanes->words) + (double)lanes->index.posting_count;
            grams += count_entries(&lanes->grams);
            counted = lanes->words.buckets;
        }
    lk_report_metric(out, "words", words);
    lk_report_metric(out, "ngrams", grams);

    LkTable *table =
        lk_report_table(out, "Scripts", LK_TABLE_PLAIN, LK_COLUMNS("script", "count", "labels"));
    for (unsigned script = 0; script < SCRIPT_COUNT; script++) {
        const Script *lanes = &lexicon->scripts[script];
        if (lanes->total == 0)
            continue;
        uint32_t code = GUINT32_TO_BE(g_unicode_script_to_iso15924((GUnicodeScript)script));
        g_autoptr(GString) names = g_string_new(NULL);
        for (unsigned lane = 0; lane < lanes->total; lane++)
            g_string_append_printf(names, lane ? " %s" : "%s",
                                   lexicon->labels->names[lanes->varieties[lane].label]);
        lk_table_text(table, (LkText){(const char *)&code, code ? sizeof code : 0});
        lk_table_count(table, lanes->total);
        lk_table_string(table, names->str);
    }
}

LK_PLUGIN(.kind = LK_CLASSIFIER, .name = "lexicon",
          .summary = "word frequencies backed by a character model, in one fast table",
          .takes = LK_FLOW_TEXT,
          .flags = LK_READS_RAW_BYTES | LK_SUMS_EVIDENCE | LK_STARTS_FROM_BASE, .options = options,
          .instance_size = sizeof(Lexicon), .scratch_size = sizeof(Workspace), .fit = lexicon_fit,
          .load = lexicon_load, .clear = lexicon_clear, .clear_scratch = workspace_clear,
          .predict = predict, .describe = describe, .explain = lexicon_explain);
