/* Chooses the n-grams that become columns, and stores and loads them. */
#include "census.h"
#include "ngrams.h"
#include "plugins/featurizers/redact.h"
#include "plugins/featurizers/stored.h"

#include <math.h>

/* Nodes are stored by group: short prefixes, then columns from the commonest down, in bands of a
 * factor of two. The weights that most texts need then lie together in the cache. */
enum { GROUP_PREFIXES, GROUP_RAREST = 40, GROUP_DROPPED, GROUP_COUNT };

const LkOption ngrams_options[] = {
    {.name = "analyzer",
     .help = "n-grams of characters, of characters within space-padded words, or of words",
     .type = LK_OPTION_CHOICE,
     .offset = offsetof(Ngrams, analyzer.kind),
     .default_value = "char",
     .choices = LK_CHOICES("char", "char_wb", "word")},
    {.name = "ngrams",
     .help = "the lengths of the n-grams",
     .type = LK_OPTION_RANGE,
     .offset = offsetof(Ngrams, analyzer.lengths),
     .default_value = "1-5",
     .min = 1,
     .max = LONGEST_NGRAM},
    {.name = "lowercase",
     .help = "lower-case the text first",
     .type = LK_OPTION_BOOL,
     .offset = offsetof(Ngrams, analyzer.lowercase),
     .default_value = "true"},
    {.name = "tokens",
     .help = "a word for analyzer = word: a run of letters, marks and digits, or scikit-learn's "
             "two or more letters and digits, which cuts Indic words at their vowel signs",
     .type = LK_OPTION_CHOICE,
     .offset = offsetof(Ngrams, analyzer.tokens),
     .default_value = "unicode",
     .choices = LK_CHOICES("unicode", "sklearn")},
    {LK_FIELD(Ngrams, min_df),
     .help = "keep n-grams found in at least this many training items; below 1, this share of them",
     .type = LK_OPTION_REAL, .default_value = "1", .max = G_MAXINT},
    {LK_FIELD(Ngrams, max_features),
     .help = "keep only this many of the commonest n-grams; 0 keeps all", .type = LK_OPTION_INT,
     .default_value = "0", .max = LK_MAX_COLUMNS},
    {LK_FIELD(Ngrams, sublinear_tf), .help = "use 1 + ln(count) in place of each count",
     .type = LK_OPTION_BOOL, .default_value = "false"},
    {LK_FIELD(Ngrams, redact),
     .help = "learn no n-grams from addresses, handles and numbers of six or more digits, which "
             "could be read from the model; scikit-learn learns them",
     .type = LK_OPTION_BOOL, .default_value = "true"},
    {0},
};

static int by_occurrences(const void *left, const void *right, void *data)
{
    const NgramTally *tallies = data;
    double a = tallies[*(const uint32_t *)left].occurrences;
    double b = tallies[*(const uint32_t *)right].occurrences;
    return (a < b) - (a > b);
}

/* The sort is stable, so among equals a prefix is kept before the n-grams that extend it. */
static void keep_commonest(const Census *census, size_t limit, uint8_t *groups)
{
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t node = TRIE_FIRST_NODE; node < census->trie.count; node++)
        if (groups[node] != GROUP_DROPPED)
            g_array_append_val(nodes, node);
    g_array_sort_with_data(nodes, by_occurrences, census->tallies);
    for (size_t rank = limit; rank < nodes->len; rank++)
        groups[g_array_index(nodes, uint32_t, rank)] = GROUP_DROPPED;
}

static uint8_t *group_nodes(const Ngrams *self, const Census *census)
{
    /* The default keeps even the n-grams of an item that weighs less than 1. */
    double least = self->min_df < 1 ? self->min_df * census->texts : self->min_df;
    least = self->min_df == 1 ? 0 : least;
    uint8_t *groups = g_new(uint8_t, census->trie.count);
    for (size_t node = TRIE_FIRST_NODE; node < census->trie.count; node++) {
        const NgramTally *tally = census->tallies + node;
        unsigned band = g_bit_storage((gulong)MIN(tally->texts, 1e9));
        gboolean kept =
            tally->length >= (uint32_t)self->analyzer.lengths.min && tally->texts >= least;
        groups[node] = kept ? GROUP_RAREST - band : GROUP_DROPPED;
    }
    if (self->max_features)
        keep_commonest(census, self->max_features, groups);
    for (size_t node = census->trie.count; node-- > TRIE_FIRST_NODE;) {
        uint32_t parent = census->trie.edges[node].parent;
        if (groups[node] != GROUP_DROPPED && parent != TRIE_ROOT && groups[parent] == GROUP_DROPPED)
            groups[parent] = GROUP_PREFIXES;
    }
    return groups;
}

static int by_spelling(const void *left, const void *right, void *spellings)
{
    char *const *words = spellings;
    return strcmp(words[*(const uint32_t *)left], words[*(const uint32_t *)right]);
}

/* Stores the words that the edges use, each ending in NUL, and renumbers them in the edges. They
 * are sorted, since in order of arrival they would read like the training text. */
static void store_words(LkFit *fit, const WordList *words, TrieEdge *edges, size_t count)
{
    g_autofree uint32_t *numbers = g_new0(uint32_t, words->spellings->len);
    g_autoptr(GArray) used = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (size_t i = 0; i < count; i++)
        if (numbers[edges[i].symbol]++ == 0)
            g_array_append_val(used, edges[i].symbol);
    g_array_sort_with_data(used, by_spelling, words->spellings->pdata);

    g_autoptr(GString) spellings = g_string_new(NULL);
    for (guint number = 0; number < used->len; number++) {
        uint32_t symbol = g_array_index(used, uint32_t, number);
        numbers[symbol] = number;
        g_string_append_c(g_string_append(spellings, words->spellings->pdata[symbol]), '\0');
    }
    for (size_t i = 0; i < count; i++)
        edges[i].symbol = numbers[edges[i].symbol];
    lk_fit_store(fit, "words", LK_U8, spellings->str, spellings->len);
}

static void store(LkFit *fit, const Analyzer *analyzer, const Census *census, const uint8_t *groups,
                  gboolean with_idf)
{
    size_t starts[GROUP_COUNT + 1] = {0};
    for (size_t node = TRIE_FIRST_NODE; node < census->trie.count; node++)
        starts[groups[node] + 1]++;
    for (size_t group = 0; group < GROUP_COUNT; group++)
        starts[group + 1] += starts[group];
    size_t prefixes = starts[GROUP_PREFIXES + 1], count = starts[GROUP_DROPPED];
    if (count == prefixes)
        lk_fit_warn(fit, "no n-gram was kept; check ngrams and min_df");

    *(uint32_t *)lk_fit_array(fit, "prefixes", LK_U32, 1) = prefixes;
    TrieEdge *edges = lk_fit_array(fit, "edges", LK_U32, 2 * count);
    float *idf = with_idf ? lk_fit_array(fit, "idf", LK_F32, count - prefixes) : NULL;
    g_autofree uint32_t *stored_nodes = g_new0(uint32_t, census->trie.count);
    for (size_t node = TRIE_FIRST_NODE; node < census->trie.count; node++) {
        if (groups[node] == GROUP_DROPPED)
            continue;
        size_t place = starts[groups[node]]++;
        TrieEdge edge = census->trie.edges[node];
        stored_nodes[node] = TRIE_FIRST_NODE + place;
        edges[place] = (TrieEdge){stored_nodes[edge.parent], edge.symbol};
        if (idf && place >= prefixes)
            idf[place - prefixes] =
                logf((float)((1 + census->texts) / (1 + census->tallies[node].texts))) + 1;
    }
    if (analyzer->kind == ANALYZER_WORD)
        store_words(fit, &analyzer->words, edges, count);
}

gboolean ngrams_fit(const Ngrams *self, LkFit *fit, gboolean with_idf, GError **error)
{
    Analyzer analyzer = self->analyzer;
    word_list_init(&analyzer.words, TRUE);
    g_auto(Census) census = {0};
    const LkBatch *batch = &fit->train->items.batch;
    g_auto(Redacted) redacted = {0};
    gboolean counted =
        (!self->redact || redact(fit, &redacted, error)) &&
        census_take(&census, &analyzer, self->redact ? redacted.texts : batch->texts, fit, error);
    if (counted) {
        g_autofree uint8_t *groups = group_nodes(self, &census);
        store(fit, &analyzer, &census, groups, with_idf);
    }
    word_list_clear(&analyzer.words);
    return counted;
}

static gboolean load_words(WordList *words, LkLoad *load, GError **error)
{
    g_autoptr(GPtrArray) spellings = load_strings(load, "words", error);
    if (!spellings)
        return FALSE;
    word_list_init(words, FALSE);
    for (guint word = 0; word < spellings->len; word++)
        word_list_add(words, spellings->pdata[word]);
    return TRUE;
}

gboolean ngrams_load(void *instance, LkLoad *load, GError **error)
{
    Ngrams *self = instance;
    size_t numbers;
    const TrieEdge *edges = lk_load_list(load, "edges", LK_U32, &numbers, error);
    const uint32_t *prefixes = edges ? lk_load_array(load, "prefixes", LK_U32, 1, error) : NULL;
    if (!prefixes)
        return FALSE;
    size_t count = numbers / 2;
    if (count > LK_MAX_COLUMNS || *prefixes > count)
        return lk_fail(error, LK_ERROR_MODEL, "the number of n-grams is out of range");

    for (size_t i = 0; i < count; i++)
        if (edges[i].parent >= TRIE_FIRST_NODE + count ||
            !trie_can_extend(edges[i].parent, edges[i].symbol))
            return lk_fail(error, LK_ERROR_MODEL, "n-gram %zu is damaged", i);

    self->edges = edges;
    packed_trie_init(&self->trie, edges, count);
    self->first_node = TRIE_FIRST_NODE + *prefixes;
    load->columns = self->columns = count - *prefixes;
    return self->analyzer.kind != ANALYZER_WORD || load_words(&self->analyzer.words, load, error);
}

void ngrams_clear(void *instance)
{
    Ngrams *self = instance;
    packed_trie_clear(&self->trie);
    word_list_clear(&self->analyzer.words);
}

void ngrams_describe(const void *instance, LkReport *out)
{
    lk_report_metric(out, "ngrams", (double)((const Ngrams *)instance)->columns);
}

void ngrams_name_column(const void *instance, uint32_t column, GString *name)
{
    const Ngrams *self = instance;
    uint32_t symbols[LONGEST_NGRAM], node = self->first_node + column;
    size_t first = LONGEST_NGRAM;
    for (; node != TRIE_ROOT && first > 0; node = self->edges[node - TRIE_FIRST_NODE].parent)
        symbols[--first] = self->edges[node - TRIE_FIRST_NODE].symbol;
    analyzer_spell(&self->analyzer, symbols + first, LONGEST_NGRAM - first, name);
}
