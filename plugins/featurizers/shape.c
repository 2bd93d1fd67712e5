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
    WORD_COLUMNS = FIRST_PATTERN + PATTERN_COUNT,
};

/* With `context`, three more groups of columns pair a word's case with something else, since a
 * capital says little where every word has one. */
enum { CASE_NONE, CASE_LOWER, CASE_TITLE, CASE_UPPER, CASE_MIXED, CASES, NO_WORD = CASES, SIDES };
static const char *const case_names[SIDES] = {"no letters", "aa", "Aa", "AA", "aA", "no word"};

/* How many of the sentence's other words have a capital. */
enum { SHARE_NONE, SHARE_FEW, SHARE_SOME, SHARE_MOST, SHARE_ALONE, SHARES };
static const char *const share_names[SHARES] = {"no capitals", "few capitals", "some capitals",
                                                "mostly capitals", "no other word"};
#define MAX_CASED_LENGTH 9

enum {
    FIRST_CASE_SHARE = WORD_COLUMNS,
    FIRST_CASE_LENGTH = FIRST_CASE_SHARE + CASES * SHARES,
    FIRST_CASE_RUN = FIRST_CASE_LENGTH + CASES * MAX_CASED_LENGTH,
    CONTEXT_COLUMNS = FIRST_CASE_RUN + CASES * SIDES * SIDES,
};

typedef struct {
    gboolean context;
} Shape;

static const LkOption options[] = {
    {LK_FIELD(Shape, context),
     .help = "also pair a word's case with its neighbours', with its sentence's and with its "
             "length, which helps to find names",
     .type = LK_OPTION_BOOL, .default_value = "false"},
    {0},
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

static int letter_case(const Spelling *spelling)
{
    if (spelling->letters == 0)
        return CASE_NONE;
    if (spelling->capitals == 0)
        return CASE_LOWER;
    if (spelling->capitals == 1 && spelling->pattern % CLASS_COUNT == CLASS_UPPER)
        return CASE_TITLE;
    return spelling->capitals == spelling->letters ? CASE_UPPER : CASE_MIXED;
}

static void add_word(const Spelling *spelling, gboolean first, gboolean last, LkRows *out)
{
    const int case_traits[CASES] = {NO_LETTERS, LOWER_CASE, first ? CAPITALISED_FIRST : CAPITALISED,
                                    UPPER_CASE, MIXED_CASE};
    uint32_t traits = spelling->traits | 1U << case_traits[letter_case(spelling)] |
                      (uint32_t)first << FIRST_WORD | (uint32_t)last << LAST_WORD;
    for (; traits; traits &= traits - 1)
        lk_rows_add(out, __builtin_ctz(traits), 1);
    lk_rows_add(out, FIRST_LENGTH + CLAMP(spelling->length, 1, MAX_LENGTH) - 1, 1);
    if (spelling->script != G_UNICODE_SCRIPT_COMMON)
        lk_rows_add(out, FIRST_SCRIPT + spelling->script, 1);
    lk_rows_add(out, FIRST_PATTERN + spelling->pattern, 1);
}

typedef struct {
    Spelling *words;
    size_t length, capacity;
    size_t lettered, capitalised; /* how many of its words have a letter, and a capital */
} Sentence;

static void clear_scratch(void *scratch)
{
    g_free(((Sentence *)scratch)->words);
}

static void read_sentence(Sentence *sentence, const LkText *words, size_t length)
{
    if (length > sentence->capacity) {
        sentence->words = g_renew(Spelling, sentence->words, length);
        sentence->capacity = length;
    }
    sentence->length = length;
    sentence->lettered = sentence->capitalised = 0;
    for (size_t word = 0; word < length; word++) {
        sentence->words[word] = read_spelling(words[word]);
        sentence->lettered += sentence->words[word].letters > 0;
        sentence->capitalised += sentence->words[word].capitals > 0;
    }
}

static int share_of_capitals(const Sentence *sentence, const Spelling *word)
{
    size_t others = sentence->lettered - (word->letters > 0);
    size_t capitalised = sentence->capitalised - (word->capitals > 0);
    if (others == 0)
        return SHARE_ALONE;
    if (capitalised == 0)
        return SHARE_NONE;
    if (4 * capitalised <= others)
        return SHARE_FEW;
    return 3 * capitalised <= 2 * others ? SHARE_SOME : SHARE_MOST;
}

static void add_context(const Sentence *sentence, size_t place, LkRows *out)
{
    const Spelling *word = &sentence->words[place];
    int own = letter_case(word), length = (int)CLAMP(word->length, 1, MAX_CASED_LENGTH);
    int before = place > 0 ? letter_case(word - 1) : NO_WORD;
    int after = place + 1 < sentence->length ? letter_case(word + 1) : NO_WORD;
    lk_rows_add(out, FIRST_CASE_SHARE + own * SHARES + share_of_capitals(sentence, word), 1);
    lk_rows_add(out, FIRST_CASE_LENGTH + own * MAX_CASED_LENGTH + length - 1, 1);
    lk_rows_add(out, FIRST_CASE_RUN + (own * SIDES + before) * SIDES + after, 1);
}

static gboolean load(void *self, LkLoad *loading, G_GNUC_UNUSED GError **error)
{
    loading->columns = ((const Shape *)self)->context ? CONTEXT_COLUMNS : WORD_COLUMNS;
    return TRUE;
}

static gboolean featurize(const void *self, const LkCall *call, LkRows *out,
                          G_GNUC_UNUSED GError **error)
{
    const LkBatch *batch = &call->input.batch;
    Sentence *sentence = call->scratch;
    for (size_t first = 0; first < batch->count; first += sentence->length) {
        read_sentence(sentence, batch->texts + first, lk_sentence_end(batch, first) - first);
        for (size_t word = 0; word < sentence->length; word++) {
            add_word(&sentence->words[word], word == 0, word + 1 == sentence->length, out);
            if (((const Shape *)self)->context)
                add_context(sentence, word, out);
            lk_rows_end_row(out);
        }
    }
    return TRUE;
}

static void name_context_column(uint32_t column, GString *name)
{
    if (column >= FIRST_CASE_RUN) {
        uint32_t run = column - FIRST_CASE_RUN;
        g_string_append_printf(name, "%s between %s and %s", case_names[run / SIDES / SIDES],
                               case_names[run / SIDES % SIDES], case_names[run % SIDES]);
    } else if (column >= FIRST_CASE_LENGTH) {
        uint32_t pair = column - FIRST_CASE_LENGTH, length = pair % MAX_CASED_LENGTH + 1;
        g_string_append_printf(name, "%s of length %u%s", case_names[pair / MAX_CASED_LENGTH],
                               length, length == MAX_CASED_LENGTH ? "+" : "");
    } else {
        uint32_t pair = column - FIRST_CASE_SHARE;
        g_string_append_printf(name, "%s among %s", case_names[pair / SHARES],
                               share_names[pair % SHARES]);
    }
}

static void name_column(G_GNUC_UNUSED const void *self, uint32_t column, GString *name)
{
    if (column >= WORD_COLUMNS) {
        name_context_column(column, name);
    } else if (column >= FIRST_PATTERN) {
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
          .takes = LK_FLOW_TEXT, .gives = LK_FLOW_ROWS, .options = options,
          .instance_size = sizeof(Shape), .scratch_size = sizeof(Sentence), .load = load,
          .clear_scratch = clear_scratch, .featurize = featurize, .name_column = name_column);
