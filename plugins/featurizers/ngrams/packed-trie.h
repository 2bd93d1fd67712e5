/* A finished trie, laid out for the cache: a hash table gives each common n-gram a cache line of
 * its own, whereas here they lie together and one load both finds and checks a child.
 *
 * A node's children lie side by side. Each has a bit in the parent's mask, from its symbol, and the
 * bits below that one give its place. The few whose bit is taken go into a hash table. */
#pragma once

#include "trie.h"

typedef struct {
    uint32_t symbol;
    uint32_t node;
    uint32_t first_child; /* a cell */
    uint32_t child_bits;
} TrieCell;

typedef struct {
    TrieCell *cells;
    Trie overflow;
    const TrieCell *overflow_cells; /* by node of `overflow` */
} PackedTrie;

/* The nodes of the n-grams that start at each position of a window. */
typedef uint32_t WindowNodes[LONGEST_NGRAM][WINDOW_CAPACITY];

/* `edges` are those of the nodes from TRIE_FIRST_NODE on, commonest first. */
void packed_trie_init(PackedTrie *trie, const TrieEdge *edges, size_t count);
void packed_trie_clear(PackedTrie *trie);

/* Sets nodes[length - 1][position] for each length up to `longest`. */
void packed_trie_walk(const PackedTrie *trie, const Window *window, size_t longest,
                      WindowNodes nodes);
