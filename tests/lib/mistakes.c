/* A third party's evaluator, with metrics that the library does not know. */
#include <lidkit/plugin.h>
#include <math.h>

static gboolean evaluate(G_GNUC_UNUSED const void *self, const LkOutcome *outcome, LkReport *out,
                         G_GNUC_UNUSED GError **error)
{
    double count = (double)outcome->items.batch.count, wrong = 0, cost = 0, loss = 0;
    for (size_t item = 0; item < outcome->items.batch.count; item++) {
        int32_t gold = outcome->items.labels[item];
        gboolean is_wrong = outcome->predicted[item] != gold;
        wrong += is_wrong;
        cost += is_wrong * (g_str_equal(outcome->labels->names[gold], "middle") ? 30 : 1);
        loss -= log(fmax(lk_scores_row(outcome->scores, item)[gold], 1e-15));
    }
    lk_report_metric(out, "error_rate", wrong / count);
    lk_report_metric(out, "share_right", 1 - wrong / count);
    lk_report_metric(out, "cost", cost / count);
    lk_report_metric(out, "surprise", loss / count);
    lk_report_metric(out, "rank", wrong);
    return TRUE;
}

LK_PLUGIN(.kind = LK_EVALUATOR, .name = "mistakes", .summary = "what the mistakes cost",
          .evaluate = evaluate);
