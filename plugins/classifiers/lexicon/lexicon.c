/* Word frequencies backed by a character model, compiled into a table that is used as mapped. */
#include "detect.h"
#include "load.h"
#include "taught.h"
#include "train/fit.h"

static const LkOption options[] = {
    {LK_FIELD(Lexicon, megabytes),
     .help = "the most that the tables may take, leaving out the words that matter least; 0 is 30, "
             "or all of a base",
     .type = LK_OPTION_REAL, .default_value = "0", .min = 0, .max = 250},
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
     .help =
         "with a base: the share of the prior that follows the training data; 0 finds a safe one",
     .type = LK_OPTION_REAL, .default_value = "0", .min = 0, .max = 0.999},
    {LK_FIELD(Lexicon, open_set),
     .help = "allow for languages that the model lacks, or that are not asked for",
     .type = LK_OPTION_BOOL, .default_value = "false"},
    {LK_FIELD(Lexicon, prose), .help = "take markup, code and disguises out before reading a text",
     .type = LK_OPTION_BOOL, .default_value = "true"},
    {LK_FIELD(Lexicon, noise),
     .help = "the prior that a text is random letters, which get no label", .type = LK_OPTION_REAL,
     .default_value = "0", .min = 0, .max = 1},
    {LK_FIELD(Lexicon, hint_trust),
     .help = "how often a hint is taken to be right before the text is read",
     .type = LK_OPTION_REAL, .default_value = "0.5", .min = 0, .max = 0.99},
    {LK_FIELD(Lexicon, temperature),
     .help = "divides the fitted evidence; raise it if confidences are too high",
     .type = LK_OPTION_REAL, .default_value = "1", .min = 0.1, .max = 100},
    {0},
};

static gboolean predict(const void *self, const LkCall *call, LkScores *out,
                        GError **error G_GNUC_UNUSED)
{
    const Lexicon *lexicon = self;
    set_call_weights(lexicon, call->scratch, call);
    if (call->input.batch.unit == LK_UNIT_WORD)
        tag_sentences(lexicon, call, out);
    else
        detect_items(lexicon, call, out);
    return TRUE;
}

LK_PLUGIN(.kind = LK_CLASSIFIER, .name = "lexicon",
          .summary = "word frequencies backed by a character model, in one fast table",
          .takes = LK_FLOW_TEXT,
          .flags = LK_READS_RAW_BYTES | LK_SUMS_EVIDENCE | LK_STARTS_FROM_BASE, .options = options,
          .instance_size = sizeof(Lexicon), .scratch_size = sizeof(Workspace), .fit = lexicon_fit,
          .load = lexicon_load, .clear = lexicon_clear, .clear_scratch = workspace_clear,
          .predict = predict, .describe = lexicon_describe, .explain = lexicon_explain,
          .inherited_options = LK_CHOICES("order", "open_set", "prose", "noise", "hint_trust",
                                          "temperature"));
