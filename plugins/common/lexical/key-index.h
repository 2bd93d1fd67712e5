/* Numbers 64-bit keys in order of arrival. Counting spends most of its time here, and GHashTable
 * needs three cache lines for what this does in one. */
#ifndef LIDKIT_KEY_INDEX_H
#define LIDKIT_KEY_INDEX_H

#include <glib.h>
#include <stdint.h>

typedef struct {
    uint64_t key;
    uint32_t number_after; /* the key's number plus 1, or 0 in a free slot */
} KeySlot;

/* Starts zeroed; g_free() its slots. */
typedef struct {
    KeySlot *slots;
    size_t count, capacity;
} KeyIndex;

static inline KeySlot *key_index_slot(const KeyIndex *index, uint64_t key)
{
    size_t place = (key ^ key >> 29) * 0x9E3779B97F4A7C15 >> 32 & (index->capacity - 1);
    while (index->slots[place].number_after && index->slots[place].key != key)
        place = (place + 1) & (index->capacity - 1);
    return &index->slots[place];
}

static inline void key_index_grow(KeyIndex *index)
{
    KeyIndex old = *index;
    index->capacity = MAX(2 * old.capacity, 256);
    index->slots = g_new0(KeySlot, index->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].number_after)
            *key_index_slot(index, old.slots[i].key) = old.slots[i];
    g_free(old.slots);
}

/* The number of `key`. A new key gets the former count. */
static inline uint32_t key_index_add(KeyIndex *index, uint64_t key)
{
    if (G_UNLIKELY(2 * index->count >= index->capacity))
        key_index_grow(index);
    KeySlot *slot = key_index_slot(index, key);
    if (!slot->number_after)
        *slot = (KeySlot){.key = key, .number_after = ++index->count};
    return slot->number_after - 1;
}

#endif
