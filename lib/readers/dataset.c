/* LkData: labelled items in parallel arrays, with their text packed end to end. */
#include "dataset.h"
#include "core/base/names.h"
#include "core/base/span.h"

/* One way to write a label. */
typedef struct {
    LkText written;
    const char *name;
    int32_t label;
    size_t count;
} Spelling;

struct LkData {
    LkUnit unit;
    size_t count, capacity;
    LkText *texts;
    LkText *hints;            /* NULL until an item has one */
    uint8_t *starts_sentence; /* for words only */
    int32_t *labels;
    float *weights;
    uint32_t *source_ids;
    gboolean in_sentence;
    GArray *sources; /* of LkSource */
    GStringChunk *strings;

    GHashTable *spellings;  /* as written -> Spelling */
    GHashTable *folded;     /* without case -> the label's first Spelling */
    GPtrArray *commonest;   /* a Spelling per label */
    GPtrArray *label_names; /* and its `name` */
    Spelling *latest;
};

LkData *lk_data_new(LkUnit unit)
{
    LkData *data = g_atomic_rc_box_new0(LkData);
    data->unit = unit;
    data->sources = g_array_new(FALSE, FALSE, sizeof(LkSource));
    data->strings = g_string_chunk_new(256 << 10);
    data->spellings = g_hash_table_new_full(lk_span_hash, lk_spans_equal, NULL, g_free);
    data->folded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    data->commonest = g_ptr_array_new();
    data->label_names = g_ptr_array_new();
    return data;
}

LkData *lk_data_ref(LkData *data)
{
    return g_atomic_rc_box_acquire(data);
}

static void clear_data(gpointer box)
{
    LkData *data = box;
    g_free(data->texts);
    g_free(data->hints);
    g_free(data->starts_sentence);
    g_free(data->labels);
    g_free(data->weights);
    g_free(data->source_ids);
    g_array_unref(data->sources);
    g_hash_table_unref(data->spellings);
    g_hash_table_unref(data->folded);
    g_ptr_array_unref(data->commonest);
    g_ptr_array_unref(data->label_names);
    g_string_chunk_free(data->strings);
}

void lk_data_unref(LkData *data)
{
    g_atomic_rc_box_release_full(data, clear_data);
}

/* ---- Labels ---- */

/* In NFC, and without the no-break spaces that come with text from a web page. */
static char *tidy_label(LkText label)
{
    g_autoptr(GString) spaced = g_string_new_len(label.data, (gssize)label.length);
    g_string_replace(spaced, "\u00a0", " ", 0);
    return g_strstrip(g_utf8_normalize(spaced->str, -1, G_NORMALIZE_NFC));
}

static gboolean check_label(LkText label, GError **error)
{
    if (!label.length)
        return lk_fail(error, LK_ERROR_DATA, "no label");
    if (label.length > LK_MAX_LABEL_BYTES)
        return lk_fail(error, LK_ERROR_LIMIT,
                       "the label is longer than the limit of %d bytes; is it in the right column?",
                       LK_MAX_LABEL_BYTES);
    if (!g_utf8_validate_len(label.data, label.length, NULL))
        return lk_fail(error, LK_ERROR_DATA, "the label is not UTF-8 text");
    for (const char *at = label.data; at < lk_span_end(label); at = g_utf8_next_char(at))
        if (g_unichar_iscntrl(g_utf8_get_char(at)))
            return lk_fail(error, LK_ERROR_DATA,
                           "the label holds a tab, a line break or another control character");
    return TRUE;
}

static Spelling *add_spelling(LkData *data, LkText label, GError **error)
{
    if (!check_label(label, error))
        return NULL;
    g_autofree char *name = tidy_label(label);
    if (!check_label(lk_span_of(name), error))
        return NULL;
    g_autofree char *key = lk_label_key(name);
    const Spelling *first = g_hash_table_lookup(data->folded, key);
    if (!first && data->commonest->len == LK_MAX_LABELS) {
        lk_fail(error, LK_ERROR_LIMIT,
                "more than the limit of %d labels; are they in the right column?", LK_MAX_LABELS);
        return NULL;
    }
    Spelling *spelling = g_new(Spelling, 1);
    *spelling = (Spelling){
        .written = lk_span_keep(data->strings, label),
        .name = lk_span_keep(data->strings, lk_span_of(name)).data,
        .label = first ? first->label : (int32_t)data->commonest->len,
    };
    g_hash_table_insert(data->spellings, &spelling->written, spelling);
    if (!first) {
        g_hash_table_insert(data->folded, g_steal_pointer(&key), spelling);
        g_ptr_array_add(data->commonest, spelling);
        g_ptr_array_add(data->label_names, (char *)spelling->name);
    }
    return spelling;
}

/* Counts one use of a label and returns its index, or LK_NO_LABEL on an error. */
static int32_t use_label(LkData *data, LkText label, GError **error)
{
    Spelling *spelling = data->latest;
    if (!spelling || !lk_span_equal(spelling->written, label))
        spelling = g_hash_table_lookup(data->spellings, &label);
    if (!spelling)
        spelling = add_spelling(data, label, error);
    if (!spelling)
        return LK_NO_LABEL;
    data->latest = spelling;
    const Spelling *commonest = data->commonest->pdata[spelling->label];
    if (++spelling->count > commonest->count) {
        data->commonest->pdata[spelling->label] = spelling;
        data->label_names->pdata[spelling->label] = (char *)spelling->name;
    }
    return spelling->label;
}

LkLabels lk_data_labels(const LkData *data)
{
    return (LkLabels){data->label_names->len, (const char *const *)data->label_names->pdata};
}

/* ---- Items ---- */

static void grow(LkData *data)
{
    size_t capacity = data->capacity = data->capacity + data->capacity / 2 + 256;
    data->texts = g_renew(LkText, data->texts, capacity);
    data->labels = g_renew(int32_t, data->labels, capacity);
    data->weights = g_renew(float, data->weights, capacity);
    data->source_ids = g_renew(uint32_t, data->source_ids, capacity);
    if (data->hints)
        data->hints = g_renew(LkText, data->hints, capacity);
    if (data->unit == LK_UNIT_WORD)
        data->starts_sentence = g_renew(uint8_t, data->starts_sentence, capacity);
}

static void start_hints(LkData *data)
{
    data->hints = g_new(LkText, data->capacity);
    for (size_t item = 0; item < data->count; item++)
        data->hints[item] = lk_span_of("");
}

void lk_dataset_start_source(LkData *data, const char *path, LkSourceKind kind, LkUnit unit)
{
    LkSource source = {lk_span_keep(data->strings, lk_span_of(path)).data, kind};
    g_array_append_val(data->sources, source);
    data->in_sentence = FALSE;
    if (!data->count)
        data->unit = unit;
}

gboolean lk_dataset_add(LkData *data, LkText text, LkText label, LkText hint, float weight,
                        GError **error)
{
    int32_t index = use_label(data, label, error);
    if (index == LK_NO_LABEL)
        return FALSE;
    if (data->count == data->capacity)
        grow(data);
    if (hint.length && !data->hints)
        start_hints(data);

    size_t item = data->count++;
    data->texts[item] = lk_span_keep(data->strings, text);
    data->labels[item] = index;
    data->weights[item] = weight;
    data->source_ids[item] = data->sources->len - 1;
    if (data->hints)
        data->hints[item] = lk_span_keep(data->strings, hint);
    if (data->starts_sentence)
        data->starts_sentence[item] = !data->in_sentence;
    data->in_sentence = TRUE;
    return TRUE;
}

gboolean lk_data_add(LkData *data, LkText text, const char *label, const char *hint, GError **error)
{
    if (text.length > LK_MAX_TEXT_BYTES)
        return lk_fail(error, LK_ERROR_LIMIT, "the text is longer than the limit of %u MiB",
                       LK_MAX_TEXT_BYTES >> 20);
    if (!data->sources->len)
        lk_dataset_start_source(data, "", LK_SOURCE_TEXT, data->unit);
    return lk_dataset_add(data, lk_text_trim(text), lk_text_trim(lk_span_of(label)),
                          lk_text_trim(lk_span_of(hint)), 1, error);
}

void lk_data_end_sentence(LkData *data)
{
    data->in_sentence = FALSE;
}

void lk_dataset_weigh_by_rank(LkData *data, size_t first)
{
    size_t count = data->count - first;
    for (size_t rank = 1; rank <= count; rank++)
        data->weights[first + rank - 1] = (float)count / (float)rank;
}

LkItems lk_data_items(const LkData *data)
{
    return (LkItems){
        .batch = {data->unit, data->count, data->texts, data->hints, data->starts_sentence},
        .labels = data->labels,
        .weights = data->weights,
        .source_ids = data->source_ids,
        .source_count = data->sources->len,
        .sources = (const LkSource *)data->sources->data,
    };
}
