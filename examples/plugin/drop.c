/* A preprocessor: takes the words of some lists out of each text. */
#include <lidkit/plugin.h>

typedef struct {
    LkList lists, words; /* options */
    GHashTable *dropped; /* made by `load` */
} Drop;

static const LkOption options[] = {
    {LK_FIELD(Drop, lists), .help = "files with a word on each line", .type = LK_OPTION_PATHS,
     .required = TRUE},
    {LK_FIELD(Drop, words), .help = "more words", .type = LK_OPTION_NAMES},
    {0},
};

static gboolean check(const void *self, G_GNUC_UNUSED size_t input_count, GError **error)
{
    const LkList *words = &((const Drop *)self)->words;
    for (size_t i = 0; i < words->count; i++)
        if (strchr(words->names[i], ' '))
            return lk_fail(error, LK_ERROR_CONFIG, "words: '%s' has a space", words->names[i]);
    return TRUE;
}

/* A model holds no path, so what the files say goes into an array. */
static gboolean fit(const void *self, LkFit *fitting, GError **error)
{
    const LkList *lists = &((const Drop *)self)->lists;
    g_autoptr(GString) lines = g_string_new(NULL);
    for (size_t i = 0; i < lists->count; i++) {
        g_autoptr(GArray) entries = lk_read_list(lists->names[i], error);
        if (!entries)
            return FALSE;
        for (guint j = 0; j < entries->len; j++)
            g_string_append_printf(lines, "%s\n", g_array_index(entries, LkListEntry, j).text);
    }
    lk_fit_store(fitting, "lines", LK_U8, lines->str, lines->len);
    return TRUE;
}

static gboolean load(void *self, LkLoad *loading, GError **error)
{
    Drop *drop = self;
    size_t length;
    const char *stored = lk_load_list(loading, "lines", LK_U8, &length, error);
    if (!stored)
        return FALSE;
    g_autofree char *text = g_strndup(stored, length);
    g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", -1);
    drop->dropped = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (GStrv line = lines; *line; line++)
        g_hash_table_add(drop->dropped, g_strdup(*line));
    for (size_t i = 0; i < drop->words.count; i++)
        g_hash_table_add(drop->dropped, g_strdup(drop->words.names[i]));
    return TRUE;
}

/* It is also called after a `load` that failed. */
static void clear(void *self)
{
    g_clear_pointer(&((Drop *)self)->dropped, g_hash_table_unref);
}

static gboolean preprocess(const void *self, const LkCall *call, LkTexts *out,
                           G_GNUC_UNUSED GError **error)
{
    g_autoptr(GString) kept = g_string_new(NULL);
    for (size_t item = 0; item < call->input.batch.count; item++) {
        LkText text = call->input.batch.texts[item];
        g_autofree char *copy = g_strndup(text.data, text.length);
        g_auto(GStrv) words = g_strsplit(copy ? copy : "", " ", -1);
        g_string_truncate(kept, 0);
        for (GStrv word = words; *word; word++)
            if (!g_hash_table_contains(((const Drop *)self)->dropped, *word))
                g_string_append_printf(kept, "%s%s", kept->len ? " " : "", *word);
        lk_texts_add(out, (LkText){kept->str, kept->len});
    }
    return TRUE;
}

LK_PLUGIN(.kind = LK_PREPROCESSOR, .name = "drop", .summary = "takes listed words out",
          .flags = LK_IGNORES_CONTEXT, .options = options, .instance_size = sizeof(Drop),
          .check = check, .fit = fit, .load = load, .clear = clear, .preprocess = preprocess);
