#include "packed-trie.h"

/* The n-grams that start at each position of a window, at the length reached so far. */
typedef struct {
    uint32_t first_children[WINDOW_CAPACITY];
    uint32_t child_bits[WINDOW_CAPACITY];
} Frontier;

static inline uint32_t bit_of(uint32_t symbol)
{
    return 1U << (symbol & 31);
}

/* Plain arithmetic, which becomes vector code where __builtin_popcount() does not. */
static inline uint32_t count_bits(uint32_t bits)
{
    bits -= bits >> 1 & 0x55555555;
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
    bits = (bits + (bits >> 4)) & 0x0F0F0F0F;
    bits += bits >> 8;
    return (bits + (bits >> 16)) & 0xFF;
}

void packed_trie_init(PackedTrie *trie, const TrieEdge *edges, size_t count)
{
    size_t nodes = TRIE_FIRST_NODE + count;
    g_autofree uint32_t *child_bits = g_new0(uint32_t, nodes);
    g_autofree uint32_t *first_children = g_new(uint32_t, nodes);
    g_autofree uint8_t *overflows = g_new(uint8_t, count);
    for (size_t i = 0; i < count; i++) {
        overflows[i] = (child_bits[edges[i].parent] & bit_of(edges[i].symbol)) != 0;
        child_bits[edges[i].parent] |= bit_of(edges[i].symbol);
    }
    size_t placed = TRIE_FIRST_NODE;
    for (size_t node = 0; node < nodes; node++) {
        first_children[node] = placed;
        placed += count_bits(child_bits[node]);
    }

    TrieCell *cells = trie->cells = g_new(TrieCell, TRIE_FIRST_NODE + nodes);
    const TrieCell absent = {.symbol = SYMBOL_BREAK, .node = TRIE_ABSENT};
    cells[TRIE_ROOT] = (TrieCell){.first_child = TRIE_FIRST_NODE, .child_bits = child_bits[0]};
    cells[TRIE_ABSENT] = cells[placed + TRIE_ABSENT] = absent;
    trie->overflow_cells = cells + placed;
    trie_init(&trie->overflow, TRIE_FIRST_NODE + nodes - placed);
    for (size_t i = 0; i < count; i++) {
        TrieEdge edge = edges[i];
        uint32_t node = TRIE_FIRST_NODE + i;
        size_t cell = overflows[i]
                          ? placed + trie_add(&trie->overflow, edge)
                          : first_children[edge.parent] +
                                count_bits(child_bits[edge.parent] & (bit_of(edge.symbol) - 1));
        cells[cell] = (TrieCell){edge.symbol, node, first_children[node], child_bits[node]};
    }
}

void packed_trie_clear(PackedTrie *trie)
{
    g_clear_pointer(&trie->cells, g_free);
    trie_clear(&trie->overflow);
}

/* Steps to the child with each symbol's bit. Flags those where that child has another symbol. */
LK_VECTORIZED static void step(const TrieCell *cells, const uint32_t *symbols, size_t count,
                               Frontier *restrict frontier, uint32_t *restrict nodes,
                               uint32_t *restrict clashes)
{
    uint32_t places[WINDOW_CAPACITY];
    TrieCell children[WINDOW_CAPACITY];
    for (size_t i = 0; i < count; i++) {
        uint32_t bit = bit_of(symbols[i]), bits = frontier->child_bits[i];
        uint32_t place = frontier->first_children[i] + count_bits(bits & (bit - 1));
        gboolean has_child = ((bits & bit) != 0) & (symbols[i] != SYMBOL_BREAK);
        places[i] = has_child ? place : TRIE_ABSENT;
    }
    for (size_t i = 0; i < count; i++)
        memcpy(children + i, cells + places[i], sizeof *children);
    for (size_t i = 0; i < count; i++) {
        nodes[i] = children[i].node;
        frontier->first_children[i] = children[i].first_child;
        frontier->child_bits[i] = children[i].child_bits;
        clashes[i] = (children[i].symbol != symbols[i]) & (places[i] != TRIE_ABSENT);
    }
}

/* `parents` is NULL for the root. */
static void resolve_clashes(const PackedTrie *trie, const uint32_t *parents,
                            const uint32_t *symbols, const uint32_t *clashes, size_t count,
                            Frontier *frontier, uint32_t *nodes)
{
    uint32_t positions[WINDOW_CAPACITY], found[WINDOW_CAPACITY];
    uint32_t clashed_parents[WINDOW_CAPACITY], clashed_symbols[WINDOW_CAPACITY];
    size_t clashed = 0;
    for (size_t i = 0; i < count; i++) {
        positions[clashed] = i;
        clashed += clashes[i];
    }
    if (clashed == 0)
        return;
    for (size_t j = 0; j < clashed; j++) {
        clashed_parents[j] = parents ? parents[positions[j]] : TRIE_ROOT;
        clashed_symbols[j] = symbols[positions[j]];
    }
    trie_extend(&trie->overflow, clashed_parents, clashed_symbols, clashed, found);
    for (size_t j = 0; j < clashed; j++) {
        const TrieCell *child = trie->overflow_cells + found[j];
        nodes[positions[j]] = child->node;
        frontier->first_children[positions[j]] = child->first_child;
        frontier->child_bits[positions[j]] = child->child_bits;
    }
}

void packed_trie_walk(const PackedTrie *trie, const Window *window, size_t longest,
                      WindowNodes nodes)
{
    Frontier frontier;
    uint32_t clashes[WINDOW_CAPACITY];
    for (size_t i = 0; i < window->length; i++) {
        frontier.first_children[i] = trie->cells[TRIE_ROOT].first_child;
        frontier.child_bits[i] = trie->cells[TRIE_ROOT].child_bits;
    }
    for (size_t level = 0; level < longest; level++) {
        const uint32_t *symbols = window->symbols + level;
        step(trie->cells, symbols, window->length, &frontier, nodes[level], clashes);
        resolve_clashes(trie, level ? nodes[level - 1] : NULL, symbols, clashes, window->length,
                        &frontier, nodes[level]);
    }
}
