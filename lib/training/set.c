#include "set.h"

#include "core/base/nfc.h"

#include <stdatomic.h>

LkSet *lk_set_new(LkUnit unit)
{
    static atomic_ulong sets_made;
    LkSet *set = g_new0(LkSet, 1);
    set->id = g_strdup_printf("%lu", ++sets_made);
    set->items.batch.unit = unit;
    set->sources = g_array_new(FALSE, FALSE, sizeof(LkSource));
    return set;
}

void lk_set_free(LkSet *set)
{
    g_free(set->id);
    g_free(set->texts);
    g_free(set->hints);
    g_free(set->starts_sentence);
    g_free(set->labels);
    g_free(set->weights);
    g_free(set->source_ids);
    g_array_unref(set->sources);
    g_free(set);
}

static void make_room(LkSet *set, const LkItems *from)
{
    size_t count = set->items.batch.count;
    size_t room = count + from->batch.count;
    set->texts = g_renew(LkText, set->texts, room);
    set->starts_sentence = g_renew(uint8_t, set->starts_sentence, room);
    set->labels = g_renew(int32_t, set->labels, room);
    set->weights = g_renew(float, set->weights, room);
    set->source_ids = g_renew(uint32_t, set->source_ids, room);
    if (set->hints || from->batch.hints) {
        size_t filled = set->hints ? count : 0;
        set->hints = g_renew(LkText, set->hints, room);
        for (size_t i = filled; i < room; i++)
            set->hints[i] = (LkText){.data = ""};
    }
}

static void publish(LkSet *set, size_t count)
{
    LkUnit unit = set->items.batch.unit;
    set->items = (LkItems){
        .batch = {.unit = unit,
                  .count = count,
                  .texts = set->texts,
                  .hints = set->hints,
                  .starts_sentence = unit == LK_UNIT_WORD ? set->starts_sentence : NULL},
        .labels = set->labels,
        .weights = set->weights,
        .source_ids = set->source_ids,
        .source_count = set->sources->len,
        .sources = (const LkSource *)set->sources->data,
    };
}

/* The readers end a sentence with each file and cut an endless one into pieces. */
static gboolean is_word_list(const LkItems *items)
{
    const LkBatch *batch = &items->batch;
    if (!batch->starts_sentence)
        return FALSE;
    for (size_t first = 0, end; (end = lk_sentence_end(batch, first)) < batch->count; first = end)
        if (end - first != LK_MAX_SENTENCE_WORDS &&
            (!items->source_ids || items->source_ids[end] == items->source_ids[end - 1]))
            return FALSE;
    return TRUE;
}

/* A word list that lost items is cut afresh, so that it is still known for one. */
static void cut_word_list(LkSet *set, size_t first, size_t end)
{
    for (size_t i = first, length = 0; i < end; i++, length++) {
        if (i > first && set->source_ids[i] != set->source_ids[i - 1])
            length = 0;
        set->starts_sentence[i] = length % LK_MAX_SENTENCE_WORDS == 0;
    }
}

void lk_set_take(LkSet *set, const LkItems *from, const LkSelection *selection)
{
    make_room(set, from);
    const LkBatch *batch = &from->batch;
    size_t count = set->items.batch.count;
    gboolean starts_sentence = TRUE;
    for (size_t i = 0; i < batch->count; i++) {
        starts_sentence |=
            selection->as_lone_words || !batch->starts_sentence || batch->starts_sentence[i];
        int32_t label =
            selection->label_map ? selection->label_map[from->labels[i]] : from->labels[i];
        if (label == LK_NO_LABEL || (selection->parts && (selection->parts[i] == selection->part) ==
                                                             selection->other_parts))
            continue;
        set->texts[count] = batch->texts[i];
        if (batch->hints)
            set->hints[count] = batch->hints[i];
        set->starts_sentence[count] = (uint8_t)starts_sentence;
        set->labels[count] = label;
        set->weights[count] = from->weights[i];
        set->source_ids[count++] = set->sources->len + from->source_ids[i];
        starts_sentence = FALSE;
    }
    if (!selection->as_lone_words && is_word_list(from))
        cut_word_list(set, set->items.batch.count, count);
    g_array_append_vals(set->sources, from->sources, from->source_count);
    publish(set, count);
}

static LkSet *subset(const LkSet *set, const uint8_t *parts, size_t part, gboolean other_parts)
{
    LkSet *taken = lk_set_new(set->items.batch.unit);
    LkSelection selection = {
        .parts = parts,
        .part = part,
        .other_parts = other_parts,
        .as_lone_words = parts && is_word_list(&set->items),
    };
    lk_set_take(taken, &set->items, &selection);
    return taken;
}

LkSet *lk_set_part(const LkSet *set, const uint8_t *parts, size_t part)
{
    return subset(set, parts, part, FALSE);
}

LkSet *lk_set_without_part(const LkSet *set, const uint8_t *parts, size_t part)
{
    return subset(set, parts, part, TRUE);
}

void lk_set_clean(LkSet *set, GStringChunk *storage)
{
    g_autoptr(GString) clean = g_string_new(NULL);
    for (size_t i = 0; i < set->items.batch.count; i++) {
        if (!lk_clean_text(set->texts[i], clean))
            continue;
        set->texts[i] = (LkText){g_string_chunk_insert_len(storage, clean->str, (gssize)clean->len),
                                 clean->len};
        g_string_truncate(clean, 0);
    }
}

size_t *lk_items_per_label(const LkItems *items, size_t label_count)
{
    size_t *counts = g_new0(size_t, label_count);
    for (size_t i = 0; i < items->batch.count; i++)
        counts[items->labels[i]]++;
    return counts;
}

size_t lk_items_label_count(const LkItems *items)
{
    int32_t largest = LK_NO_LABEL;
    for (size_t i = 0; i < items->batch.count; i++)
        largest = MAX(largest, items->labels[i]);
    return (size_t)largest + 1;
}

LkBatch lk_items_by_sentence(const LkItems *items)
{
    LkBatch sentences = items->batch;
    if (is_word_list(items))
        sentences.starts_sentence = NULL;
    return sentences;
}
