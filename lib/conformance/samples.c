#include "samples.h"

#include "core/base/span.h"

enum { SYLLABLES = 6, LONG_TEXT_BYTES = 3000 };

static const struct {
    const char *label, *hint;
    const char *syllables[SYLLABLES];
} languages[LK_SAMPLE_LABELS] = {
    {"en", "en", {"th", "ing", "wa", "er", "Sho", "a"}},
    {"es", "es-MX", {"ño", "ción", "la", "er", "Que", "a"}},
    {"ru", "ru", {"ст", "ово", "ни", "ый", "Пр", "7"}},
};

static void append_word(GString *text, size_t language, GRand *random)
{
    for (int count = g_rand_int_range(random, 1, 4); count > 0; count--)
        g_string_append(text,
                        languages[language].syllables[g_rand_int_range(random, 0, SYLLABLES)]);
}

static void add_item(LkData *data, GString *text, size_t language, gboolean has_hint)
{
    lk_data_add(data, (LkText){text->str, text->len}, languages[language].label,
                has_hint ? languages[language].hint : NULL, NULL);
    g_string_truncate(text, 0);
}

LkData *lk_samples_new(LkUnit unit, size_t label_count, size_t sentence_count, uint32_t seed)
{
    LkData *data = lk_data_new(unit);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t sentence = 0; sentence < sentence_count; sentence++) {
        for (int words = g_rand_int_range(random, 1, 8); words > 0; words--) {
            gboolean switches = unit == LK_UNIT_WORD && words == 3;
            size_t language = (sentence + switches) % label_count;
            append_word(text, language, random);
            if (unit == LK_UNIT_WORD || words == 1)
                add_item(data, text, language, sentence % 4 == 0);
            else
                g_string_append_c(text, ' ');
        }
        lk_data_end_sentence(data);
    }
    return data;
}

void lk_samples_add_odd(LkData *data)
{
    g_autofree char *long_word = g_strnfill(LONG_TEXT_BYTES, 'a');
    g_autofree char *long_text = g_strdup(long_word);
    for (size_t i = 2; i < LONG_TEXT_BYTES; i += 3)
        long_text[i] = ' ';
    const LkText texts[] = {
        lk_span_of(""),
        lk_span_of("a"),
        lk_span_of("\u00A0\u200B"),
        lk_span_of("a\t\r\n  b"),
        lk_span_of("?!... 1234567890123456789012345,5"),
        {"a\0b", 3},
        lk_span_of("\xFF\xC0\x80\xED\xA0\x80 a\xE2\x82"),
        lk_span_of("\u0301e\u0301\u0323"),
        lk_span_of("İẞΣ ǅ \uFDFA"),
        lk_span_of("\U0001F469\u200D\U0001F52C \U0010FFFD"),
        lk_span_of("日本語 \u200Fمرحبا தமிழ்"),
        lk_span_of("%s%n \\1 <b> \"@x\" #y a.b/c?d"),
        lk_span_of(long_word),
        lk_span_of(long_text),
        lk_span_of(""),
    };
    static const char *const hints[] = {NULL, "-", "ES_mx;q=,", "\xFF", "no-such-language"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        lk_data_add(data, texts[i], languages[0].label, hints[i % G_N_ELEMENTS(hints)], NULL);
        if (i % 3 == 0)
            lk_data_end_sentence(data);
    }
}
