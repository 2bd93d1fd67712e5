#include "words.h"

#include "bytes.h"
#include "plugins/common/utf8.h"

enum { LONGEST_UNIT = 3 }; /* in letters, as in "10kHz" */

/* A piece of text being read. Spaces surround it, so no step needs to check for its ends. */
typedef struct {
    Alphabet alphabet;
    const uint8_t *text, *at;
    uint8_t *letters, *out;
    Word *first, *next;
} Scanner;

/* The glyph of the character at `*at`, which it moves past. */
static inline Glyph next_glyph(const Scanner *scanner, const uint8_t **at, uint32_t *character)
{
    const char *cursor = (const char *)*at;
    *character = utf8_next(&cursor);
    *at = (const uint8_t *)cursor;
    if (G_UNLIKELY(*character >= PAGE_GLYPHS * PAGE_COUNT))
        *character = UTF8_REPLACEMENT;
    return alphabet_glyph(&scanner->alphabet, *character);
}

static inline gboolean is_ascii_letter(uint8_t byte)
{
    return (uint8_t)((byte | 0x20) - 'a') < 26;
}

static inline gboolean is_digit(uint8_t byte)
{
    return (uint8_t)(byte - '0') < 10;
}

static inline void add_word(Scanner *scanner, const uint8_t *letters, size_t length,
                            unsigned script, const uint8_t *source, unsigned flags)
{
    *scanner->next++ = (Word){.start = letters - scanner->letters,
                              .source = source - scanner->text,
                              .length = length,
                              .script = script,
                              .flags = flags};
}

/* Whether the bytes around a word are those of code, as in `a_b`, `\\frac{a}`, `f(x)` or `a.b`. */
static inline unsigned code_flag(const uint8_t *start, const uint8_t *end)
{
    enum { BEFORE = 1, AFTER = 2, INSIDE = 4, ANYWHERE = BEFORE | AFTER };
    static const uint8_t places[256] = {
        ['\\'] = ANYWHERE,       ['_'] = ANYWHERE,       ['{'] = ANYWHERE, ['}'] = ANYWHERE,
        ['='] = ANYWHERE,        ['/'] = ANYWHERE,       ['|'] = ANYWHERE, ['$'] = ANYWHERE,
        ['^'] = ANYWHERE,        ['%'] = BEFORE,         ['('] = AFTER,    ['['] = AFTER,
        ['.'] = INSIDE | BEFORE, [':'] = INSIDE | BEFORE};
    gboolean touches = (places[start[-1]] & BEFORE) | (places[*end] & AFTER) |
                       (places[*end] & INSIDE && is_ascii_letter(end[1]));
    return touches ? WORD_IN_CODE : 0;
}

static inline unsigned capital_flag(const Scanner *scanner, const uint8_t *source)
{
    if (*source < 0x80)
        return (uint8_t)(*source - 'A') < 26;
    uint32_t character = (source[0] & 0x1F) << 6 | (source[1] & 0x3F);
    return *source < 0xE0 && scanner->alphabet.capitals[character];
}

/* ---- Links ---- */

/* Whether the punctuation at `at`, which no space follows, is inside a link, address or handle. */
G_GNUC_NO_INLINE static gboolean marks_link(LkText text, const uint8_t *at)
{
    LkLinkMark mark = lk_link_mark(text, (const char *)at);
    return mark == LK_LINK_AT ? g_ascii_isalnum(at[1]) || at[1] == '_' : mark != LK_LINK_NONE;
}

/* Takes back the link's words so far and moves past the rest of it. */
static inline void skip_link(Scanner *scanner)
{
    const uint8_t *start = scanner->at;
    while (g_ascii_isalnum(start[-1]) || (start[-1] && strchr(".-_+", start[-1])))
        start--;
    while (scanner->next > scanner->first && scanner->text + scanner->next[-1].source >= start)
        scanner->next--;
    /* A path may be in any script, but in Chinese no space need follow a bare name. */
    gboolean in_path = FALSE;
    for (; *scanner->at > ' ' && (*scanner->at < 0x80 || in_path); scanner->at++)
        in_path |= scanner->at[0] == '/' && scanner->at[1] >= 0x80;
}

/* ---- Words ---- */

/* Accents go in ascending order, so that every Unicode form gives the same letters. */
static inline void add_mark(Scanner *scanner, const uint8_t *word, uint8_t mark)
{
    uint8_t *place = scanner->out;
    if (!mark || place == word || (mark == DOT_ABOVE && place[-1] == 'i'))
        return;
    for (scanner->out++; place > word && place[-1] > mark && place[-1] <= LAST_MARK; place--)
        *place = place[-1];
    *place = mark;
}

static inline void add_letters(Scanner *scanner, Glyph glyph)
{
    uint32_t letters = GUINT32_TO_LE(glyph);
    memcpy(scanner->out, &letters, sizeof letters);
    scanner->out += (39 - __builtin_clz((glyph & GLYPH_LETTERS) | 1)) / 8;
}

/* Takes the next character if it belongs in this word. */
static inline gboolean extend(Scanner *scanner, const uint8_t *word, unsigned script)
{
    if ((uint8_t)(*scanner->at - ' ') < 'A' - ' ') /* a space, a digit or common punctuation */
        return FALSE;
    uint32_t character;
    const uint8_t *after = scanner->at;
    Glyph glyph = next_glyph(scanner, &after, &character);
    if (G_LIKELY(glyph_script(glyph) == script))
        add_letters(scanner, glyph);
    else if (glyph_script(glyph) == SCRIPT_MARK && scanner->out - word < LONGEST_WORD)
        add_mark(scanner, word, glyph & 0xFF);
    else
        return FALSE;
    scanner->at = after;
    return TRUE;
}

static inline void copy_ascii_letters(Scanner *scanner)
{
    Bytes lower = bytes_load(scanner->at) | 0x20;
    memcpy(scanner->out, &lower, sizeof lower);
    unsigned length = __builtin_ctz(~bytes_mask((Bytes)(lower - 'a' < 26)));
    scanner->at += length;
    scanner->out += length;
}

static inline void end_word(Scanner *scanner, const uint8_t *word, unsigned script,
                            const uint8_t *source)
{
    unsigned flags = capital_flag(scanner, source) | code_flag(source, scanner->at);
    for (; G_UNLIKELY(scanner->out - word > LONGEST_WORD); word += LONGEST_WORD)
        add_word(scanner, word, LONGEST_WORD, script, source, flags);
    add_word(scanner, word, scanner->out - word, script, source, flags);
    scanner->at += *scanner->at == ' ';
}

static inline void read_latin_word(Scanner *scanner)
{
    const uint8_t *source = scanner->at, *word = scanner->out;
    do
        copy_ascii_letters(scanner);
    while (extend(scanner, word, SCRIPT_LATIN));
    /* A few letters beside a digit are a unit or part of a code. */
    if (G_UNLIKELY(is_digit(*scanner->at) | is_digit(source[-1])) &&
        scanner->out - word <= LONGEST_UNIT)
        return;
    end_word(scanner, word, SCRIPT_LATIN, source);
}

/* Takes all the words among the next LONGEST_WORD bytes that come before anything but ASCII
 * letters, spaces, commas and full stops. Their bounds come from two masks, without a branch. */
static inline void read_plain_words(Scanner *scanner)
{
    uint64_t letters = 0, gaps = 0;
    for (size_t offset = 0; offset < LONGEST_WORD; offset += sizeof(Bytes)) {
        Bytes bytes = bytes_load(scanner->at + offset), lower = bytes | 0x20;
        Bytes stops = (Bytes)((bytes == '.') & (bytes_load(scanner->at + offset + 1) == ' '));
        memcpy(scanner->out + offset, &lower, sizeof lower);
        letters |= (uint64_t)bytes_mask((Bytes)(lower - 'a' < 26)) << offset;
        gaps |= (uint64_t)bytes_mask((Bytes)((bytes == ' ') | (bytes == ',')) | stops) << offset;
    }
    uint64_t plain = letters | gaps;
    uint64_t starts = letters & ~(letters << 1), ends = gaps & letters << 1 & (plain ^ (plain + 1));
    if (!ends)
        return;
    size_t last_end = 63 - __builtin_clzll(ends);
    Word *first = scanner->next;
    for (; ends; starts &= starts - 1, ends &= ends - 1) {
        size_t start = __builtin_ctzll(starts);
        add_word(scanner, scanner->out + start, __builtin_ctzll(ends) - start, SCRIPT_LATIN,
                 scanner->at + start, !(scanner->at[start] & 0x20));
    }
    first->flags |= code_flag(scanner->at, scanner->at + first->length);
    scanner->out += last_end;
    scanner->at += last_end + 1;
}

static inline void read_ascii(Scanner *scanner)
{
    if (!is_digit(scanner->at[-1]))
        read_plain_words(scanner);
    if (is_ascii_letter(*scanner->at))
        read_latin_word(scanner);
}

/* A quicker way through what is commonest: characters of `size` bytes that are one letter each. */
static inline void copy_plain_letters(Scanner *scanner, unsigned script, size_t size)
{
    for (;; scanner->at += size) {
        const uint8_t *at = scanner->at;
        uint32_t bytes, mask = size == 2 ? 0xC0E0 : 0xC0C0F0, marks = size == 2 ? 0x80C0 : 0x8080E0;
        memcpy(&bytes, at, sizeof bytes);
        if ((GUINT32_FROM_LE(bytes) & mask) != marks)
            return;
        uint32_t page = size == 2 ? at[0] & 0x1F : (at[0] & 0x0F) << 6 | (at[1] & 0x3F);
        Glyph glyph =
            alphabet_glyph(&scanner->alphabet, page * PAGE_GLYPHS + (at[size - 1] & 0x3F));
        if (glyph - (script << 24) - 1 >= 0xFF)
            return;
        *scanner->out++ = (uint8_t)glyph;
    }
}

/* Takes words for as long as they are in `script`. */
static inline void read_words(Scanner *scanner, unsigned script)
{
    for (const uint8_t *word = NULL; word != scanner->out;) {
        const uint8_t *source = scanner->at;
        word = scanner->out;
        do
            if (*scanner->at < 0xE0)
                copy_plain_letters(scanner, script, 2);
            else
                copy_plain_letters(scanner, script, 3);
        while (extend(scanner, word, script));
        if (word != scanner->out)
            end_word(scanner, word, script, source);
    }
}

static inline void read_han(Scanner *scanner)
{
    const uint8_t *previous = NULL;
    while (*scanner->at >= 0x7F || *scanner->at < ' ') {
        uint32_t character;
        const uint8_t *source = scanner->at, *after = source;
        Glyph glyph = next_glyph(scanner, &after, &character);
        if (glyph_script(glyph) != SCRIPT_HAN && glyph_script(glyph) != SCRIPT_MARK)
            return;
        scanner->at = after;
        if (glyph_script(glyph) == SCRIPT_MARK)
            continue;
        character = glyph & GLYPH_LETTERS ? glyph & GLYPH_LETTERS : character;
        *scanner->out++ = 1 + character / 255 % 255;
        *scanner->out++ = 1 + character % 255;
        if (previous)
            add_word(scanner, scanner->out - 2 * HAN_LETTERS, 2 * HAN_LETTERS, SCRIPT_HAN, previous,
                     0);
        add_word(scanner, scanner->out - HAN_LETTERS, HAN_LETTERS, SCRIPT_HAN, source, 0);
        previous = source;
    }
}

static inline void read_other(Scanner *scanner)
{
    uint32_t character;
    const uint8_t *after = scanner->at;
    unsigned script = glyph_script(next_glyph(scanner, &after, &character));
    if (script == SCRIPT_SEPARATOR || script == SCRIPT_MARK)
        scanner->at = after;
    else if (script == SCRIPT_LATIN)
        read_latin_word(scanner);
    else if (script == SCRIPT_HAN)
        read_han(scanner);
    else
        read_words(scanner, script);
}

#ifndef __clang__
__attribute__((flatten))
#endif
LK_VECTORIZED static void
scan(Words *words, const Alphabet *alphabet, LkText piece)
{
    uint8_t padded[WORDS_PADDING + PIECE_BYTES + WORDS_PADDING], *text = padded + WORDS_PADDING;
    memset(padded, ' ', WORDS_PADDING);
    memcpy(text, piece.data, piece.length);
    memset(text + piece.length, ' ', WORDS_PADDING);
    Scanner scanner = {.alphabet = *alphabet,
                       .text = text,
                       .at = text,
                       .letters = words->letters,
                       .out = words->letters + words->letter_count,
                       .first = words->list + words->count,
                       .next = words->list + words->count};
    while (scanner.at < text + piece.length) {
        if (is_ascii_letter(*scanner.at))
            read_ascii(&scanner);
        else if (*scanner.at >= 0x80)
            read_other(&scanner);
        else if (scanner.at[1] == ' ')
            scanner.at += 2;
        else if (G_UNLIKELY(marks_link((LkText){(char *)text, piece.length}, scanner.at)))
            skip_link(&scanner);
        else
            scanner.at++;
    }
    words->count = scanner.next - words->list;
    words->letter_count = scanner.out - words->letters;
}

void words_add(Words *words, const Alphabet *alphabet, LkText piece)
{
    if (piece.length > 0)
        scan(words, alphabet, piece);
}

LkText word_source(const Word *word, const Alphabet *alphabet, LkText piece)
{
    const char *start = piece.data + word->source, *end = start, *limit = piece.data + piece.length;
    size_t left = word->script == SCRIPT_HAN ? word->length / HAN_LETTERS : SIZE_MAX;
    for (; left > 0 && end < limit; left--) {
        utf8proc_int32_t character;
        utf8proc_ssize_t size = utf8proc_iterate((const uint8_t *)end, limit - end, &character);
        if (size < 1 || character >= PAGE_GLYPHS * PAGE_COUNT)
            break;
        unsigned script = glyph_script(alphabet_glyph(alphabet, character));
        if (script != word->script && script != SCRIPT_MARK)
            break;
        end += size;
    }
    return (LkText){start, end - start};
}

/* Ends a piece at white space, or else between two characters. */
static size_t piece_length(LkText text)
{
    if (text.length <= PIECE_BYTES)
        return text.length;
    for (size_t length = PIECE_BYTES; length > PIECE_BYTES / 2; length--)
        if (g_ascii_isspace(text.data[length]))
            return length;
    size_t length = PIECE_BYTES;
    while (length > PIECE_BYTES - 3 && utf8_continues(text.data[length]))
        length--;
    return length;
}

LkText take_piece(LkText *rest)
{
    LkText piece = {rest->data, piece_length(*rest)};
    *rest = (LkText){rest->data + piece.length, rest->length - piece.length};
    return piece;
}

gboolean words_next(Words *words, const Alphabet *alphabet, LkText *rest)
{
    words_reset(words);
    if (rest->length == 0)
        return FALSE;
    words_add(words, alphabet, take_piece(rest));
    return TRUE;
}
