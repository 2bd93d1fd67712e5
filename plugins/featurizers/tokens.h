/* Reads a text word by word, and gives words 64-bit keys, so that a model need not hold them.
 * Link with $(UTF8PROC_LIBS). */
#pragma once

#include "plugins/common/utf8.h"

/* Saved models hold these keys, so this function must never change. */
static inline uint64_t key_extend(uint64_t key, uint32_t character)
{
    key = (key + 1 + character) * 0x9E3779B97F4A7C15U;
    return key ^ key >> 32;
}

static inline uint64_t key_extend_by_text(uint64_t key, LkText text, gboolean lowers)
{
    for (const char *at = text.data; (size_t)(at - text.data) < text.length;) {
        uint32_t character = utf8_next(&at);
        key = key_extend(key, lowers ? utf8_lower(character) : character);
    }
    return key;
}

/* Takes the first character off a text that has one. */
static inline LkText take_character(LkText *text)
{
    LkText first = {text->data, (size_t)(g_utf8_next_char(text->data) - text->data)};
    *text = (LkText){text->data + first.length, text->length - first.length};
    return first;
}

/* Start it zeroed, and set `rest` to each text in turn. */
typedef struct {
    LkText rest;
    GArray *words; /* of the piece before `rest` */
    guint next;
    LkText clause;         /* what is left of a word in a script without spaces */
    gboolean is_character; /* the last token was taken from there */
} TokenReader;

static inline void token_reader_clear(TokenReader *reader)
{
    g_clear_pointer(&reader->words, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TokenReader, token_reader_clear)

/* A long text is split a piece at a time, so that its words are never all in memory. */
static inline void token_reader_refill(TokenReader *reader)
{
    enum { PIECE_BYTES = 4096 };
    LkText piece = {reader->rest.data, MIN(reader->rest.length, PIECE_BYTES)};
    while (piece.length < reader->rest.length && !g_ascii_isspace(piece.data[piece.length]))
        piece.length++;
    reader->rest = (LkText){piece.data + piece.length, reader->rest.length - piece.length};
    if (!reader->words)
        reader->words = g_array_new(FALSE, FALSE, sizeof(LkText));
    lk_split_words(piece, g_array_set_size(reader->words, 0));
    reader->next = 0;
}

/* Gives the next word or, in a script without spaces, where a "word" is a whole clause, the next
 * character. FALSE at the end of the text. */
static inline gboolean token_reader_next(TokenReader *reader, LkText *token)
{
    if (!reader->clause.length) {
        while (!reader->words || reader->next == reader->words->len) {
            if (!reader->rest.length)
                return FALSE;
            token_reader_refill(reader);
        }
        *token = g_array_index(reader->words, LkText, reader->next++);
        const char *first = token->data;
        reader->is_character = (uint8_t)*first >= 0x80 && lk_is_unspaced(utf8_next(&first));
        if (!reader->is_character)
            return TRUE;
        reader->clause = *token;
    }
    *token = take_character(&reader->clause);
    return TRUE;
}
