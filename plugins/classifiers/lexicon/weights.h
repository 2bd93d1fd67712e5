/* The numbers that training fits on made-up texts, apart from each lane's own. */
#pragma once

#include <lidkit/plugin.h>

/* A word's form has three parts. Its context is its kind of script, and which quarter of the text's
 * letters that script reaches or, if it has them all, how many words. */
enum { LATIN_WORD, HAN_WORD, OTHER_WORD, SCRIPT_KINDS };
enum { SHARE_QUARTERS = 4, ONE_WORD = SHARE_QUARTERS, FEW_WORDS, MANY_WORDS, EXTENTS };
enum { CONTEXTS = SCRIPT_KINDS * EXTENTS };
enum {
    SHAPE_PLAIN,
    SHAPE_CAPITAL,
    SHAPE_LINK,     /* in lower case between capitals, as in a title */
    SHAPE_OPENING,  /* a text's first word, if it starts a run of capitals */
    SHAPE_RUN,      /* a capital among others */
    SHAPE_ENCLOSED, /* by words of another script */
    SHAPE_CODE,
    SHAPES
};
/* In the place of a shape, for a word that repeats one of the two before it. It counts for nothing.
 */
enum { REPEATED = SHAPES };
enum { WORD_UNKNOWN, WORD_RARE, WORD_UNCOMMON, WORD_COMMON, FAMILIARITIES };
enum { FORMS = CONTEXTS * SHAPES * FAMILIARITIES };

static inline unsigned form_of(unsigned context, unsigned shape, unsigned familiarity)
{
    return (shape * CONTEXTS + context) * FAMILIARITIES + familiarity;
}

/* A word of evidence e counts weight * max(e - shift, 0) + offset for each lane of its script. The
 * shift stands for a greater chance of being quoted, the weight for being quoted together with its
 * neighbours, and the offset for being quoted in another script. */
typedef struct {
    float shift, log_weight, offset;
} Quoting;

/* An answer comes from the dense lanes' words, or from the sparse lanes' too, or with spelling. */
typedef enum { STAGE_DENSE, STAGE_SPARSE, STAGE_SPELLED, STAGES } Stage;

enum { FEATURES = 16 }; /* of how well a text fits its leader */

typedef struct {
    /* The evidence of n words is multiplied by scale / sqrt(1 + growth (n - 1)). */
    float scale, growth;
    /* A form's quoting is the sum of these two. */
    Quoting by_context[CONTEXTS][FAMILIARITIES], by_shape[SHAPES][FAMILIARITIES];
    /* Logistic regressions: whether each later stage helps, and whether the text is in
     * any language of the model. */
    float gate[STAGES - 1][FEATURES], known[STAGES][FEATURES];
} Weights;

/* For a lexicon with too little data to fit its own, and for those of older releases. */
extern const Weights default_weights;

static inline Quoting quoting_of(const Weights *weights, unsigned form)
{
    unsigned familiarity = form % FAMILIARITIES, rest = form / FAMILIARITIES;
    Quoting context = weights->by_context[rest % CONTEXTS][familiarity],
            shape = weights->by_shape[rest / CONTEXTS][familiarity];
    return (Quoting){MAX(context.shift + shape.shift, 0),
                     MIN(context.log_weight + shape.log_weight, 0), context.offset + shape.offset};
}
