/* How one system's answers differ from another's on the same items. */
#pragma once

#include "core/base/json.h"

#include <lidkit/data.h>

/* A report, named `earlier_name`, of the labels whose F1 rises and falls most from the earlier
 * answers to the later. An answer is one of the data's labels, or else LK_NO_LABEL. */
json_t *lk_changes_new(LkData *data, const char *earlier_name, const int32_t *earlier,
                       const int32_t *later);
