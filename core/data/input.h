/* The bytes of a file, decompressed and converted to UTF-8 as they arrive. */
#ifndef LIDKIT_DATA_INPUT_H
#define LIDKIT_DATA_INPUT_H

#include <lidkit/types.h>

typedef struct ByteInput ByteInput;

/* "-" is stdin; `name` is for messages and must outlive the input. `encoding` may be NULL. */
ByteInput *byte_input_open(const char *path, const char *name, const char *encoding,
                           GError **error);
/* Waits for at least one byte and gives up to `room`, which must hold a character. Returns 0 at
 * the end and -1 on an error. What the encoding does not allow becomes a byte that is not UTF-8. */
gssize byte_input_read(ByteInput *input, char *bytes, size_t room, GError **error);
void byte_input_free(ByteInput *input);

#endif
