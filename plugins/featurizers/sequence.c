/* Turns text into the ids of its words or characters, for the neural classifiers. Id 0 is the
 * unknown one, and the rest follow by falling count. A token is known by a 64-bit key alone, so
 * the model holds no text. */
#include "../common/utf8.h"

/* The choices of `analyzer` and `lowercase`. */
enum { AUTO, WORD, CHAR };
enum { LOWER = 1, KEEP_CASE };
typedef enum { WHOLE, PREFIX, SUFFIX } TokenKind;

/* Of a long text, only this many bytes for each id are searched for words. */
enum { BYTES_PER_WORD = 64 };

typedef struct {
    uint64_t key;
    uint64_t value; /* above 0, or the slot is free */
} Entry;

/* From keys to counts or ids, by open addressing. */
typedef struct {
    Entry *entries;
    size_t count;
    unsigned bits;
    uint64_t multiplier; /* random, so that no file can be made to collide */
} Table;

typedef struct {
    int analyzer, lowercase;
    int min_count, max_features, affixes, max_length;

    LkUnit unit;
    Table ids;
} Sequence;

/* Reads one text after another. */
typedef struct {
    const Sequence *options;
    gboolean reads_words, lowers;
    const Table *vocabulary; /* a word is rare if its value here is under `least`; or NULL */
    size_t least;

    GArray *words;
    uint64_t *keys; /* of the text's tokens */
    size_t count;
} Tokenizer;

static const LkOption options[] = {
    {.name = "analyzer",
     .help = "what gets an id; auto takes words from texts, and characters from word-level data",
     .type = LK_OPTION_CHOICE,
     .offset = offsetof(Sequence, analyzer),
     .default_value = "auto",
     .choices = LK_CHOICES("auto", "word", "char")},
    {.name = "lowercase",
     .help = "lower-case the text first; auto does so for texts, but not for word-level data",
     .type = LK_OPTION_CHOICE,
     .offset = offsetof(Sequence, lowercase),
     .default_value = "auto",
     .choices = LK_CHOICES("auto", "true", "false")},
    {.name = "min_count",
     .help = "a word or character seen fewer times in training gets no id of its own",
     .type = LK_OPTION_INT,
     .offset = offsetof(Sequence, min_count),
     .default_value = "2",
     .min = 1,
     .max = 1e9},
    {.name = "max_features",
     .help = "the most ids, beside the unknown one; the commonest tokens get them",
     .type = LK_OPTION_INT,
     .offset = offsetof(Sequence, max_features),
     .default_value = "140000",
     .min = 1,
     .max = 1e8},
    {.name = "affixes",
     .help = "a word without an id is read as two tokens, its first and its last so many "
             "characters; with 0 it gets the unknown id",
     .type = LK_OPTION_INT,
     .offset = offsetof(Sequence, affixes),
     .default_value = "4",
     .min = 0,
     .max = 16},
    {.name = "max_length",
     .help = "the most ids per item; the rest of a longer one is not read",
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

/* The key's entry, or the free one that it would take. */
static Entry *table_find(const Table *table, uint64_t key)
{
    size_t slot = key * table->multiplier >> (64 - table->bits);
    while (table->entries[slot].value > 0 && table->entries[slot].key != key)
        slot = (slot + 1) & (((size_t)1 << table->bits) - 1);
    return &table->entries[slot];
}

static void table_add(Table *table, uint64_t key, uint64_t value)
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

static uint64_t key_of(const Tokenizer *tokenizer, TokenKind kind, const char *at, const char *end)
{
    uint64_t key = (uint64_t)kind << 32;
    while (at < end) {
        uint32_t character = utf8_next(&at);
        character = tokenizer->lowers ? utf8_lower(character) : character;
        key = (key + 1 + character) * 0x9E3779B97F4A7C15U;
        key ^= key >> 32;
    }
    return key;
}

static gboolean is_full(const Tokenizer *tokenizer)
{
    return tokenizer->count == (size_t)tokenizer->options->max_length;
}

static void add_key(Tokenizer *tokenizer, uint64_t key)
{
    if (!is_full(tokenizer))
        tokenizer->keys[tokenizer->count++] = key;
}

static void add_characters(Tokenizer *tokenizer, LkText text)
{
    for (const char *at = text.data; (size_t)(at - text.data) < text.length && !is_full(tokenizer);
         at = g_utf8_next_char(at))
        add_key(tokenizer, key_of(tokenizer, WHOLE, at, g_utf8_next_char(at)));
}

static void add_word(Tokenizer *tokenizer, LkText word)
{
    const char *start = word.data, *end = start + word.length;
    uint64_t key = key_of(tokenizer, WHOLE, start, end);
    if (!tokenizer->options->affixes || !tokenizer->vocabulary ||
        table_find(tokenizer->vocabulary, key)->value >= tokenizer->least) {
        add_key(tokenizer, key);
        return;
    }
    const char *prefix_end = start, *suffix_start = end;
    for (int i = 0; i < tokenizer->options->affixes && prefix_end < end; i++) {
        prefix_end = g_utf8_next_char(prefix_end);
        suffix_start = g_utf8_prev_char(suffix_start);
    }
    add_key(tokenizer, key_of(tokenizer, PREFIX, start, prefix_end));
    add_key(tokenizer, key_of(tokenizer, SUFFIX, suffix_start, end));
}

/* In a script without spaces a "word" is a whole clause, which would never be seen twice. */
static gboolean is_unspaced(LkText word)
{
    if ((uint8_t)word.data[0] < 0xE0)
        return FALSE;
    GUnicodeBreakType type = g_unichar_break_type(g_utf8_get_char(word.data));
    return type == G_UNICODE_BREAK_IDEOGRAPHIC || type == G_UNICODE_BREAK_COMPLEX_CONTEXT ||
           type == G_UNICODE_BREAK_CONDITIONAL_JAPANESE_STARTER;
}

static Tokenizer new_tokenizer(const Sequence *self, LkUnit unit)
{
    gboolean texts = unit == LK_UNIT_TEXT;
    return (Tokenizer){
        .options = self,
        .reads_words = self->analyzer == AUTO ? texts : self->analyzer == WORD,
        .lowers = self->lowercase == AUTO ? texts : self->lowercase == LOWER,
        .words = g_array_new(FALSE, FALSE, sizeof(LkText)),
        .keys = g_new(uint64_t, self->max_length),
    };
}

static void tokenize(Tokenizer *tokenizer, LkText text)
{
    size_t max_length = tokenizer->options->max_length;
    tokenizer->count = 0;
    if (!tokenizer->reads_words) {
        add_characters(tokenizer, text);
        return;
    }
    if (text.length > max_length * BYTES_PER_WORD)
        text.length = g_utf8_prev_char(text.data + max_length * BYTES_PER_WORD + 1) - text.data;
    lk_split_words(text, g_array_set_size(tokenizer->words, 0));
    for (size_t i = 0; i < tokenizer->words->len && !is_full(tokenizer); i++) {
        LkText word = g_array_index(tokenizer->words, LkText, i);
        if (is_unspaced(word))
            add_characters(tokenizer, word);
        else
            add_word(tokenizer, word);
    }
}

static void clear_tokenizer(void *scratch)
{
    Tokenizer *tokenizer = scratch;
    g_clear_pointer(&tokenizer->words, g_array_unref);
    g_free(tokenizer->keys);
}

static int commoner_first(const void *left, const void *right)
{
    const Entry *a = left, *b = right;
    if (a->value != b->value)
        return a->value < b->value ? 1 : -1;
    return (a->key > b->key) - (a->key < b->key);
}

static Table count_tokens(Tokenizer *tokenizer, const LkItems *items)
{
    Table counts = table_new(0);
    for (size_t item = 0; item < items->batch.count; item++) {
        if (items->weights[item] <= 0)
            continue;
        tokenize(tokenizer, items->batch.texts[item]);
        for (size_t i = 0; i < tokenizer->count; i++)
            table_add(&counts, tokenizer->keys[i], 1);
    }
    return counts;
}

static gboolean fit(const void *instance, LkFit *fit, G_GNUC_UNUSED GError **error)
{
    const Sequence *self = instance;
    Tokenizer tokenizer = new_tokenizer(self, fit->shape->unit);
    Table counts = count_tokens(&tokenizer, &fit->train->items), word_counts = counts;
    if (self->affixes && tokenizer.reads_words) { /* again, with rare words as their affixes */
        tokenizer.vocabulary = &word_counts;
        tokenizer.least = self->min_count;
        counts = count_tokens(&tokenizer, &fit->train->items);
        g_free(word_counts.entries);
    }
    clear_tokenizer(&tokenizer);

    g_autofree Entry *entries = counts.entries;
    size_t kept = 0;
    for (size_t slot = 0; slot < (size_t)1 << counts.bits; slot++)
        if (entries[slot].value >= (size_t)self->min_count)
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
    self->unit = load->shape->unit;
    self->ids = table_new(count);
    for (size_t i = 0; i < count; i++)
        table_add(&self->ids, keys[i], i + 1);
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
    Tokenizer *tokenizer = call->scratch;
    if (!tokenizer->options)
        *tokenizer = new_tokenizer(self, self->unit);
    tokenizer->vocabulary = &self->ids;
    tokenizer->least = 1;
    for (size_t item = 0; item < call->input.batch.count; item++) {
        tokenize(tokenizer, call->input.batch.texts[item]);
        for (size_t i = 0; i < tokenizer->count; i++)
            lk_rows_add(out, (uint32_t)table_find(&self->ids, tokenizer->keys[i])->value, 1);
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
          .takes = LK_FLOW_TEXT, .flags = LK_IGNORES_CONTEXT, .gives = LK_FLOW_SEQUENCES,
          .options = options, .instance_size = sizeof(Sequence), .scratch_size = sizeof(Tokenizer),
          .fit = fit, .load = load, .clear = clear, .clear_scratch = clear_tokenizer,
          .featurize = featurize, .describe = describe);
