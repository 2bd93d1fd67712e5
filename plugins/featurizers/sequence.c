/* Turns text into the ids of its words or characters, for the neural classifiers. Id 0 is the
 * unknown one, and the rest follow by falling count. A token is known by a 64-bit key alone, so
 * the model holds no text. */
#include "../common/utf8.h"

typedef enum { ANALYZER_AUTO, ANALYZER_WORD, ANALYZER_CHAR } Analyzer;

/* Of a long text, only this many bytes for each id are searched for words. */
enum { BYTES_PER_WORD = 64 };

typedef struct {
    uint64_t key;
    double value; /* above 0, or the slot is free */
} Entry;

/* From keys to counts or ids, by open addressing. */
typedef struct {
    Entry *entries;
    size_t count;
    unsigned bits;
    uint64_t multiplier; /* random, so that no file can be made to collide */
} Table;

typedef struct {
    int analyzer;
    gboolean lowercase;
    int min_count, max_features, max_length;

    gboolean reads_words;
    Table ids;
} Sequence;

typedef struct {
    GArray *words;
    uint64_t *keys; /* room for max_length */
} Scratch;

static const LkOption options[] = {
    {.name = "analyzer",
     .help = "what gets an id; auto takes words from texts, and characters from word-level data",
     .type = LK_OPTION_CHOICE,
     .offset = offsetof(Sequence, analyzer),
     .default_value = "auto",
     .choices = LK_CHOICES("auto", "word", "char")},
    {.name = "lowercase",
     .help = "lower-case the text first",
     .type = LK_OPTION_BOOL,
     .offset = offsetof(Sequence, lowercase),
     .default_value = "true"},
    {.name = "min_count",
     .help = "a word or character seen fewer times in training gets the unknown id",
     .type = LK_OPTION_INT,
     .offset = offsetof(Sequence, min_count),
     .default_value = "1",
     .min = 1,
     .max = 1e9},
    {.name = "max_features",
     .help = "how many of the commonest words or characters get an id, beside the unknown one",
     .type = LK_OPTION_INT,
     .offset = offsetof(Sequence, max_features),
     .default_value = "140000",
     .min = 1,
     .max = 1e8},
    {.name = "max_length",
     .help = "how many words or characters are read from the start of each item",
     .type = LK_OPTION_INT,
     .offset = offsetof(Sequence, max_length),
     .default_value = "256",
     .min = 1,
     .max = 100000},
    {0},
};

static Table table_new(size_t count)
{
    unsigned bits = g_bit_storage(count) + 1;
    return (Table){.entries = g_new0(Entry, (size_t)1 << bits),
                   .bits = bits,
                   .multiplier = (uint64_t)g_random_int() << 32 | g_random_int() | 1};
}

static size_t table_home(const Table *table, uint64_t key)
{
    return key * table->multiplier >> (64 - table->bits);
}

/* The key's entry, or the free one that it would take. */
static Entry *table_find(const Table *table, uint64_t key)
{
    size_t slot = table_home(table, key);
    while (table->entries[slot].value > 0 && table->entries[slot].key != key)
        slot = (slot + 1) & (((size_t)1 << table->bits) - 1);
    return &table->entries[slot];
}

static void table_add(Table *table, uint64_t key, double value)
{
    if (2 * table->count >= (size_t)1 << table->bits) {
        Table larger = table_new(table->count);
        for (size_t slot = 0; slot < (size_t)1 << table->bits; slot++)
            if (table->entries[slot].value > 0)
                *table_find(&larger, table->entries[slot].key) = table->entries[slot];
        larger.count = table->count;
        g_free(table->entries);
        *table = larger;
    }
    Entry *entry = table_find(table, key);
    table->count += entry->value == 0;
    *entry = (Entry){.key = key, .value = entry->value + value};
}

/* A token's key is 0 extended by each of its characters. */
static uint64_t extend_key(const Sequence *self, uint64_t key, const char **cursor)
{
    uint32_t character = utf8_next(cursor);
    key = (key + 1 + (self->lowercase ? utf8_lower(character) : character)) * 0x9E3779B97F4A7C15U;
    return key ^ key >> 32;
}

static size_t add_characters(const Sequence *self, LkText text, uint64_t *keys, size_t count)
{
    for (const char *at = text.data;
         (size_t)(at - text.data) < text.length && count < (size_t)self->max_length;)
        keys[count++] = extend_key(self, 0, &at);
    return count;
}

/* In a script without spaces a "word" is a whole clause, which would never be seen twice. */
static gboolean is_unspaced(LkText word)
{
    if ((uint8_t)word.data[0] < 0xE0)
        return FALSE;
    GUnicodeBreakType type = g_unichar_break_type(g_utf8_get_char(word.data));
    return type == G_UNICODE_BREAK_IDEOGRAPHIC || type == G_UNICODE_BREAK_COMPLEX_CONTEXT;
}

/* Puts the keys of a text's tokens in the scratch and returns their number. */
static size_t tokenize(const Sequence *self, gboolean words, LkText text, Scratch *scratch)
{
    if (!scratch->keys) {
        scratch->keys = g_new(uint64_t, self->max_length);
        scratch->words = g_array_new(FALSE, FALSE, sizeof(LkText));
    }
    if (!words)
        return add_characters(self, text, scratch->keys, 0);

    size_t most_bytes = (size_t)self->max_length * BYTES_PER_WORD, count = 0;
    if (text.length > most_bytes)
        text.length = g_utf8_prev_char(text.data + most_bytes + 1) - text.data;
    lk_split_words(text, g_array_set_size(scratch->words, 0));
    for (size_t i = 0; i < scratch->words->len && count < (size_t)self->max_length; i++) {
        LkText word = g_array_index(scratch->words, LkText, i);
        if (is_unspaced(word)) {
            count = add_characters(self, word, scratch->keys, count);
            continue;
        }
        uint64_t key = 0;
        for (const char *at = word.data; at < word.data + word.length;)
            key = extend_key(self, key, &at);
        scratch->keys[count++] = key;
    }
    return count;
}

static void clear_scratch(void *memory)
{
    Scratch *scratch = memory;
    g_clear_pointer(&scratch->words, g_array_unref);
    g_free(scratch->keys);
}

static gboolean reads_words(const Sequence *self, const LkShape *shape)
{
    return self->analyzer == ANALYZER_AUTO ? shape->unit == LK_UNIT_TEXT
                                           : self->analyzer == ANALYZER_WORD;
}

static int commoner_first(const void *left, const void *right)
{
    const Entry *a = left, *b = right;
    if (a->value != b->value)
        return a->value < b->value ? 1 : -1;
    return (a->key > b->key) - (a->key < b->key);
}

static Table count_tokens(const Sequence *self, const LkFit *fit)
{
    const LkItems *items = &fit->train->items;
    Table counts = table_new(0);
    Scratch scratch = {0};
    for (size_t item = 0; item < items->batch.count; item++) {
        if (items->weights[item] <= 0)
            continue;
        size_t count =
            tokenize(self, reads_words(self, fit->shape), items->batch.texts[item], &scratch);
        for (size_t i = 0; i < count; i++)
            table_add(&counts, scratch.keys[i], MAX(items->weights[item], 1));
    }
    clear_scratch(&scratch);
    return counts;
}

static gboolean fit(const void *instance, LkFit *fit, G_GNUC_UNUSED GError **error)
{
    const Sequence *self = instance;
    Table counts = count_tokens(self, fit);
    g_autofree Entry *entries = counts.entries;
    size_t kept = 0;
    for (size_t slot = 0; slot < (size_t)1 << counts.bits; slot++)
        if (entries[slot].value >= self->min_count)
            entries[kept++] = entries[slot];
    qsort(entries, kept, sizeof *entries, commoner_first);

    kept = MIN(kept, (size_t)self->max_features);
    uint64_t *keys = lk_fit_array(fit, "keys", LK_U64, kept);
    for (size_t i = 0; i < kept; i++)
        keys[i] = entries[i].key;
    return TRUE;
}

static gboolean load(void *instance, LkLoad *load, GError **error)
{
    Sequence *self = instance;
    size_t count;
    const uint64_t *keys = lk_load_list(load, "keys", LK_U64, &count, error);
    if (!keys)
        return FALSE;
    self->reads_words = reads_words(self, load->shape);
    self->ids = table_new(count);
    for (size_t i = 0; i < count; i++)
        table_add(&self->ids, keys[i], (double)i + 1);
    load->columns = count + 1;
    return self->ids.count == count || lk_fail(error, LK_ERROR_MODEL, "a key is repeated");
}

static void clear(void *self)
{
    g_free(((Sequence *)self)->ids.entries);
}

static gboolean featurize(const void *instance, const LkCall *call, LkRows *out,
                          G_GNUC_UNUSED GError **error)
{
    const Sequence *self = instance;
    Scratch *scratch = call->scratch;
    for (size_t item = 0; item < call->input.batch.count; item++) {
        size_t count = tokenize(self, self->reads_words, call->input.batch.texts[item], scratch);
        for (size_t i = 0; i < count; i++)
            __builtin_prefetch(&self->ids.entries[table_home(&self->ids, scratch->keys[i])]);
        for (size_t i = 0; i < count; i++)
            lk_rows_add(out, (uint32_t)table_find(&self->ids, scratch->keys[i])->value, 1);
        lk_rows_end_row(out);
    }
    return TRUE;
}

static void describe(const void *instance, LkReport *out)
{
    const Sequence *self = instance;
    lk_report_metric(out, "ids", (double)self->ids.count + 1);
}

LK_PLUGIN(.kind = LK_FEATURIZER, .name = "sequence",
          .summary = "word or character ids in reading order, for the neural classifiers",
          .takes = LK_FLOW_TEXT, .gives = LK_FLOW_SEQUENCES, .options = options,
          .instance_size = sizeof(Sequence), .scratch_size = sizeof(Scratch), .fit = fit,
          .load = load, .clear = clear, .clear_scratch = clear_scratch, .featurize = featurize,
          .describe = describe);
