/* A corpus is a config's data, read: its sets under one label table. A cache of them lets the
 * settings of a sweep share all that they have in common. */
#pragma once

#include "core/base/session.h"
#include "labels.h"
#include "sections.h"
#include "set.h"

typedef struct {
    const LkDataSection *options; /* of [data] */
    uint32_t seed;
    LkUnit unit;
    LkLabelTable *labels;
    size_t own_label_count;           /* those of its sets, and LK_UNDETERMINED */
    LkSet *train, *dev, *test, *pool; /* each may be NULL; `train` is not yet balanced */
    LkSet *full_train;                /* with the pool, balanced */
    GHashTable *named;                /* the sets of [data NAME], balanced, by lower-case name */
    GStringChunk *clean_text;
    LkModel *base; /* or NULL */
} LkCorpus;

typedef struct {
    LkSession *session;
    gboolean reads_test;
    GHashTable *data;    /* LkData, by its files and how they are read */
    GHashTable *corpora; /* by their sections' text and seed */
} LkCorpusCache;

LkCorpusCache *lk_corpus_cache_new(LkSession *session, gboolean reads_test);
void lk_corpus_cache_free(LkCorpusCache *cache);

/* The corpus of some LkDataSections, which it borrows. The cache owns it. */
LkCorpus *lk_corpus_cache_get(LkCorpusCache *cache, const GPtrArray *sections, uint32_t seed,
                              GError **error);

/* Sets `*data`, which the cache owns, to NULL when the key names nothing. */
gboolean lk_corpus_cache_read(LkCorpusCache *cache, LkDataKey key, LkData **data, GError **error);

/* The training set without one part of `train`: pooled and balanced afresh. */
LkSet *lk_corpus_training_set(const LkCorpus *corpus, const uint8_t *parts, size_t part);

/* Warns of the labels of a held-out set that a model cannot give. */
void lk_warn_of_unknown_labels(LkSession *session, const LkLabelTable *labels, const LkItems *items,
                               const char *name);
