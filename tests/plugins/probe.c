/* A classifier with no opinion. Its explanation is what it was given: the text and the row. */
#include <lidkit/plugin.h>

static gboolean abstain(G_GNUC_UNUSED const void *self, G_GNUC_UNUSED const LkCall *call,
                        LkScores *out, G_GNUC_UNUSED GError **error)
{
    memset(out->probabilities, 0, out->count * out->labels->count * sizeof(float));
    lk_scores_normalize(out, NULL);
    return TRUE;
}

static gboolean keep_shape(void *self, LkLoad *load, G_GNUC_UNUSED GError **error)
{
    *(const LkShape **)self = load->shape;
    return TRUE;
}

static void show_input(const void *self, const LkCall *call, G_GNUC_UNUSED const LkScores *scores,
                       size_t item, LkReport *out)
{
    lk_table_text(lk_report_table(out, "Text", LK_TABLE_PLAIN, LK_COLUMNS("text")),
                  call->input.batch.texts[item]);

    const LkRows *rows = call->input.rows;
    LkTable *table = lk_report_table(out, "Row", LK_TABLE_PLAIN, LK_COLUMNS("feature", "value"));
    g_autoptr(GString) name = g_string_new(NULL);
    for (size_t i = rows->starts[item]; i < rows->starts[item + 1]; i++) {
        lk_shape_name_column(*(const LkShape *const *)self, rows->indices[i],
                             g_string_truncate(name, 0));
        lk_table_text(table, (LkText){name->str, name->len});
        lk_table_real(table, rows->values[i]);
    }
}

LK_PLUGIN(.kind = LK_CLASSIFIER, .name = "probe", .summary = "shows a test its input",
          .takes = LK_FLOW_TEXT | LK_FLOW_ROWS, .instance_size = sizeof(const LkShape *),
          .load = keep_shape, .predict = abstain, .explain = show_input);
