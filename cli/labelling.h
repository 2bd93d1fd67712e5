/* What `detect` and `tag` share: their inputs, --top and --hint, and the call to the model. */
#pragma once

#include "stream.h"

typedef struct {
    const Invocation *call;
    const char *const *inputs; /* ends in NULL */
    unsigned top;              /* --top, up to the number of labels; 0 without it */
    unsigned answers_per_item;
    LkText hint;
} Labeller;

/* The entries for --top and --hint in a command's flags. */
extern int top_flag;
extern char *hint_flag;
#define TOP_NOT_GIVEN G_MININT
#define LABELLING_FLAGS                                                                            \
    {"top", 0, 0, G_OPTION_ARG_INT, &top_flag, "Give the K likeliest labels", "K"},                \
    {                                                                                              \
        "hint", 0, 0, G_OPTION_ARG_FILENAME, &hint_flag, "Lean towards this language", "TAG"       \
    }

gboolean labeller_init(Labeller *labeller, const Invocation *call, GError **error);
/* Labels a batch into `buffers->answers`. --hint stands in for each hint that is empty. */
gboolean label_batch(const Labeller *labeller, Buffers *buffers, LkBatch batch, GError **error);

static inline const LkAnswer *answers_of(const Labeller *labeller, const Buffers *buffers,
                                         size_t item)
{
    return &g_array_index(buffers->answers, LkAnswer, item * labeller->answers_per_item);
}
