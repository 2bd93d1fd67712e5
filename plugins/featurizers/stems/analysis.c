#include "analysis.h"

#include <math.h>

#define MAX_STEMS ((MAX_PREFIX_LENGTH + 1) * (MAX_SUFFIX_LENGTH + 1))
/* Beside a prefix only short suffixes are tried, which halves the stems to look up. */
#define MAX_SUFFIX_WITH_PREFIX 4

/* A frequency is 8 + log10 of a word's share of its language's text, as a familiarity is an eighth
 * of that. Below the first of these a word is unknown; above the second, it is no compound. */
#define FREQUENCY_RANGE 8
#define KNOWN_FREQUENCY 1.2F
#define COMMON_FREQUENCY 3.6F

gboolean analysis_read_word(Analysis *analysis, LkText text)
{
    if (!analysis->word) {
        analysis->word = g_string_new(NULL);
        analysis->features = g_string_new(NULL);
    }
    g_string_truncate(analysis->word, 0);
    size_t length = 0;
    for (const char *at = text.data; at < text.data + text.length; length++) {
        if (length == MAX_WORD_LENGTH || *at == '\0')
            return FALSE;
        g_string_append_unichar(analysis->word, utf8_lower(utf8_next(&at)));
    }
    return length > 0;
}

void analysis_clear(Analysis *analysis)
{
    if (analysis->word) {
        g_string_free(analysis->word, TRUE);
        g_string_free(analysis->features, TRUE);
    }
    answers_clear(&analysis->answers);
}

/* ---- The saved model ---- */

static gboolean ask(Analysis *analysis, const LkShape *shape, const LkText *texts, size_t count,
                    GError **error)
{
    LkBatch batch = {.count = count, .texts = texts};
    return answers_ask(&analysis->answers, shape, 0, &batch, TRUE, error) != NULL;
}

gboolean analysis_ask_word(Analysis *analysis, const LkShape *shape, GError **error)
{
    return ask(analysis, shape, &(LkText){analysis->word->str, analysis->word->len}, 1, error);
}

/* An item's familiarity is that of its likeliest language; another's is lower by their odds. */
static float frequency_in(const LkScores *scores, size_t item, uint32_t language)
{
    if (!(scores->familiarities[item] > 0) || scores->decisions[item] == LK_NO_LABEL)
        return 0;
    const float *row = lk_scores_row(scores, item);
    float frequency = FREQUENCY_RANGE * scores->familiarities[item] +
                      log10f(row[language] / row[scores->decisions[item]]);
    return frequency > KNOWN_FREQUENCY ? MIN(frequency, FREQUENCY_RANGE) : 0;
}

/* ---- Features ---- */

G_GNUC_PRINTF(2, 3) static void add_feature(Analysis *analysis, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(analysis->features, format, arguments);
    va_end(arguments);
    g_string_append_c(analysis->features, '\0');
}

/* Returns the word's highest frequency in the languages that count. */
static float describe_word(Analysis *analysis, const Knowledge *knowledge)
{
    const LkScores *scores = &analysis->answers.scores;
    const char *language = NULL;
    float highest = 0;
    for (size_t rank = 0; rank < knowledge->language_count; rank++) {
        float frequency = frequency_in(scores, 0, knowledge->languages[rank]);
        if (frequency > highest) {
            highest = frequency;
            language = scores->labels->names[knowledge->languages[rank]];
        }
    }
    if (language)
        add_feature(analysis, "word in %s, frequency %d", language, (int)highest);
    else
        add_feature(analysis, "unknown word");
    add_feature(analysis, "word of frequency %d in any language, length %ld+",
                (int)(FREQUENCY_RANGE * scores->familiarities[0]),
                MIN(g_utf8_strlen(analysis->word->str, -1) / 2 * 2, 10));
    return highest;
}

typedef struct {
    LkText text;
    const char *source; /* "labelled" in training, or "in" a language */
    const char *label;
    float frequency;
} Stem;

static void describe_stem(Analysis *analysis, Stem stem, float word_frequency)
{
    const char *word = analysis->word->str, *suffix = stem.text.data + stem.text.length;
    int prefix_bytes = (int)(stem.text.data - word);
    if (prefix_bytes)
        add_feature(analysis, "%.*s + stem %s %s", prefix_bytes, word, stem.source, stem.label);
    if (*suffix)
        add_feature(analysis, "stem %s %s + %s", stem.source, stem.label, suffix);
    add_feature(analysis, "stem %s %s %s %s word", stem.source, stem.label,
                !prefix_bytes ? "starts"
                : *suffix     ? "inside"
                              : "ends",
                word_frequency > COMMON_FREQUENCY ? "a common"
                : word_frequency > 0              ? "a rare"
                                                  : "an unknown");
    add_feature(analysis, "stem %s %s, length %ld, frequency %d+", stem.source, stem.label,
                MIN(g_utf8_strlen(stem.text.data, (gssize)stem.text.length), 7),
                (int)stem.frequency / 2 * 2);
}

/* ---- Stems ---- */

/* Lists the parts of the word that may be its stem, longest first, and returns how many. */
static size_t list_stems(const char *word, const Cuts *cuts, LkText *stems)
{
    const char *starts[MAX_WORD_LENGTH + 1] = {word};
    int length = 0;
    for (; *starts[length]; length++)
        starts[length + 1] = g_utf8_next_char(starts[length]);

    size_t count = 0;
    for (int cut = 1; cut <= length - cuts->min_stem; cut++)
        for (int prefix = 0; prefix <= MIN(cut, cuts->max_prefix); prefix++) {
            int suffix = cut - prefix;
            if (suffix > cuts->max_suffix || (prefix && suffix > MAX_SUFFIX_WITH_PREFIX))
                continue;
            const char *first = starts[prefix], *end = starts[length - suffix];
            if (g_unichar_isalpha(g_utf8_get_char(first)) &&
                !g_unichar_ispunct(g_utf8_get_char(starts[length - suffix - 1])))
                stems[count++] = (LkText){first, end - first};
        }
    return count;
}

static void find_training_stem(Analysis *analysis, const Knowledge *knowledge, const LkText *stems,
                               size_t count, float word_frequency)
{
    for (size_t index = 0; index < count; index++) {
        uint32_t found =
            key_index_find(knowledge->words, word_key(stems[index].data, stems[index].length));
        if (!found)
            continue;
        uint16_t label = knowledge->word_labels[found - 1];
        Stem stem = {stems[index], "labelled", knowledge->shape->labels->names[label], 0};
        describe_stem(analysis, stem, word_frequency);
        return;
    }
}

static void find_language_stem(Analysis *analysis, uint32_t language, const LkText *stems,
                               float word_frequency)
{
    const LkScores *scores = &analysis->answers.scores;
    for (size_t index = 0; index < scores->count; index++) {
        Stem stem = {stems[index], "in", scores->labels->names[language],
                     frequency_in(scores, index, language)};
        if (stem.frequency > 0) {
            describe_stem(analysis, stem, word_frequency);
            return;
        }
    }
}

gboolean analysis_run(Analysis *analysis, const Cuts *cuts, const Knowledge *knowledge,
                      GError **error)
{
    g_string_truncate(analysis->features, 0);
    float frequency = 0;
    if (knowledge->language_count) {
        if (!analysis_ask_word(analysis, knowledge->shape, error))
            return FALSE;
        frequency = describe_word(analysis, knowledge);
    }

    LkText stems[MAX_STEMS];
    size_t count = list_stems(analysis->word->str, cuts, stems);
    find_training_stem(analysis, knowledge, stems, count, frequency);
    if (!knowledge->language_count || !count || frequency > COMMON_FREQUENCY)
        return TRUE;
    if (!ask(analysis, knowledge->shape, stems, count, error))
        return FALSE;
    for (size_t rank = 0; rank < knowledge->language_count; rank++)
        find_language_stem(analysis, knowledge->languages[rank], stems, frequency);
    return TRUE;
}
