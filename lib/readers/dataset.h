/* What the file loader needs of a data set, beyond the public functions. */
#pragma once

#include <lidkit/data.h>

/* The items that follow come from this file. The first to be added sets the unit. */
void lk_dataset_start_source(LkData *data, const char *path, LkSourceKind kind, LkUnit unit);
/* Copies an item whose parts are trimmed UTF-8. */
gboolean lk_dataset_add(LkData *data, LkText text, LkText label, LkText hint, float weight,
                        GError **error);
/* Weighs the n items from `first` on by Zipf's law: n / rank, so that the last counts once. */
void lk_dataset_weigh_by_rank(LkData *data, size_t first);
