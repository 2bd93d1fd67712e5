/* What tells one split from another: its settings and its inputs. */
#pragma once

#include "cli/cli.h"

/* All that decides which rows go into which file: the flags, the model and the version. */
json_t *describe_settings(const Invocation *call, const Command *command);
/* A short digest of a file's length and its two ends, where files keep their checksums. What is not
 * a plain file has null, and is left unread. */
json_t *fingerprint_file(const char *path);
/* A digest of all of a list of strings, which ends in NULL. */
json_t *digest_strings(const char *const *strings);

/* Fails, naming the difference, unless a `saved` summary has the settings and the inputs of
 * `fresh`, and those of `inputs` that it has finished are unchanged or gone. */
gboolean check_same_split(const json_t *saved, const json_t *fresh, const char *const *inputs,
                          GError **error);
