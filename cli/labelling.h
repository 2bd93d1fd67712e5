/* What `detect` and `tag` share: their inputs, their flags, and the call to the model. */
#pragma once

#include "stream.h"

typedef struct {
    const Invocation *call;
    const char *const *inputs; /* ends in NULL */
    unsigned top;              /* --top, up to the number of labels; 0 without it */
    unsigned answers_per_item;
    LkText hint;
    LkCodes codes;
    gboolean verbatim;
} Labeller;

/* --top, --hint, --codes and --verbatim. */
extern const GOptionEntry labelling_flags[];

gboolean labeller_init(Labeller *labeller, const Invocation *call, GError **error);
/* --hint stands in for a hint that is empty. */
LkText hint_of(const Labeller *labeller, const LkBatch *batch, size_t item);
LkRequest request_for_block(const Labeller *labeller, const LkBlock *block);
/* Labels a batch into `buffers->answers`. */
gboolean label_batch(const Labeller *labeller, Buffers *buffers, LkBatch batch, GError **error);
/* Labels the block's texts. Where one fails, it returns how many before it have their answers. */
size_t label_until_failure(const Labeller *labeller, Buffers *buffers, GError **error);

static inline LkBatch one_text(const LkBatch *batch, size_t item)
{
    return (LkBatch){.count = 1,
                     .texts = batch->texts + item,
                     .hints = batch->hints ? batch->hints + item : NULL};
}

static inline const LkAnswer *answers_of(const Labeller *labeller, const Buffers *buffers,
                                         size_t item)
{
    return &g_array_index(buffers->answers, LkAnswer, item * labeller->answers_per_item);
}
