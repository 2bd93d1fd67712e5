/* Describes a setting's data sets, and how much of the scored ones is also trained on. */
#pragma once

#include "setting.h"

/* An array with an object per set, as doc/results.md has it for `check`. Warns of heavy overlap. */
json_t *lk_summarize_data(const LkSetting *setting, LkSession *session);
