/* The terms of an answer's log odds against its nearest rival. */
#include "detect.h"
#include "taught.h"

#include <math.h>

enum { WORDS_SHOWN = 15 };
/* Well above where odds stop falling. */
#define LEAST_PROBABILITY 1e-35F

/* A lane of the text's scores; without a group, the lanes of all other scripts. */
typedef struct {
    const Group *group;
    unsigned column;
    const char *name;
    const TaughtScore *taught; /* in place of the column */
} Side;

typedef struct {
    LkText text;
    double nats;
    const char *judged_by;
} WordTerm;

/* The best lane of `label`, or of any other if `is_other`. */
static Side find_side(const Lexicon *lexicon, const Scores *scores, int32_t label,
                      gboolean is_other)
{
    Side side = {.name = "all others"};
    for (const Group *group = scores->groups; group < scores->groups + scores->group_count; group++)
        for (unsigned column = 0; column < group->script->width + group->candidate_count;
             column++) {
            const Lane *lane = lexicon->slots[slot_of_column(group, column)].lane;
            if (lane && ((int32_t)lane->label != label) == is_other &&
                group->logits[column] >
                    (side.group ? side.group->logits[side.column] : LEAST_LOGIT))
                side = (Side){group, column, lexicon->labels->names[lane->label], NULL};
        }
    return side;
}

/* The same, but a taught lane if one has more of the confidence. */
static Side find_taught_side(const Lexicon *lexicon, const Workspace *space, const Scores *scores,
                             int32_t label, gboolean is_other)
{
    Side side = find_side(lexicon, scores, label, is_other);
    Answer base = {.label = LK_NO_LABEL};
    give_answer(lexicon, space, scores, &base);
    float best = side.group
                     ? base.confidence * expf(side.group->logits[side.column] - scores->best_logit)
                     : 0;
    for (size_t i = 0; i < lexicon->taught_count; i++) {
        const TaughtScore *score = &space->taught_scores[i];
        float chance = taught_scale(space, &base) * score->odds;
        if (((int32_t)score->taught->lane.label != label) == is_other && chance > best) {
            side = (Side){&scores->groups[score->group], 0,
                          lexicon->labels->names[score->taught->lane.label], score};
            best = chance;
        }
    }
    return side;
}

/* The other label with the most confidence, or none if all are too small to compare. */
static int32_t find_rival(const float *row, size_t count, int32_t label)
{
    int32_t rival = LK_NO_LABEL;
    for (int32_t other = 0; other < (int32_t)count; other++)
        if (other != label && row[other] > (rival == LK_NO_LABEL ? LEAST_PROBABILITY : row[rival]))
            rival = other;
    return rival;
}

/* Where a taught lane takes part, `scores` become those that it was set against. They have the same
 * groups and columns, and may have more. */
static void find_sides(const Lexicon *lexicon, Workspace *space, LkText text, int32_t label,
                       int32_t rival, Scores *scores, Side sides[2])
{
    sides[0] = find_taught_side(lexicon, space, scores, label, FALSE);
    sides[1] = find_taught_side(lexicon, space, scores, rival == LK_NO_LABEL ? label : rival,
                                rival == LK_NO_LABEL);
    if (!sides[0].taught && !sides[1].taught)
        return;
    score_text(lexicon, space, scores);
    score_taught_lanes(lexicon, space, text, scores);
}

static double word_nats(const Lexicon *lexicon, Workspace *space, LkText text, Side side,
                        const Group *group, size_t index, const Evidence *word)
{
    if (side.group != group)
        return 0;
    Discount discount = word_discount(lexicon, space, group, index);
    int steps = side.taught ? taught_steps(lexicon, space, text, side.taught, index, word)
                            : word->steps[side.column];
    return discounted(steps, discount) * NATS_PER_UNIT + discount.offset;
}

static void list_terms(const Lexicon *lexicon, Workspace *space, LkText text, const Scores *scores,
                       const Side sides[2], GArray *terms)
{
    for (const Group *group = scores->groups; group < scores->groups + scores->group_count; group++)
        for (size_t i = group->first;
             (group == sides[0].group || group == sides[1].group) && i < group->end; i++) {
            Evidence word;
            read_evidence(lexicon, space, group, i, 1, scores->stage, &word);
            WordTerm term = {word_source(&space->words.list[i], &lexicon->alphabet, text),
                             scores->scale *
                                 (word_nats(lexicon, space, text, sides[0], group, i, &word) -
                                  word_nats(lexicon, space, text, sides[1], group, i, &word)),
                             sides[0].group != sides[1].group     ? "script"
                             : sides[0].taught || sides[1].taught ? "teaching"
                             : space->entries[i].band             ? "frequency"
                                                                  : "spelling"};
            g_array_append_val(terms, term);
        }
}

static int by_strength(const void *left, const void *right)
{
    double a = fabs(((const WordTerm *)left)->nats), b = fabs(((const WordTerm *)right)->nats);
    return (a < b) - (a > b);
}

/* Returns the sum of the terms that it shows. */
static double report_words(const GArray *terms, double sign, Side favoured, Side other,
                           LkReport *out)
{
    g_autofree char *title = g_strdup_printf("For %s, against %s", favoured.name, other.name);
    LkTable *table =
        lk_report_table(out, title, LK_TABLE_PLAIN, LK_COLUMNS("word", "judged by", "evidence"));
    double sum = 0;
    for (size_t i = 0, shown = 0; i < terms->len && shown < WORDS_SHOWN; i++) {
        const WordTerm *term = &g_array_index(terms, WordTerm, i);
        if (sign * term->nats > 0) {
            lk_table_text(table, term->text);
            lk_table_string(table, term->judged_by);
            lk_table_real(table, sign * term->nats);
            sum += term->nats;
            shown++;
        }
    }
    return sum;
}

/* Adds a side's log prior, its bias and its words' sum, each times `sign`. */
static void add_side(const Lexicon *lexicon, const Workspace *space, const Scores *scores,
                     Side side, double sign, double totals[3])
{
    if (!side.group)
        return;
    if (side.taught) {
        totals[0] += sign * scores->prior_scale * side.taught->log_prior;
        totals[1] -= sign * scores->scale * side.taught->words *
                     side.taught->taught->lesson.strength.handicap;
        totals[2] += sign * scores->scale * (side.taught->sum + side.taught->offset);
        return;
    }
    size_t slot = slot_of_column(side.group, side.column);
    totals[0] += sign * scores->prior_scale * space->priors.allowed[slot];
    totals[1] += sign * scores->scale * side.group->words * lexicon->biases[slot];
    totals[2] += sign * scores->scale * (side.group->sums[side.column] + side.group->offset);
}

void lexicon_explain(const void *self, const LkCall *call, const LkScores *answers, size_t item,
                     LkReport *out)
{
    const Lexicon *lexicon = self;
    Workspace *space = call->scratch;
    int32_t label = answers->decisions[item];
    if (label == LK_NO_LABEL)
        return;
    char buffer[PIECE_BYTES];
    Scores scores;
    set_call_weights(lexicon, space, call);
    set_hint(lexicon, space, &call->input.batch, item);
    LkText text = score_prose(
        lexicon, space, find_prose(lexicon, space, call->input.batch.texts[item]), buffer, &scores);
    const float *row = lk_scores_row(answers, item);
    int32_t rival = find_rival(row, answers->labels->count, label);
    Side sides[2];
    find_sides(lexicon, space, text, label, rival, &scores, sides);
    g_autoptr(GArray) terms = g_array_new(FALSE, FALSE, sizeof(WordTerm));
    list_terms(lexicon, space, text, &scores, sides, terms);
    g_array_sort(terms, by_strength);
    double shown = report_words(terms, 1, sides[0], sides[1], out), totals[3] = {0};
    if (!sides[1].group)
        return;
    shown += report_words(terms, -1, sides[1], sides[0], out);
    add_side(lexicon, space, &scores, sides[0], 1, totals);
    add_side(lexicon, space, &scores, sides[1], -1, totals);
    if (fabs(totals[2] - shown) > 1e-3)
        lk_report_metric(out, "other_words", totals[2] - shown);
    /* A label has the odds of all its lanes, and a taught one gains from the base's doubt. */
    double sum = totals[0] + totals[1] + totals[2];
    double log_odds = rival == LK_NO_LABEL ? sum : log((double)row[label] / row[rival]);
    if (fabs(log_odds - sum) > 5e-4)
        lk_report_metric(out, "other_terms", log_odds - sum);
    lk_report_metric(out, "bias", totals[1]);
    lk_report_metric(out, "prior_log_odds", totals[0]);
    lk_report_metric(out, "log_odds", log_odds);
}
