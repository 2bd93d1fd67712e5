/* Tells which of the user's lists a word, or the phrase that it is part of, is in. The model holds
 * a key for each entry and for each of its beginnings, and none of their text. */
#include "stored.h"
#include "tokens.h"

#define MAX_LISTS 64

/* The columns of one list. A text has only the first, which counts its matches. */
enum { IS_ENTRY, STARTS_PHRASE, CONTINUES_PHRASE, ROLE_COUNT };

typedef uint64_t ListSet; /* a bit per list */

typedef struct {
    LkList lists;
    gboolean lowercase;

    KeyIndex keys;
    const ListSet *members; /* by key: the lists that have it as a whole entry */
    GPtrArray *names;
    size_t roles;
} Gazetteer;

static const LkOption options[] = {
    {LK_FIELD(Gazetteer, lists),
     .help = "up to 64 files, each with a word or phrase on a line; further cells are ignored",
     .type = LK_OPTION_PATHS, .required = TRUE},
    {LK_FIELD(Gazetteer, lowercase), .help = "match whatever the case", .type = LK_OPTION_BOOL,
     .default_value = "true"},
    {0},
};

static gboolean check(const void *self, G_GNUC_UNUSED size_t input_count, GError **error)
{
    size_t count = ((const Gazetteer *)self)->lists.count;
    return count <= MAX_LISTS ||
           lk_fail(error, LK_ERROR_CONFIG, "lists: takes %d files at most, not %zu", MAX_LISTS,
                   count);
}

/* The key of a phrase with one more token. That of no tokens is 0. */
static uint64_t extend_phrase(const Gazetteer *self, uint64_t key, LkText token)
{
    for (const char *at = token.data; at < token.data + token.length;) {
        uint32_t character = utf8_next(&at);
        character = character == U'’' ? '\'' : character;
        key = key_extend(key, self->lowercase ? utf8_lower(character) : character);
    }
    return key_extend(key, ' ');
}

/* ---- Reading the lists ---- */

typedef struct {
    const Gazetteer *options;
    KeyIndex index;
    GArray *members;
    TokenReader reader;
} Entries;

static void entries_clear(Entries *entries)
{
    key_index_clear(&entries->index);
    g_array_unref(entries->members);
    token_reader_clear(&entries->reader);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Entries, entries_clear)

static void add_entry(Entries *entries, const char *entry, size_t list)
{
    uint64_t key = 0;
    ListSet *members = NULL;
    entries->reader.rest = (LkText){entry, strlen(entry)};
    for (LkText token; token_reader_next(&entries->reader, &token);) {
        key = extend_phrase(entries->options, key, token);
        uint32_t number = key_index_add(&entries->index, key);
        g_array_set_size(entries->members, entries->index.count);
        members = &g_array_index(entries->members, ListSet, number);
    }
    if (members)
        *members |= (ListSet)1 << list;
}

static gboolean add_list(Entries *entries, size_t list, GError **error)
{
    g_autoptr(GArray) rows = lk_read_list(entries->options->lists.names[list], error);
    for (guint row = 0; rows && row < rows->len; row++)
        add_entry(entries, g_array_index(rows, LkListEntry, row).text, list);
    return rows != NULL;
}

/* A list is named after its file, without the folder or the ending. Each name ends in NUL. */
static void store_names(const LkList *paths, LkFit *fitting)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t list = 0; list < paths->count; list++) {
        g_autofree char *name = g_filename_display_basename(paths->names[list]);
        const char *ending = strrchr(name, '.');
        g_string_append_len(names, name, ending && ending != name ? ending - name : -1);
        g_string_append_c(names, '\0');
    }
    lk_fit_store(fitting, "names", LK_U8, names->str, names->len);
}

static gboolean fit(const void *instance, LkFit *fitting, GError **error)
{
    const Gazetteer *self = instance;
    g_auto(Entries) entries = {.options = self,
                               .members = g_array_new(FALSE, TRUE, sizeof(ListSet))};
    for (size_t list = 0; list < self->lists.count; list++)
        if (!add_list(&entries, list, error))
            return FALSE;
    store_keys(&entries.index, fitting, "keys");
    lk_fit_store(fitting, "members", LK_U64, entries.members->data, entries.members->len);
    store_names(&self->lists, fitting);
    return TRUE;
}

static gboolean load(void *instance, LkLoad *loading, GError **error)
{
    Gazetteer *self = instance;
    if (!(self->names = load_strings(loading, "names", error)) ||
        !load_keys(&self->keys, loading, "keys", error) ||
        !(self->members = lk_load_array(loading, "members", LK_U64, self->keys.count, error)))
        return FALSE;
    self->roles = loading->shape->unit == LK_UNIT_WORD ? ROLE_COUNT : 1;
    loading->columns = self->names->len * self->roles;
    gboolean valid = self->names->len > 0 && self->names->len <= MAX_LISTS;
    for (size_t key = 0; valid && key < self->keys.count; key++)
        valid = self->members[key] >> (self->names->len - 1) <= 1;
    return valid || lk_fail(error, LK_ERROR_MODEL, "an entry is in a list that it lacks");
}

static void clear(void *instance)
{
    Gazetteer *self = instance;
    key_index_clear(&self->keys);
    g_clear_pointer(&self->names, g_ptr_array_unref);
}

/* ---- Matching ---- */

/* The latest tokens, with which some entry begins. */
typedef struct {
    uint64_t key;
    size_t first_item;
    ListSet members;
} Match;

typedef struct {
    TokenReader reader;
    GArray *matches;
    GArray *rows; /* of the sentence at hand: a float for each item and column */
} Matcher;

static void clear_scratch(void *scratch)
{
    Matcher *matcher = scratch;
    token_reader_clear(&matcher->reader);
    g_clear_pointer(&matcher->matches, g_array_unref);
    g_clear_pointer(&matcher->rows, g_array_unref);
}

static void extend_matches(const Gazetteer *self, GArray *matches, LkText token)
{
    for (guint place = matches->len; place-- > 0;) {
        Match *match = &g_array_index(matches, Match, place);
        match->key = extend_phrase(self, match->key, token);
        uint32_t found = key_index_find(&self->keys, match->key);
        if (found)
            match->members = self->members[found - 1];
        else
            g_array_remove_index_fast(matches, place);
    }
}

/* Counts the matches that are whole entries, and end in `last_item`. */
static void count_matches(const Gazetteer *self, Matcher *matcher, size_t last_item)
{
    for (guint place = 0; place < matcher->matches->len; place++) {
        Match match = g_array_index(matcher->matches, Match, place);
        for (ListSet left = match.members; left; left &= left - 1)
            for (size_t item = match.first_item; item <= last_item; item++) {
                size_t role = match.first_item == last_item ? IS_ENTRY
                              : item == match.first_item    ? STARTS_PHRASE
                                                            : CONTINUES_PHRASE;
                size_t cell =
                    (item * self->names->len + __builtin_ctzll(left)) * self->roles + role;
                g_array_index(matcher->rows, float, cell)++;
            }
    }
}

/* An entry may lie anywhere in a text, but among words it must cover whole ones. */
static void match_item(const Gazetteer *self, Matcher *matcher, LkText text, size_t item)
{
    gboolean is_word = self->roles > 1, is_first = TRUE;
    matcher->reader.rest = text;
    for (LkText token; token_reader_next(&matcher->reader, &token); is_first = FALSE) {
        if (is_first || !is_word)
            g_array_append_vals(matcher->matches, &(Match){.first_item = item}, 1);
        extend_matches(self, matcher->matches, token);
        if (!is_word)
            count_matches(self, matcher, item);
    }
    if (is_word && !is_first)
        count_matches(self, matcher, item);
}

static gboolean featurize(const void *instance, const LkCall *call, LkRows *out,
                          G_GNUC_UNUSED GError **error)
{
    const Gazetteer *self = instance;
    const LkBatch *batch = &call->input.batch;
    Matcher *matcher = call->scratch;
    if (!matcher->matches) {
        matcher->matches = g_array_new(FALSE, FALSE, sizeof(Match));
        matcher->rows = g_array_new(FALSE, TRUE, sizeof(float));
    }
    for (size_t first = 0, end; first < batch->count; first = end) {
        end = self->roles > 1 ? lk_sentence_end(batch, first) : first + 1;
        g_array_set_size(matcher->matches, 0);
        g_array_set_size(g_array_set_size(matcher->rows, 0), (end - first) * out->columns);
        for (size_t item = first; item < end; item++)
            match_item(self, matcher, batch->texts[item], item - first);
        const float *row = (const float *)matcher->rows->data;
        for (size_t item = first; item < end; item++, row += out->columns) {
            for (uint32_t column = 0; column < out->columns; column++)
                if (row[column] > 0)
                    lk_rows_add(out, column, row[column]);
            lk_rows_end_row(out);
        }
    }
    return TRUE;
}

static void name_column(const void *instance, uint32_t column, GString *name)
{
    static const char *const roles[] = {"in", "starts a phrase in", "continues a phrase in"};
    const Gazetteer *self = instance;
    g_string_append_printf(name, "%s %s", roles[column % self->roles],
                           (const char *)self->names->pdata[column / self->roles]);
}

static void describe(const void *instance, LkReport *out)
{
    const Gazetteer *self = instance;
    LkTable *table = lk_report_table(out, "Lists", LK_TABLE_PLAIN, LK_COLUMNS("list", "entries"));
    for (guint list = 0; list < self->names->len; list++) {
        int64_t entries = 0;
        for (size_t key = 0; key < self->keys.count; key++)
            entries += (int64_t)(self->members[key] >> list & 1);
        lk_table_string(table, self->names->pdata[list]);
        lk_table_count(table, entries);
    }
}

LK_PLUGIN(.kind = LK_FEATURIZER, .name = "gazetteer",
          .summary = "membership of your own lists of words and phrases, such as names",
          .takes = LK_FLOW_TEXT, .gives = LK_FLOW_ROWS, .options = options,
          .instance_size = sizeof(Gazetteer), .scratch_size = sizeof(Matcher), .check = check,
          .fit = fit, .load = load, .clear = clear, .clear_scratch = clear_scratch,
          .featurize = featurize, .describe = describe, .name_column = name_column);
