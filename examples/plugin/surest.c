/* A combiner: for each item, the scores of the member that is most confident. */
#include <lidkit/plugin.h>

static size_t find_surest(const LkInput *input, size_t item)
{
    size_t surest = 0;
    for (size_t member = 1; member < input->member_count; member++)
        if (input->members[member].confidences[item] > input->members[surest].confidences[item])
            surest = member;
    return surest;
}

static gboolean predict(G_GNUC_UNUSED const void *self, const LkCall *call, LkScores *out,
                        G_GNUC_UNUSED GError **error)
{
    for (size_t item = 0; item < out->count; item++) {
        const LkScores *surest = &call->input.members[find_surest(&call->input, item)];
        memcpy(lk_scores_row(out, item), lk_scores_row(surest, item),
               out->labels->count * sizeof(float));
    }
    lk_scores_normalize(out, call->label_weights);
    return TRUE;
}

/* Optional: what `lidkit explain` shows. */
static void explain(G_GNUC_UNUSED const void *self, const LkCall *call, const LkScores *scores,
                    size_t item, LkReport *out)
{
    LkTable *table =
        lk_report_table(out, "Followed", LK_TABLE_PLAIN, LK_COLUMNS("member", "confidence"));
    lk_table_count(table, (int64_t)find_surest(&call->input, item) + 1);
    lk_table_real(table, scores->confidences[item]);
}

LK_PLUGIN(.kind = LK_COMBINER, .name = "surest", .summary = "follows the most confident member",
          .predict = predict, .explain = explain);
