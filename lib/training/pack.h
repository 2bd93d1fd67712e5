/* Makes a model of fitted jobs, with what the config says about it. */
#pragma once

#include "corpus.h"
#include "plan.h"

/* `job` is the output, fitted on the corpus. */
LkModel *lk_pack_model(LkJob *job, const LkGraph *graph, const LkCorpus *corpus, gboolean as_add_on,
                       GError **error);
