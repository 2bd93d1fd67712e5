#include "trie.h"

#define SLOTS_PER_NODE 2

/* Stands for every edge that cannot exist. It leads to TRIE_ABSENT from its home slot, so that
 * such edges need no branch of their own. */
static const TrieEdge dead_end = {TRIE_ABSENT, SYMBOL_BREAK};

static inline uint64_t key_of(TrieEdge edge)
{
    return (uint64_t)edge.symbol << 32 | edge.parent;
}

static inline uint32_t home_slot(TrieEdge edge, unsigned slot_bits)
{
    return (edge.parent * 0x9E3779B1U + edge.symbol * 0x6A09E667U) >> (32 - slot_bits);
}

/* The slot that holds the edge's node, or else the free one where it belongs. */
static inline uint32_t *slot_for(const Trie *trie, TrieEdge edge)
{
    size_t mask = ((size_t)1 << trie->slot_bits) - 1, slot = home_slot(edge, trie->slot_bits);
    while (trie->slots[slot] && key_of(trie->edges[trie->slots[slot]]) != key_of(edge))
        slot = (slot + 1) & mask;
    return trie->slots + slot;
}

void trie_reserve(Trie *trie, size_t capacity)
{
    trie->capacity = capacity;
    trie->edges = g_renew(TrieEdge, trie->edges, capacity);
    trie->slot_bits = MIN(g_bit_storage(capacity * SLOTS_PER_NODE), 32);
    g_free(trie->slots);
    trie->slots = g_new0(uint32_t, (size_t)1 << trie->slot_bits);
    for (size_t node = TRIE_ABSENT; node < trie->count; node++)
        *slot_for(trie, trie->edges[node]) = node;
}

void trie_init(Trie *trie, size_t capacity)
{
    *trie = (Trie){.count = TRIE_ABSENT};
    trie_reserve(trie, capacity);
    trie->edges[TRIE_ROOT] = (TrieEdge){TRIE_ROOT, SYMBOL_BREAK};
    trie_add(trie, dead_end);
}

void trie_clear(Trie *trie)
{
    g_clear_pointer(&trie->edges, g_free);
    g_clear_pointer(&trie->slots, g_free);
}

double trie_bytes(size_t capacity)
{
    return (double)capacity * (sizeof(TrieEdge) + sizeof(uint32_t) * SLOTS_PER_NODE * 2);
}

uint32_t trie_add(Trie *trie, TrieEdge edge)
{
    uint32_t *slot = slot_for(trie, edge);
    if (!*slot) {
        *slot = trie->count;
        trie->edges[trie->count++] = edge;
    }
    return *slot;
}

LK_VECTORIZED static void hash_edges(const uint32_t *parents, const uint32_t *symbols, size_t count,
                                     unsigned slot_bits, uint64_t *restrict keys,
                                     uint32_t *restrict homes)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t parent = parents[i], symbol = symbols[i];
        gboolean possible = trie_can_extend(parent, symbol);
        TrieEdge edge = {possible ? parent : dead_end.parent, possible ? symbol : dead_end.symbol};
        keys[i] = key_of(edge);
        homes[i] = home_slot(edge, slot_bits);
    }
}

/* Probes in rounds, each of which lists the edges left for the next. No branch depends on the
 * table, so the processor runs far ahead of its loads. */
void trie_extend(const Trie *trie, const uint32_t *parents, const uint32_t *symbols, size_t count,
                 uint32_t *children)
{
    uint64_t keys[WINDOW_CAPACITY];
    uint32_t homes[WINDOW_CAPACITY], pending[WINDOW_CAPACITY];
    const uint32_t *slots = trie->slots;
    const TrieEdge *edges = trie->edges;
    size_t mask = ((size_t)1 << trie->slot_bits) - 1, left = 0;

    hash_edges(parents, symbols, count, trie->slot_bits, keys, homes);
    for (size_t i = 0; i < count; i++)
        children[i] = slots[homes[i]];
    for (size_t i = 0; i < count; i++) {
        pending[left] = i;
        left += key_of(edges[children[i]]) != keys[i];
    }
    for (size_t distance = 0; left; distance++) {
        size_t tried = left;
        left = 0;
        for (size_t j = 0; j < tried; j++) {
            uint32_t i = pending[j], node = slots[(homes[i] + distance) & mask];
            uint32_t found = key_of(edges[node]) == keys[i];
            children[i] = TRIE_ABSENT + (node - TRIE_ABSENT) * found;
            pending[left] = i;
            left += !found & (node != TRIE_ROOT);
        }
    }
}
