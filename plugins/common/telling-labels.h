/* Finds which of a saved model's labels tell most about the training labels. */
#ifndef LIDKIT_TELLING_LABELS_H
#define LIDKIT_TELLING_LABELS_H

#include <lidkit/plugin.h>

/* The summed scores that a model gave to the items of each training label. */
typedef struct {
    size_t gold_count, label_count;
    double *sums; /* a row per training label */
} Agreement;

Agreement agreement_new(size_t gold_count, size_t label_count);
void agreement_add(Agreement *agreement, int32_t gold, const float *probabilities, float weight);
void agreement_clear(Agreement *agreement);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Agreement, agreement_clear)

/* Writes the `count` most telling of the model's labels, best first. It has at least that many. */
void agreement_choose(const Agreement *agreement, size_t count, uint32_t *chosen);

#endif
