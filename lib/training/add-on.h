/* An add-on is a model's file without the bytes of the installed model that it builds on. */
#pragma once

#include "core/pipeline/model.h"
#include "corpus.h"

/* The file of a model's arrays, whose steps keep `base`. An add-on leaves out the first of the
 * chain of bases that is installed; `is_installed` says whether that is `base` itself. */
GBytes *lk_pack_on_base(const GPtrArray *arrays, const LkModel *base, gboolean is_installed,
                        gboolean as_add_on, GError **error);

/* Whether the graph's labels can follow those of a later base: one step has all of the base's. */
gboolean lk_follows_base(const LkCorpus *corpus, const LkNode *output);

/* Notes, before any training, why `add_on` cannot be had. */
void lk_note_impossible_add_on(const LkCorpus *corpus, const LkGraph *graph, GPtrArray *problems);
