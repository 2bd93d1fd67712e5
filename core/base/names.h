/* Names that users type: of sections, keys, plugins and labels. */
#pragma once

#include <lidkit/types.h>

#define LK_MAX_NAME_BYTES 100

/* Letters, digits, "-" and "_" only, so that a name is safe in a path. */
gboolean lk_is_name(const char *name);

/* The spelling that all letter cases and Unicode forms of a label share, as "1" and "1.0" do. */
char *lk_label_key(const char *label);

/* Orders an array of strings by bytes. */
int lk_compare_names(const void *left, const void *right);

/* For a message: the first few names between commas, and " and more" if there are others. */
char *lk_list_some_labels(const GPtrArray *names);
