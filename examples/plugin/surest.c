/* A combiner: for each item, the scores of the member that is most confident. */
#include <lidkit/plugin.h>

static gboolean predict(G_GNUC_UNUSED const void *self, const LkCall *call, LkScores *out,
                        G_GNUC_UNUSED GError **error)
{
    const LkScores *members = call->input.members;
    for (size_t item = 0; item < out->count; item++) {
        const LkScores *surest = members;
        for (size_t member = 1; member < call->input.member_count; member++)
            if (members[member].confidences[item] > surest->confidences[item])
                surest = &members[member];
        memcpy(lk_scores_row(out, item), lk_scores_row(surest, item),
               out->labels->count * sizeof(float));
    }
    lk_scores_normalize(out, call->label_weights);
    return TRUE;
}

LK_PLUGIN(.kind = LK_COMBINER, .name = "surest", .summary = "follows the most confident member",
          .predict = predict);
