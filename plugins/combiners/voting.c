/* Combines its members by a vote on their decisions, or by the mean of their probabilities. */
#include <lidkit/plugin.h>

enum { MODE_HARD, MODE_SOFT };

typedef struct {
    int mode;
    LkList weights;
    const LkShape *shape;
} Voting;

static const LkOption options[] = {
    {LK_FIELD(Voting, mode),
     .help = "hard counts the members' decisions, and a tie goes to the label that sorts first; "
             "soft averages their probabilities",
     .type = LK_OPTION_CHOICE, .default_value = "hard", .choices = LK_CHOICES("hard", "soft")},
    {LK_FIELD(Voting, weights),
     .help = "how much each member counts, in the order of `members`; equal if left out",
     .type = LK_OPTION_REALS, .max = 1e6},
    {0},
};

static float member_weight(const Voting *voting, size_t member)
{
    return voting->weights.count ? (float)voting->weights.numbers[member] : 1;
}

static gboolean check(const void *self, size_t member_count, GError **error)
{
    const Voting *voting = self;
    if (!voting->weights.count)
        return TRUE;
    if (voting->weights.count != member_count)
        return lk_fail(error, LK_ERROR_CONFIG, "weights: needs one per member: %zu, not %zu",
                       member_count, voting->weights.count);
    for (size_t member = 0; member < member_count; member++)
        if (member_weight(voting, member) > 0)
            return TRUE;
    return lk_fail(error, LK_ERROR_CONFIG, "weights: at least one must be above 0");
}

static gboolean load(void *self, LkLoad *loading, GError **error)
{
    Voting *voting = self;
    voting->shape = loading->shape;
    return check(voting, loading->shape->member_count, error);
}

static void add_decisions(const LkScores *member, float weight, LkScores *out)
{
    for (size_t item = 0; item < out->count; item++)
        if (member->decisions[item] != LK_NO_LABEL)
            lk_scores_row(out, item)[member->decisions[item]] += weight;
}

LK_VECTORIZED static void add_probabilities(const LkScores *member, float weight, LkScores *out)
{
    for (size_t cell = 0; cell < out->count * out->labels->count; cell++)
        out->probabilities[cell] += weight * member->probabilities[cell];
}

static gboolean predict(const void *self, const LkCall *call, LkScores *out,
                        G_GNUC_UNUSED GError **error)
{
    const Voting *voting = self;
    memset(out->probabilities, 0, out->count * out->labels->count * sizeof(float));
    for (size_t member = 0; member < call->input.member_count; member++) {
        const LkScores *scores = &call->input.members[member];
        if (voting->mode == MODE_HARD)
            add_decisions(scores, member_weight(voting, member), out);
        else
            add_probabilities(scores, member_weight(voting, member), out);
    }
    lk_scores_normalize(out, call->label_weights);
    return TRUE;
}

static void describe(const void *self, LkReport *out)
{
    const Voting *voting = self;
    LkTable *table =
        lk_report_table(out, "Members", LK_TABLE_PLAIN, LK_COLUMNS("member", "weight"));
    for (size_t member = 0; member < voting->shape->member_count; member++) {
        lk_table_string(table, voting->shape->member_names[member]);
        lk_table_real(table, member_weight(voting, member));
    }
}

static void explain(const void *self, const LkCall *call, G_GNUC_UNUSED const LkScores *scores,
                    size_t item, LkReport *out)
{
    const Voting *voting = self;
    LkTable *table = lk_report_table(out, "Votes", LK_TABLE_PLAIN,
                                     LK_COLUMNS("member", "label", "confidence", "weight"));
    for (size_t member = 0; member < call->input.member_count; member++) {
        const LkScores *voter = &call->input.members[member];
        int32_t label = voter->decisions[item];
        lk_table_string(table, voting->shape->member_names[member]);
        lk_table_string(table,
                        label == LK_NO_LABEL ? LK_UNDETERMINED : voter->labels->names[label]);
        lk_table_real(table, voter->confidences[item]);
        lk_table_real(table, member_weight(voting, member));
    }
}

LK_PLUGIN(.kind = LK_COMBINER, .name = "voting",
          .summary = "a hard or soft vote of classifiers and other combiners",
          .flags = LK_IGNORES_CONTEXT, .options = options, .instance_size = sizeof(Voting),
          .check = check, .load = load, .predict = predict, .describe = describe,
          .explain = explain);
