/* Training rows with their duplicates merged into weights. Most words of tagged text are repeats,
 * so a solver that works on these does a fraction of the work for the same optimum. */
#pragma once

#include <lidkit/plugin.h>

/* All the items that have one row and one label. */
typedef struct {
    uint32_t row;
    uint32_t label;
    uint32_t items;
    float weight;
} Sample;

typedef struct {
    LkRows rows; /* distinct, shortest first */
    size_t count;
    Sample *all; /* sorted by label, then by row */
    size_t label_count;
    size_t *label_starts; /* label i has the samples from label_starts[i] up to the next start */
    float *least_weights; /* per label, the weight of its lightest item */
} Samples;

/* The option that samples_merge() takes, for an LkList `class_weights` in `Instance`. */
#define CLASS_WEIGHTS_OPTION(Instance)                                                             \
    {                                                                                              \
        .name = "class_weights",                                                                   \
        .help = "how much each label's items count, as in name=5, en=0.5; other labels count "     \
                "once, and `balanced` gives every label the same total",                           \
        .type = LK_OPTION_WEIGHTS, .offset = offsetof(Instance, class_weights), .max = 1e6,        \
        .above_min = TRUE                                                                          \
    }

/* Merges the training items whose weight is above 0. */
Samples *samples_merge(const LkFit *fit, const LkList *class_weights, GError **error);
void samples_free(Samples *samples);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Samples, samples_free)

static inline size_t samples_of_label(const Samples *samples, size_t label)
{
    return samples->label_starts[label + 1] - samples->label_starts[label];
}

static inline gboolean samples_have_label(const Samples *samples, size_t label)
{
    return samples_of_label(samples, label) > 0;
}

/* The summed weight of a label's samples. */
double samples_weigh_label(const Samples *samples, size_t label);
