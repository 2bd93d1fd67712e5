/* The words that speak for an answer, and those that speak for its nearest rival. */
#include "detect.h"

#include <math.h>

enum { WORDS_WEIGHED = 2000, WORDS_SHOWN = 15 };

typedef struct {
    LkText text;
    double evidence; /* the log likelihood ratio; infinite if the two use different scripts */
    gboolean listed;
} Witness;

/* Where the other probabilities are all too small for a float, the words' own still rank them. */
static int32_t find_rival(const float *row, int32_t best, const LkScores *words)
{
    int32_t rival = LK_NO_LABEL;
    double rival_support = 0;
    for (int32_t label = 0; label < (int32_t)words->labels->count; label++) {
        double support = 0;
        for (size_t word = 0; word < words->count; word++)
            support += lk_scores_row(words, word)[label];
        if (label != best && (support > 0 || row[label] > 0) &&
            (rival == LK_NO_LABEL || row[label] > row[rival] ||
             (row[label] == row[rival] && support > rival_support))) {
            rival = label;
            rival_support = support;
        }
    }
    return rival;
}

static int by_strength(const void *left, const void *right)
{
    double a = fabs(((const Witness *)left)->evidence),
           b = fabs(((const Witness *)right)->evidence);
    return (a < b) - (a > b);
}

static void report_side(const GArray *witnesses, double sign, const char *favoured,
                        const char *other, LkReport *out)
{
    g_autofree char *title = g_strdup_printf("For %s, against %s", favoured, other);
    LkTable *table =
        lk_report_table(out, title, LK_TABLE_PLAIN, LK_COLUMNS("word", "judged by", "evidence"));
    for (size_t i = 0, shown = 0; i < witnesses->len && shown < WORDS_SHOWN; i++) {
        const Witness *witness = &g_array_index(witnesses, Witness, i);
        if (!(sign * witness->evidence > 0))
            continue;
        lk_table_text(table, witness->text);
        if (isinf(witness->evidence)) {
            lk_table_string(table, "script");
            lk_table_real(table, NAN);
        } else {
            lk_table_string(table, witness->listed ? "frequency" : "spelling");
            lk_table_real(table, sign * witness->evidence);
        }
        shown++;
    }
}

void lexicon_explain(const void *self, const LkCall *call, const LkScores *scores, size_t item,
                     LkReport *out)
{
    const Lexicon *lexicon = self;
    int32_t best = scores->decisions[item];
    if (best == LK_NO_LABEL)
        return;
    g_autoptr(GArray) texts = g_array_new(FALSE, FALSE, sizeof(LkText));
    /* Weighing the words uses the workspace's buffers again. */
    LkText prose = find_prose(lexicon, call->scratch, call->input.batch.texts[item]);
    g_autofree char *copy = g_memdup2(prose.data, prose.length);
    lk_split_words((LkText){copy, prose.length}, texts);
    size_t count = MIN(texts->len, WORDS_WEIGHED);
    g_autofree float *probabilities = g_new(float, count * lexicon->labels->count);
    g_autofree float *confidences = g_new(float, count);
    g_autofree float *familiarities = g_new0(float, count);
    g_autofree int32_t *decisions = g_new(int32_t, count);
    LkScores words = {.count = count,
                      .labels = lexicon->labels,
                      .probabilities = probabilities,
                      .decisions = decisions,
                      .confidences = confidences,
                      .familiarities = familiarities};
    const float *weights = call_weights(lexicon, call);
    weigh_texts(lexicon, call->scratch, (const LkText *)texts->data, weights, &words);

    int32_t rival = find_rival(lk_scores_row(scores, item), best, &words);
    if (lexicon->profiles && rival != LK_NO_LABEL) {
        /* Alone, few words would nominate a sparse lane. */
        g_autofree float *pair = g_new0(float, lexicon->labels->count);
        pair[best] = pair[rival] = 1;
        weigh_texts(lexicon, call->scratch, (const LkText *)texts->data, pair, &words);
    }
    g_autoptr(GArray) witnesses = g_array_new(FALSE, FALSE, sizeof(Witness));
    for (size_t word = 0; word < count; word++) {
        const float *row = lk_scores_row(&words, word);
        Witness witness = {g_array_index(texts, LkText, word),
                           logf(row[best]) - logf(rival == LK_NO_LABEL ? 0 : row[rival]),
                           familiarities[word] > 0};
        if (!isnan(witness.evidence))
            g_array_append_val(witnesses, witness);
    }
    g_array_sort(witnesses, by_strength);

    const char *const *names = lexicon->labels->names;
    report_side(witnesses, 1, names[best], rival == LK_NO_LABEL ? "all others" : names[rival], out);
    if (rival != LK_NO_LABEL) {
        report_side(witnesses, -1, names[rival], names[best], out);
        lk_report_metric(out, "prior_log_odds", logf(weights[best] / weights[rival]));
    }
}
