/* The core's side of a report: it is JSON from the start. */
#pragma once

#include "core/base/json.h"

#include <lidkit/plugin.h>

struct LkReport {
    json_t *json;
    GPtrArray *tables;
    GBytes *averaged_labels; /* or NULL */
};

LkReport *lk_report_new(const char *name, const char *plugin);
gboolean lk_report_is_empty(const LkReport *report);
void lk_report_free(LkReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LkReport, lk_report_free)
