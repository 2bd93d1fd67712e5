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

/* A run folder's config spells out every default, so only another value shows an intent. */
static gboolean is_changed(const Lexicon *lexicon, const LkOption *option)
{
    const void *field = (const char *)lexicon + option->offset;
    if (!option->default_value)
        return ((const LkList *)field)->count > 0;
    return (option->type == LK_OPTION_INT ? *(const int *)field : *(const double *)field) !=
           g_ascii_strtod(option->default_value, NULL);
}

static void warn_of_idle_options(const Lexicon *lexicon, LkFit *fit)
{
    const char *const *on_base = LK_CHOICES("adaptation");
    const char *const *in_tables = LK_CHOICES("dense_labels", "loan_share", "code_mixed");
    const char *const *in_data = LK_CHOICES("prune", "source_weights", "bare_share", "adaptation");
    g_autoptr(GString) names = g_string_new(NULL);
    gboolean has_data = fit->train->items.batch.count > 0;
    for (const LkOption *option = options; option->name; option++)
        if ((g_strv_contains(fit->base ? in_tables : on_base, option->name) ||
             (!has_data && g_strv_contains(in_data, option->name))) &&
            is_changed(lexicon, option))
            g_string_append_printf(names, names->len ? ", %s" : "%s", option->name);
    if (names->len)
        lk_fit_warn(fit, "%s: no effect %s", names->str,
                    !fit->base ? "without a base"
                    : has_data ? "with a base"
                               : "with a base and no training data");
}

static gboolean fit(const void *self, LkFit *fitting, GError **error)
{
    const Lexicon *lexicon = self, *base = fitting->base;
    if (base && base->order != lexicon->order)
        return lk_fail(error, LK_ERROR_CONFIG, "order: must be %d, as in the base", base->order);
    warn_of_idle_options(lexicon, fitting);
    return lexicon_fit(self, fitting, error);
}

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
          .instance_size = sizeof(Lexicon), .scratch_size = sizeof(Workspace), .fit = fit,
          .load = lexicon_load, .clear = lexicon_clear, .clear_scratch = workspace_clear,
          .predict = predict, .describe = lexicon_describe, .explain = lexicon_explain,
          .inherited_options = LK_CHOICES("order", "open_set", "prose", "noise", "hint_trust",
                                          "temperature"));
