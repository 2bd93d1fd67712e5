/* Selects the labels of a saved model by their mutual information with the training labels. */
#pragma once

#include <lidkit/plugin.h>

/* The summed scores that a model gave to the items of each training label. */
typedef struct {
    size_t gold_count, label_count;
    double *sums; /* a row per training label */
} LabelSelection;

LabelSelection label_selection_new(size_t gold_count, size_t label_count);
void label_selection_add(LabelSelection *selection, int32_t gold, const float *probabilities,
                         float weight);
void label_selection_clear(LabelSelection *selection);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LabelSelection, label_selection_clear)

/* Writes the `count` most informative of the model's labels, best first. It has at least that many.
 */
void label_selection_choose(const LabelSelection *selection, size_t count, uint32_t *chosen);
