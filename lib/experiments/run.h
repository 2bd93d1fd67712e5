/* lk_train() and lk_run() within a session that the caller has set up. */
#pragma once

#include "core/base/session.h"

LkModel *lk_train_in(LkSession *session, const LkConfig *config, GError **error);
char *lk_run_in(LkSession *session, const LkConfig *config, const LkRunOptions *options,
                GError **error);
