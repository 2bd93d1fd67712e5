/* A reader of another program's models. After the line "#keywords", each line of the file has a
 * label and its words, with spaces between. A text's score for a label is how many it contains. */
#include <lidkit/plugin.h>

#define SIGNATURE "#keywords\n"

typedef struct {
    GHashTable *labels; /* each word's label, plus 1 */
} Keywords;

static GStrv split(LkText text, const char *separators)
{
    g_autofree char *copy = g_strndup(text.data, text.length);
    return g_strsplit_set(copy ? g_strstrip(copy) : "", separators, -1);
}

/* The lines after the signature, or NULL for a file of any other kind. */
static GStrv read_lines(LkText file)
{
    size_t start = strlen(SIGNATURE);
    if (file.length < start || memcmp(file.data, SIGNATURE, start) != 0)
        return NULL;
    return split((LkText){file.data + start, file.length - start}, "\n");
}

static GStrv claim(LkText file, GError **error)
{
    g_auto(GStrv) lines = read_lines(file);
    for (size_t i = 0; lines && lines[i]; i++) {
        char *space = strchr(lines[i], ' ');
        if (!space) {
            lk_fail(error, LK_ERROR_MODEL, "line %zu has no words", i + 2);
            return NULL;
        }
        *space = '\0';
    }
    return g_steal_pointer(&lines);
}

/* The file may be embedded in anyone's model, and so may never have been through `claim`. */
static gboolean load(void *self, LkLoad *loading, GError **error)
{
    LkText file = {0};
    file.data = lk_load_list(loading, LK_CLAIMED_FILE, LK_U8, &file.length, NULL);
    g_auto(GStrv) lines = read_lines(file);
    if (!lines)
        return lk_fail(error, LK_ERROR_CONFIG, "needs a file of keywords, given as a model");
    GHashTable *labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    ((Keywords *)self)->labels = labels;
    for (GStrv line = lines; *line; line++) {
        g_auto(GStrv) words = g_strsplit(*line, " ", -1);
        int32_t label = *words ? lk_labels_find(loading->shape->labels, *words) : LK_NO_LABEL;
        for (size_t i = 1; label != LK_NO_LABEL && words[i]; i++)
            g_hash_table_insert(labels, g_strdup(words[i]), GINT_TO_POINTER(label + 1));
    }
    return TRUE;
}

static void clear(void *self)
{
    g_clear_pointer(&((Keywords *)self)->labels, g_hash_table_unref);
}

static gboolean predict(const void *self, const LkCall *call, LkScores *out,
                        G_GNUC_UNUSED GError **error)
{
    for (size_t item = 0; item < out->count; item++) {
        float *scores = memset(lk_scores_row(out, item), 0, out->labels->count * sizeof *scores);
        g_auto(GStrv) words = split(call->input.batch.texts[item], " ");
        for (GStrv word = words; *word; word++) {
            void *found = g_hash_table_lookup(((const Keywords *)self)->labels, *word);
            if (found)
                scores[GPOINTER_TO_INT(found) - 1]++;
        }
    }
    lk_scores_normalize(out, call->label_weights);
    return TRUE;
}

LK_PLUGIN(.kind = LK_CLASSIFIER, .name = "keywords",
          .summary = "runs a file of keywords as a model", .takes = LK_FLOW_TEXT,
          .instance_size = sizeof(Keywords), .claim = claim, .load = load, .clear = clear,
          .predict = predict);
