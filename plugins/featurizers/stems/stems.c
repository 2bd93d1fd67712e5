/* Finds words that mix languages, such as German "Prüfung" with Turkish "-um": it names the longest
 * stem of a word that is a training word, and the longest that each language of a saved model
 * knows, with the affixes left over. The training words' rows are kept, since analysis is slow,
 * under keys from which the words cannot be read. */
#include "analysis.h"
#include "index.h"
#include "plugins/common/label-selection.h"
#include "plugins/featurizers/redact.h"
#include "plugins/featurizers/stored.h"

#include <math.h>

#define MAX_LANGUAGES 100

typedef struct {
    Cuts cuts;
    int keep;

    KeyIndex words;
    Index columns;
    Knowledge knowledge;
    const uint32_t *row_starts; /* by training word */
    const uint32_t *row_columns;
} Stems;

static const LkOption options[] = {
    {LK_FIELD(Stems, keep),
     .help = "how many of the saved model's languages to use: those that tell most about the "
             "training labels",
     .type = LK_OPTION_INT, .default_value = "4", .min = 1, .max = MAX_LANGUAGES},
    {.name = "min_stem",
     .help = "the fewest characters in a stem",
     .type = LK_OPTION_INT,
     .offset = offsetof(Stems, cuts.min_stem),
     .default_value = "3",
     .min = 1,
     .max = MAX_WORD_LENGTH},
    {.name = "max_prefix",
     .help = "the most characters before a stem",
     .type = LK_OPTION_INT,
     .offset = offsetof(Stems, cuts.max_prefix),
     .default_value = "5",
     .max = MAX_PREFIX_LENGTH},
    {.name = "max_suffix",
     .help = "the most characters after a stem; with a prefix too, no more than 4",
     .type = LK_OPTION_INT,
     .offset = offsetof(Stems, cuts.max_suffix),
     .default_value = "7",
     .max = MAX_SUFFIX_LENGTH},
    {0},
};

static gboolean check(G_GNUC_UNUSED const void *self, size_t input_count, GError **error)
{
    return input_count <= 1 || lk_fail(error, LK_ERROR_CONFIG, "of: takes one saved model at most");
}

static size_t count_languages(const Stems *stems, const LkShape *shape)
{
    return shape->member_count ? MIN((size_t)stems->keep, shape->member_labels[0]->count) : 0;
}

/* ---- Fitting ---- */

/* How often one word has one label. It is its own key in a hash table. */
typedef struct {
    int64_t pair;
    uint32_t count;
} Tally;

/* Numbers the training words, and stores the label that each has most often. `counts` receives
 * how often that is. */
static const uint16_t *learn_words(LkFit *fitting, const Redacted *redacted, Analysis *analysis,
                                   Index *words, GArray *counts)
{
    const LkItems *items = &fitting->train->items;
    g_autoptr(GArray) leaders = g_array_new(FALSE, TRUE, sizeof(uint16_t));
    g_autoptr(GHashTable) tallies =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    for (size_t item = 0; item < items->batch.count; item++) {
        LkText text = items->batch.texts[item];
        gboolean is_private = redacted->texts[item].data != text.data;
        if (items->weights[item] == 0 || is_private || !analysis_read_word(analysis, text))
            continue;
        uint32_t word = index_add(words, analysis->word->str);
        g_array_set_size(leaders, words->strings->len);
        g_array_set_size(counts, words->strings->len);
        Tally key = {.pair = (int64_t)word * LK_MAX_LABELS + items->labels[item]};
        Tally *tally = g_hash_table_lookup(tallies, &key);
        if (!tally)
            g_hash_table_add(tallies, tally = g_memdup2(&key, sizeof key));
        if (++tally->count > g_array_index(counts, uint32_t, word)) {
            g_array_index(counts, uint32_t, word) = tally->count;
            g_array_index(leaders, uint16_t, word) = items->labels[item];
        }
    }
    uint16_t *labels = lk_fit_array(fitting, "word_labels", LK_U16, leaders->len);
    for (guint word = 0; word < leaders->len; word++)
        labels[word] = g_array_index(leaders, uint16_t, word);
    return labels;
}

/* Judges the saved model's languages by the training words that it knows. */
static gboolean choose_languages(LkFit *fitting, Analysis *analysis, const Index *words,
                                 const GArray *counts, Knowledge *knowledge, GError **error)
{
    const LkShape *shape = fitting->shape;
    uint32_t *languages = lk_fit_array(fitting, "languages", LK_U32, knowledge->language_count);
    knowledge->languages = languages;
    if (!shape->member_count)
        return TRUE;
    g_auto(LabelSelection) selection =
        label_selection_new(shape->labels->count, shape->member_labels[0]->count);
    gboolean knows_any = FALSE;
    for (guint word = 0; word < counts->len; word++) {
        g_string_assign(analysis->word, words->strings->pdata[word]);
        if (!analysis_ask_word(analysis, shape, error))
            return FALSE;
        if (analysis->answers.scores.familiarities[0] == 0)
            continue;
        knows_any = TRUE;
        label_selection_add(&selection, knowledge->word_labels[word],
                            analysis->answers.scores.probabilities,
                            sqrtf((float)g_array_index(counts, uint32_t, word)));
    }
    if (!knows_any)
        lk_fit_warn(fitting,
                    "'%s' knows none of the training words; it needs a word list, as the "
                    "ready model has",
                    shape->member_names[0]);
    label_selection_choose(&selection, knowledge->language_count, languages);
    return TRUE;
}

static gboolean store_rows(const Stems *stems, LkFit *fitting, Analysis *analysis,
                           const Index *words, const Knowledge *knowledge, GError **error)
{
    g_auto(Index) columns = index_new();
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    uint32_t *starts = lk_fit_array(fitting, "row_starts", LK_U32, words->strings->len + 1);
    for (guint word = 0; word < words->strings->len; word++) {
        g_string_assign(analysis->word, words->strings->pdata[word]);
        if (!lk_fit_continues(fitting, error) ||
            !analysis_run(analysis, &stems->cuts, knowledge, error))
            return FALSE;
        for (const char *name = analysis->features->str; *name; name += strlen(name) + 1) {
            uint32_t column = index_add(&columns, name);
            g_array_append_val(entries, column);
        }
        starts[word + 1] = entries->len;
    }
    lk_fit_store(fitting, "row_columns", LK_U32, entries->data, entries->len);
    index_store(&columns, fitting, "columns");
    return TRUE;
}

static KeyIndex index_keys(const GPtrArray *words)
{
    KeyIndex keys = {0};
    for (guint word = 0; word < words->len; word++)
        key_index_add(&keys, word_key(words->pdata[word], strlen(words->pdata[word])));
    return keys;
}

static gboolean fit(const void *self, LkFit *fitting, GError **error)
{
    g_auto(Redacted) redacted = {0};
    if (!redact(fitting, &redacted, error))
        return FALSE;
    g_auto(Analysis) analysis = {0};
    g_auto(Index) words = index_new();
    g_autoptr(GArray) counts = g_array_new(FALSE, TRUE, sizeof(uint32_t));
    const uint16_t *word_labels = learn_words(fitting, &redacted, &analysis, &words, counts);
    g_auto(KeyIndex) keys = index_keys(words.strings);
    store_keys(&keys, fitting, "word_keys");
    Knowledge knowledge = {.shape = fitting->shape,
                           .words = &keys,
                           .word_labels = word_labels,
                           .language_count = count_languages(self, fitting->shape)};
    return choose_languages(fitting, &analysis, &words, counts, &knowledge, error) &&
           store_rows(self, fitting, &analysis, &words, &knowledge, error);
}

/* ---- Using ---- */

static gboolean is_consistent(const Stems *stems, size_t entry_count)
{
    const Knowledge *knowledge = &stems->knowledge;
    gboolean valid = TRUE;
    for (size_t rank = 0; rank < knowledge->language_count; rank++) {
        valid &= knowledge->languages[rank] < knowledge->shape->member_labels[0]->count;
        for (size_t earlier = 0; earlier < rank; earlier++)
            valid &= knowledge->languages[earlier] != knowledge->languages[rank];
    }
    for (size_t word = 0; word < stems->words.count; word++)
        valid &= knowledge->word_labels[word] < knowledge->shape->labels->count &&
                 stems->row_starts[word] <= stems->row_starts[word + 1] &&
                 stems->row_starts[word + 1] <= entry_count;
    for (size_t entry = 0; entry < entry_count; entry++)
        valid &= stems->row_columns[entry] < stems->columns.strings->len;
    return valid;
}

/* Release 0.1.0 stored the words themselves. */
static gboolean load_words(KeyIndex *words, LkLoad *loading, GError **error)
{
    g_autoptr(GPtrArray) spellings = load_strings(loading, "words", NULL);
    if (!spellings)
        return load_keys(words, loading, "word_keys", error);
    *words = index_keys(spellings);
    return TRUE;
}

static gboolean load(void *self, LkLoad *loading, GError **error)
{
    Stems *stems = self;
    if (!load_words(&stems->words, loading, error) ||
        !index_load(&stems->columns, loading, "columns", error))
        return FALSE;
    size_t words = stems->words.count, entries;
    Knowledge *known = &stems->knowledge;
    *known = (Knowledge){.shape = loading->shape,
                         .words = &stems->words,
                         .language_count = count_languages(stems, loading->shape)};
    if (!(known->word_labels = lk_load_array(loading, "word_labels", LK_U16, words, error)) ||
        !(known->languages =
              lk_load_array(loading, "languages", LK_U32, known->language_count, error)) ||
        !(stems->row_starts = lk_load_array(loading, "row_starts", LK_U32, words + 1, error)) ||
        !(stems->row_columns = lk_load_list(loading, "row_columns", LK_U32, &entries, error)))
        return FALSE;
    loading->columns = stems->columns.strings->len;
    return is_consistent(stems, entries) ||
           lk_fail(error, LK_ERROR_MODEL, "its tables point outside each other");
}

static void clear(void *self)
{
    Stems *stems = self;
    key_index_clear(&stems->words);
    index_clear(&stems->columns);
}

static void clear_scratch(void *scratch)
{
    analysis_clear(scratch);
}

static gboolean add_word(const Stems *stems, Analysis *analysis, LkRows *out, GError **error)
{
    uint32_t column,
        found = key_index_find(&stems->words, word_key(analysis->word->str, analysis->word->len));
    if (found) {
        for (uint32_t entry = stems->row_starts[found - 1]; entry < stems->row_starts[found];
             entry++)
            lk_rows_add(out, stems->row_columns[entry], 1);
        return TRUE;
    }
    if (!analysis_run(analysis, &stems->cuts, &stems->knowledge, error))
        return FALSE;
    for (const char *name = analysis->features->str; *name; name += strlen(name) + 1)
        if (index_find(&stems->columns, name, &column))
            lk_rows_add(out, column, 1);
    return TRUE;
}

static gboolean featurize(const void *self, const LkCall *call, LkRows *out, GError **error)
{
    for (size_t item = 0; item < call->input.batch.count; item++) {
        if (analysis_read_word(call->scratch, call->input.batch.texts[item]) &&
            !add_word(self, call->scratch, out, error))
            return FALSE;
        lk_rows_end_row(out);
    }
    return TRUE;
}

static void name_column(const void *self, uint32_t column, GString *name)
{
    g_string_append(name, ((const Stems *)self)->columns.strings->pdata[column]);
}

static void describe(const void *self, LkReport *out)
{
    const Stems *stems = self;
    const Knowledge *knowledge = &stems->knowledge;
    lk_report_metric(out, "words", (double)stems->words.count);
    lk_report_metric(out, "features", stems->columns.strings->len);
    if (!knowledge->language_count)
        return;
    LkTable *table = lk_report_table(out, "Kept languages", LK_TABLE_PLAIN, LK_COLUMNS("language"));
    for (size_t rank = 0; rank < knowledge->language_count; rank++)
        lk_table_string(table,
                        knowledge->shape->member_labels[0]->names[knowledge->languages[rank]]);
}

LK_PLUGIN(.kind = LK_FEATURIZER, .name = "stems",
          .summary = "a word's known stems and their affixes, from the training words and from a "
                     "saved model named by `of`",
          .takes = LK_FLOW_TEXT | LK_FLOW_MODELS, .gives = LK_FLOW_ROWS, .options = options,
          .instance_size = sizeof(Stems), .scratch_size = sizeof(Analysis), .check = check,
          .fit = fit, .load = load, .clear = clear, .clear_scratch = clear_scratch,
          .featurize = featurize, .describe = describe, .name_column = name_column);
