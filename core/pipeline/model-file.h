/* The container of a model: named, typed, aligned arrays under one checksum.
 * doc/model-format.md gives its layout. */
#pragma once

#include "arrays.h"

#define LK_MODEL_FORMAT 1

/* Packs a list of LkArrays. */
GBytes *lk_model_file_pack(const GPtrArray *arrays, GError **error);

/* Whether some bytes start as those of a lidkit model do, as far as they go. */
gboolean lk_model_file_is_own(GBytes *file);

/* Fails when `path` is a file that holds anything but a lidkit model. */
gboolean lk_model_file_check_replaceable(const char *path, GError **error);

/* Checks such bytes, aligned but from anywhere, and returns their LkArrays. The message of an
 * error reads on from the file's name. */
GPtrArray *lk_model_file_unpack(GBytes *file, GError **error);
