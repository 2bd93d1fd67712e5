/* Describes how a word is written and where it stands, whatever its letters are. */
#include <lidkit/plugin.h>

/* A pattern is the word's first runs of like characters: "Berlin'de" is Aa'a. It is numbered as
 * digits in base CLASS_COUNT, the first run lowest. */
enum { CLASS_NONE, CLASS_UPPER, CLASS_LOWER, CLASS_DIGIT, CLASS_JOINER, CLASS_OTHER, CLASS_COUNT };
static const char class_symbols[] = " Aa0'.";
#define PATTERN_COUNT (CLASS_COUNT * CLASS_COUNT * CLASS_COUNT * CLASS_COUNT)

#define MAX_LENGTH 16
#define MAX_SCRIPTS 256

enum {
    NO_LETTERS,
    LOWER_CASE,
    CAPITALISED,
    CAPITALISED_FIRST,
    UPPER_CASE,
    MIXED_CASE,
    HAS_DIGIT,
    HAS_JOINER,
    HAS_PUNCTUATION,
    HAS_SYMBOL,
    HAS_NON_ASCII,
    HAS_TRIPLE,
    MIXED_SCRIPTS,
    FIRST_WORD,
    LAST_WORD,
    FIRST_LENGTH,
    FIRST_SCRIPT = FIRST_LENGTH + MAX_LENGTH,
    FIRST_PATTERN = FIRST_SCRIPT + MAX_SCRIPTS,
    COLUMN_COUNT = FIRST_PATTERN + PATTERN_COUNT,
};

static const char *const trait_names[FIRST_LENGTH] = {
    [NO_LETTERS] = "no letters",
    [LOWER_CASE] = "no capitals",
    [CAPITALISED] = "capitalised",
    [CAPITALISED_FIRST] = "capitalised first word",
    [UPPER_CASE] = "all capitals",
    [MIXED_CASE] = "mixed case",
    [HAS_DIGIT] = "has a digit",
    [HAS_JOINER] = "has a hyphen or apostrophe",
    [HAS_PUNCTUATION] = "has punctuation",
    [HAS_SYMBOL] = "has a symbol",
    [HAS_NON_ASCII] = "not ASCII",
    [HAS_TRIPLE] = "a character three times running",
    [MIXED_SCRIPTS] = "mixed scripts",
    [FIRST_WORD] = "first word",
    [LAST_WORD] = "last word",
};

typedef struct {
    uint32_t traits; /* a bit per column below FIRST_LENGTH */
    size_t length, letters, capitals;
    GUnicodeScript script; /* of the first letter that has one */
    uint32_t pattern;
} Spelling;

static int classify(gunichar character)
{
    if (character == '-' || character == '\'' || character == 0x2019)
        return CLASS_JOINER;
    if (g_unichar_isupper(character) || g_unichar_istitle(character))
        return CLASS_UPPER;
    if (g_unichar_isalpha(character) || g_unichar_ismark(character))
        return CLASS_LOWER;
    return g_unichar_isdigit(character) ? CLASS_DIGIT : CLASS_OTHER;
}

static void note_letter(Spelling *spelling, gunichar letter)
{
    GUnicodeScript script = g_unichar_get_script(letter);
    spelling->letters++;
    if (script <= G_UNICODE_SCRIPT_INHERITED || script >= MAX_SCRIPTS)
        return;
    if (spelling->script == G_UNICODE_SCRIPT_COMMON)
        spelling->script = script;
    spelling->traits |= (script != spelling->script) << MIXED_SCRIPTS;
}

static void note_character(Spelling *spelling, gunichar character, int class)
{
    spelling->length++;
    spelling->capitals += class == CLASS_UPPER;
    spelling->traits |= (character > 0x7F) << HAS_NON_ASCII;
    if (class == CLASS_UPPER || class == CLASS_LOWER)
        note_letter(spelling, character);
    else if (class == CLASS_DIGIT)
        spelling->traits |= 1 << HAS_DIGIT;
    else if (class == CLASS_JOINER)
        spelling->traits |= 1 << HAS_JOINER;
    else if (g_unichar_isgraph(character))
        spelling->traits |=
            1 << (g_unichar_ispunct(character) && character < 0x2100 ? HAS_PUNCTUATION
                                                                     : HAS_SYMBOL);
}

static Spelling read_spelling(LkText word)
{
    Spelling spelling = {.script = G_UNICODE_SCRIPT_COMMON};
    gunichar previous = 0;
    size_t repeats = 0;
    int previous_class = CLASS_NONE;
    uint32_t place = 1;
    for (const char *at = word.data; at < word.data + word.length; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        int class = classify(character);
        note_character(&spelling, character, class);
        repeats = character == previous ? repeats + 1 : 1;
        spelling.traits |= (repeats == 3) << HAS_TRIPLE;
        if (class != previous_class && place < PATTERN_COUNT) {
            spelling.pattern += place * class;
            place *= CLASS_COUNT;
        }
        previous = character;
        previous_class = class;
    }
    return spelling;
}

static int letter_case(const Spelling *spelling, gboolean first_word)
{
    if (spelling->letters == 0)
        return NO_LETTERS;
    if (spelling->capitals == 0)
        return LOWER_CASE;
    if (spelling->capitals == 1 && spelling->pattern % CLASS_COUNT == CLASS_UPPER)
        return first_word ? CAPITALISED_FIRST : CAPITALISED;
    return spelling->capitals == spelling->letters ? UPPER_CASE : MIXED_CASE;
}

static void add_word(LkText word, gboolean first, gboolean last, LkRows *out)
{
    Spelling spelling = read_spelling(word);
    uint32_t traits = spelling.traits | 1U << letter_case(&spelling, first) |
                      (uint32_t)first << FIRST_WORD | (uint32_t)last << LAST_WORD;
    for (; traits; traits &= traits - 1)
        lk_rows_add(out, __builtin_ctz(traits), 1);
    lk_rows_add(out, FIRST_LENGTH + CLAMP(spelling.length, 1, MAX_LENGTH) - 1, 1);
    if (spelling.script != G_UNICODE_SCRIPT_COMMON)
        lk_rows_add(out, FIRST_SCRIPT + spelling.script, 1);
    lk_rows_add(out, FIRST_PATTERN + spelling.pattern, 1);
    lk_rows_end_row(out);
}

static gboolean load(G_GNUC_UNUSED void *self, LkLoad *loading, G_GNUC_UNUSED GError **error)
{
    loading->columns = COLUMN_COUNT;
    return TRUE;
}

static gboolean featurize(G_GNUC_UNUSED const void *self, const LkCall *call, LkRows *out,
                          G_GNUC_UNUSED GError **error)
{
    const LkBatch *batch = &call->input.batch;
    for (size_t first = 0, end; first < batch->count; first = end) {
        end = lk_sentence_end(batch, first);
        for (size_t word = first; word < end; word++)
            add_word(batch->texts[word], word == first, word + 1 == end, out);
    }
    return TRUE;
}

static void name_column(G_GNUC_UNUSED const void *self, uint32_t column, GString *name)
{
    if (column >= FIRST_PATTERN) {
        g_string_append(name, "pattern ");
        for (uint32_t pattern = column - FIRST_PATTERN; pattern; pattern /= CLASS_COUNT)
            g_string_append_c(name, class_symbols[pattern % CLASS_COUNT]);
    } else if (column >= FIRST_SCRIPT) {
        uint32_t code = GUINT32_TO_BE(g_unicode_script_to_iso15924(column - FIRST_SCRIPT));
        g_string_append_printf(name, "script %.4s", (const char *)&code);
    } else if (column >= FIRST_LENGTH) {
        g_string_append_printf(name, "length %u%s", column - FIRST_LENGTH + 1,
                               column + 1 == FIRST_SCRIPT ? "+" : "");
    } else {
        g_string_append(name, trait_names[column]);
    }
}

LK_PLUGIN(.kind = LK_FEATURIZER, .name = "shape",
          .summary = "a word's case, digits, punctuation, script, length and place in the sentence",
          .takes = LK_FLOW_TEXT, .gives = LK_FLOW_ROWS, .load = load, .featurize = featurize,
          .name_column = name_column);
