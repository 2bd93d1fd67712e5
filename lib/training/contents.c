#include "contents.h"

#include "core/base/nfc.h"
#include "core/base/span.h"
#include "core/pipeline/pieces.h"
#include "set.h"

#include <xxhash.h>

/* ---- Hashing ---- */

typedef struct {
    GString *clean, *folded;
} Hasher;

static Hasher new_hasher(void)
{
    return (Hasher){g_string_new(NULL), g_string_new(NULL)};
}

static void clear_hasher(Hasher *hasher)
{
    g_string_free(hasher->clean, TRUE);
    g_string_free(hasher->folded, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Hasher, clear_hasher)

/* Beyond ASCII, nearly all letters that have a case take two bytes, and at most three lowered. */
static void append_folded(GString *folded, LkText text)
{
    size_t start = folded->len;
    char *out = g_string_set_size(folded, start + 2 * text.length)->str + start;
    for (const char *at = text.data, *end = lk_span_end(text); at < end; at++) {
        unsigned char byte = (unsigned char)*at;
        if ((byte & 0xE0) == 0xC0) {
            out += g_unichar_to_utf8(g_unichar_tolower(g_utf8_get_char(at++)), out);
        } else {
            *out = (char)(byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte);
            out += !lk_is_space_byte((char)byte);
        }
    }
    g_string_truncate(folded, (size_t)(out - folded->str));
}

static uint64_t hash_texts(const Hasher *hasher, const LkText *texts, size_t count)
{
    g_string_truncate(hasher->folded, 0);
    for (size_t i = 0; i < count; i++) {
        GString *clean = g_string_truncate(hasher->clean, 0);
        append_folded(hasher->folded,
                      lk_clean_text(texts[i], clean) ? (LkText){clean->str, clean->len} : texts[i]);
    }
    return XXH3_64bits(hasher->folded->str, hasher->folded->len);
}

gboolean lk_texts_match(LkText first, LkText second)
{
    if (lk_span_equal(first, second))
        return TRUE;
    g_auto(Hasher) hasher = new_hasher();
    return hash_texts(&hasher, &first, 1) == hash_texts(&hasher, &second, 1);
}

/* ---- Words ---- */

void lk_clear_seen(const LkBatch *words, const uint8_t *folds, size_t fold, const LkBatch *training,
                   uint8_t *unseen)
{
    g_auto(Hasher) hasher = new_hasher();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < training->count; i++)
        g_hash_table_add(seen, GSIZE_TO_POINTER(hash_texts(&hasher, &training->texts[i], 1)));
    for (size_t i = 0; i < words->count; i++)
        if ((!folds || folds[i] == fold) &&
            g_hash_table_contains(seen, GSIZE_TO_POINTER(hash_texts(&hasher, &words->texts[i], 1))))
            unseen[i] = FALSE;
}

/* ---- Sentences ---- */

/* One past the last item of the file that item `first` is from. */
static size_t file_end(const LkItems *items, size_t first)
{
    size_t end = first + 1;
    while (end < items->batch.count && items->source_ids[end] == items->source_ids[first])
        end++;
    return end;
}

typedef struct {
    size_t first, end;
    void *key;
} Sentence;

static void add_sentences(GArray *sentences, const LkBatch *batch, size_t offset)
{
    g_auto(Hasher) hasher = new_hasher();
    for (size_t first = 0, end; first < batch->count; first = end) {
        end = lk_sentence_end(batch, first);
        uint64_t hash = hash_texts(&hasher, batch->texts + first, end - first);
        g_array_append_val(sentences,
                           ((Sentence){offset + first, offset + end, GSIZE_TO_POINTER(hash)}));
    }
}

/* A file with no sentence breaks may be a word list or one sentence, so it is listed as both. */
static GArray *list_sentences(const LkItems *items)
{
    GArray *sentences = g_array_new(FALSE, FALSE, sizeof(Sentence));
    for (size_t first = 0, end; first < items->batch.count; first = end) {
        end = file_end(items, first);
        LkItems file = {.batch = lk_batch_slice(&items->batch, first, end - first)};
        LkBatch words = lk_items_by_sentence(&file);
        add_sentences(sentences, &file.batch, first);
        if (words.starts_sentence != file.batch.starts_sentence)
            add_sentences(sentences, &words, first);
    }
    return sentences;
}

void lk_flag_shared_sentences(const LkItems *items, const LkItems *other, uint8_t *is_shared)
{
    g_autoptr(GArray) ours = list_sentences(items);
    g_autoptr(GArray) theirs = list_sentences(other);
    g_autoptr(GHashTable) unshared = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < ours->len; i++)
        g_hash_table_add(unshared, g_array_index(ours, Sentence, i).key);
    for (guint i = 0; i < theirs->len; i++)
        g_hash_table_remove(unshared, g_array_index(theirs, Sentence, i).key);
    for (guint i = 0; i < ours->len; i++) {
        const Sentence *sentence = &g_array_index(ours, Sentence, i);
        if (!g_hash_table_contains(unshared, sentence->key))
            memset(is_shared + sentence->first, TRUE, sentence->end - sentence->first);
    }
}

/* ---- Whole files ---- */

static uint64_t sum_of_hashes(const LkData *data, size_t first, size_t end)
{
    LkItems items = lk_data_items(data);
    LkLabels labels = lk_data_labels(data);
    g_auto(Hasher) hasher = new_hasher();
    uint64_t sum = 0;
    for (size_t i = first; i < end; i++) {
        LkText labelled[] = {items.batch.texts[i], lk_span_of(labels.names[items.labels[i]])};
        sum += hash_texts(&hasher, labelled, 2);
    }
    return sum;
}

/* Whether some items of `data` are all of `other`, or one of its files. */
static gboolean is_whole_or_file(const LkData *data, size_t first, size_t end, const LkData *other)
{
    LkItems items = lk_data_items(other);
    size_t count = items.batch.count;
    if (end - first == count)
        return sum_of_hashes(data, first, end) == sum_of_hashes(other, 0, count);
    uint64_t sum = 0;
    for (size_t start = 0, stop; start < count; start = stop) {
        stop = file_end(&items, start);
        if (stop - start != end - first)
            continue;
        sum = sum ? sum : sum_of_hashes(data, first, end);
        if (sum == sum_of_hashes(other, start, stop))
            return TRUE;
    }
    return FALSE;
}

gboolean lk_data_is_copied_from(const LkData *data, const LkData *other)
{
    LkItems items = lk_data_items(data);
    if (is_whole_or_file(data, 0, items.batch.count, other))
        return TRUE;
    for (size_t first = 0, end; first < items.batch.count; first = end) {
        end = file_end(&items, first);
        if (!is_whole_or_file(data, first, end, other))
            return FALSE;
    }
    return TRUE;
}
