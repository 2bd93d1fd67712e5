/* A featurizer: how often each letter ends a word. It learns nothing, so it has no `fit`. */
#include <lidkit/plugin.h>

/* A column for each code point up to the end of the Arabic block. */
enum { COLUMNS = 0x700 };

static gboolean load(G_GNUC_UNUSED void *self, LkLoad *loading, G_GNUC_UNUSED GError **error)
{
    loading->columns = COLUMNS;
    return TRUE;
}

/* Adds 1 to a column of the row being written, which must not list the column twice. */
static void count(LkRows *out, uint32_t column)
{
    for (size_t i = out->starts[out->count]; i < out->size; i++) {
        if (out->indices[i] == column) {
            out->values[i]++;
            return;
        }
    }
    lk_rows_add(out, column, 1);
}

static gboolean featurize(G_GNUC_UNUSED const void *self, const LkCall *call, LkRows *out,
                          G_GNUC_UNUSED GError **error)
{
    for (size_t item = 0; item < call->input.batch.count; item++) {
        LkText text = call->input.batch.texts[item]; /* valid UTF-8, with no NUL at its end */
        const char *end = text.data + text.length;
        for (const char *at = text.data, *next; at < end; at = next) {
            next = g_utf8_next_char(at);
            gunichar letter = g_unichar_tolower(g_utf8_get_char(at));
            gboolean is_last = next == end || !g_unichar_isalpha(g_utf8_get_char(next));
            if (is_last && g_unichar_isalpha(letter) && letter < COLUMNS)
                count(out, letter);
        }
        lk_rows_end_row(out);
    }
    return TRUE;
}

/* Optional: what `lidkit explain` calls a column. */
static void name_column(G_GNUC_UNUSED const void *self, uint32_t column, GString *name)
{
    g_string_append_unichar(g_string_append_c(name, '-'), column);
}

LK_PLUGIN(.kind = LK_FEATURIZER, .name = "endings", .summary = "the last letters of words",
          .takes = LK_FLOW_TEXT, .gives = LK_FLOW_ROWS, .load = load, .featurize = featurize,
          .name_column = name_column);
