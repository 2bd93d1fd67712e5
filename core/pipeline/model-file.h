/* The container of a model: named, typed, aligned arrays under one checksum.
 * doc/model-format.md gives its layout. */
#pragma once

#include "arrays.h"

/* A file has the lowest version that can hold it, so that earlier releases open all they can. */
enum { LK_FORMAT_PLAIN = 1, LK_FORMAT_ON_BASE, LK_NEWEST_FORMAT = LK_FORMAT_ON_BASE };

/* Packs a list of LkArrays. */
GBytes *lk_model_file_pack(const GPtrArray *arrays, uint32_t format, GError **error);

/* These read the header of aligned bytes; any other file counts as plain, and is hashed. */
uint32_t lk_model_file_format(GBytes *file);
/* In hexadecimal, for g_free(). */
char *lk_model_file_checksum(GBytes *file);

/* Whether some bytes start as those of a lidkit model do, as far as they go. */
gboolean lk_model_file_is_own(GBytes *file);

/* Fails when `path` is a file that holds anything but a lidkit model. */
gboolean lk_model_file_check_replaceable(const char *path, GError **error);

/* Checks such bytes, aligned but from anywhere, and returns their LkArrays. The message of an
 * error reads on from the file's name. */
GPtrArray *lk_model_file_unpack(GBytes *file, GError **error);
