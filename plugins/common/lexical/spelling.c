/* With c the counts, h a context, h' the context without its first letter, and T(h) the number of
 * distinct letters seen after h:
 *
 *     P(x | h) = c(hx) / (c(h) + T(h)) + backoff(h) P(x | h')
 *
 * where backoff(h) is whatever the first term leaves over, pruned n-grams included. Each n-gram is
 * also the next letter's context, so both of its roles fit in one number:
 *
 *     weight(hx) = log(P(x | h) / (backoff(h) P(x | h'))) + log backoff(hx) */
#include "spelling.h"

#include "plugins/common/key-index.h"

#include <math.h>

/* An unseen word is spelled like the rare words, so frequent ones count only a little more. */
#define FREQUENCY_EXPONENT 0.3F
/* T(h) is at least this share of c(h): even a large corpus leaves room for strange letters. */
#define LEAST_BACKOFF 0.01F

typedef struct {
    Gram gram;
    uint32_t suffix, context; /* both come earlier in the array */
    float count;
    float total, kinds, kept; /* as a context: c(h), T(h), and the counts that survive pruning */
    float probability;
    float weight;
} Node;

typedef struct {
    KeyIndex index;
    GArray *nodes;
} Counts;

static uint32_t find_node(Counts *counts, Gram gram)
{
    uint32_t known = key_index_find(&counts->index, gram);
    if (known)
        return known - 1;
    Node node = {.gram = gram};
    unsigned length = gram_length(gram);
    if (length > 0) {
        node.suffix = find_node(counts, gram_suffix(gram));
        node.context = find_node(counts, gram_of(gram >> 8, length - 1, gram_script(gram)));
    }
    g_array_append_val(counts->nodes, node);
    return key_index_add(&counts->index, gram);
}

static void count_word(Counts *counts, const uint8_t *letters, const Term *term, unsigned order,
                       float weight)
{
    uint64_t history = 0;
    for (size_t place = 0; place <= term->length; place++) {
        history = gram_advance(history, letters, term->length, place);
        uint32_t node = find_node(counts, gram_of(history, gram_reach(place, order), term->script));
        g_array_index(counts->nodes, Node, node).count += weight;
    }
}

/* Counts the longest n-grams, with weights that average 1 over the words. */
static GArray *count_grams(const Vocabulary *vocabulary, unsigned script, unsigned order,
                           double *letter_count)
{
    Counts counts = {.nodes = g_array_new(FALSE, FALSE, sizeof(Node))};
    double word_count = 0, total_weight = 0;
    *letter_count = 0;
    for (const Term *term = vocabulary->terms; term < vocabulary->terms + vocabulary->count;
         term++) {
        if (term->script != script)
            continue;
        float weight = powf(term->frequency, FREQUENCY_EXPONENT);
        count_word(&counts, vocabulary->letters + term->start, term, order, weight);
        word_count++;
        total_weight += weight;
        *letter_count += term->length + 1;
    }
    for (size_t i = 0; i < counts.nodes->len; i++)
        g_array_index(counts.nodes, Node, i).count *= (float)(word_count / total_weight);
    g_free(counts.index.slots);
    return counts.nodes;
}

static void count_shorter_grams(Node *nodes, size_t count)
{
    for (Node *node = nodes + count - 1; node > nodes; node--) {
        node->kinds = MAX(node->kinds, LEAST_BACKOFF * node->total);
        nodes[node->suffix].count += node->count;
        nodes[node->context].total += node->count;
        nodes[node->context].kinds++;
    }
}

static float backoff(const Node *context)
{
    if (context->kinds == 0)
        return 1;
    return (MAX(context->total - context->kept, 0) + context->kinds) /
           (context->total + context->kinds);
}

static void prune(Node *nodes, size_t count, unsigned length, double least_gain)
{
    for (Node *node = nodes; node < nodes + count; node++) {
        if (gram_length(node->gram) != length)
            continue;
        Node *context = &nodes[node->context];
        float shorter = nodes[node->suffix].probability;
        float full = (node->count + context->kinds * shorter) / (context->total + context->kinds);
        if (least_gain > 0 && length > 2 && node->count * logf(full / shorter) < least_gain)
            node->count = 0;
        context->kept += node->count;
    }
}

static void smooth(Node *nodes, size_t count, unsigned length)
{
    for (Node *node = nodes; node < nodes + count; node++) {
        if (gram_length(node->gram) != length)
            continue;
        const Node *context = &nodes[node->context];
        float backed_off = backoff(context) * nodes[node->suffix].probability;
        node->probability = node->count / (context->total + context->kinds) + backed_off;
        node->weight = logf(node->probability / backed_off);
    }
}

GArray *spelling_fit(const Vocabulary *vocabulary, unsigned script, const Spelling *spelling)
{
    double letter_count;
    g_autoptr(GArray) counts = count_grams(vocabulary, script, spelling->order, &letter_count);
    GArray *weights = g_array_new(FALSE, FALSE, sizeof(GramWeight));
    if (counts->len == 0)
        return weights;

    Node *nodes = (Node *)counts->data;
    count_shorter_grams(nodes, counts->len);
    nodes[0].probability = 1.0F / LETTER_COUNT;
    for (unsigned length = 1; length <= spelling->order; length++) {
        prune(nodes, counts->len, length, spelling->least_gain * sqrt(letter_count / 1e6));
        smooth(nodes, counts->len, length);
    }
    for (const Node *node = nodes; node < nodes + counts->len; node++) {
        GramWeight weight = {node->gram, node->weight + logf(backoff(node))};
        if (node->gram == gram_of(0, 1, script))
            weight.weight += (float)spelling->word_weight;
        if (weight.weight != 0)
            g_array_append_val(weights, weight);
    }
    return weights;
}
