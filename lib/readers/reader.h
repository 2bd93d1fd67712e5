/* What the file loader needs of a reader, beyond the public functions. */
#pragma once

#include <lidkit/data.h>

/* Whether the rows take their label from the path of their file. */
gboolean lk_reader_labels_by_name(const LkReader *reader);
/* Settles a fault in the row on `line`: counts the row if bad ones are skipped, and else fails. */
gboolean lk_reader_reject_row(const LkReader *reader, size_t line, GError *fault, GError **error);
