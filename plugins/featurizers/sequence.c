/* Turns text into the ids of its words or characters, for the neural classifiers. Id 0 is the
 * unknown one, and the rest follow by falling count. A token is known by a 64-bit key alone, so
 * the model holds no text. */
#include "plugins/common/key-index.h"
#include "plugins/common/utf8.h"

/* The choices of `analyzer` and `lowercase`. */
enum { AUTO, WORD, CHAR };
enum { LOWER = 1, KEEP_CASE };
typedef enum { WHOLE, PREFIX, SUFFIX } TokenKind;

/* Of a long text, only this many bytes for each id are searched for words. */
enum { BYTES_PER_WORD = 64 };

typedef struct {
    uint64_t key;
    size_t count;
} Token;

typedef struct {
    int analyzer, lowercase;
    int min_count, max_features, affixes, max_length;

    LkUnit unit;
    KeyIndex ids;
} Sequence;

/* Reads one text after another. */
typedef struct {
    const Sequence *options;
    gboolean reads_words, lowers;
    const KeyIndex *vocabulary; /* of the words that are not rare; or NULL */

    GArray *words;
    uint64_t *keys; /* of the text's tokens */
    size_t count;
} Tokenizer;

static const LkOption options[] = {
    {LK_FIELD(Sequence, analyzer),
     .help = "what gets an id; auto takes words from texts, and characters from word-level data",
     .type = LK_OPTION_CHOICE, .default_value = "auto",
     .choices = LK_CHOICES("auto", "word", "char")},
    {LK_FIELD(Sequence, lowercase),
     .help = "lower-case the text first; auto does so for texts, but not for word-level data",
     .type = LK_OPTION_CHOICE, .default_value = "auto",
     .choices = LK_CHOICES("auto", "true", "false")},
    {LK_FIELD(Sequence, min_count),
     .help = "a word or character seen fewer times in training gets no id of its own",
     .type = LK_OPTION_INT, .default_value = "2", .min = 1, .max = 1e9},
    {LK_FIELD(Sequence, max_features),
     .help = "the most ids, beside the unknown one; the commonest tokens get them",
     .type = LK_OPTION_INT, .default_value = "140000", .min = 1, .max = 1e8},
    {LK_FIELD(Sequence, affixes),
     .help = "a word without an id is read as two tokens, its first and its last so many "
             "characters; with 0 it gets the unknown id",
     .type = LK_OPTION_INT, .default_value = "4", .min = 0, .max = 16},
    {LK_FIELD(Sequence, max_length),
     .help = "the most ids per item; the rest of a longer one is not read", .type = LK_OPTION_INT,
     .default_value = "256", .min = 1, .max = 100000},
    {0},
};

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
        key_index_find(tokenizer->vocabulary, key)) {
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
        /* Without spaces a "word" is a whole clause, which would never be seen twice. */
        const char *first = word.data;
        if ((uint8_t)*first >= 0x80 && lk_is_unspaced(utf8_next(&first)))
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
    const Token *a = left, *b = right;
    if (a->count != b->count)
        return a->count < b->count ? 1 : -1;
    return (a->key > b->key) - (a->key < b->key);
}

/* The tokens that are seen at least `min_count` times, commonest first. */
static GArray *count_tokens(Tokenizer *tokenizer, const LkItems *items)
{
    KeyIndex index = {0};
    GArray *tokens = g_array_new(FALSE, FALSE, sizeof(Token));
    for (size_t item = 0; item < items->batch.count; item++) {
        if (items->weights[item] <= 0)
            continue;
        tokenize(tokenizer, items->batch.texts[item]);
        for (size_t i = 0; i < tokenizer->count; i++) {
            uint32_t number = key_index_add(&index, tokenizer->keys[i]);
            if (number == tokens->len)
                g_array_append_vals(tokens, &(Token){.key = tokenizer->keys[i]}, 1);
            g_array_index(tokens, Token, number).count++;
        }
    }
    g_free(index.slots);
    for (guint i = tokens->len; i > 0; i--)
        if (g_array_index(tokens, Token, i - 1).count < (size_t)tokenizer->options->min_count)
            g_array_remove_index_fast(tokens, i - 1);
    g_array_sort(tokens, commoner_first);
    return tokens;
}

static gboolean fit(const void *instance, LkFit *fit, G_GNUC_UNUSED GError **error)
{
    const Sequence *self = instance;
    Tokenizer tokenizer = new_tokenizer(self, fit->shape->unit);
    g_autoptr(GArray) tokens = count_tokens(&tokenizer, &fit->train->items);
    if (self->affixes && tokenizer.reads_words) { /* again, with rare words as their affixes */
        KeyIndex common_words = {0};
        for (guint i = 0; i < tokens->len; i++)
            key_index_add(&common_words, g_array_index(tokens, Token, i).key);
        tokenizer.vocabulary = &common_words;
        g_array_unref(tokens);
        tokens = count_tokens(&tokenizer, &fit->train->items);
        g_free(common_words.slots);
    }
    clear_tokenizer(&tokenizer);

    size_t kept = MIN(tokens->len, (size_t)self->max_features);
    uint64_t *keys = lk_fit_array(fit, "keys", LK_U64, kept);
    for (size_t i = 0; i < kept; i++)
        keys[i] = g_array_index(tokens, Token, i).key;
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
    for (size_t i = 0; i < count; i++)
        key_index_add(&self->ids, keys[i]);
    load->columns = count + 1;
    return self->ids.count == count || lk_fail(error, LK_ERROR_MODEL, "a key is repeated");
}

static void clear(void *self)
{
    g_free(((Sequence *)self)->ids.slots);
}

static gboolean featurize(const void *instance, const LkCall *call, LkRows *out,
                          G_GNUC_UNUSED GError **error)
{
    const Sequence *self = instance;
    Tokenizer *tokenizer = call->scratch;
    if (!tokenizer->options)
        *tokenizer = new_tokenizer(self, self->unit);
    tokenizer->vocabulary = &self->ids;
    for (size_t item = 0; item < call->input.batch.count; item++) {
        tokenize(tokenizer, call->input.batch.texts[item]);
        for (size_t i = 0; i < tokenizer->count; i++)
            lk_rows_add(out, key_index_find(&self->ids, tokenizer->keys[i]), 1);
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
