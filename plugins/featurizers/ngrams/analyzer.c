#include "analyzer.h"

#include "plugins/common/utf8.h"

typedef struct {
    const Analyzer *analyzer;
    WindowReader reader;
    void *data;
    gboolean stopped;
    Window window;
} Stream;

void word_list_init(WordList *words, gboolean growing)
{
    words->spellings = g_ptr_array_new_with_free_func(g_free);
    words->symbols = g_hash_table_new(g_str_hash, g_str_equal);
    words->growing = growing;
}

uint32_t word_list_add(WordList *words, const char *spelling)
{
    char *copy = g_strdup(spelling);
    uint32_t symbol = words->spellings->len;
    g_ptr_array_add(words->spellings, copy);
    g_hash_table_insert(words->symbols, copy, GUINT_TO_POINTER(symbol));
    return symbol;
}

void word_list_clear(WordList *words)
{
    g_clear_pointer(&words->symbols, g_hash_table_unref);
    g_clear_pointer(&words->spellings, g_ptr_array_unref);
}

static uint32_t symbol_of_word(WordList words, const char *spelling)
{
    gpointer symbol;
    if (g_hash_table_lookup_extended(words.symbols, spelling, NULL, &symbol))
        return GPOINTER_TO_UINT(symbol);
    return words.growing ? word_list_add(&words, spelling) : SYMBOL_BREAK;
}

/* Hands over the window but for its last `held` symbols, with which the next one starts. */
static void flush(Stream *stream, size_t held)
{
    Window *window = &stream->window;
    for (size_t i = 0; i < LONGEST_NGRAM; i++)
        window->symbols[window->length + i] = SYMBOL_BREAK;
    window->length -= held;
    stream->stopped = stream->stopped || !stream->reader(stream->data, window);
    memmove(window->symbols, window->symbols + window->length, held * sizeof *window->symbols);
    window->length = held;
    window->first_text += window->end_count;
    window->end_count = 0;
}

static inline void put(Stream *stream, uint32_t symbol)
{
    stream->window.symbols[stream->window.length++] = symbol;
    if (G_UNLIKELY(stream->window.length >= WINDOW_LIMIT))
        flush(stream, LONGEST_NGRAM);
}

/* Reads one character, which lower-casing may make two. Returns their number. */
static inline size_t read_character(const Analyzer *analyzer, LkText text, const char **cursor,
                                    uint32_t characters[2])
{
    characters[0] = utf8_next(cursor);
    return analyzer->lowercase ? utf8_lower_in_text(characters[0], text, *cursor, characters) : 1;
}

/* Copies printable ASCII up to a second space in a row, and returns where it stopped. */
static inline const char *read_plain_ascii(Stream *stream, const char *cursor, const char *end)
{
    Window *window = &stream->window;
    uint32_t *out = window->symbols + window->length;
    uint32_t capitals = stream->analyzer->lowercase ? 26 : 0;
    uint32_t previous = window->length && utf8_is_space(out[-1]) ? ' ' : 0;
    size_t count = MIN((size_t)(end - cursor), WINDOW_LIMIT - 1 - window->length), i = 0;
    for (; i < count; i++) {
        uint32_t byte = (uint8_t)cursor[i];
        if (byte - ' ' > '~' - ' ' || (byte << 8 | previous) == (' ' << 8 | ' '))
            break;
        out[i] = byte + (byte - 'A' < capitals) * ('a' - 'A');
        previous = byte;
    }
    window->length += i;
    return cursor + i;
}

/* Two or more white-space characters in a row become one space. */
static void read_characters(Stream *stream, LkText text)
{
    Window *window = &stream->window;
    const char *cursor = text.data, *end = text.data + text.length;
    while (cursor < end) {
        if ((uint8_t)*cursor < 0x80 && (cursor = read_plain_ascii(stream, cursor, end)) == end)
            break;
        uint32_t characters[2];
        size_t count = read_character(stream->analyzer, text, &cursor, characters);
        if (utf8_is_space(characters[0]) && window->length &&
            utf8_is_space(window->symbols[window->length - 1])) {
            window->symbols[window->length - 1] = ' ';
            continue;
        }
        for (size_t i = 0; i < count; i++)
            put(stream, characters[i]);
    }
}

static void end_padded_word(Stream *stream, size_t length)
{
    if (length == 0)
        return;
    put(stream, ' ');
    for (length += 2; length < (size_t)stream->analyzer->lengths.min; length++)
        put(stream, SYMBOL_FILLER);
    put(stream, SYMBOL_BREAK);
}

/* Each run between white space stands alone, with a space on both sides. */
static void read_padded_words(Stream *stream, LkText text)
{
    size_t length = 0;
    for (const char *cursor = text.data; cursor < text.data + text.length;) {
        uint32_t characters[2];
        size_t count = read_character(stream->analyzer, text, &cursor, characters);
        if (utf8_is_space(characters[0])) {
            end_padded_word(stream, length);
            length = 0;
            continue;
        }
        if (length == 0)
            put(stream, ' ');
        for (size_t i = 0; i < count; i++)
            put(stream, characters[i]);
        length += count;
    }
    end_padded_word(stream, length);
}

static gboolean is_word_character(TokenRule rule, uint32_t character)
{
    if (character < 0x80)
        return g_ascii_isalnum(character) || character == '_';
    gboolean is_joiner = character == 0x200C || character == 0x200D;
    return g_unichar_isalnum(character) ||
           (rule == TOKENS_UNICODE && (is_joiner || g_unichar_ismark(character)));
}

static void end_word(Stream *stream, GString *word)
{
    const Analyzer *analyzer = stream->analyzer;
    if (word->len && (analyzer->tokens == TOKENS_UNICODE || *g_utf8_next_char(word->str)))
        put(stream, symbol_of_word(analyzer->words, word->str));
    g_string_truncate(word, 0);
}

static void read_words(Stream *stream, LkText text, GString *word)
{
    for (const char *cursor = text.data; cursor < text.data + text.length;) {
        uint32_t characters[2];
        size_t count = read_character(stream->analyzer, text, &cursor, characters);
        for (size_t i = 0; i < count; i++) {
            if (is_word_character(stream->analyzer->tokens, characters[i]))
                utf8_append(word, characters[i]);
            else
                end_word(stream, word);
        }
    }
    end_word(stream, word);
}

gboolean analyzer_read(const Analyzer *analyzer, const LkText *texts, size_t count,
                       WindowReader reader, void *data)
{
    AnalyzerKind kind = analyzer->kind;
    g_autoptr(GString) word = kind == ANALYZER_WORD ? g_string_new(NULL) : NULL;
    Stream stream = {.analyzer = analyzer, .reader = reader, .data = data};
    Window *window = &stream.window;
    for (size_t i = 0; i < count && !stream.stopped; i++) {
        if (kind == ANALYZER_WORD)
            read_words(&stream, texts[i], word);
        else if (kind == ANALYZER_CHAR_WB)
            read_padded_words(&stream, texts[i]);
        else
            read_characters(&stream, texts[i]);
        window->symbols[window->length++] = SYMBOL_BREAK;
        window->ends[window->end_count++] = window->length;
        if (window->length >= WINDOW_FILL || i + 1 == count)
            flush(&stream, 0);
    }
    return !stream.stopped;
}

void analyzer_spell(const Analyzer *analyzer, const uint32_t *symbols, size_t count, GString *out)
{
    const GPtrArray *spellings = analyzer->words.spellings;
    for (size_t i = 0; i < count; i++) {
        if (analyzer->kind != ANALYZER_WORD && g_unichar_validate(symbols[i]))
            g_string_append_unichar(out, symbols[i]);
        else if (analyzer->kind == ANALYZER_WORD && symbols[i] < spellings->len)
            g_string_append_printf(out, "%s%s", i ? " " : "", (char *)spellings->pdata[symbols[i]]);
    }
}
