/* A trie of n-grams. A node is its parent and one more symbol, and a hash table finds it by that
 * pair. It extends many n-grams at once, so that their cache misses overlap. */
#pragma once

#include "analyzer.h"

enum {
    TRIE_ROOT,   /* the empty n-gram; as it is nobody's child, it also marks a free slot */
    TRIE_ABSENT, /* any n-gram that is not in the trie */
    TRIE_FIRST_NODE,
};

typedef struct {
    uint32_t parent, symbol;
} TrieEdge;

typedef struct {
    TrieEdge *edges; /* by node */
    size_t count, capacity;
    uint32_t *slots;
    unsigned slot_bits;
} Trie;

/* Starts an empty trie with room for `capacity` nodes. */
void trie_init(Trie *trie, size_t capacity);
void trie_clear(Trie *trie);
void trie_reserve(Trie *trie, size_t capacity);
/* The most that a trie of this capacity allocates. */
double trie_bytes(size_t capacity);

/* Returns the edge's node, which it adds if need be. There must be room. Nodes that are added
 * early are the quickest to find. */
uint32_t trie_add(Trie *trie, TrieEdge edge);

/* Finds the child of each parent by the symbol beside it, for up to WINDOW_CAPACITY of them. */
void trie_extend(const Trie *trie, const uint32_t *parents, const uint32_t *symbols, size_t count,
                 uint32_t *children);

static inline gboolean trie_can_extend(uint32_t parent, uint32_t symbol)
{
    return (parent != TRIE_ABSENT) & (symbol != SYMBOL_BREAK);
}
