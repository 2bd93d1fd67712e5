/* The matrix that the softmax solver multiplies by, made as small as it can be.
 *
 * Rare n-grams come in groups that occur in the same rows. Under an L2 penalty, columns a*u and b*u
 * act as the one column sqrt(a^2 + b^2)*u, whose weight they share in the ratio a : b. */
#pragma once

#include <lidkit/plugin.h>

typedef struct {
    LkRows by_row, by_column; /* over the merged columns and, last, the intercept's column of 1s */
    uint32_t *merged;         /* per original column: its merged column, */
    float *shares;            /* and what that one's weight is multiplied by to give its own */
} Design;

Design design_new(const LkRows *rows);
void design_clear(Design *design);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Design, design_clear)
