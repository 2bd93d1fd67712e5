/* Removes differences that say little about language: markup, Unicode form, case, links, handles,
 * digits and accents. Each pass reads the last one's text. */
#include "limit.h"
#include "plugins/common/prose/prose.h"
#include "plugins/common/utf8.h"

/* Long runs are normalised in pieces, which bounds memory and the cost of sorting marks. */
#define PIECE_BYTES 128
#define LONGEST_PIECE (2 * PIECE_BYTES + 4)
#define MOST_CHARACTERS_PER_BYTE 6 /* U+FDFA's three bytes decompose into 18 characters */

enum { FORM_NFC, FORM_NFD, FORM_NFKC, FORM_NFKD };
enum { CASE_KEEP, CASE_LOWER, CASE_FOLD };
enum { KEEP, REMOVE, MASK };

typedef struct {
    gboolean prose;
    int form;
    int letter_case;
    int links, handles, digits, accents;
} Normalize;

static const LkOption options[] = {
    {LK_FIELD(Normalize, prose),
     .help = "drop markup, code, keys, kaomoji and hashtags; make references and disguised letters "
             "plain",
     .type = LK_OPTION_BOOL, .default_value = "false"},
    {LK_FIELD(Normalize, form),
     .help = "the Unicode form; nfkc and nfkd make ligatures, wide and styled letters plain",
     .type = LK_OPTION_CHOICE, .default_value = "nfkc",
     .choices = LK_CHOICES("nfc", "nfd", "nfkc", "nfkd")},
    {.name = "case",
     .help = "letter case; fold also makes ß ss and ς σ",
     .type = LK_OPTION_CHOICE,
     .offset = offsetof(Normalize, letter_case),
     .default_value = "lower",
     .choices = LK_CHOICES("keep", "lower", "fold")},
    {LK_FIELD(Normalize, links), .help = "web and e-mail addresses; mask turns each into ://",
     .type = LK_OPTION_CHOICE, .default_value = "remove",
     .choices = LK_CHOICES("keep", "remove", "mask")},
    {LK_FIELD(Normalize, handles), .help = "words that start with @; mask leaves only the @",
     .type = LK_OPTION_CHOICE, .default_value = "remove",
     .choices = LK_CHOICES("keep", "remove", "mask")},
    {LK_FIELD(Normalize, digits), .help = "digits of any script; mask turns each into 0",
     .type = LK_OPTION_CHOICE, .default_value = "keep",
     .choices = LK_CHOICES("keep", "remove", "mask")},
    {LK_FIELD(Normalize, accents),
     .help = "accents on Latin, Greek and Cyrillic letters; other scripts' marks always stay",
     .type = LK_OPTION_CHOICE, .default_value = "keep", .choices = LK_CHOICES("keep", "remove")},
    {0},
};

static const char *end_of_ascii(const char *at, const char *end)
{
    while (at < end && (uint8_t)*at < 0x80)
        at++;
    return at;
}

/* A piece ends before ASCII, or once it is long before a character that joins nothing. */
static const char *end_of_piece(const char *start, const char *end)
{
    const char *at = g_utf8_next_char(start);
    for (; at < end && (uint8_t)*at >= 0x80 && at - start < 2 * PIECE_BYTES;
         at = g_utf8_next_char(at)) {
        if (at - start < PIECE_BYTES)
            continue;
        gunichar first = 0;
        g_unichar_fully_decompose(g_utf8_get_char(at), TRUE, &first, 1);
        if (!g_unichar_ismark(first) && !g_unichar_iszerowidth(first))
            break;
    }
    return at;
}

static void append_piece(const char *start, const char *end, utf8proc_option_t mapping,
                         GString *out)
{
    utf8proc_int32_t buffer[LONGEST_PIECE * MOST_CHARACTERS_PER_BYTE + 1];
    utf8proc_ssize_t length = utf8proc_decompose((const uint8_t *)start, end - start, buffer,
                                                 G_N_ELEMENTS(buffer) - 1, mapping);
    g_string_append_len(out, (const char *)buffer, utf8proc_reencode(buffer, length, mapping));
}

/* Applies utf8proc's `mapping` to all but the ASCII that it would leave alone. */
static void map_unicode(LkText text, utf8proc_option_t mapping, GString *out)
{
    const char *at = text.data, *end = at + text.length;
    while (at < end && out->len <= LK_MAX_TEXT_BYTES) {
        const char *piece = end_of_ascii(at, end);
        piece -= piece > at && piece < end; /* the last letter may take a mark */
        g_string_append_len(out, at, piece - at);
        at = piece < end ? end_of_piece(piece, end) : end;
        if (piece < end)
            append_piece(piece, at, mapping | UTF8PROC_STABLE, out);
    }
}

/* The first sure sign of a link or handle from `at` on, or the end of the text. */
static const char *find_link_mark(LkText text, const char *at)
{
    for (; at < text.data + text.length; at++) {
        LkLinkMark mark = *at == ':' || *at == '.' ? lk_link_mark(text, at) : LK_LINK_NONE;
        if (*at == '@' || mark == LK_LINK_SCHEME || mark == LK_LINK_WWW)
            break;
    }
    return at;
}

/* Whether a word of lk_split_words() is a web or e-mail address. */
static gboolean is_link(LkText word)
{
    return g_ascii_isalnum(word.data[0]) &&
           find_link_mark(word, word.data) < word.data + word.length;
}

static gboolean is_handle(LkText word)
{
    return word.length > 1 && word.data[0] == '@' &&
           g_unichar_isalnum(g_utf8_get_char(word.data + 1));
}

static void strip_words(const Normalize *self, LkText text, GString *out)
{
    g_autoptr(GArray) words = g_array_new(FALSE, FALSE, sizeof(LkText));
    lk_split_words(text, words);
    const char *copied = text.data;
    for (guint i = 0; i < words->len; i++) {
        LkText word = g_array_index(words, LkText, i);
        gboolean handle = is_handle(word);
        int action = handle ? self->handles : is_link(word) ? self->links : KEEP;
        if (action == KEEP)
            continue;
        g_string_append_len(out, copied, word.data - copied);
        if (action == MASK)
            g_string_append(out, handle ? "@" : "://");
        copied = word.data + word.length;
    }
    g_string_append_len(out, copied, text.data + text.length - copied);
}

/* Splits into words only the runs between spaces that hold a sign of a link or handle. */
static void strip_links(const Normalize *self, LkText text, GString *out)
{
    const char *copied = text.data, *end = text.data + text.length;
    for (const char *at = copied; (at = find_link_mark(text, at)) < end;) {
        const char *start = at;
        while (start > copied && start[-1] != ' ')
            start--;
        const char *space = memchr(at, ' ', end - at);
        at = space ? space : end;
        g_string_append_len(out, copied, start - copied);
        strip_words(self, (LkText){start, at - start}, out);
        copied = at;
    }
    g_string_append_len(out, copied, end - copied);
}

static gboolean is_accent(uint32_t character)
{
    return (character >= 0x300 && character <= 0x36F) ||
           (character >= 0x1AB0 && character <= 0x1AFF) ||
           (character >= 0x1DC0 && character <= 0x1DFF);
}

/* Case, digits and accents. Folding beyond ASCII is left to the last pass. */
static void map_characters(const Normalize *self, LkText text, GString *out)
{
    for (const char *cursor = text.data; cursor < text.data + text.length;) {
        uint32_t characters[2] = {utf8_next(&cursor)};
        size_t count = 1;
        if (self->digits != KEEP && g_unichar_isdigit(characters[0])) {
            characters[0] = '0';
            count = self->digits == MASK;
        } else if (self->letter_case != CASE_KEEP) {
            count = utf8_lower_in_text(characters[0], text, cursor, characters);
        }
        for (size_t i = 0; i < count; i++)
            if (self->accents == KEEP || !is_accent(characters[i]))
                utf8_append(out, characters[i]);
    }
}

/* Two buffers take turns to hold the text. */
typedef struct {
    LkText text;
    GString *holder, *spare;
} Passes;

/* Makes the text that a pass wrote to `spare` the current one. */
static gboolean end_pass(Passes *passes, GError **error)
{
    GString *written = passes->spare;
    passes->spare = g_string_truncate(passes->holder, 0);
    passes->holder = written;
    passes->text = (LkText){written->str, written->len};
    return check_text_length(written, error);
}

static gboolean normalize(const Normalize *self, Passes *passes, GError **error)
{
    gboolean compatible = self->form == FORM_NFKC || self->form == FORM_NFKD;
    gboolean composed = self->form == FORM_NFC || self->form == FORM_NFKC;
    utf8proc_option_t compatibility = compatible ? UTF8PROC_COMPAT : 0;

    if (compatible || self->accents == REMOVE) {
        map_unicode(passes->text, UTF8PROC_DECOMPOSE | compatibility, passes->spare);
        if (!end_pass(passes, error))
            return FALSE;
    }
    if (self->links != KEEP || self->handles != KEEP) {
        strip_links(self, passes->text, passes->spare);
        if (!end_pass(passes, error))
            return FALSE;
    }
    map_characters(self, passes->text, passes->spare);
    if (!end_pass(passes, error))
        return FALSE;
    map_unicode(passes->text,
                (composed ? UTF8PROC_COMPOSE : UTF8PROC_DECOMPOSE) | compatibility |
                    (self->letter_case == CASE_FOLD ? UTF8PROC_CASEFOLD : 0),
                passes->spare);
    return end_pass(passes, error);
}

static void clear_scratch(void *scratch)
{
    prose_clear(scratch);
}

static gboolean preprocess(const void *instance, const LkCall *call, LkTexts *out, GError **error)
{
    const Normalize *self = instance;
    g_autoptr(GString) first = g_string_new(NULL);
    g_autoptr(GString) second = g_string_new(NULL);
    Passes passes = {.holder = first, .spare = second};
    for (size_t item = 0; item < call->input.batch.count; item++) {
        passes.text = call->input.batch.texts[item];
        if (self->prose)
            passes.text = prose_of(call->scratch, passes.text);
        if (!normalize(self, &passes, error))
            return FALSE;
        lk_texts_add(out, passes.text);
    }
    return TRUE;
}

LK_PLUGIN(.kind = LK_PREPROCESSOR, .name = "normalize",
          .summary = "evens out markup, Unicode form, case, links, handles, digits and accents",
          .flags = LK_IGNORES_CONTEXT, .options = options, .instance_size = sizeof(Normalize),
          .scratch_size = sizeof(Prose), .clear_scratch = clear_scratch, .preprocess = preprocess);
