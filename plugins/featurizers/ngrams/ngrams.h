/* What `count` and `tfidf` share: their options, and a vocabulary that turns texts into rows. */
#pragma once

#include "packed-trie.h"

typedef struct {
    Analyzer analyzer;
    double min_df;
    int max_features;
    gboolean sublinear_tf, redact;

    const TrieEdge *edges; /* of the prefixes that are too short to be columns, then the columns */
    PackedTrie trie;
    uint32_t first_node; /* of the columns */
    size_t columns;
    const float *idf; /* NULL for plain counts */
} Ngrams;

typedef struct {
    uint32_t column, count;
} ColumnCount;

typedef struct {
    ColumnCount *table; /* a hash table of the row being written; every count is 0 between rows */
} NgramScratch;

extern const LkOption ngrams_options[];

gboolean ngrams_fit(const Ngrams *self, LkFit *fit, gboolean with_idf, GError **error);
gboolean ngrams_load(void *instance, LkLoad *load, GError **error);
void ngrams_clear(void *instance);
void ngrams_clear_scratch(void *scratch);
gboolean ngrams_featurize(const void *instance, const LkCall *call, LkRows *out, GError **error);
void ngrams_describe(const void *instance, LkReport *out);
void ngrams_name_column(const void *instance, uint32_t column, GString *name);

/* The members of LK_PLUGIN that both have. */
#define NGRAMS_PLUGIN                                                                              \
    .kind = LK_FEATURIZER, .takes = LK_FLOW_TEXT, .gives = LK_FLOW_ROWS,                           \
    .flags = LK_IGNORES_CONTEXT, .options = ngrams_options, .instance_size = sizeof(Ngrams),       \
    .scratch_size = sizeof(NgramScratch), .clear = ngrams_clear,                                   \
    .clear_scratch = ngrams_clear_scratch, .featurize = ngrams_featurize,                          \
    .describe = ngrams_describe, .name_column = ngrams_name_column
