/* What `lidkit inspect` and `lidkit languages` show of a lexicon. */
#include "load.h"
#include "taught.h"

/* With fewer running words, or distinct ones, a language is known from less. */
enum { LEAST_RUNNING_WORDS = 2000, LEAST_COUNTED_WORDS = 1500 };

typedef struct {
    size_t words, running_words;
    GString *scripts;
} Knowledge;

static void append_script(GString *codes, unsigned script)
{
    uint32_t code = GUINT32_TO_BE(g_unicode_script_to_iso15924((GUnicodeScript)script));
    g_string_append_printf(codes, codes->len ? " %.4s" : "%.4s", (const char *)&code);
}

static void describe_labels(const Lexicon *lexicon, LkReport *out)
{
    g_autofree Knowledge *known = g_new0(Knowledge, lexicon->labels->count);
    for (size_t label = 0; label < lexicon->labels->count; label++)
        known[label].scripts = g_string_new(NULL);
    for (size_t i = 0; i < lexicon->lane_count + lexicon->taught_count; i++) {
        const Lane *lane = i < lexicon->lane_count ? &lexicon->lanes[i]
                                                   : &lexicon->taught[i - lexicon->lane_count].lane;
        Knowledge *own = &known[lane->label];
        own->words += lane->word_count;
        own->running_words += lane->running_words;
        if (i < lexicon->lane_count || lexicon->popularities[lane->label] == 0)
            append_script(own->scripts, lane->script);
    }
    LkTable *table = lk_report_table(out, "Labels", LK_TABLE_PLAIN,
                                     LK_COLUMNS("label", "learned from", "words", "scripts"));
    for (size_t label = 0; label < lexicon->labels->count; label++) {
        g_autoptr(GString) scripts = known[label].scripts;
        lk_table_string(table, lexicon->labels->names[label]);
        lk_table_string(table, known[label].running_words >= LEAST_RUNNING_WORDS ? "running text"
                               : known[label].words >= LEAST_COUNTED_WORDS       ? "word counts"
                                                                                 : "few words");
        lk_table_count(table, (int64_t)known[label].words);
        lk_table_string(table, scripts->str);
    }
}

static double count_entries(const Table *table)
{
    size_t count = 0;
    for (size_t i = 0; i < table->bucket_count; i++)
        for (size_t slot = 0; slot < BUCKET_SLOTS; slot++)
            count += table->buckets[i].ends[slot] != 0;
    return (double)count;
}

void lexicon_describe(const void *self, LkReport *out)
{
    const Lexicon *lexicon = self;
    double words = 0, grams = 0;
    const Bucket *counted = NULL; /* scripts may share their tables */
    LkTable *table =
        lk_report_table(out, "Scripts", LK_TABLE_PLAIN, LK_COLUMNS("script", "count", "labels"));
    for (unsigned index = 0; index < SCRIPT_COUNT; index++) {
        const Script *script = &lexicon->scripts[index];
        if (script->total == 0)
            continue;
        if (script->words.buckets && script->words.buckets != counted) {
            words += count_entries(&script->words);
            grams += count_entries(&script->grams);
            counted = script->words.buckets;
        }
        g_autoptr(GString) code = g_string_new(NULL);
        g_autoptr(GString) names = g_string_new(NULL);
        append_script(code, index);
        for (unsigned lane = 0; lane < script->total; lane++)
            g_string_append_printf(names, lane ? " %s" : "%s",
                                   lexicon->labels->names[script->lanes[lane].label]);
        lk_table_string(table, code->str);
        lk_table_count(table, script->total);
        lk_table_string(table, names->str);
    }
    lk_report_metric(out, "words", words);
    lk_report_metric(out, "ngrams", grams);
    if (!lexicon->old_indexes)
        describe_labels(lexicon, out);
}
