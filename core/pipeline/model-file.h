/* The container of a model: named, typed, aligned arrays under one checksum.
 * doc/model-format.md gives its layout. */
#pragma once

#include "step.h"

#define LK_MODEL_FORMAT 1

/* Packs an array of LkArray. */
GBytes *lk_model_file_pack(const GArray *arrays);

/* Checks aligned bytes from anywhere and returns their LkArrays, which it owns. The message of an
 * error reads on from the file's name. */
GArray *lk_model_file_unpack(GBytes *file, GError **error);

/* An empty array of LkArray that owns the names and bytes put into it. */
GArray *lk_arrays_new(void);
