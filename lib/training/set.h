/* A set is some items as a pipeline sees them: clean text, and labels from the pipeline's table.
 * It borrows its text. */
#pragma once

#include <lidkit/lidkit.h>

typedef struct {
    char *id; /* unique in the process; has no spaces */
    LkItems items;

    LkText *texts, *hints;
    uint8_t *starts_sentence;
    int32_t *labels;
    float *weights;
    uint32_t *source_ids;
    GArray *sources;
} LkSet;

LkSet *lk_set_new(LkUnit unit);
void lk_set_free(LkSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LkSet, lk_set_free)

/* How lk_set_take() treats the items that it is given. */
typedef struct {
    const int32_t *label_map; /* NULL, or each label's new index; LK_NO_LABEL leaves it out */
    const uint8_t *parts;     /* NULL, or each item's part, */
    size_t part;              /* of which this one is taken, */
    gboolean other_parts;     /* or all but this one */
    gboolean as_lone_words;   /* each item becomes a sentence of its own */
} LkSelection;

void lk_set_take(LkSet *set, const LkItems *from, const LkSelection *selection);

/* With NULL `parts`, both give the whole. */
LkSet *lk_set_part(const LkSet *set, const uint8_t *parts, size_t part);
LkSet *lk_set_without_part(const LkSet *set, const uint8_t *parts, size_t part);

/* Replaces each text that is not valid NFC with a clean copy, kept in `storage`. */
void lk_set_clean(LkSet *set, GStringChunk *storage);

/* One more than the largest label. */
size_t lk_items_label_count(const LkItems *items);
/* How many items each of `label_count` labels has, for g_free(). */
size_t *lk_items_per_label(const LkItems *items, size_t label_count);

/* The batch as splitting and resampling see it: words with no sentence breaks inside their files
 * are a word list, in which each stands alone. */
LkBatch lk_items_by_sentence(const LkItems *items);
