/* A featurizer for tests: the text, read as a number, is the value of the one column. */
#include <lidkit/plugin.h>

static gboolean load(G_GNUC_UNUSED void *self, LkLoad *loading, G_GNUC_UNUSED GError **error)
{
    loading->columns = 1;
    return TRUE;
}

static gboolean featurize(G_GNUC_UNUSED const void *self, const LkCall *call, LkRows *out,
                          G_GNUC_UNUSED GError **error)
{
    for (size_t item = 0; item < call->input.batch.count; item++) {
        LkText text = call->input.batch.texts[item];
        g_autofree char *number = g_strndup(text.data, text.length);
        lk_rows_add(out, 0, (float)g_ascii_strtod(number, NULL));
        lk_rows_end_row(out);
    }
    return TRUE;
}

LK_PLUGIN(.kind = LK_FEATURIZER, .name = "signed", .summary = "a text's number",
          .takes = LK_FLOW_TEXT, .gives = LK_FLOW_ROWS, .load = load, .featurize = featurize);
