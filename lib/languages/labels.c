/* Finds labels by the language that they stand for. */
#include "labels.h"

#include "given-names.h"

#include <stdatomic.h>

enum { CACHE_SLOTS = 1024, CACHE_PROBES = 4, MAX_CACHED_BYTES = 128 };

/* What lk_languages_find() said of a spelling. */
typedef struct {
    int32_t label;
    size_t length;
    char spelling[];
} Found;

typedef struct {
    LkTag *tags;
    int32_t *next;         /* the next label that is filed under the same language */
    GHashTable *by_filing; /* the first label that is filed under a language, plus 1 */
    GHashTable *by_label;  /* by the spelling_key() of a label or its given name, plus 1 */
    GHashTable *by_name;   /* the labels' languages, by the spelling_key() of their names */
    /* Hints recur. A slot is filled once and never changes, so it is read without a lock. */
    _Atomic(Found *) *cache;
} Index;

struct LkLanguages {
    const LkLabels *labels;
    const LkModel *model; /* or NULL */
    _Atomic(Index *) index;
};

/* ---- The index ---- */

typedef char Key[LK_MAX_LABEL_BYTES + 1];

/* Too long a spelling gives "", which is no label. */
static const char *spelling_key(LkText spelling, Key key)
{
    size_t length = spelling.length < sizeof(Key) ? spelling.length : 0;
    for (size_t i = 0; i < length; i++)
        key[i] = spelling.data[i] == '_' ? '-' : g_ascii_tolower(spelling.data[i]);
    key[length] = '\0';
    return key;
}

static void add_spelling(GHashTable *table, LkText spelling, const void *value)
{
    Key key;
    if (*spelling_key(spelling, key))
        g_hash_table_insert(table, g_strdup(key), (void *)value);
}

static int32_t look_up(GHashTable *table, const void *key)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(table, key)) - 1;
}

/* `als` is Tosk Albanian in ISO 639-3, but Alemannic in Wikipedia's codes, and so in lid.176's. */
typedef enum { ALS_IS_UNCLEAR, ALS_IS_ALBANIAN, ALS_IS_ALEMANNIC } MeaningOfAls;

/* Two-letter codes would have Albanian as `sq`; `deu` and its like show ISO 639-3. */
static MeaningOfAls meaning_of_als(const LkLabels *labels)
{
    if (lk_labels_find(labels, "gsw") != LK_NO_LABEL)
        return ALS_IS_ALBANIAN;
    MeaningOfAls meaning = ALS_IS_UNCLEAR;
    for (size_t label = 0; label < labels->count; label++) {
        LkLanguage language = lk_tag_parse(lk_span_of(labels->names[label])).language;
        if (!language || lk_language_fact(language, LK_LANGUAGE_TAG).length != 2)
            continue;
        if (strlen(labels->names[label]) == 2)
            return ALS_IS_ALEMANNIC;
        meaning = g_ascii_isalpha(labels->names[label][2]) ? ALS_IS_ALBANIAN : meaning;
    }
    return meaning;
}

static gboolean is_alemannic(const LkLabels *labels, const char *label)
{
    return g_str_equal(label, "als") && meaning_of_als(labels) == ALS_IS_ALEMANNIC;
}

/* A label is a tag and no more, or a language's name. */
static LkTag parse_label(const LkLabels *labels, const char *label)
{
    if (is_alemannic(labels, label))
        label = "gsw";
    LkTag tag = lk_tag_parse(lk_span_of(label));
    if (tag.language && !tag.has_more)
        return tag;
    gboolean may_be_name = strlen(label) > 3 && !strpbrk(label, G_CSET_DIGITS "_");
    return (LkTag){.language = may_be_name ? lk_language_named(lk_span_of(label)) : NULL};
}

static Index *new_index(const LkLanguages *languages)
{
    const LkLabels *labels = languages->labels;
    Index index = {.tags = g_new(LkTag, labels->count),
                   .next = g_new(int32_t, labels->count),
                   .by_filing = g_hash_table_new(NULL, NULL),
                   .by_label = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                   .by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                   .cache = g_new0(_Atomic(Found *), CACHE_SLOTS)};
    for (int32_t label = (int32_t)labels->count - 1; label >= 0; label--) {
        const char *name = lk_languages_given_name(languages, label);
        if (name)
            add_spelling(index.by_label, lk_span_of(name), GINT_TO_POINTER(label + 1));
    }
    for (int32_t label = (int32_t)labels->count - 1; label >= 0; label--) {
        add_spelling(index.by_label, lk_span_of(labels->names[label]), GINT_TO_POINTER(label + 1));
        index.tags[label] = parse_label(labels, labels->names[label]);
        LkLanguage language = index.tags[label].language;
        if (!language)
            continue;
        LkLanguage filed = lk_language_filed_under(language);
        index.next[label] = look_up(index.by_filing, filed);
        g_hash_table_insert(index.by_filing, (void *)filed, GINT_TO_POINTER(label + 1));
        add_spelling(index.by_name, lk_language_fact(language, LK_LANGUAGE_NAME), language);
        if (filed != language)
            add_spelling(index.by_name, lk_language_fact(filed, LK_LANGUAGE_NAME), filed);
    }
    return g_memdup2(&index, sizeof index);
}

static void free_index(Index *index)
{
    g_free(index->tags);
    g_free(index->next);
    g_hash_table_unref(index->by_filing);
    g_hash_table_unref(index->by_label);
    g_hash_table_unref(index->by_name);
    for (size_t slot = 0; slot < CACHE_SLOTS; slot++)
        g_free(index->cache[slot]);
    g_free((void *)index->cache);
    g_free(index);
}

/* Threads race to build it without a lock, so a fork can never find one held. */
static const Index *index_of(LkLanguages *languages)
{
    if (!languages->index) {
        Index *own = new_index(languages), *none = NULL;
        if (!atomic_compare_exchange_strong(&languages->index, &none, own))
            free_index(own);
    }
    return languages->index;
}

LkLanguages *lk_languages_new(const LkLabels *labels)
{
    LkLanguages *languages = g_new0(LkLanguages, 1);
    languages->labels = labels;
    return languages;
}

LkLanguages *lk_languages_of_model(const LkModel *model)
{
    LkLanguages *languages = lk_languages_new(lk_model_labels(model));
    languages->model = model;
    return languages;
}

void lk_languages_free(LkLanguages *languages)
{
    if (languages->index)
        free_index(languages->index);
    g_free(languages);
}

const LkLabels *lk_languages_labels(const LkLanguages *languages)
{
    return languages->labels;
}

const LkModel *lk_languages_model(const LkLanguages *languages)
{
    return languages->model;
}

const char *lk_languages_given_name(const LkLanguages *languages, int32_t label)
{
    return lk_given_name(languages->model, languages->labels->names[label]);
}

const LkTag *lk_languages_tag(LkLanguages *languages, int32_t label)
{
    return &index_of(languages)->tags[label];
}

/* ---- Matching ---- */

static unsigned subtag_distance(const char *one, const char *other)
{
    return g_str_equal(one, other) ? 0 : !*one || !*other ? 1 : 2;
}

/* Between tags that are filed under one language. The language itself weighs most. */
static unsigned distance(const LkTag *one, const LkTag *other)
{
    return 9 * (one->language != other->language) +
           3 * subtag_distance(one->script, other->script) +
           subtag_distance(one->region, other->region);
}

static gboolean has_usual_script(const LkTag *tag)
{
    return lk_span_starts_with(lk_language_fact(tag->language, LK_LANGUAGE_SCRIPTS), tag->script);
}

static int32_t first_filed_with(const Index *index, const LkTag *tag)
{
    return tag->language ? look_up(index->by_filing, lk_language_filed_under(tag->language))
                         : LK_NO_LABEL;
}

static unsigned least_distance(const Index *index, const LkTag *tag)
{
    unsigned least = G_MAXUINT;
    for (int32_t label = first_filed_with(index, tag); label != LK_NO_LABEL;
         label = index->next[label])
        least = MIN(least, distance(tag, &index->tags[label]));
    return least;
}

/* The nearest label to a tag. Where several fit as well, as "es-AR" and "es-ES" fit "es", it is the
 * one in the usual script, or else none. With `selected`, each gets a flag, and it is any of them.
 */
static int32_t find_nearest(const Index *index, const LkTag *tag, uint8_t *selected)
{
    unsigned least = least_distance(index, tag), nearest = 0, usual = 0;
    int32_t best = LK_NO_LABEL;
    for (int32_t label = first_filed_with(index, tag); label != LK_NO_LABEL;
         label = index->next[label]) {
        if (distance(tag, &index->tags[label]) > least)
            continue;
        if (selected)
            selected[label] = TRUE;
        gboolean is_usual = has_usual_script(&index->tags[label]);
        best = is_usual || !usual ? label : best;
        nearest++;
        usual += is_usual;
    }
    return selected || nearest == 1 || usual == 1 ? best : LK_NO_LABEL;
}

static int32_t find_exact(LkLanguages *languages, LkText name)
{
    Key key;
    int32_t label = look_up(index_of(languages)->by_label, spelling_key(name, key));
    return label != LK_NO_LABEL || g_str_is_ascii(key) ? label
                                                       : lk_labels_find(languages->labels, key);
}

static int32_t find_one(LkLanguages *languages, LkText name, uint8_t *selected)
{
    const Index *index = index_of(languages);
    int32_t label = find_exact(languages, name);
    if (label == LK_NO_LABEL) {
        Key key;
        LkTag tag = lk_tag_parse(name);
        LkLanguage named = g_hash_table_lookup(index->by_name, spelling_key(name, key));
        if (named && (!tag.language || tag.has_more))
            tag = (LkTag){.language = named};
        label = find_nearest(index, &tag, selected);
    }
    /* A label that is no language may still be followed by subtags. */
    while (label == LK_NO_LABEL && name.length-- > 0)
        if (strchr("-_.@", name.data[name.length]))
            label = find_exact(languages, name);
    if (selected && label != LK_NO_LABEL)
        selected[label] = TRUE;
    return label;
}

static int32_t find_most_wanted(LkLanguages *languages, LkText list)
{
    int32_t best = find_exact(languages, list);
    for (double most = best == LK_NO_LABEL ? 0 : 1; list.length && most < 1;) {
        Key key;
        LkText parameter = lk_span_take_until(&list, ',');
        LkText name = lk_text_trim(lk_span_take_until(&parameter, ';'));
        spelling_key(lk_text_trim(parameter), key);
        double quality = g_str_has_prefix(key, "q=") ? g_ascii_strtod(key + 2, NULL) : 1;
        int32_t label = quality > most && name.length < sizeof key ? find_one(languages, name, NULL)
                                                                   : LK_NO_LABEL;
        if (label != LK_NO_LABEL) {
            best = label;
            most = quality;
        }
    }
    return best;
}

static int32_t find_and_keep(LkLanguages *languages, LkText name, _Atomic(Found *) *slot)
{
    int32_t label = find_most_wanted(languages, name);
    Found *found = g_malloc(sizeof *found + name.length), *none = NULL;
    *found = (Found){.label = label, .length = name.length};
    memcpy(found->spelling, name.data, name.length);
    if (!atomic_compare_exchange_strong(slot, &none, found))
        g_free(found);
    return label;
}

int32_t lk_languages_find(LkLanguages *languages, LkText name)
{
    if (name.length == 0)
        return LK_NO_LABEL;
    if (name.length > MAX_CACHED_BYTES)
        return find_most_wanted(languages, name);
    uint32_t hash = lk_span_hash(&name);
    for (uint32_t probe = 0; probe < CACHE_PROBES; probe++) {
        _Atomic(Found *) *slot = &index_of(languages)->cache[(hash + probe) % CACHE_SLOTS];
        const Found *found = *slot;
        if (!found)
            return find_and_keep(languages, name, slot);
        if (lk_span_equal(name, (LkText){found->spelling, found->length}))
            return found->label;
    }
    return find_most_wanted(languages, name);
}

gboolean lk_languages_select(LkLanguages *languages, const char *name, uint8_t *selected,
                             GError **error)
{
    for (size_t label = 0; label < languages->labels->count; label++) {
        const char *given = lk_languages_given_name(languages, (int32_t)label);
        selected[label] |= given && g_ascii_strcasecmp(given, name) == 0;
    }
    if (find_one(languages, lk_span_of(name), selected) != LK_NO_LABEL)
        return TRUE;
    /* A real language's code is a slip only for a label that it starts with. */
    LkLanguage language = lk_tag_parse(lk_span_of(name)).language;
    g_autofree const char **candidates = g_new0(const char *, languages->labels->count + 1);
    for (size_t label = 0, count = 0; label < languages->labels->count; label++)
        if (!language || g_str_has_prefix(name, languages->labels->names[label]))
            candidates[count++] = languages->labels->names[label];
    g_autofree char *suggestion = lk_suggest(name, candidates);
    return lk_fail(error, LK_ERROR_CONFIG, "the model has no label '%s'%s", name,
                   *suggestion ? suggestion : "; `lidkit languages` lists them");
}

/* ---- From one table to another ---- */

static gboolean subtags_conflict(const char *one, const char *other)
{
    return *one && *other && !g_str_equal(one, other);
}

/* Whether a tag says something else than the target does, and not merely more or less. */
static gboolean conflicts(const LkTag *tag, const LkTag *target)
{
    return subtags_conflict(tag->script, target->script) ||
           subtags_conflict(tag->region, target->region) ||
           (tag->language != target->language &&
            lk_language_filed_under(tag->language) != target->language);
}

const char *lk_languages_name_beside(const LkLabels *labels, size_t label, const LkLabels *others)
{
    const char *name = labels->names[label];
    return is_alemannic(labels, name) && meaning_of_als(others) == ALS_IS_ALBANIAN ? "gsw" : name;
}

static int32_t map_label(LkLanguages *from, int32_t label, LkLanguages *to)
{
    int32_t found =
        find_exact(to, lk_span_of(lk_languages_name_beside(from->labels, label, to->labels)));
    const LkTag *tag = lk_languages_tag(from, label);
    if (found != LK_NO_LABEL || (found = find_nearest(index_of(to), tag, NULL)) == LK_NO_LABEL)
        return found;
    /* `pt-PT` stands in for `pt-BR` only where there is nothing nearer. */
    const LkTag *target = lk_languages_tag(to, found);
    gboolean has_nearer = least_distance(index_of(from), target) < distance(tag, target);
    return conflicts(tag, target) && has_nearer ? LK_NO_LABEL : found;
}

int32_t *lk_languages_map(const LkLabels *from, const LkLabels *to)
{
    g_autoptr(LkLanguages) sources = lk_languages_new(from);
    g_autoptr(LkLanguages) targets = lk_languages_new(to);
    int32_t *map = g_new(int32_t, from->count);
    for (size_t label = 0; label < from->count; label++)
        map[label] = map_label(sources, (int32_t)label, targets);
    return map;
}

int32_t *lk_languages_map_model(const LkLabels *from, const LkLabels *to)
{
    int32_t *map = lk_languages_map(from, to);
    g_autofree uint8_t *is_exact = g_new0(uint8_t, from->count);
    g_autofree uint8_t *is_taken = g_new0(uint8_t, to->count);
    for (size_t label = 0; label < from->count; label++) {
        int32_t exact = lk_labels_find(to, lk_languages_name_beside(from, label, to));
        if (exact == LK_NO_LABEL)
            continue;
        map[label] = exact;
        is_exact[label] = is_taken[exact] = TRUE;
    }
    for (size_t label = 0; label < from->count; label++)
        if (map[label] != LK_NO_LABEL && is_taken[map[label]] && !is_exact[label])
            map[label] = LK_NO_LABEL;
    return map;
}
