/* How mixed the sentences are, and how a tagger does where that is hardest.
 *
 * Of a sentence with n words in a language, m of them in its commonest one, the code-mixing index
 * (Das and Gambäck 2014) is 100 (1 - m / n), or 0 if n is 0. A switch point is a word whose
 * language is not that of the last word before it that has one. */
#include "label-options.h"

typedef struct {
    LkList languages;
} Mixing;

static const LkOption options[] = {
    {LK_FIELD(Mixing, languages),
     .help =
         "the labels that are languages; by default, all but the usual tags for names, symbols, "
         "mixed words and the like",
     .type = LK_OPTION_NAMES},
    {0},
};

static const char *const usual_other_tags[] = {
    "other",     "o",      "rest", "name",   "named-entity",  "named_entity",
    "location",  "loc",    "sym",  "symbol", "punct",         "univ",
    "universal", "number", "num",  "acro",   "mixed",         "mix",
    "ambiguous", "amb",    "fw",   "lang3",  "unk",           "undef",
    "oth",       "x",      "zxx",  "mul",    LK_UNDETERMINED, NULL};

static gboolean load(void *self, LkLoad *loading, GError **error)
{
    return check_label_option("languages", &((const Mixing *)self)->languages, loading->shape,
                              error);
}

static gboolean is_usual_other_tag(const char *label)
{
    g_autofree char *name = g_ascii_strdown(label, -1);
    return g_strv_contains(usual_other_tags, name) || g_str_has_prefix(name, "mix-") ||
           g_str_has_prefix(name, "mix_") || g_str_has_prefix(name, "mixed");
}

/* A flag per label. Beside two languages, `ne` is a named entity and not Nepali. */
static uint8_t *find_languages(const Mixing *mixing, const LkOutcome *outcome)
{
    const LkLabels *labels = outcome->labels;
    const LkLabels given = {mixing->languages.count, mixing->languages.names};
    g_autofree LkTally *tallies = lk_outcome_tally(outcome);
    uint8_t *is_language = g_new(uint8_t, labels->count);
    size_t in_gold = 0;
    for (size_t label = 0; label < labels->count; label++) {
        is_language[label] = given.count
                                 ? lk_labels_find(&given, labels->names[label]) != LK_NO_LABEL
                                 : !is_usual_other_tag(labels->names[label]);
        in_gold += is_language[label] && tallies[label].gold;
    }
    int32_t ne = lk_labels_find(labels, "ne");
    if (!given.count && ne != LK_NO_LABEL && tallies[ne].gold && in_gold > 2)
        is_language[ne] = FALSE;
    return is_language;
}

/* ---- One labelling: the gold one or the predicted one ---- */

typedef struct {
    double sentences, mixed_sentences, index_sum, switch_points;
    uint8_t *switches; /* a flag per word */
} Profile;

static void clear_profile(Profile *profile)
{
    g_free(profile->switches);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Profile, clear_profile)

static Profile profile_labels(const LkOutcome *outcome, const int32_t *labels,
                              const uint8_t *is_language)
{
    const LkBatch *batch = &outcome->items.batch;
    Profile profile = {.switches = g_new0(uint8_t, batch->count)};
    g_autofree size_t *counts = g_new0(size_t, outcome->labels->count);
    for (size_t first = 0, end; first < batch->count; first = end) {
        end = lk_sentence_end(batch, first);
        size_t words = 0, commonest = 0;
        int32_t last = LK_NO_LABEL;
        for (size_t i = first; i < end; i++) {
            if (!is_language[labels[i]])
                continue;
            words++;
            counts[labels[i]]++;
            commonest = MAX(commonest, counts[labels[i]]);
            profile.switch_points += profile.switches[i] = last != LK_NO_LABEL && last != labels[i];
            last = labels[i];
        }
        for (size_t i = first; i < end; i++)
            counts[labels[i]] = 0;
        profile.sentences++;
        profile.mixed_sentences += commonest < words;
        profile.index_sum += words ? 100 * (1 - (double)commonest / words) : 0;
    }
    return profile;
}

/* ---- The report ---- */

/* Adds a row for the words whose flag is `wanted`, and returns their accuracy. */
static double add_group(LkTable *table, const char *name, const LkOutcome *outcome,
                        const uint8_t *flags, gboolean wanted)
{
    double words = 0, correct = 0;
    for (size_t i = 0; i < outcome->items.batch.count; i++) {
        words += flags[i] == wanted;
        correct += flags[i] == wanted && outcome->predicted[i] == outcome->items.labels[i];
    }
    lk_table_string(table, name);
    lk_table_count(table, (int64_t)words);
    lk_table_real(table, correct / words);
    return correct / words;
}

static void report_accuracy(const LkOutcome *outcome, const Profile *gold, LkReport *out)
{
    LkTable *table = lk_report_table(out, "By kind of word", LK_TABLE_BARS,
                                     LK_COLUMNS("words", "items", "accuracy"));
    lk_report_metric(out, "switch_point_accuracy",
                     add_group(table, "at a switch point", outcome, gold->switches, TRUE));
    add_group(table, "elsewhere", outcome, gold->switches, FALSE);
    if (!outcome->unseen)
        return;
    lk_report_metric(out, "unseen_accuracy",
                     add_group(table, "unseen in training", outcome, outcome->unseen, TRUE));
    add_group(table, "seen in training", outcome, outcome->unseen, FALSE);
}

static void report_languages(const LkOutcome *outcome, const uint8_t *is_language, LkReport *out)
{
    g_autofree LkTally *tallies = lk_outcome_tally(outcome);
    LkTable *table = lk_report_table(out, "The labels that count as languages", LK_TABLE_PLAIN,
                                     LK_COLUMNS("label", "items"));
    for (size_t label = 0; label < outcome->labels->count; label++) {
        if (is_language[label] && tallies[label].gold) {
            lk_table_string(table, outcome->labels->names[label]);
            lk_table_count(table, tallies[label].gold);
        }
    }
}

static gboolean evaluate(const void *self, const LkOutcome *outcome, LkReport *out,
                         G_GNUC_UNUSED GError **error)
{
    if (outcome->items.batch.unit != LK_UNIT_WORD) {
        lk_report_table(out, "Switch points, which need word-level data", LK_TABLE_PLAIN,
                        LK_COLUMNS("word"));
        return TRUE;
    }
    g_autofree uint8_t *is_language = find_languages(self, outcome);
    g_auto(Profile) gold = profile_labels(outcome, outcome->items.labels, is_language);
    g_auto(Profile) predicted = profile_labels(outcome, outcome->predicted, is_language);
    LkTally switches = {.gold = gold.switch_points, .predicted = predicted.switch_points};
    for (size_t i = 0; i < outcome->items.batch.count; i++)
        switches.correct += gold.switches[i] && predicted.switches[i];

    lk_report_metric(out, "cmi", gold.index_sum / gold.sentences);
    lk_report_metric(out, "cmi_of_mixed", gold.index_sum / gold.mixed_sentences);
    lk_report_metric(out, "mixed_sentences", gold.mixed_sentences / gold.sentences);
    lk_report_metric(out, "switch_points", gold.switch_points);
    lk_report_metric(out, "predicted_cmi", predicted.index_sum / predicted.sentences);
    lk_report_metric(out, "predicted_switch_points", predicted.switch_points);
    lk_report_metric(out, "switch_point_f1", lk_tally_f1(switches));
    report_accuracy(outcome, &gold, out);
    report_languages(outcome, is_language, out);
    return TRUE;
}

LK_PLUGIN(.kind = LK_EVALUATOR, .name = "code-mixing",
          .summary =
              "the code-mixing index, switch points, and accuracy at those and on unseen words",
          .flags = LK_READS_UNSEEN | LK_SKIPS_SCORE_ROWS, .options = options,
          .instance_size = sizeof(Mixing), .load = load, .evaluate = evaluate);
