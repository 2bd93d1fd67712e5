/* Turns text into the ids of its words or characters, for the neural classifiers. Id 0 is the
 * unknown one, and the rest follow by falling count. A token is known by a 64-bit key alone, so
 * the model holds no text. */
#include "stored.h"
#include "tokens.h"

/* The choices of `analyzer` and `lowercase`. */
enum { AUTO, WORD, CHAR };
enum { LOWER = 1, KEEP_CASE };
typedef enum { WHOLE, PREFIX, SUFFIX } TokenKind;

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

typedef void (*TakeKey)(void *data, uint64_t key);

/* Reads one text after another. */
typedef struct {
    const Sequence *options;
    gboolean reads_words, lowers;
    const KeyIndex *vocabulary; /* of the words that are not rare; or NULL */
    TokenReader *reader;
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
     .help = "the most ids that a network reads at once; it reads a longer item in windows",
     .type = LK_OPTION_INT, .default_value = "256", .min = 1, .max = 100000},
    {0},
};

static uint64_t key_of(const Tokenizer *tokenizer, TokenKind kind, LkText token)
{
    return key_extend_by_text((uint64_t)kind << 32, token, tokenizer->lowers);
}

static inline void take_word(const Tokenizer *tokenizer, LkText word, TakeKey take, void *data)
{
    uint64_t key = key_of(tokenizer, WHOLE, word);
    if (!tokenizer->options->affixes || !tokenizer->vocabulary || tokenizer->reader->is_character ||
        key_index_find(tokenizer->vocabulary, key)) {
        take(data, key);
        return;
    }
    const char *end = word.data + word.length, *prefix_end = word.data, *suffix_start = end;
    for (int i = 0; i < tokenizer->options->affixes && prefix_end < end; i++) {
        prefix_end = g_utf8_next_char(prefix_end);
        suffix_start = g_utf8_prev_char(suffix_start);
    }
    take(data, key_of(tokenizer, PREFIX, (LkText){word.data, prefix_end - word.data}));
    take(data, key_of(tokenizer, SUFFIX, (LkText){suffix_start, end - suffix_start}));
}

static Tokenizer new_tokenizer(const Sequence *self, LkUnit unit, TokenReader *reader)
{
    gboolean texts = unit == LK_UNIT_TEXT;
    return (Tokenizer){
        .options = self,
        .reads_words = self->analyzer == AUTO ? texts : self->analyzer == WORD,
        .lowers = self->lowercase == AUTO ? texts : self->lowercase == LOWER,
        .reader = reader,
    };
}

static inline void tokenize(const Tokenizer *tokenizer, LkText text, TakeKey take, void *data)
{
    if (tokenizer->reads_words) {
        tokenizer->reader->rest = text;
        for (LkText word; token_reader_next(tokenizer->reader, &word);)
            take_word(tokenizer, word, take, data);
    } else {
        while (text.length)
            take(data, key_of(tokenizer, WHOLE, take_character(&text)));
    }
}

static void clear_scratch(void *scratch)
{
    token_reader_clear(scratch);
}

static int commoner_first(const void *left, const void *right)
{
    const Token *a = left, *b = right;
    if (a->count != b->count)
        return a->count < b->count ? 1 : -1;
    return (a->key > b->key) - (a->key < b->key);
}

typedef struct {
    KeyIndex index;
    GArray *tokens;
} Counter;

static void count_key(void *data, uint64_t key)
{
    Counter *counter = data;
    uint32_t number = key_index_add(&counter->index, key);
    if (number == counter->tokens->len)
        g_array_append_vals(counter->tokens, &(Token){.key = key}, 1);
    g_array_index(counter->tokens, Token, number).count++;
}

/* The tokens that are seen at least `min_count` times, commonest first. */
static GArray *count_tokens(const Tokenizer *tokenizer, const LkItems *items)
{
    GArray *tokens = g_array_new(FALSE, FALSE, sizeof(Token));
    Counter counter = {.tokens = tokens};
    for (size_t item = 0; item < items->batch.count; item++)
        if (items->weights[item] > 0)
            tokenize(tokenizer, items->batch.texts[item], count_key, &counter);
    key_index_clear(&counter.index);
    for (guint i = tokens->len; i > 0; i--)
        if (g_array_index(tokens, Token, i - 1).count < (size_t)tokenizer->options->min_count)
            g_array_remove_index_fast(tokens, i - 1);
    g_array_sort(tokens, commoner_first);
    return tokens;
}

static gboolean fit(const void *instance, LkFit *fit, G_GNUC_UNUSED GError **error)
{
    const Sequence *self = instance;
    g_auto(TokenReader) reader = {0};
    Tokenizer tokenizer = new_tokenizer(self, fit->shape->unit, &reader);
    g_autoptr(GArray) tokens = count_tokens(&tokenizer, &fit->train->items);
    if (self->affixes && tokenizer.reads_words) { /* again, with rare words as their affixes */
        KeyIndex common_words = {0};
        for (guint i = 0; i < tokens->len; i++)
            key_index_add(&common_words, g_array_index(tokens, Token, i).key);
        tokenizer.vocabulary = &common_words;
        g_array_unref(tokens);
        tokens = count_tokens(&tokenizer, &fit->train->items);
        key_index_clear(&common_words);
    }

    size_t kept = MIN(tokens->len, (size_t)self->max_features);
    uint64_t *keys = lk_fit_array(fit, "keys", LK_U64, kept);
    for (size_t i = 0; i < kept; i++)
        keys[i] = g_array_index(tokens, Token, i).key;
    return TRUE;
}

static gboolean load(void *instance, LkLoad *load, GError **error)
{
    Sequence *self = instance;
    if (!load_keys(&self->ids, load, "keys", error))
        return FALSE;
    self->unit = load->shape->unit;
    load->columns = self->ids.count + 1;
    load->window = self->max_length;
    return TRUE;
}

static void clear(void *self)
{
    key_index_clear(&((Sequence *)self)->ids);
}

typedef struct {
    const KeyIndex *ids;
    LkRows *out;
} Writer;

static void write_id(void *data, uint64_t key)
{
    const Writer *writer = data;
    lk_rows_add(writer->out, key_index_find(writer->ids, key), 1);
}

static gboolean featurize(const void *instance, const LkCall *call, LkRows *out,
                          G_GNUC_UNUSED GError **error)
{
    const Sequence *self = instance;
    Tokenizer tokenizer = new_tokenizer(self, self->unit, call->scratch);
    tokenizer.vocabulary = &self->ids;
    for (size_t item = 0; item < call->input.batch.count; item++) {
        tokenize(&tokenizer, call->input.batch.texts[item], write_id, &(Writer){&self->ids, out});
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
          .options = options, .instance_size = sizeof(Sequence),
          .scratch_size = sizeof(TokenReader), .fit = fit, .load = load, .clear = clear,
          .clear_scratch = clear_scratch, .featurize = featurize, .describe = describe);
