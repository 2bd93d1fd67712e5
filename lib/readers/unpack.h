/* Decodes gzip, zstd and xz from whatever bytes have arrived. */
#pragma once

#include <lidkit/types.h>

typedef struct LkCompression LkCompression;
typedef struct LkUnpacker LkUnpacker;

/* The compression of a file that starts so, or NULL. Sets `needs_more` if further bytes could
 * still complete a magic number. */
const LkCompression *lk_find_compression(LkText start, gboolean *needs_more);

/* `name` is for messages and must outlive the unpacker. */
LkUnpacker *lk_unpacker_new(const LkCompression *compression, const char *name);
/* Takes bytes from the start of `packed`, and returns how many they decode to: 0 once it has taken
 * them all, and -1 on damage, which is reported only after all that lay before it. */
gssize lk_unpacker_read(LkUnpacker *unpacker, LkText *packed, char *bytes, size_t room,
                        GError **error);
/* Fails unless the data may end here. */
gboolean lk_unpacker_check_end(const LkUnpacker *unpacker, GError **error);
void lk_unpacker_free(LkUnpacker *unpacker);
