/* Spells each run of digits, in any script, out as words, by ICU's rules for a locale. */
#include "limit.h"
#include "plugins/common/utf8.h"

#include <unicode/unum.h>
#include <unicode/ures.h>

#define MOST_DIGITS 15 /* a longer run, or one with a leading 0, is read digit by digit */
#define REMEMBERED 10000
#define LONGEST_SPELLING 1024
#define SOFT_HYPHEN 0xAD

typedef struct {
    const char *locale;
} Numbers;

typedef struct {
    UNumberFormat *format;
    char *spellings[REMEMBERED]; /* of small numbers, as ICU takes microseconds for each */
} Speller;

static const LkOption options[] = {
    {LK_FIELD(Numbers, locale),
     .help = "the language of the words, such as en, ta or de-CH; ICU must have rules for it",
     .type = LK_OPTION_STRING, .default_value = "en"},
    {0},
};

/* For a locale without rules, ICU would quietly take the user's own. */
static gboolean has_rules(const char *locale)
{
    if (!g_regex_match_simple("^[a-zA-Z]{2,3}([-_][a-zA-Z0-9]{2,8}){0,3}$", locale, 0, 0))
        return FALSE;
    UErrorCode status = U_ZERO_ERROR;
    char name[ULOC_FULLNAME_CAPACITY];
    uloc_canonicalize(locale, name, sizeof name, &status);
    ures_close(ures_open("ICUDATA-rbnf", name, &status));
    return U_SUCCESS(status) && status != U_USING_DEFAULT_WARNING;
}

static UNumberFormat *open_format(const char *locale, GError **error)
{
    UErrorCode status = U_ZERO_ERROR;
    UNumberFormat *format =
        has_rules(locale) ? unum_open(UNUM_SPELLOUT, NULL, 0, locale, NULL, &status) : NULL;
    if (!format)
        lk_fail(error, LK_ERROR_CONFIG,
                "locale: ICU cannot spell numbers in \"%s\"; choose another, such as en, hi or ta",
                locale);
    return format;
}

static gboolean check(const void *self, G_GNUC_UNUSED size_t input_count, GError **error)
{
    UNumberFormat *format = open_format(((const Numbers *)self)->locale, error);
    unum_close(format);
    return format != NULL;
}

static void clear_speller(void *scratch)
{
    Speller *speller = scratch;
    unum_close(speller->format);
    for (size_t number = 0; number < REMEMBERED; number++)
        g_free(speller->spellings[number]);
}

static char *spell(const UNumberFormat *format, int64_t number)
{
    UChar spelling[LONGEST_SPELLING];
    UErrorCode status = U_ZERO_ERROR;
    int32_t length = unum_formatInt64(format, number, spelling, LONGEST_SPELLING, NULL, &status);
    glong kept = 0;
    for (int32_t i = 0; U_SUCCESS(status) && i < length; i++)
        if (spelling[i] != SOFT_HYPHEN)
            spelling[kept++] = spelling[i];
    return g_utf16_to_utf8(spelling, kept, NULL, NULL, NULL);
}

static void append_number(Speller *speller, int64_t number, GString *result)
{
    g_autofree char *large = number < REMEMBERED ? NULL : spell(speller->format, number);
    if (!large && !speller->spellings[number])
        speller->spellings[number] = spell(speller->format, number);
    g_string_append(result, large ? large : speller->spellings[number]);
}

/* The value of the digit at `*cursor`, or -1. Moves past the character. */
static int next_digit(const char **cursor)
{
    uint32_t character = utf8_next(cursor);
    if (character < 0x80)
        return character - '0' < 10 ? (int)character - '0' : -1;
    return g_unichar_digit_value(character);
}

/* Where the run of digits, or of other characters, that starts at `at` ends. */
static const char *end_of_run(const char *at, const char *end, gboolean digits)
{
    for (const char *next = at; at < end && (next_digit(&next) >= 0) == digits;)
        at = next;
    return at;
}

static void append_digits(Speller *speller, const char *at, const char *end, GString *result)
{
    int64_t number = next_digit(&at);
    gboolean one_by_one = number == 0 || g_utf8_strlen(at, end - at) >= MOST_DIGITS;
    while (at < end && result->len <= LK_MAX_TEXT_BYTES) {
        if (one_by_one) {
            append_number(speller, number, result);
            g_string_append_c(result, ' ');
            number = 0;
        }
        number = number * 10 + next_digit(&at);
    }
    append_number(speller, number, result);
}

static gboolean spell_text(Speller *speller, LkText text, GString *result, GError **error)
{
    for (const char *at = text.data, *end = at + text.length; at < end;) {
        const char *digits = end_of_run(at, end, FALSE);
        g_string_append_len(result, at, digits - at);
        at = end_of_run(digits, end, TRUE);
        if (digits < at)
            append_digits(speller, digits, at, result);
        if (!check_text_length(result, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean preprocess(const void *self, const LkCall *call, LkTexts *out, GError **error)
{
    Speller *speller = call->scratch;
    if (!speller->format &&
        !(speller->format = open_format(((const Numbers *)self)->locale, error)))
        return FALSE;
    g_autoptr(GString) result = g_string_new(NULL);
    for (size_t item = 0; item < call->input.batch.count; item++) {
        if (!spell_text(speller, call->input.batch.texts[item], g_string_truncate(result, 0),
                        error))
            return FALSE;
        lk_texts_add(out, (LkText){result->str, result->len});
    }
    return TRUE;
}

LK_PLUGIN(.kind = LK_PREPROCESSOR, .name = "numbers", .summary = "spells digits out as words",
          .flags = LK_IGNORES_CONTEXT, .options = options, .instance_size = sizeof(Numbers),
          .scratch_size = sizeof(Speller), .check = check, .clear_scratch = clear_speller,
          .preprocess = preprocess);
