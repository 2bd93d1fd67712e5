/* Numbers 64-bit keys in order of arrival. Counting spends most of its time here, and GHashTable
 * needs three cache lines for what this does in one. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    uint64_t key;
    uint32_t number_after; /* the key's number plus 1, or 0 in a free slot */
} KeySlot;

/* Starts zeroed. */
typedef struct {
    KeySlot *slots;
    size_t count, capacity;
    uint64_t multiplier; /* random, so that no file can be made to collide */
} KeyIndex;

static inline void key_index_clear(KeyIndex *index)
{
    g_free(index->slots);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KeyIndex, key_index_clear)

static inline KeySlot *key_index_slot(const KeyIndex *index, uint64_t key)
{
    size_t place = (key ^ key >> 29) * index->multiplier >> (64 - __builtin_ctzll(index->capacity));
    while (index->slots[place].number_after && index->slots[place].key != key)
        place = (place + 1) & (index->capacity - 1);
    return &index->slots[place];
}

static inline void key_index_grow(KeyIndex *index)
{
    KeyIndex old = *index;
    index->capacity = MAX(2 * old.capacity, 256);
    index->multiplier = (uint64_t)g_random_int() << 32 | g_random_int() | 1;
    index->slots = g_new0(KeySlot, index->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].number_after)
            *key_index_slot(index, old.slots[i].key) = old.slots[i];
    g_free(old.slots);
}

/* The number of `key` plus 1, or 0 if it has none. */
static inline uint32_t key_index_find(const KeyIndex *index, uint64_t key)
{
    return index->count ? key_index_slot(index, key)->number_after : 0;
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
