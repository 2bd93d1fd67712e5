/* Stratified splits. Equal sentences form a group, which moves as one. A group's stratum is its
 * rarest label, and it joins the part that is furthest short of that label. */
#include "split.h"

#include "set.h"

#include <stdlib.h>
#include <xxhash.h>

typedef struct {
    size_t first, end;
    uint64_t hash;
    size_t stratum_size;
    int32_t stratum;
} Sentence;

uint64_t lk_hash_sentence(const LkBatch *batch, size_t first, size_t end)
{
    uint64_t hash = 0;
    for (size_t i = first; i < end; i++)
        hash = XXH3_64bits_withSeed(batch->texts[i].data, batch->texts[i].length, hash);
    return hash;
}

uint64_t lk_hash_items(const LkItems *items, const LkLabels *labels)
{
    const LkBatch *batch = &items->batch;
    uint64_t hash = lk_hash_sentence(batch, 0, batch->count);
    for (size_t i = 0; i < batch->count; i++) {
        const char *label = labels->names[items->labels[i]];
        hash = XXH3_64bits_withSeed(label, strlen(label), hash);
        if (batch->hints)
            hash = XXH3_64bits_withSeed(batch->hints[i].data, batch->hints[i].length, hash);
    }
    if (batch->starts_sentence)
        hash = XXH3_64bits_withSeed(batch->starts_sentence, batch->count, hash);
    return XXH3_64bits_withSeed(items->weights, batch->count * sizeof *items->weights, hash);
}

void lk_shuffle(size_t *values, size_t count, GRand *random)
{
    for (size_t i = count; i > 1; i--) {
        size_t chosen = (size_t)(g_rand_double(random) * (double)i);
        size_t value = values[chosen];
        values[chosen] = values[i - 1];
        values[i - 1] = value;
    }
}

#define COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

static int by_hash(const void *left, const void *right)
{
    const Sentence *first = left;
    const Sentence *second = right;
    return first->hash != second->hash ? COMPARE(first->hash, second->hash)
                                       : COMPARE(first->first, second->first);
}

/* Rare labels are dealt first, while every part has room. */
static int by_stratum(const void *left, const void *right)
{
    const Sentence *first = left;
    const Sentence *second = right;
    return first->stratum_size != second->stratum_size
               ? COMPARE(first->stratum_size, second->stratum_size)
               : by_hash(left, right);
}

/* The sentences in dealing order, with each group together. The seeded hash is the shuffle. */
static GArray *list_sentences(const LkItems *items, uint32_t seed)
{
    g_autofree size_t *label_sizes = lk_items_per_label(items, lk_items_label_count(items));

    LkBatch batch = lk_items_by_sentence(items);
    GArray *sentences = g_array_new(FALSE, FALSE, sizeof(Sentence));
    for (size_t first = 0, end; first < batch.count; first = end) {
        end = lk_sentence_end(&batch, first);
        uint64_t hash = lk_hash_sentence(&batch, first, end);
        Sentence sentence = {first, end, XXH3_64bits_withSeed(&hash, sizeof hash, seed), SIZE_MAX,
                             0};
        for (size_t i = first; i < end; i++) {
            if (label_sizes[items->labels[i]] < sentence.stratum_size) {
                sentence.stratum = items->labels[i];
                sentence.stratum_size = label_sizes[sentence.stratum];
            }
        }
        g_array_append_val(sentences, sentence);
    }

    g_array_sort(sentences, by_hash);
    Sentence *list = (Sentence *)sentences->data;
    for (guint i = 1; i < sentences->len; i++) {
        if (list[i].hash == list[i - 1].hash) {
            list[i].stratum = list[i - 1].stratum;
            list[i].stratum_size = list[i - 1].stratum_size;
        }
    }
    g_array_sort(sentences, by_stratum);
    return sentences;
}

typedef struct {
    const double *shares;
    size_t part_count;
    size_t *sizes;       /* per part */
    size_t *label_sizes; /* per label, then per part */
} Deal;

/* Counting half of the next item rounds small strata to the nearest fair share. */
static size_t neediest_part(const Deal *deal, int32_t label)
{
    const size_t *held = deal->label_sizes + (size_t)label * deal->part_count;
    size_t best = 0;
    for (size_t part = 1; part < deal->part_count; part++) {
        double load = ((double)held[part] + 0.5) / deal->shares[part];
        double least = ((double)held[best] + 0.5) / deal->shares[best];
        if (load < least || (load == least && (double)deal->sizes[part] / deal->shares[part] <
                                                  (double)deal->sizes[best] / deal->shares[best]))
            best = part;
    }
    return best;
}

static size_t first_empty_part(const Deal *deal)
{
    size_t part = 0;
    while (part < deal->part_count && deal->sizes[part] > 0)
        part++;
    return part;
}

static size_t count_groups(const GArray *sentences)
{
    const Sentence *list = (const Sentence *)sentences->data;
    size_t groups = 0;
    for (guint i = 0; i < sentences->len; i++)
        groups += i == 0 || list[i].hash != list[i - 1].hash;
    return groups;
}

uint8_t *lk_items_split(const LkItems *items, const double *shares, size_t part_count,
                        uint32_t seed, GError **error)
{
    g_autoptr(GArray) sentences = list_sentences(items, seed);
    size_t groups_left = count_groups(sentences);
    if (groups_left < part_count || part_count > UINT8_MAX) {
        lk_fail(error, LK_ERROR_DATA, "cannot split %zu distinct sentences into %zu parts",
                groups_left, part_count);
        return NULL;
    }

    g_autofree size_t *sizes = g_new0(size_t, part_count);
    g_autofree size_t *label_sizes = g_new0(size_t, lk_items_label_count(items) * part_count);
    Deal deal = {shares, part_count, sizes, label_sizes};
    uint8_t *parts = g_new(uint8_t, items->batch.count);
    const Sentence *list = (const Sentence *)sentences->data;
    for (size_t i = 0, part = 0, empty_parts = part_count; i < sentences->len; i++) {
        if (i == 0 || list[i].hash != list[i - 1].hash) {
            part = groups_left-- == empty_parts ? first_empty_part(&deal)
                                                : neediest_part(&deal, list[i].stratum);
            empty_parts -= sizes[part] == 0;
        }
        for (size_t item = list[i].first; item < list[i].end; item++) {
            parts[item] = (uint8_t)part;
            sizes[part]++;
            label_sizes[(size_t)items->labels[item] * part_count + part]++;
        }
    }
    return parts;
}

uint8_t *lk_items_fold(const LkItems *items, size_t folds, uint32_t seed, GError **error)
{
    g_autofree double *shares = g_new(double, folds);
    for (size_t fold = 0; fold < folds; fold++)
        shares[fold] = 1;
    return lk_items_split(items, shares, folds, seed, error);
}
