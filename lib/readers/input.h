/* The bytes of a file, decompressed and converted to UTF-8 as they arrive. */
#pragma once

#include <lidkit/types.h>

typedef struct LkByteInput LkByteInput;

/* "-" is stdin; `name` is for messages and must outlive the input. `encoding` may be NULL.
 * Unless it `guesses`, no text on stdin is taken for compressed data. */
LkByteInput *lk_byte_input_open(const char *path, const char *name, const char *encoding,
                                gboolean guesses, GError **error);
/* Waits for at least one byte and gives up to `room`, which must hold a character. Returns 0 at
 * the end and -1 on an error. What the encoding does not allow becomes a byte that is not UTF-8. */
gssize lk_byte_input_read(LkByteInput *input, char *bytes, size_t room, GError **error);
double lk_byte_input_progress(const LkByteInput *input);
void lk_byte_input_free(LkByteInput *input);
