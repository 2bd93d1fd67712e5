/* What `detect` and `tag` share: their inputs, --top and --hint, and the call to the model. */
#ifndef LIDKIT_CLI_LABELLING_H
#define LIDKIT_CLI_LABELLING_H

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
/* Labels a batch into `job->answers`. --hint stands in for each hint that is empty. */
gboolean label_batch(const Labeller *labeller, Job *job, LkBatch batch, GError **error);

static inline const LkAnswer *answers_of(const Labeller *labeller, const Job *job, size_t item)
{
    return &g_array_index(job->answers, LkAnswer, item * labeller->answers_per_item);
}

#endif
