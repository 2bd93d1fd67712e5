/* The softmax solver's state and its passes over the data; multinomial.c puts them in order. */
#pragma once

#include "design.h"

#define LANES 8
#define STRIP_BLOCKS 4 /* that one walk along a sparse row sums */
typedef float Lanes __attribute__((vector_size(LANES * sizeof(float))));

/* A table has `blocks` Lanes, which hold a number per class, for each row or each column. */
typedef struct {
    Design design;
    size_t classes, blocks;
    float penalty;   /* 1 / C */
    Lanes *is_class; /* one line of 1s, then 0s for the padding */

    float *row_weights;
    Lanes *targets;   /* per row: each class's weight */
    Lanes *scores;    /*          the row times `weights` */
    Lanes *curved_at; /*          the probabilities at which the Hessian is taken */
    Lanes *products;  /*          what the next pass over columns multiplies by */
    Lanes *changes;   /*          the row times `step`; before that, the Hessian's diagonal */

    Lanes *weights;              /* per column */
    Lanes *step;                 /*   the Newton step so far, */
    Lanes *residual;             /*   what it leaves unsolved, */
    Lanes *direction;            /*   where conjugate gradients look next, */
    Lanes *scaling;              /*   and their preconditioner */
    float *inverse_scaling_sums; /* 1 / the sum of its line */

    Lanes *multiplied; /* NULL, or the next pass's product, from multiply_ahead() */
} Softmax;

/* What a pass multiplies: a sparse matrix, or its squares, by a table. */
typedef struct {
    const LkRows *matrix;
    const Lanes *table;
    gboolean squared;
} Product;

/* With many classes no table fits in the cache, but a strip of one does. This copies a strip into
 * `strip`, and fills in the same strip of `multiplied`. */
void multiply_ahead(const Softmax *softmax, Product product, size_t first_block, Lanes *strip);

/* Works on the rows or columns from `first` up to `end` and returns their part of a sum. */
typedef double (*Pass)(const Softmax *softmax, size_t first, size_t end, float factor);

/* Below, H is the Hessian, X the design and z the preconditioned residual. */

/* Rows: prepares the gradient and H, whose probabilities keep the share `lag` of their last values.
 * Sums the rows' curvature. */
double rows_linearize(const Softmax *softmax, size_t first, size_t end, float lag);
/* Columns: makes the preconditioner from the diagonal of H. */
double columns_scale(const Softmax *softmax, size_t first, size_t end, float unused);
/* Columns: zeroes the step, and sets the residual to minus the gradient. Sums residual . z. */
double columns_restart(const Softmax *softmax, size_t first, size_t end, float unused);
/* Columns: direction = z + `keep` * direction. Sums the penalty's part of direction . H direction.
 */
double columns_turn(const Softmax *softmax, size_t first, size_t end, float keep);
/* Rows: the first half of H direction. Sums the loss's part of direction . H direction. */
double rows_curve(const Softmax *softmax, size_t first, size_t end, float unused);
/* Columns: moves the step by `length` directions. Sums residual . z. */
double columns_advance(const Softmax *softmax, size_t first, size_t end, float length);

/* Rows: changes = X step. */
double rows_follow_step(const Softmax *softmax, size_t first, size_t end, float unused);
/* These sum the slope of the loss and of the penalty along the step, `length` steps away. */
double rows_slope(const Softmax *softmax, size_t first, size_t end, float length);
double columns_slope(const Softmax *softmax, size_t first, size_t end, float length);
/* These move the scores and the weights by `length` steps. */
double rows_move(const Softmax *softmax, size_t first, size_t end, float length);
double columns_move(const Softmax *softmax, size_t first, size_t end, float length);
